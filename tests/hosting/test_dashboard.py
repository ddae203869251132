"""One issue, ours, edited only when its text changes."""

import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.dashboard import MARKER, TITLE, box, box_key, dashboard_text, ticked, with_open_gaps
from skillgap.formats.ledger import KnownAnswer, KnownGap, KnownOutcome, KnownUpdate, Ledger, Proposal, Suggestion
from skillgap.layouts.aeon import Aeon
from skillgap.model.gaps import Gap, GapReport, Outage
from support.repos import RSS, cron_state, skill
from support.server import Response
from support.world import AGENT, TODAY

LEDGER = "memory/search-skill.json"
WISH = {"memory/MEMORY.md": "## Next Priorities\n- Need a skill for tide tables\n"}
LAST_RUN = {"total_runs": 90, "consecutive_failures": 30, "last_failed": f"{TODAY - timedelta(60)}T07:00:00Z"}
LONG_SILENT = {"memory/cron-state.json": json.dumps({"heartbeat": LAST_RUN})}


@pytest.fixture
def quiet(world):
    """A night on which one need is found, and nothing meets it."""
    world.publish(AGENT, cron_state() | WISH | {".github/skillgap.yml": "dashboard: true\nnpx: false\n"})
    return world


def edits(world):
    return sum(request.method == "PATCH" for request in world.requests)


