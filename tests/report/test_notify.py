import time

import pytest

from support.cli import skillgap, write_files
from support.server import Response, serve

TEXT = "🎉 @everyone <!channel> *bold* [a](b) /start evil.example & https://example.com/a_b"


def channels(server):
    return {
        "TELEGRAM_API_URL": server.url,
        "TELEGRAM_BOT_TOKEN": "123:bot-secret",
        "TELEGRAM_CHAT_ID": "42",
        "DISCORD_WEBHOOK_URL": f"{server.url}/discord/secret",
        "SLACK_WEBHOOK_URL": f"{server.url}/slack/secret",
    }


def sent_to(server, prefix):
    return [request for request in server.requests if request.path.startswith(prefix)]


def test_each_service_gets_the_text_in_its_own_inert_form():
    with serve(lambda _: Response(body={"ok": True})) as server:
        assert skillgap("notify", TEXT, env=channels(server)).code == 0

    (telegram,), (discord,), (slack,) = (
        sent_to(server, p) for p in ("/bot123:bot-secret/sendMessage", "/disc", "/slack")
    )
    assert (telegram.json["text"], telegram.json["chat_id"], "parse_mode" in telegram.json) == (TEXT, "42", False)
    units = TEXT.encode("utf-16-le")
    spans = [units[e["offset"] * 2 : (e["offset"] + e["length"]) * 2] for e in telegram.json["entities"]]
    assert [span.decode("utf-16-le") for span in spans] == ["@everyone", "/start", "evil.example"]
    assert (discord.json["allowed_mentions"], discord.query) == ({"parse": []}, {"wait": "true"})
    assert discord.json["content"].startswith(r"🎉 \@everyone \<!channel\> \*bold\* \[a\](b)")
    assert discord.json["content"].endswith("https://example.com/a_b")
    assert "&lt;!channel&gt;" in slack.json["text"] and slack.json["mrkdwn"] is False


@pytest.mark.parametrize(
    "slow_down",
    [
        Response(429, {"parameters": {"retry_after": 1}}),
        Response(429, {"retry_after": 1.0}),
        Response(429, "", {"Retry-After": 1}),
    ],
)
def test_429_is_waited_out_in_each_services_form(slow_down):
    times = []

    def answer(_):
        times.append(time.monotonic())
        return slow_down if len(times) == 1 else Response(body="ok")

    with serve(answer) as server:
        assert skillgap("notify", "Hello", env={"SLACK_WEBHOOK_URL": server.url}).code == 0
    assert len(times) == 2 and times[1] - times[0] >= 1


def test_failed_channel_costs_only_itself_and_its_secret_is_never_shown(dead_url):
    def answer(request):
        return Response(body="ok") if "slack" in request.path else Response(404, f"No {request.path}")

    with serve(answer) as server:
        env = channels(server) | {"DISCORD_WEBHOOK_URL": f"{dead_url}/discord/secret"}
        result = skillgap("notify", "-f", "-", "--json", env=env, stdin="Hello")

    assert (result.code, result.json["channels"]["slack"], len(sent_to(server, "/bot"))) == (0, "ok", 1)
    assert "Discord could not be reached" in result.err and "Telegram refused" in result.err
    assert "bot-secret" not in result.out + result.err and "/secret" not in result.out + result.err


def test_no_channel_is_a_failure_that_names_the_secrets():
    result = skillgap("notify", "Hello")

    assert result.code == 1 and "DISCORD_WEBHOOK_URL" in result.err


def test_script_gets_the_message_as_one_argument_in_place_of_the_channels(tmp_path):
    settings = {".github/skillgap.yml": "notify_script: sh notify.sh\n", "notify.sh": 'printf %s "$1" > got'}
    with serve(lambda _: Response()) as server:
        assert (
            skillgap("notify", "$(id); 'x'", "--repo", write_files(tmp_path, settings), env=channels(server)).code == 0
        )

    assert ((tmp_path / "got").read_text(), server.requests) == ("$(id); 'x'", [])
