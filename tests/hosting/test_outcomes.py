"""Did it help?"""

import json
from datetime import timedelta

import pytest

from skillgap.formats.ledger import KnownGap, Ledger, Proposal
from skillgap.formats.settings import Settings
from skillgap.outcomes import is_of_no_use, read_outcomes, with_outcomes
from support.cli import write_files
from support.repos import RSS, SCHEDULE, agent_files, cron_state, skill
from support.world import TODAY

MERGED = Ledger(
    proposals={"search-skill/rss-reader": Proposal("merged", TODAY, "rss", merged=TODAY)},
    gaps={"rss": KnownGap("cron-state", TODAY, TODAY, "rss-digest")},
)
ON = {"aeon.yml": SCHEDULE.replace("  notes:", "  rss-reader: { enabled: true }\n  notes:")}


def day(number):
    return TODAY + timedelta(number)


def runs(*failing, **reader):
    state = json.loads(cron_state(*failing)["memory/cron-state.json"])
    return {"memory/cron-state.json": json.dumps(state | {"rss-reader": {"total_runs": 5, **reader}}, default=str)}


FAILING = runs(last_status="failed", consecutive_failures=5)


@pytest.fixture
def follow(tmp_path):
    write_files(tmp_path, agent_files() | skill("rss-reader", RSS))

    def on_day(number, files, ledger=MERGED):
        found = read_outcomes(ledger, write_files(tmp_path, files), day(number), Settings())
        return with_outcomes(ledger, found, day(number))

    return on_day


@pytest.mark.parametrize(
    ("files", "state", "reason"),
    [
        ({}, "off", "never switched on"),
        (cron_state(), "off", "never switched on"),
        (runs(last_success=day(2)), "off", f"last ran on {day(2)}"),
        (ON, "shows", "still shows"),
        (ON | cron_state(), "unknown", "No run of it is on record"),
        (runs(last_success=day(38)), "closed", "It is in use, and the gap closed"),
        (cron_state() | skill("notes", "Keep notes.", "Follow skills/rss-reader/SKILL.md."), "unknown", "No run of it"),
        (ON | FAILING, "fails", "no success"),
        (ON | runs(last_status="failed", consecutive_failures=1), "closed", "gap closed"),
        (ON | {"memory/cron-state.json": "{"}, "unknown", "cannot be read"),
        ({"aeon.yml": "skills: ["}, "unknown", "cannot be read"),
    ],
)
def test_outcome(follow, files, state, reason):
    outcome = follow(40, files).outcomes["rss-reader"]

    assert outcome.state == state and reason in outcome.reason


def test_thirty_days_count_from_the_merge_and_again_from_a_change(follow):
    assert not is_of_no_use(follow(29, {}).outcomes["rss-reader"], day(29))
    ledger = follow(30, {})
    assert is_of_no_use(ledger.outcomes["rss-reader"], day(30))

    ledger = follow(31, ON | FAILING, ledger)
    ledger = follow(40, {"memory/cron-state.json": "{"}, ledger)
    outcome = follow(60, FAILING, ledger).outcomes["rss-reader"]

    assert [is_of_no_use(outcome, day(number)) for number in (60, 61)] == [False, True]


def test_skill_that_was_removed_has_no_outcome(follow, tmp_path):
    ledger = follow(1, {})
    (tmp_path / "skills/rss-reader").rename(tmp_path / "gone")

    assert follow(2, {}, ledger).outcomes == {}


def test_status_gives_the_outcome_with_its_evidence(world):
    world.run()
    assert world.skillgap("status", "--json").json["outcomes"] == []
    world.close(merge=True, day=1)

    (outcome,) = world.skillgap("status", "--json", day=31).json["outcomes"]
    assert (outcome["state"], outcome["since"]) == ("off", str(day(1)))
    assert outcome["next_step"] == "skillgap remove rss-reader"

    world.publish("octo/agent", ON)
    said = world.skillgap("status", day=31).out
    assert "gap still shows" in said and "memory/cron-state.json:" in said and "remove" not in said


def test_upkeep_suggests_remove_once_and_only_after_thirty_days(world):
    world.run()
    world.close(merge=True, day=1)
    world.publish("octo/agent", cron_state())
    world.run(day=2)

    def suggestions_after(number, **env):
        assert world.skillgap("upkeep", day=number, env=env).code == 0
        return sum("skillgap remove rss-reader" in message for message in world.messages)

    assert suggestions_after(30) == 0
    assert suggestions_after(31, SLACK_WEBHOOK_URL="") == 0
    assert [suggestions_after(32), suggestions_after(70)] == [1, 1]
