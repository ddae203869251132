"""The decisions of `upkeep`, from values alone."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from skillgap.formats.ledger import KnownUpdate, Ledger, Proposal
from skillgap.formats.settings import Settings
from skillgap.host.github import Pull
from skillgap.model.changes import Offer, Record
from skillgap.proposals.branch import Branch
from skillgap.proposals.state import Facts, State
from skillgap.updates.observe import Observation, Standing
from skillgap.updates.plan import plan_upkeep

START = date(2026, 3, 1)
BRANCH = "skill-update/tides"


def day(number):
    return START + timedelta(number)


def standing(version="v2", verdict="newer", name="tides", **more):
    return Standing(name, "acme/kit", verdict, version=version, commit=f"commit-of-{version}", **more)


def plan(*standings, on=0, after=None, **settings):
    state = after or State(Ledger())
    state = state if isinstance(state, State) else State(state.ledger)
    return plan_upkeep(Observation(day(on), Settings(**settings), state, standings, {}))


def day_by_day(standings, **settings):
    """The first day on which something is proposed, and its offer."""
    last = None
    for number, each in enumerate(standings):
        last = plan(each, on=number, after=last, **settings)
        if last.queue:
            return number, last.queue[0].offer
    return None, None


def with_pull_request(state="open", version="v2", **branch):
    record = Record("update", "tides", "acme/kit", 0, offer=Offer(version, f"commit-of-{version}", START))
    row = KnownUpdate("pending", START, version=version, first_seen=START, offered=version)
    ledger = Ledger(proposals={BRANCH: Proposal(state, START, pr=1)}, updates={"tides": row})
    pull = Pull(1, "url", BRANCH, state == "open", state == "merged", None)
    return State(ledger, Facts(True, {BRANCH: pull}, {BRANCH: Branch("tip", record, **{"untouched": True} | branch)}))


def test_version_waits_from_its_first_sight_and_a_new_one_starts_again():
    assert day_by_day([standing()] * 9) == (3, Offer("v2", "commit-of-v2", day(0)))
    assert day_by_day([standing()] * 2 + [standing("v3")] * 9) == (5, Offer("v3", "commit-of-v3", day(2)))
    assert day_by_day([standing()], minimum_age_days=0)[0] == 0


def test_day_on_which_the_source_cannot_be_read_does_not_restart_the_wait():
    assert day_by_day([standing(), standing("", "unknown"), standing(), standing()])[0] == 3


def test_skill_that_never_stands_still_is_proposed_after_30_days_and_says_so():
    assert day_by_day(standing(f"v{n}") for n in range(60)) == (30, Offer("v30", "commit-of-v30", day(30), day(0)))
    assert day_by_day([standing()] * 60, minimum_age_days=45) == (45, Offer("v2", "commit-of-v2", day(0)))


@pytest.mark.parametrize("verdict", ["blocked", "conflict", "current"])
def test_days_in_trouble_buy_no_later_version_a_way_around_the_wait(verdict):
    days = [standing("v1"), *[standing("" if verdict == "current" else "v2", verdict)] * 39, *[standing("v3")] * 9]

    assert day_by_day(days)[0] == 43


def test_days_in_the_queue_buy_none_either():
    last = None
    for number in (0, 3, 40):
        last = plan(standing(), on=number, after=last, max_open_updates=0)

    assert plan(standing("v3"), on=41, after=last).ledger.updates["tides"].due == day(44)


def test_queue_is_in_the_order_of_waiting_and_open_pull_requests_take_room():
    earlier = plan(standing(name="wind"), minimum_age_days=0)
    later = plan(standing(name="air"), standing(name="wind"), on=1, after=earlier, minimum_age_days=0)

    assert ([record.name for record in later.queue], later.room) == (["wind", "air"], 2)
    assert plan(standing(), after=with_pull_request()).room == 1


@pytest.mark.parametrize(
    ("ended", "version", "state"),
    [
        ("declined", "v2", "declined"),
        ("merged", "v2", "declined"),
        ("forgotten", "v2", "queued"),
        ("declined", "v3", "queued"),
    ],
)
def test_closing_or_reverting_declines_one_version(ended, version, state):
    made = plan(standing(version), on=9, after=with_pull_request(ended), minimum_age_days=0)

    assert made.ledger.updates["tides"].state == state
    assert [record.after_pr for record in made.queue] == [1] * (state == "queued")


def test_newer_version_waits_before_it_refreshes_a_pull_request():
    state = with_pull_request()
    waiting = plan(standing("v3"), on=5, after=state)
    ripe = plan(standing("v3"), on=8, after=replace(state, ledger=waiting.ledger))

    assert (waiting.refresh, waiting.ledger.updates["tides"].due) == ((), day(8))
    assert ([(record.offer.version, record.after_pr) for record in ripe.refresh], ripe.queue) == ([("v3", 0)], ())


def test_branch_in_conflict_is_built_again_with_its_own_version_while_a_newer_one_waits():
    (record,) = plan(standing("v3"), on=5, after=with_pull_request(conflicts=True)).refresh

    assert record.offer.commit == "commit-of-v2"


@pytest.mark.parametrize(("ended", "state"), [("open", "pending"), ("declined", "blocked")])
def test_branch_with_a_persons_commits_is_never_replaced(ended, state):
    made = plan(standing("v3"), after=with_pull_request(ended, untouched=False), minimum_age_days=0)

    assert (made.ledger.updates["tides"].state, made.refresh, made.queue) == (state, (), ())


@pytest.mark.parametrize(
    ("standings", "is_withdrawn"),
    [
        ([], True),
        ([standing("", "current")], True),
        ([standing("", "pinned")], True),
        ([standing("", "gone")], True),
        ([standing("v2", "blocked")], True),
        ([standing("v2", "conflict")], True),
        ([standing("v3", "blocked", is_trusted=False)], True),
        ([standing("v3", "blocked")], False),
        ([standing("", "unknown")], False),
    ],
)
def test_pull_request_is_withdrawn_when_its_own_version_is_no_longer_wanted(standings, is_withdrawn):
    assert plan(*standings, after=with_pull_request()).withdraw == (BRANCH,) * is_withdrawn
    assert plan(*standings, after=with_pull_request(untouched=False)).withdraw == ()
