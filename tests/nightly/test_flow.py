"""Which gap a night acts on, and what it does when something is in the way."""

import json

from skillgap import pipeline
from support.cli import write_files
from support.repos import DOWNLOAD_TO_SHELL, RSS, SCHEDULE, commit, cron_state, git, skill
from support.server import Response
from support.world import AGENT, TODAY, refusal

BRANCH = "search-skill/rss-reader"
UNMET = ("kite design", "loom patterns", "kiln firing", "canal locks", "lichen surveys", "bell ringing", "harp tuning")


def wish_for(*things):
    return {"memory/MEMORY.md": "## Next Priorities\n" + "".join(f"- Need a skill for {thing}\n" for thing in things)}


def with_second_gap(world):
    world.publish(AGENT, wish_for("pdf"))
    world.publish("anthropics/skills", skill("pdf", "Read and fill PDF files."))


def edit_the_schedule(world):
    world.publish(AGENT, {"aeon.yml": SCHEDULE.replace("0 8 * * *", "5 8 * * *")})


def test_blocked_winner_gives_way_to_a_clean_runner_up_in_a_dry_run_too(world):
    world.publish("anthropics/skills", {"skills/rss-reader/setup.md": DOWNLOAD_TO_SHELL} | skill("rss-second", RSS))

    dry, real = world.run("--dry-run"), world.run()

    assert "Adds `rss-second`" in dry["pr_text"] and real["installed"] == "rss-second"
    assert (real["dropped"][0]["name"], real["dropped"][0]["drop"]) == ("rss-reader", "scan")


def test_blocked_skill_alone_is_worth_no_message(world):
    world.publish("anthropics/skills", {"skills/rss-reader/setup.md": DOWNLOAD_TO_SHELL})

    report = world.run()

    assert (report["mode"], world.branches(), world.messages) == ("EMPTY", ["main"], [])
    assert "blocked by the security scan" in report["dropped"][0]["dropped"] and "--force" not in json.dumps(report)


def test_every_gap_is_tried_on_one_reading_and_the_directories_take_turns(world):
    world.publish(AGENT, cron_state() | wish_for(*UNMET, "tide tables"))
    world.publish("anthropics/skills", skill("tide-tables", "Look up tide tables."))

    def asked_on(day):
        world.requests.clear()
        report = world.run(day=day)
        return report, [request.query["q"] for request in world.requests if request.path == "/api/search"]

    report, first = asked_on(0)

    assert (report["installed"], len(report["gaps"])) == ("tide-tables", 8)
    assert sum(request.path == "/repos/BankrBot/skills" for request in world.requests) == 1
    nights = [first, *(asked_on(day)[1] for day in (1, 2, 3))]
    assert [len(queries) for queries in nights] == [3, 3, 1, 0]
    assert len({query for queries in nights for query in queries}) == 7


def test_gap_whose_answer_had_to_wait_is_told_the_next_night(world):
    with_second_gap(world)
    world.configure(max_open_prs=2)

    assert [world.run(day=day)["installed"] for day in (0, 1, 2)] == ["rss-reader", "pdf", None]


def test_passing_fault_at_any_request_of_an_install_costs_one_night_and_no_message(world):
    world.intercept("GET /anthropics/skills.git", lambda act: act(), times=3)
    world.intercept("GET /anthropics/skills.git", Response(502))

    assert (world.run()["installed"], world.messages) == (None, [])
    world.interceptors.clear()
    assert world.run(day=1)["installed"] == "rss-reader"


def test_branch_that_is_always_refused_lets_the_other_gaps_go_first(world):
    with_second_gap(world)
    write_files(world.remote, {"hooks/update": f'#!/bin/sh\n[ "$1" != refs/heads/{BRANCH} ]\n'})
    (world.remote / "hooks/update").chmod(0o755)

    assert [world.run(day=day)["installed"] for day in (0, 1)] == [None, "pdf"]


def test_pull_request_that_is_always_refused_lets_the_other_gaps_go_first(world):
    with_second_gap(world)
    world.intercept("POST .*/pulls", refusal(422, "Validation Failed"), times=1)

    assert [world.run(day=day)["installed"] for day in (0, 1, 2)] == [None, "pdf", None]
    world.close(merge=True)
    assert world.run(day=3)["installed"] == "rss-reader"


def test_conflicting_branch_is_rebuilt_from_the_judged_commit_without_a_message(world):
    world.run()
    edit_the_schedule(world)
    world.publish("anthropics/skills", skill("rss-reader", "Changed after it was judged."))

    assert "Rebuilt the branch of rss-reader" in world.run(day=1, cwd=world.clone(world.root / "next"))["log"]

    rebuilt = git(world.remote, "rev-parse", BRANCH)
    world.run(day=2)
    assert git(world.remote, "rev-parse", BRANCH) == rebuilt
    world.close(merge=True)
    assert RSS in world.file("skills/rss-reader/SKILL.md") and "5 8 * * *" in world.file("aeon.yml")
    assert (len(world.pulls), len(world.messages)) == (1, 1)


def test_conflicting_branch_with_a_persons_commits_is_reported_and_left(world):
    world.run()
    work = world.root / "person"
    git(world.root, "clone", "-q", "-b", BRANCH, world.remote, work)
    theirs = commit(work, {"skills/rss-reader/NOTES.md": "Mine."})
    git(work, "push", "-q")
    edit_the_schedule(world)

    assert "a person's commits" in world.run(day=1)["log"]
    assert "a person has commits" in world.skillgap("status", "--json").json["pending"][0]["conflict"]
    assert git(world.remote, "rev-parse", BRANCH) == theirs


def test_unexpected_exception_is_an_error_that_is_logged_without_its_text(world):
    def progress(_):
        raise ZeroDivisionError("text from anywhere")

    report = pipeline.run(pipeline.Request(world.checkout, TODAY, push=False, progress=progress))

    logged = (world.checkout / f"memory/logs/{TODAY}.md").read_text()
    assert report.mode == "SEARCH_SKILL_ERROR" and "unexpected ZeroDivisionError" in report.error
    assert logged.strip() == report.log.strip() and "anywhere" not in logged


def test_debug_logs_steps_commands_and_requests_and_no_secret(world):
    said = world.skillgap("run", "--debug").err

    assert all(step in said for step in ("planned SEARCH_SKILL_OK", " push ", "asking GitHub", "asking Slack"))
    assert world.env["GITHUB_TOKEN"] not in said and "hook-secret" not in said
