"""What people, bots and GitHub itself do to our pull requests and issues."""

import json

import pytest

from skillgap.dashboard import MARKER, TITLE
from skillgap.host.github import PullRequests
from skillgap.host.issues import Issues
from support.kit import KIT, lock_skills, states, upkeep, version
from support.repos import commit, git
from support.world import AGENT, refusal

BRANCH, MAIN, LEDGER = "skill-update/tides", "skills/tides/SKILL.md", "memory/search-skill.json"
BOT = "github-actions[bot]"


@pytest.fixture
def proposed(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    assert states(world) == {"tides": "proposed"}
    return world


@pytest.fixture
def api(world, monkeypatch):
    for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, world.env[name])
    return world


def test_only_a_person_declines(api):
    stale = {"label": {"name": "Stale"}}
    histories = [
        (False, [("closed", "dana", {})]),
        (True, [("closed", BOT, {})]),
        (False, [("labeled", BOT, stale), ("closed", "dana", {})]),
        (False, [("labeled", BOT, stale), ("unlabeled", "dana", stale), ("closed", "dana", {})]),
        (True, [("labeled", "janitor", stale), ("closed", "janitor", {})]),
        (False, [("closed", BOT, {}), ("reopened", "dana", {}), ("closed", "dana", {})]),
        (True, [("base_ref_deleted", "dana", {}), ("closed", "dana", {})]),
        (False, []),
    ]
    for number, (has_lapsed, events) in enumerate(histories, 1):
        for event, by, more in events:
            api.note_event(number, event, by, **more)
        assert PullRequests(AGENT).has_lapsed(number) == has_lapsed, events


def test_private_member_is_a_maintainer(api):
    api.permissions = {"dana": "admin", "sam": "write"}
    for author in ("dana", "sam", "stranger"):
        api.open_issue("Tide tables", "", author, ["skill-gap"], "CONTRIBUTOR")

    assert {issue.author for issue in Issues(AGENT).labelled("skill-gap") if issue.by_maintainer} == {"dana", "sam"}


def test_update_that_a_bot_closed_is_proposed_again_but_not_every_day(proposed):
    proposed.close(by=BOT)

    assert [states(proposed, day=day)["tides"] for day in (1, 7)] == ["waiting", "proposed"]
    assert proposed.pulls[1]["html_url"] in proposed.messages[1]


def test_install_that_a_bot_closed_is_proposed_again(world):
    world.run()
    world.close(by=BOT, day=1)

    assert (world.run(day=20)["installed"], len(world.pulls)) == ("rss-reader", 2)


def test_own_withdrawal_under_a_persons_token_is_no_decline_though_the_ledger_never_saw_it(proposed):
    proposed.user, before = "octo", proposed.file(LEDGER)
    proposed.publish(KIT, version())
    upkeep(proposed, day=1)
    proposed.publish(AGENT, {LEDGER: before})
    proposed.publish(KIT, version(s9="Two."))

    assert (states(proposed, day=2), len(proposed.pulls)) == ({"tides": "proposed"}, 2)


def test_reverted_merge_is_declined_without_its_branch_and_the_next_pull_request_is_announced(proposed):
    tip, work = git(proposed.remote, "rev-parse", BRANCH), proposed.root / "work" / AGENT
    proposed.close(merge=True)
    git(proposed.remote, "branch", "-D", BRANCH)
    assert states(proposed, day=1) == {"tides": "current"}
    git(work, "revert", "--no-edit", tip)
    git(work, "pull", "-q", "--no-rebase", "--no-edit", proposed.remote, "main")
    git(work, "push", "-q", proposed.remote, "main")
    assert states(proposed, day=2) == {"tides": "declined"}

    for day in (3, 4):
        proposed.publish(KIT, version(s9=f"Day {day}."))
        upkeep(proposed, day=day)
        proposed.close(len(proposed.pulls), merge=True, day=day)
    assert [pull["html_url"] in text for pull, text in zip(proposed.pulls, proposed.messages, strict=True)] == [
        True
    ] * 3


