"""A message counts as delivered only when the service says so."""

import pytest

from skillgap.report.channels import send_message
from support.server import Response, serve

PAGE = "<!doctype html><title>Sign in</title>"


@pytest.mark.parametrize(
    ("reply", "delivered"),
    [
        (Response(body="ok"), True),
        (Response(body={"ok": True}), True),
        (Response(body={"id": "1", "content": "Hello"}), True),
        (Response(204), True),
        (Response(body=PAGE), False),
        (Response(202, PAGE), False),
        (Response(body="Please accept the terms"), False),
        (Response(body=[]), False),
        (Response(body={"success": False}), False),
        (Response(body={"error": "no such hook"}), False),
    ],
)
def test_only_a_confirmation_counts(monkeypatch, tmp_path, reply, delivered):
    with serve(lambda _: reply) as server:
        for name in ("TELEGRAM_API_URL", "DISCORD_WEBHOOK_URL", "SLACK_WEBHOOK_URL"):
            monkeypatch.setenv(name, server.url)
        monkeypatch.setenv("TELEGRAM_BOT_TOKEN", "1:a")
        monkeypatch.setenv("TELEGRAM_CHAT_ID", "2")

        assert [problem is None for problem in send_message("Hello", None, tmp_path).values()] == [delivered] * 3


def test_message_that_met_a_web_page_is_sent_the_next_night(world):
    world.intercept("POST /slack", Response(body=PAGE), times=1)

    assert (world.run()["notified"], world.messages) == (False, [])
    world.run(day=1)
    assert len(world.messages) == 1