def summary_of(world, tmp_path, *args, **options):
    world.run(*args, env={"GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}, **options)
    return (tmp_path / "summary").read_text()


def test_it_is_off_by_default(world):
    world.run()

    assert not any(request.path.endswith("/issues") for request in world.requests)


def test_issue_is_opened_once_and_edited_only_when_something_changes(quiet, tmp_path):
    assert f"/{AGENT}/issues/1001>" in summary_of(quiet, tmp_path)
    (issue,) = quiet.issues
    assert f"### Needs that nothing meets\n\n- `tide tables`, open since {TODAY}" in issue["body"]
    assert "-f skill=create-skill -f var='A skill for tide tables'" in issue["body"]

    issue["body"] = issue["body"].replace("\n", "\r\n")
    quiet.run(day=1)
    quiet.run("--var", "knitting", day=9)
    assert edits(quiet) == 0

    quiet.publish(AGENT, cron_state("rss-digest") | {"memory/MEMORY.md": ""})
    url = quiet.run(day=10)["pr_url"]
    assert (edits(quiet), len(quiet.issues)) == (1, 1) and "tide" not in issue["body"]
    assert f"[`search-skill/rss-reader`]({url}), open since {TODAY + timedelta(10)}" in issue["body"]
    assert "Did it help" not in issue["body"]
    assert quiet.skillgap("status", "--json", day=11).json["dashboard"] in issue["body"]


@pytest.mark.parametrize(
    ("author", "body"), [("stranger", MARKER), ("other[bot]", MARKER), ("github-actions[bot]", f"See {MARKER}")]
)
def test_issue_that_we_did_not_open_is_never_edited_even_if_the_ledger_names_it(quiet, author, body):
    theirs = quiet.open_issue(TITLE, body, author)
    named = {AGENT: {"number": theirs["number"], "author": "github-actions[bot]"}}
    quiet.publish(AGENT, {LEDGER: json.dumps({"version": 2, "dashboards": named})})

    quiet.run()

    assert (edits(quiet), len(quiet.issues)) == (0, 2)


@pytest.mark.parametrize("user", ["github-actions[bot]", "octo"])
def test_lost_reply_and_lost_ledger_open_no_second_issue(quiet, user):
    quiet.user = user
    quiet.intercept("POST .*/issues$", lambda act: act() and Response(502), times=1)
    quiet.run()
    quiet.publish(AGENT, {LEDGER: "{}"})

    quiet.run(day=1)

    assert len(quiet.issues) == 1


def test_app_whose_name_we_cannot_ask_for_keeps_its_issue_and_a_deleted_one_is_replaced(quiet):
    quiet.user = "my-app[bot]"
    quiet.run()
    quiet.run(day=1)
    assert len(quiet.issues) == 1

    quiet.issues.clear()
    quiet.run(day=2)
    assert len(quiet.issues) == 1


def test_closed_issue_is_left_alone_and_the_summary_has_the_text(quiet, tmp_path):
    quiet.run()
    quiet.issues[0]["state"] = "closed"
    quiet.publish(AGENT, {"memory/MEMORY.md": ""})

    assert "Nothing is missing" in summary_of(quiet, tmp_path, day=1)
    assert (edits(quiet), len(quiet.issues)) == (0, 1)


@pytest.mark.parametrize("cause", ["issues off", "no right", "--dry-run"])
def test_summary_has_the_text_where_no_issue_can(quiet, tmp_path, cause):
    quiet.facts[AGENT]["has_issues"] = cause != "issues off"
    quiet.may_write_issues = cause != "no right"

    summary = summary_of(quiet, tmp_path, *[cause] * cause.startswith("--"))

    assert "SEARCH_SKILL_EMPTY" in summary and "### Needs that nothing meets" in summary and quiet.issues == []
    assert ("issues: write" in summary) == (cause == "no right")


def filled_with(text, count=1):
    names = [f"{text}{number}" for number in range(count)]
    answer = KnownAnswer("install", text, text, next_step=text)
    return Ledger(
        proposals={f"skill-update/{n}": Proposal("open", TODAY, url=f"https://a/{text}") for n in names},
        gaps={f"a{n}": KnownGap(text, TODAY, TODAY, text, searched=TODAY, answer=answer) for n in names}
        | {f"b{n}": KnownGap(text, TODAY, TODAY, text, searched=TODAY) for n in names},
        updates={n: KnownUpdate("blocked", TODAY, text, text, text) for n in names},
        outcomes={n: KnownOutcome("off", TODAY - timedelta(40), TODAY, text) for n in names},
        suggestions={n: Suggestion(text, text) for n in names},
    )


MARKUP = st.lists(
    st.sampled_from(["@bob", "#12", "<b>", "[a](b)", "`", "'", "\n", "# ", "http://x.io", "$(id)", "\\"]), min_size=1
)


@given(MARKUP.map(lambda parts: " ".join([*parts, "x"])))
def test_text_stays_text(hostile):
    text = dashboard_text(filled_with(hostile), Aeon(Path()), TODAY, GapReport())

    lines = list(filter(None, text.split("\n")))
    assert [line[:2] for line in lines] == ["##", "- "] * 7
    assert all(line.count("`") % 2 == 0 for line in lines)
    prose = " ".join(part for line in lines for part in line.split("`")[::2])
    assert not any(live in prose for live in ("@bob", "#12", "<b>", "](b", "http://"))
    request = lines[5].split("var=")[1].removesuffix("`")
    assert request.count("'") == 2 and not set("$`\\") & set(request)


def test_full_ledger_fits_in_an_issue_and_says_what_is_left_out():
    text = dashboard_text(filled_with("_" * 1000, 500), Aeon(Path()), TODAY, GapReport())

    assert len(text) < 65_000 and text.count(" more.") == 7


def test_upkeep_shows_the_same_text_and_adds_its_updates(world):
    world.configure(dashboard=True)
    world.run()
    world.close(merge=True, day=1)
    world.run(day=1)
    before = edits(world)

    world.skillgap("upkeep", day=1)
    assert edits(world) == before

    world.publish("anthropics/skills", skill("rss-reader", RSS, "A new way."))
    world.skillgap("upkeep", day=2)
    world.run(day=3)
    assert edits(world) == before + 1
    assert f"`rss-reader`: waiting until {TODAY + timedelta(5)}" in world.issues[0]["body"]
    assert re.search(r"\n\| rss-reader \|.* behind \|", world.issues[0]["body"])


def test_outage_and_alarm_lead_and_no_queue_pushes_a_trouble_off():
    down = GapReport(agent_down=Outage(TODAY, 9, "credit"))
    queued = {f"job-{number}": KnownUpdate("queued", TODAY, reason="it waits") for number in range(60)}
    grave = {"tides": KnownUpdate("queued", TODAY, alarm="it fails"), "wind": KnownUpdate("conflict", TODAY)}

    text = dashboard_text(Ledger(updates=queued | grave), Aeon(Path()), TODAY, down)

    lines = list(filter(None, text.split("\n")))
    assert lines[0].startswith(
        f"**The agent is down: no run has succeeded since {TODAY}, and 9 have failed in a row.**"
    )
    assert lines[2].startswith("- `tides`: It fails.") and lines[4].startswith("- `wind`: conflict")
    assert "Nothing is missing" not in dashboard_text(Ledger(), Aeon(Path()), TODAY, down)


@pytest.mark.parametrize(
    ("files", "command", "reason"),
    [
        (LONG_SILENT, "run", "so the agent may be down"),
        (LONG_SILENT, "upkeep", "so the agent may be down"),
        ({"memory/cron-state.json": "{oops"}, "upkeep", "JSON"),
        ({"memory/MEMORY.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n"}, "upkeep", "conflict"),
    ],
)
def test_files_that_are_stale_or_unreadable_are_named_in_place_of_a_claim(quiet, files, command, reason):
    quiet.publish(AGENT, {"memory/MEMORY.md": ""} | files)

    quiet.skillgap(command)

    (issue,) = quiet.issues
    assert reason in issue["body"] and "Nothing is missing" not in issue["body"]
    assert quiet.skillgap("status", "--json", day=1).json["dashboard"] in issue["body"]


def test_standing_request_for_access_is_shown_and_no_skill_is_offered_for_it():
    ledger = Ledger(gaps={"workflows": KnownGap("logs", TODAY, TODAY, searched=TODAY)})
    ledger = with_open_gaps(ledger, [Gap("workflows", "logs", "", secret="GH_GLOBAL")], TODAY)

    text = dashboard_text(ledger, Aeon(Path()), TODAY, GapReport())

    assert "It waits for the secret GH\\_GLOBAL." in text and "create-skill" not in text


def test_suggestion_has_a_box_whose_tick_outlives_a_new_text(quiet):
    suggestions = {"kit": {"text": "Try it", "source": "acme/kit", "skill": "tides"}}
    quiet.publish(AGENT, {LEDGER: json.dumps({"version": 3, "suggestions": suggestions})})
    quiet.skillgap("upkeep")
    (issue,) = quiet.issues
    assert f"\n- {box('acme/kit', 'tides')} Try it\n" in issue["body"] and "Tick a box" in issue["body"]
    issue["body"] = issue["body"].replace("[ ]", "[x]").replace("Try it", "An older text")

    quiet.skillgap("upkeep", day=1)

    assert "Try it" in issue["body"] and ticked(issue["body"]) == {box_key("acme/kit", "tides")}
