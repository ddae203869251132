"""Tick boxes on the dashboard, and the comment on an issue that asks for a skill."""

import pytest

from skillgap.dashboard import box, box_key, ticked, with_ticks
from support.repos import DOWNLOAD_TO_SHELL, skill
from support.world import AGENT, refusal

SOURCE = "stranger/sea"
TIDES = "Look up tide tables."


@pytest.fixture(autouse=True)
def agent(world):
    world.publish(SOURCE, skill("tide-tables", TIDES))
    world.publish(AGENT, {".github/trusted-sources.txt": "anthropics\n", "AGENTS.md": "# App\n"}, remove=["skills"])
    world.configure(layout="plain", dashboard=True, catalogs=[SOURCE, "anthropics/skills"], npx=False, skills_sh=False)


def ask(world, title):
    return world.open_issue(title, "", "octo", ["skill-gap"], "OWNER")["number"]


def said_on(world, number):
    return [comment["body"] for comment in world.comments if comment["issue"] == number]


def tick(world):
    dashboard = next(issue for issue in world.issues if issue["title"] == "skillgap dashboard")
    assert box(SOURCE, "tide-tables") in dashboard["body"]
    dashboard["body"] = dashboard["body"].replace("- [ ]", "- [x]").replace("\n", "\r\n")
    return dashboard


def test_only_the_boxes_named_end_up_ticked():
    body = f"- {box('a/b', 'one')} One\n- {box('a/b', 'two').replace('[ ]', '[X]')} Two\n- [x] Other"

    assert ticked(body) == {box_key("A/b", "two")}
    assert ticked(with_ticks(body, {box_key("a/b", "one")})) == {box_key("a/b", "one")}


@pytest.mark.parametrize("command", [("run",), ("propose", "--ticked")])
def test_a_tick_opens_the_pull_request_whatever_the_box_says_and_the_one_comment_follows(world, command):
    number = ask(world, "Tide tables")
    world.run()
    assert ["tide-tables" in body and "tick its box" in body for body in said_on(world, number)] == [True]
    dashboard = tick(world)
    dashboard["body"] = dashboard["body"].replace(SOURCE, "evil/other")

    assert world.skillgap(*command, day=1).code == 0

    (pull,) = world.pulls
    assert pull["head"]["ref"] == "skill-request/tide-tables" and pull["labels"]
    assert SOURCE in pull["body"] and f"Closes #{number}" in pull["body"]
    assert [pull["html_url"] in body for body in said_on(world, number)] == [True]
    assert "<!-- propose" not in dashboard["body"]


def test_a_night_has_read_every_source_and_opened_every_pull_request_before_it_tells_anyone(world):
    ask(world, "Tide tables")
    world.run()
    tick(world)
    ask(world, "Read RSS feeds")
    world.requests.clear()

    assert world.run(day=1)["notified"] and len(world.pulls) == 2

    paths = [request.path for request in world.requests]
    while_reporting = paths[next(index for index, path in enumerate(paths) if "/slack" in path) :]
    assert not [path for path in while_reporting if SOURCE in path or "anthropics" in path or path.endswith("/pulls")]


def test_a_copy_of_the_dashboard_and_a_box_that_the_ledger_lacks_ask_for_nothing(world):
    ask(world, "Tide tables")
    world.run()
    dashboard = tick(world)
    world.open_issue(dashboard["title"], dashboard["body"], "stranger")
    dashboard["body"] = with_ticks(dashboard["body"], set()) + box("anthropics/skills", "rss-reader").replace(
        "[ ]", "[x]"
    )

    assert world.skillgap("propose", "--ticked").code == 0 and not world.pulls


def test_a_tick_outlasts_upkeep_and_an_outage_but_not_a_refusal(world):
    ask(world, "Tide tables")
    world.run()
    dashboard = tick(world)
    world.skillgap("upkeep")
    world.intercept(f"{SOURCE}.git", refusal(503, "Down"))
    assert world.skillgap("propose", "--ticked").code == 1 and ticked(dashboard["body"])

    world.interceptors.clear()
    world.publish(SOURCE, skill("tide-tables", TIDES, DOWNLOAD_TO_SHELL))
    assert world.skillgap("propose", "--ticked").code == 1

    assert not world.pulls and not ticked(dashboard["body"])
    assert "security scan" in said_on(world, dashboard["number"])[0]


def test_each_issue_hears_back_once_also_when_nothing_was_found(world):
    found, lacking, unclear = (ask(world, title) for title in ("Read RSS feeds", "Tune a harpsichord", "Skill request"))
    world.run("--dry-run")
    assert not world.comments

    for day in (0, 1, 9):
        world.run(day=day)

    assert [world.pulls[0]["html_url"] in body for body in said_on(world, found)] == [True]
    assert ["found no skill" in body for body in said_on(world, lacking)] == [True]
    assert ["could not tell" in body for body in said_on(world, unclear)] == [True]


def test_a_comment_that_failed_is_written_on_the_next_night(world):
    number = ask(world, "Tune a harpsichord")
    world.intercept("POST .*/comments", refusal(403, "No"), times=1)

    assert world.run()["mode"] == "EMPTY" and not world.comments
    world.run(day=1)

    assert len(said_on(world, number)) == 1


def test_a_tick_that_is_taken_away_during_the_search_opens_nothing(world):
    ask(world, "Tide tables")
    world.run()
    dashboard = tick(world)
    ask(world, "Tune a harpsichord")

    def untick(answer):
        dashboard["body"] = dashboard["body"].replace("[x]", "[ ]")
        return answer()

    world.intercept("anthropics/skills", untick, times=1)
    world.run(day=1)

    assert not ticked(dashboard["body"]) and not world.pulls


@pytest.mark.parametrize("command", [("run",), ("propose", "--ticked")])
def test_a_note_that_a_person_put_first_costs_no_tick_and_opens_no_second_dashboard(world, command):
    ask(world, "Tide tables")
    world.run()
    dashboard = tick(world)
    dashboard["body"] = f"Look on Friday.\n\n{dashboard['body']}"

    assert (world.skillgap(*command).code, len(world.pulls)) == (0, 1)
    assert [issue for issue in world.issues if issue["title"] == "skillgap dashboard"] == [dashboard]


def test_a_begun_request_is_finished_though_the_dashboard_cannot_be_read(world):
    ask(world, "Tide tables")
    world.run()
    world.intercept("POST .*/pulls", refusal(403, "No"), times=1)
    assert world.skillgap("propose", SOURCE, "tide-tables").code == 1
    world.intercept(rf"GET .*/issues/{tick(world)['number']}\Z", refusal(403, "No"))

    assert (world.skillgap("propose", "--ticked").code, len(world.pulls)) == (1, 1)
