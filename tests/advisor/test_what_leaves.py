"""The guards on the settings, and on the text that is sent."""

import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.advisor.naming import clean_query
from skillgap.advisor.scrubbing import scrub
from skillgap.errors import InputError
from skillgap.formats.settings import parse_settings
from skillgap.host.chat import endpoint


def settings(**more):
    advisor = {"protocol": "openai", "url": "https://llm.example/v1", "model": "m", "secret": "LLM_KEY"} | more
    return parse_settings(json.dumps({"advisor": advisor}))


@pytest.mark.parametrize(
    "wrong",
    [
        *({"secret": name} for name in ("GITHUB_TOKEN", "gh_global", "TELEGRAM_BOT_TOKEN", "SLACK_WEBHOOK_URL", "a b")),
        *({"url": f"http://{host}/v1"} for host in ("llm.example", "127.0.0.1.example", "localhost@llm.example")),
        *({"url": url} for url in ("https://me:pw@llm.example", "https://llm.example?k=1", "file:///x", "https://")),
        {"protocol": "other"},
    ],
)
def test_setting_that_could_send_a_credential_astray_is_refused(wrong):
    with pytest.raises(InputError, match=r"skillgap\.yml.*advisor"):
        settings(**wrong)


@pytest.mark.parametrize("url", ["http://localhost:11434", "http://127.0.0.1:8080/v1", "http://[::1]:8080"])
def test_server_on_this_machine_needs_no_https_and_no_key(url):
    assert settings(url=url, secret=None).advisor.url == url


@pytest.mark.parametrize(
    ("protocol", "base", "path"),
    [
        ("anthropic", "", "/v1/messages"),
        ("anthropic", "/v1/", "/v1/messages"),
        ("anthropic", "/gateway", "/gateway/v1/messages"),
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/api", "/api/v1/chat/completions"),
        ("openai", "/v1beta/openai", "/v1beta/openai/chat/completions"),
    ],
)
def test_base_is_taken_as_each_maker_spells_it(protocol, base, path):
    assert endpoint(protocol, f"https://llm.example{base}") == f"https://llm.example{path}"


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("ask jo.doe+x@corp.example now", "jo.doe"),
        ("ask @jodoe now", "jodoe"),
        ("see https://intra.example/a?t=1 now", "intra"),
        ("see db.corp.internal:5432 now", "corp"),
        ("host 10.1.2.3:80 now", "10.1"),
        ("host 2001:db8::7 now", "db8"),
        ("wallet 0xc52a…ba3 now", "c52a"),
        ("call +44 20 7946 0000 now", "7946"),
        ("TIDE_API_KEY=hunter22 now", "hunter"),
        ("the password is swordfish now", "swordfish"),
        ("Authorization: Bearer abcdefg now", "abcdefg"),
        ("curl -u admin:marigold now", "marigold"),
        ("mysql -pmarigold now", "marigold"),
        ("mysql -u root -p'blue marigold' now", "marigold"),
        ("mysql -pk9x now", "k9x"),
        ("mysql -pOPEN_SESAME now", "SESAME"),
        ("sshpass -p OPEN_SESAME now", "SESAME"),
        ("redis-cli -a 'OPEN_SESAME' now", "SESAME"),
        ("curl -u ADMIN_USER:marigold now", "marigold"),
        ('docker run -e "OPEN_SESAME=blue marigold" now', "marigold"),
        ("redis-cli -h cache -a marigold now", "marigold"),
        ("sshpass -p marigold now", "marigold"),
        ('sqlcmd -P "blue marigold" now', "marigold"),
        ("curl -su admin:marigold now", "marigold"),
        ("curl --proxy-user admin:marigold now", "marigold"),
        ("curl --user='admin:blue marigold' now", "marigold"),
        ("keytool -storepass marigold now", "marigold"),
        ('["redis-cli", "-a", "marigold"] now', "marigold"),
        ("as admin:marigold@db now", "marigold"),
        ('password="blue marigold" now', "marigold"),
        ("passphrase: blue marigold field; now", "field"),
        ("Cookie: theme=dark; id=marigold now", "marigold"),
        ("spring.datasource.password: marigold now", "marigold"),
        ("the password for admin is Marigold41 now", "arigold"),
        ("| DB_PASSWORD | Marigold41 | now", "arigold"),
        ('{"name":"DB_PASSWORD","value":"Marigold41"} now', "arigold"),
        ("dbPw: marigold now", "marigold"),
        ("OPEN_SESAME=marigold now", "marigold"),
        ("with the token marigold7 now", "marigold"),
        ("with aBcdEfgHIJklM/K7MNOPQ/rStUvwXYZabcd now", "K7M"),
        ("used sk-ant-abcDEFghiJKL now", "abcDEF"),
        ("id 123e4567-e89b-12d3-a456-426614174000 now", "e89b"),
        ("seed phrase: " + "apple berry cherry " * 4 + "; now", "berry"),
    ],
)
def test_private_text_is_removed(text, private):
    assert private not in scrub(text) and scrub(text).endswith("now")


@pytest.mark.parametrize(
    "text",
    [
        "XAI_API_KEY unset, key=missing",
        "skill-health-report read memory/logs/2026-03-09.md at 14:22:40",
        "HTTP 403",
        "docker run -e XAI_API_KEY is missing",
        'run with -e "$XAI_API_KEY", or --env S3_BUCKET',
        "a dry-run - with --no-push --limit 20 - fell by -4.5%",
        "the token needs the workflows scope, so CoinMarketCap was skipped: search=degraded",
    ],
)
def test_names_and_states_stay(text):
    assert scrub(text) == text


@pytest.mark.parametrize("seed", range(40))
def test_random_key_is_removed(seed):
    chance = random.Random(seed)
    letters = chance.choice(
        [string.hexdigits[:16], string.ascii_letters + string.digits + "-_", string.ascii_uppercase]
    )
    key = "".join(chance.choices(letters, k=chance.randint(24, 64)))

    left = scrub(f"it failed with {key} again")

    assert not any(key[start : start + 8] in left for start in range(len(key) - 7))


@pytest.mark.parametrize("form", ["{}={}", "{}: {}", '"{}":"{}"', "{} = '{}'", "--{} {}", "**{}:** `{}`", "{} => {}"])
@pytest.mark.parametrize("name", ["apikey", "clientSecret", "PGPASSWORD", "DB_PASS", "x-auth-token", "pw", "sessionid"])
@pytest.mark.parametrize("value", ["marigold", "no-marigold9"])
def test_value_is_removed_however_its_name_is_spelled(form, name, value):
    left = scrub(f"it failed with {form.format(name, value)} again")

    assert "marigold" not in left and name in left and left.endswith("again")


def test_only_the_start_of_a_long_line_is_read():
    assert scrub("word " * 100_000) == "word " * 800


@given(st.text())
def test_query_is_a_few_plain_words_or_nothing(text):
    query = clean_query(text)

    assert query is None or (len(query.split()) <= 5 and query.replace(" ", "").isalnum() and query.isascii())
