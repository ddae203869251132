"""Planning, with values alone."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from skillgap.formats.ledger import Announcement, KnownGap, Ledger, Proposal
from skillgap.host.github import Pull
from skillgap.model.answers import Answer, Search
from skillgap.model.changes import Record
from skillgap.model.gaps import Gap
from skillgap.model.runs import Mode
from skillgap.model.skills import Candidate, Fit, Origin, Runtime, Skill
from skillgap.night.observe import Observation
from skillgap.night.plan import plan_night
from skillgap.night.policy import PATIENCE, SAME_ANSWER_DAYS, candidates_key, for_the_directories
from skillgap.proposals.branch import Branch
from skillgap.proposals.state import Facts, State, reconcile

TODAY = date(2026, 3, 10)
BRANCH = "search-skill/maps"
RECORD = Record("install", "maps", "acme/kit", gap=Gap("maps", "logs", ""))


def search(query, *, fit=5, trusted=True, **more):
    skill = Skill(query, query, "", Origin("acme/kit"), f"{query}/SKILL.md", query)
    found = (Candidate(skill, Fit(fit, 1.0, ""), trusted, 5, "", Runtime(True, 5, "")),) if fit else ()
    answers = tuple(Answer("install", query, query, "acme/kit", "", "", candidate=each) for each in found)
    return Search(Gap(query, "logs", ""), found, answers=answers, **more)


def advice(query, *skills):
    return Search(Gap(query, "logs", ""), answers=tuple(Answer("enable", query, s, None, "", "") for s in skills))


def said(query, skill, age=0):
    return {"key": Announcement(TODAY - timedelta(age), query, ((query, f"enable {skill}"),))}


def plan(*searches, facts=None, **tables):
    state = State(Ledger(**tables), facts or Facts())
    return plan_night(Observation(TODAY, state=state, gaps=tuple(s.gap for s in searches), searches=searches))


def rests(planned):
    return {query: (until - TODAY).days for query, until in planned.ledger.resting.items()}


def test_first_gap_with_an_answer_is_acted_on_and_a_later_one_does_not_rest():
    planned = plan(search("kites", fit=0), search("maps"), search("tides"))

    assert (planned.draft.mode, planned.install.name) == (Mode.OK_INSTALLED, "maps")
    assert rests(planned) == {"kites": 7, "maps": 7}


def test_answer_that_version_1_announced_gives_way_to_one_that_was_not():
    told, fresh = search("maps", trusted=False), search("tides", trusted=False)
    announced = {candidates_key("maps", told.candidates): Announcement(TODAY, "maps")}

    assert plan(told, fresh, announced=announced).draft.gap.query == "tides"
    assert not plan(told, announced=announced).is_news


def test_message_holds_the_best_answer_of_each_gap_before_a_second_one():
    planned = plan(advice("maps", "atlas", "globe"), advice("tides", "tide"), search("kites"), advice("bees", "hive"))

    assert [answer.skill for answer in planned.draft.answers] == ["atlas", "tide", "hive"]
    assert (planned.draft.mode, rests(planned)) == (Mode.OK_CANDIDATES, {"maps": 7, "tides": 7, "bees": 7})


def test_install_brings_the_advice_for_other_gaps_along():
    planned = plan(search("maps"), advice("tides", "tide"))

    assert (planned.install.name, [answer.skill for answer in planned.draft.answers]) == ("maps", ["maps", "tide"])


@pytest.mark.parametrize(
    ("announced", "is_news"),
    [
        (said("maps", "atlas", age=300), False),
        (said("charts", "atlas", age=SAME_ANSWER_DAYS), False),
        (said("charts", "atlas", age=SAME_ANSWER_DAYS + 1), True),
        (said("maps", "globe"), True),
    ],
)
def test_gap_is_news_only_if_its_best_answer_is(announced, is_news):
    assert plan(advice("maps", "atlas", "globe"), announced=announced).is_news == is_news


def test_ledger_keeps_the_best_answer_of_each_gap():
    gaps = plan(advice("maps", "atlas"), search("kites", fit=0)).ledger.gaps

    assert (gaps["maps"].answer.headline, gaps["kites"].answer, gaps["kites"].searched) == (
        "Switch on atlas",
        None,
        TODAY,
    )


@pytest.mark.parametrize("cut_short", [{"partial": True}, {"awaits_directories": True}])
def test_search_that_was_not_whole_is_made_again_tomorrow(cut_short):
    assert rests(plan(search("kites", fit=0, **cut_short))) == {"kites": 1}


def test_outage_is_an_error_and_rests_nothing():
    planned = plan(search("kites", fit=0, outage="no catalog could be read"))

    assert (planned.draft.mode, rests(planned)) == (Mode.ERROR, {})


def test_gap_that_keeps_failing_goes_last_but_is_still_tried():
    gaps = {"maps": KnownGap("logs", TODAY, TODAY, failures=PATIENCE)}

    assert plan(search("maps"), search("tides"), gaps=gaps).install.name == "tides"
    assert plan(search("maps"), search("tides", fit=0), gaps=gaps).install.name == "maps"


@pytest.mark.parametrize(
    ("facts", "mode"),
    [
        (Facts(failure="502"), Mode.ERROR),
        (Facts(branches={BRANCH: Branch("abc")}), Mode.OK_CANDIDATES),
        (Facts(branches={BRANCH: Branch("abc", untouched=True)}), Mode.OK_INSTALLED),
    ],
)
def test_install_needs_github_and_a_branch_that_is_ours(facts, mode):
    assert plan(search("maps"), facts=facts).draft.mode is mode


def test_gap_for_which_a_skill_was_merged_gets_no_second_install():
    planned = plan(search("maps"), proposals={"search-skill/atlas": Proposal("merged", TODAY, "maps")})

    assert (planned.install, planned.draft.held_back) == (None, "atlas was already installed for this gap")


def test_gap_keeps_the_day_on_which_it_was_first_seen():
    earlier = TODAY - timedelta(9)

    known = plan(search("maps"), gaps={"maps": KnownGap("logs", earlier, earlier)}).ledger.gaps["maps"]

    assert (known.first_seen, known.last_seen, known.asked) == (earlier, TODAY, TODAY)


def test_directories_get_the_queries_that_waited_longest():
    asked = {
        query: KnownGap("logs", TODAY, TODAY, asked=TODAY - timedelta(age))
        for query, age in zip("abcd", (1, 9, 3, 2), strict=True)
    }

    assert for_the_directories(Ledger(gaps=asked), [Gap(query, "logs", "") for query in "abcde"]) == ["e", "b", "c"]


@pytest.mark.parametrize(
    ("before", "pull", "installed", "after"),
    [
        ("open", "open", False, "open"),
        ("open", "closed", False, "declined"),
        ("open", "merged", True, "merged"),
        ("declined", "open", False, "open"),
        ("declined", "merged", True, "merged"),
        ("merged", "merged", False, "declined"),
        ("forgotten", "closed", False, "forgotten"),
    ],
)
def test_proposal_follows_its_pull_request_and_the_files(before, pull, installed, after):
    found = Pull(4, "", BRANCH, pull == "open", pull == "merged", None if pull == "open" else TODAY)
    facts = Facts(True, {BRANCH: found}, installed=frozenset(["maps"] * installed))

    state = reconcile(Ledger(proposals={BRANCH: Proposal(before, TODAY, "maps", pr=4)}), facts, TODAY, 7)

    assert state.ledger.proposals[BRANCH].state == after


def test_only_an_untouched_branch_without_its_pull_request_is_unfinished():
    ours = Branch("abc", RECORD, untouched=True)

    def unfinished(branch):
        return reconcile(Ledger(), Facts(True, {BRANCH: None}, {BRANCH: branch}), TODAY, 7).unfinished

    assert (unfinished(ours), unfinished(replace(ours, untouched=False))) == ({BRANCH: RECORD}, {})
