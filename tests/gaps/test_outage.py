import json
from datetime import date

import pytest

NO_TOKENS = '0,"usage":{"input_tokens":0,"cache_creation_input_tokens":0'


def failing(streak=40, worked="2026-03-15T08:00:00Z", failed="2026-03-19T23:00:00Z", error=NO_TOKENS):
    times = {"last_success": worked, "last_failed": failed, "last_error": error}
    return {"last_status": "failed", "total_runs": streak + 5, "consecutive_failures": streak, **times}


def working(worked="2026-03-19T08:00:00Z"):
    return failing(0, worked, failed="2026-03-12T08:00:00Z") | {"last_status": "success"}


def fleet(agent, *, enabled=True, **records):
    schedule = "".join(f"  {name}: {{ enabled: {str(enabled).lower()} }}\n" for name in records)
    files = {"memory/cron-state.json": json.dumps(records), "aeon.yml": f"skills:\n{schedule}"}
    return agent.install(*records).write(files)


def test_outage_says_since_when_and_how_many_and_its_failures_are_no_gaps(agent):
    report = fleet(agent, reddit=failing(40), weekly=working("2026-03-16T08:00:00Z")).report()

    assert (report.agent_down.since, report.agent_down.failed_runs, report.gaps) == (date(2026, 3, 16), 40, ())
    assert "since 2026-03-16" in report.agent_down.text and "gateway" in report.agent_down.text


def test_agent_that_never_worked_is_down_too(agent):
    assert "no run has succeeded yet" in fleet(agent, heartbeat=failing(3, worked=None)).report().agent_down.text


@pytest.mark.parametrize(
    ("error", "check"),
    [("Credit balance is too low", "billing"), ("OAuth token expired: hunter2", "Renew"), ("", "does not say")],
)
def test_last_error_chooses_what_to_check_and_is_never_quoted(agent, error, check):
    text = fleet(agent, heartbeat=failing(error=error)).report().agent_down.text

    assert check in text and "hunter2" not in text


@pytest.mark.parametrize(
    "records",
    [
        pytest.param({"heartbeat": working(), "reddit": failing(failed="2026-03-18T08:00:00Z")}, id="recovered"),
        pytest.param({"heartbeat": working(), "reddit": failing()}, id="a success within a day"),
        pytest.param({"heartbeat": failing(2)}, id="two failures"),
        pytest.param({"heartbeat": failing(), "enabled": False}, id="nothing is switched on"),
        pytest.param({"heartbeat": failing(worked=None, failed="2026-03-01T08:00:00Z")}, id="an old file"),
        pytest.param({"weekly": working("2026-03-16T08:00:00Z"), "reddit": failing(error="403")}, id="one skill's own"),
    ],
)
def test_no_outage(agent, records):
    assert fleet(agent, **records).report().agent_down is None


def test_old_failures_with_no_log_since_never_look_like_nothing_missing(agent):
    report = fleet(agent, heartbeat=failing(worked="2026-02-20T08:00:00Z", failed="2026-03-01T08:00:00Z")).report()

    assert not report.is_whole
    assert "failed on 2026-03-01" in report.not_asked[0]
    assert agent.log(19, "Mode: NO_GAP", heading="### search-skill").report().not_asked
    assert agent.log(19, "All is well", heading="### heartbeat").report().is_whole


def test_later_log_of_the_agent_shows_that_the_file_is_stale_but_ours_does_not(agent):
    fleet(agent, heartbeat=failing(failed="2026-03-17T08:00:00Z"))

    assert agent.log(19, "Mode: NO_GAP", heading="### search-skill").report().agent_down
    assert agent.log(19, "All is well", heading="### heartbeat").report().agent_down is None


@pytest.mark.parametrize("error", ["Reddit OAuth token expired", "Stripe billing API returned 500"])
def test_another_services_login_or_bill_is_not_the_agents(agent, error):
    own = failing(20, "2026-02-25T08:00:00Z", error=error)
    assert fleet(agent, reddit=own, weekly=working("2026-03-16T08:00:00Z")).report().agent_down is None


def test_agent_that_gave_up_within_a_day_is_still_down(agent):
    assert fleet(agent, heartbeat=failing(5, failed="2026-03-16T07:00:00Z")).report().agent_down


def test_failures_from_long_before_do_not_count_among_the_outages(agent):
    assert (
        fleet(agent, heartbeat=failing(4), reddit=failing(90, "2026-01-01T08:00:00Z")).report().agent_down.failed_runs
        == 5
    )


@pytest.mark.parametrize(("failed", "queries"), [("2026-03-11T08:00:00Z", []), ("2026-03-19T23:00:00Z", ["reddit"])])
def test_weekly_skill_that_failed_during_an_outage_that_is_over_is_no_gap(agent, failed, queries):
    weekly = failing(3, "2026-03-01T08:00:00Z", failed)
    assert fleet(agent, reddit=weekly, heartbeat=working(), notes=working(), news=working()).queries() == queries