@pytest.mark.parametrize(("how", "with_work"), [("merge", False), ("rebase", False), ("merge", True)])
def test_update_branch_button_adds_no_work_of_a_persons(proposed, how, with_work):
    proposed.publish(AGENT, {"README.md": "News"})
    work = proposed.root / "button"
    git(proposed.root, "clone", "-q", "-b", BRANCH, proposed.remote, work)
    git(work, how, "-q", "origin/main")
    if with_work:
        (work / "README.md").write_text("Mine")
        git(work, "commit", "-q", "-a", "--amend", "--no-edit")
    git(work, "push", "-q", "--force")
    proposed.publish(KIT, version(s9="Three."))

    upkeep(proposed, day=1, cwd=proposed.clone(proposed.root / "runner"))

    assert ("Three." in proposed.file(MAIN, BRANCH)) != with_work


def test_version_that_was_pushed_out_of_its_history_is_withdrawn_while_the_next_waits(proposed):
    proposed.configure(minimum_age_days=3)
    work = proposed.root / "work" / KIT
    git(work, "reset", "-q", "--hard", "HEAD~")
    commit(work, version(s9="Mended."))
    git(work, "push", "-q", "--force", proposed.root / "github" / f"{KIT}.git", "main")

    assert (states(proposed, day=1), proposed.pulls[0]["state"]) == ({"tides": "waiting"}, "closed")
    assert states(proposed, day=4) == {"tides": "proposed"}


def test_pull_request_follows_a_new_default_branch(proposed):
    git(proposed.remote, "branch", "develop", "main")
    git(proposed.remote, "symbolic-ref", "HEAD", "refs/heads/develop")

    assert states(proposed, day=1) == {"tides": "pending"}
    (pull,) = proposed.pulls
    assert pull["base"]["ref"] == "develop"
    assert git(proposed.remote, "rev-parse", f"{BRANCH}~") == git(proposed.remote, "rev-parse", "main")
    lines = git(proposed.remote, "log", "-1", "--format=%B", BRANCH).splitlines()
    assert lines[0] == "chore: update the skill tides" and max(map(len, lines)) <= 100


@pytest.mark.parametrize("failing", [f"GET /repos/{KIT}$", f"/{KIT}"], ids=["api", "api and git"])
def test_what_could_not_be_checked_keeps_its_last_state(world, failing):
    lock_skills(world, "tides")
    world.publish(KIT, archived=True)
    upkeep(world)
    world.intercept(failing, refusal(403, "No"))

    row = upkeep(world, day=1)["tides"]

    assert row["state"] == "gone" and "could not be checked today" in row["details"][0]
    world.interceptors.clear()
    assert (states(world, day=2), len(world.messages)) == ({"tides": "gone"}, 1)


def test_second_dashboard_of_a_race_is_closed(world):
    world.configure(dashboard=True)
    world.intercept("POST .*/issues$", lambda act: world.open_issue(TITLE, MARKER, BOT) and act(), times=1)

    upkeep(world)

    assert [issue["state"] for issue in world.issues] == ["open", "closed"]
    assert "Nothing is missing" in world.issues[0]["body"]
    assert json.loads(world.file(LEDGER))["dashboards"][AGENT]["number"] == world.issues[0]["number"]


def test_version_that_its_source_reverts_is_withdrawn_while_the_older_one_waits(world):
    lock_skills(world, "tides")
    world.publish(KIT, version(s9="Two."))
    world.publish(KIT, version(s9="Two, and bad."))
    assert [states(world, day=day)["tides"] for day in (0, 3)] == ["waiting", "proposed"]

    world.publish(KIT, version(s9="Two."))

    assert (states(world, day=4)["tides"], world.pulls[0]["state"]) == ("waiting", "closed")


def test_source_that_goes_back_to_a_declined_version_leaves_nothing_on_offer(proposed):
    proposed.close()
    upkeep(proposed, day=1)
    proposed.publish(KIT, version(s9="Two, and bad."))
    upkeep(proposed, day=2)

    proposed.publish(KIT, version(s9="Two."))

    assert (states(proposed, day=3)["tides"], proposed.pulls[1]["state"]) == ("declined", "closed")
