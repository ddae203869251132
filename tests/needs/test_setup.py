"""What the pull request says of a skill: what kind it is, and what to configure."""

import pytest

from skillgap.judge.needs.setup import ToConfigure, is_scheduled_job, things_to_configure


@pytest.mark.parametrize(
    ("parts", "is_job"),
    [
        ({"fields": "metadata:\n  schedule: 0 7 * * *"}, True),
        ({"body": "Send the result with `./notify`."}, True),
        ({"description": "Daily digest of kiln prices."}, True),
        ({"description": "Picks one kiln per run."}, True),
        ({"description": "Monitors kiln prices.", "body": "Send an alert when one falls."}, True),
        ({"description": "Monitors kiln prices.", "body": "Ask the user which kiln. Send an alert."}, False),
        ({"description": "Best practices for a daily report."}, False),
        ({"description": "Kiln API for pots and glazes."}, False),
        ({"description": "Fetch daily stock prices via the Kiln API."}, False),
        ({"description": "Monitors kiln prices.", "body": "```python\noutput = 1\n```"}, False),
        ({"description": "Converts a PDF to text."}, False),
    ],
)
def test_a_scheduled_job_is_told_from_a_reference(skill, parts, is_job):
    assert is_scheduled_job(skill(**parts)) == is_job


@pytest.mark.parametrize(
    ("body", "things"),
    [
        ("Write a poem.", []),
        ("${var} is the kiln to watch. Required.", [("var", "var", False)]),
        ("${var} is the kiln.\n\nIf ${var} is empty, log it and exit.", [("var", "var", False)]),
        ("${var} is a topic. If empty, pick one.", [("var", "var", True)]),
        ("Read `memory/kilns.yml` for the kilns.", [("file", "memory/kilns.yml", False)]),
        ("Read `memory/kilns.yml` if it exists.", [("file", "memory/kilns.yml", True)]),
        ("## Configuration\nRead the kilns from `config.yml`.", [("file", "config.yml", False)]),
        ("Read the project's `config.yml`.", []),
        ("Read `memory/MEMORY.md`. Write `memory/kiln-state.json`.", []),
        ("Requires KILN_API_KEY and GITHUB_TOKEN.", [("secret", "KILN_API_KEY", False)]),
    ],
)
def test_what_must_be_configured(skill, body, things):
    assert things_to_configure(skill(body)) == tuple(ToConfigure(*thing) for thing in things)


def test_a_job_that_only_shows_its_settings_must_have_them_filled_in(skill):
    body = "## Watchlist\n\n```yaml\nkilns: [north]\n```\n"
    assert things_to_configure(skill(body, description="Daily kiln digest.")) == (ToConfigure("section", "watchlist"),)
    assert things_to_configure(skill(body, description="Explains a format.")) == ()


def test_a_file_that_comes_with_the_skill_needs_no_configuring(skill):
    assert things_to_configure(skill("Read `data/feeds.yml`.", files={"data/feeds.yml": "[]"})) == ()


def test_what_is_required_comes_first(skill):
    things = things_to_configure(skill("${var} is an optional topic.", fields="requires: [KILN_API_KEY]"))
    assert [str(thing) for thing in things] == ["the secret KILN_API_KEY", "`var` in its line of aeon.yml"]
