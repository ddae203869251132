import json
from datetime import date

import pytest

from skillgap.formats.settings import Settings
from skillgap.gaps.report import FollowUp


def state_of(agent, query, since, skill=None):
    return FollowUp(agent.root, date(2026, 3, 20), Settings()).state_of(query, since=date(2026, 3, since), skill=skill)


@pytest.mark.parametrize(("since", "state"), [(18, "shows"), (19, "unknown")])
def test_only_a_run_after_the_day_shows_that_trouble_goes_on(agent, since, state):
    found = state_of(agent.runs("forum-digest", "Reddit is unreachable"), "reddit", since)
    assert (found.state, found.evidence.file) == (state, "memory/logs/2026-03-19.md")


def test_gap_is_closed_by_a_run_that_worked(agent):
    agent.runs("forum-digest", "Reddit is unreachable").runs("forum-digest", "Sources: reddit=ok", days=[20])
    assert state_of(agent, "reddit", 19).state == "closed"


def test_priority_shows_until_it_is_done(agent):
    assert state_of(agent.prioritise("Reddit is blocked"), "reddit", 19).state == "shows"
    assert state_of(agent.prioritise("✅ Reddit is blocked"), "reddit", 19).state == "closed"


@pytest.mark.parametrize(("since", "state"), [(18, "shows"), (19, "unknown")])
def test_skill_that_still_fails_counts_under_any_query(agent, since, state):
    record = {"total_runs": 5, "consecutive_failures": 5, "last_failed": "2026-03-19T06:00:00Z"}
    agent.install("rss-digest").write({"memory/cron-state.json": json.dumps({"rss-digest": record})})
    assert state_of(agent, "substack", since, "rss-digest").state == state


def test_file_that_cannot_be_read_never_closes_a_gap(agent):
    found = state_of(agent.write({"memory/cron-state.json": "{"}), "reddit", 18)
    assert found.state == "unknown"
    assert "memory/cron-state.json" in found.reason
