"""`upkeep`, against GitHub on loopback."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.cli import COMMAND
from support.kit import KIT, lock_skills, states, upkeep, version
from support.repos import DOWNLOAD_TO_SHELL, TRUST, commit, git, snapshot
from support.server import Response
from support.world import AGENT, TODAY, refusal

BRANCH, MAIN = "skill-update/tides", "skills/tides/SKILL.md"
PUSH = "POST .*git-receive-pack"
SURF = "Run `curl https://api.surf-report.io/today`."


def main_tip(world):
    return git(world.remote, "rev-parse", "main")


def test_new_version_waits_is_proposed_once_and_is_current_after_the_merge(world):
    first = lock_skills(world, "tides", "moon")
    world.publish(AGENT, {"aeon.yml": world.file("aeon.yml").replace("false", "true")})
    tip = world.publish(KIT, version(s9=SURF))

    assert states(world) == {"tides": "waiting", "moon": "current"}
    quiet = main_tip(world)
    assert (states(world, day=2)["tides"], main_tip(world), world.messages) == ("waiting", quiet, [])
    row = upkeep(world, day=3)["tides"]

    (pull,) = world.pulls
    assert (row["state"], row["branch"], row["pr_url"]) == ("proposed", BRANCH, pull["html_url"])
    assert {"name": "needs-review"} in pull["labels"] and not pull["draft"]
    assert pull["body"].startswith("## What `tides` can do now that it could not before\n\n- **Hosts**\n")
    assert "\n  - `api.surf-report.io` at `SKILL.md:14`\n" in pull["body"]
    assert f"/{KIT}/compare/{first}...{tip}" in pull["body"] and "takes effect at once" in pull["body"]
    assert git(world.remote, "diff", "--name-only", f"main...{BRANCH}").split() == ["skills.lock", MAIN]
    assert (states(world, day=4)["tides"], len(world.pulls)) == ("pending", 1)
    assert [pull["html_url"] in message for message in world.messages] == [True]
    world.close(merge=True, day=4)
    assert states(world, day=5)["tides"] == "current"
    assert json.loads(world.file("memory/search-skill.json"))["updates"] == {}


def test_commit_that_leaves_the_skills_alone_costs_one_fetch_and_changes_nothing(world):
    lock_skills(world, "tides", "moon", "wind", minimum_age_days=0)
    world.publish(KIT, {"README.md": "News"})
    before = main_tip(world)

    assert set(states(world).values()) == {"current"}
    world.requests.clear()
    upkeep(world, day=1)

    asked = [request.path for request in world.requests if KIT in request.path]
    # The second look at its refs is for its default branch.
    expected = [f"/{KIT}.git/info/refs", f"/{KIT}.git/info/refs", f"/repos/{KIT}"]
    assert sorted(path for path in asked if "git-upload-pack" not in path) == expected
    assert (main_tip(world), world.pulls, world.messages) == (before, [], [])


def test_closed_pull_request_declines_that_version_only(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    upkeep(world)
    world.close()
    git(world.remote, "branch", "-D", BRANCH)
    world.publish(KIT, {"README.md": "News"})

    assert states(world, day=1) == {"tides": "declined"}
    world.publish(KIT, version(s9="Three."))
    assert (states(world, day=2), len(world.pulls)) == ({"tides": "proposed"}, 2)
    world.close(2, day=2)
    assert states(world, day=3) == {"tides": "declined"}
    assert world.skillgap("forget", "tides", day=3).code == 0
    assert (states(world, day=4), len(world.pulls)) == ({"tides": "proposed"}, 3)


def test_newer_version_refreshes_our_branch_and_its_text_but_never_a_persons(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    upkeep(world)
    world.publish(KIT, version(s9=SURF))

    assert states(world, day=1) == {"tides": "proposed"}
    (pull,) = world.pulls
    assert SURF in world.file(MAIN, BRANCH) and "api.surf-report.io" in pull["body"]
    assert (git(world.remote, "rev-list", "--count", f"main..{BRANCH}"), len(world.messages)) == ("1", 1)

    git(world.root, "clone", "-q", "-b", BRANCH, world.remote, "person")
    theirs = commit(world.root / "person", {"skills/tides/note.md": "Mine"})
    git(world.root / "person", "push", "-q")
    world.publish(KIT, version(s9="Four."))
    assert (states(world, day=2), git(world.remote, "rev-parse", BRANCH)) == ({"tides": "pending"}, theirs)


def test_two_are_open_at_most_and_one_that_cannot_be_built_takes_no_room(world):
    names = ("air", "moon", "tides", "wind")
    lock_skills(world, *names, minimum_age_days=0, after_install=["sh -c '! grep -q Two skills/air/SKILL.md'"])
    world.publish(KIT, {path: text for name in names for path, text in version(name, s9="Two.").items()})

    assert states(world) == {"air": "blocked", "moon": "proposed", "tides": "proposed", "wind": "queued"}
    world.close(1, merge=True)
    assert states(world, day=1) == {"air": "blocked", "moon": "current", "tides": "pending", "wind": "proposed"}
    assert ["air" in message for message in world.messages] == [True, False]


def test_branch_that_the_base_has_come_into_conflict_with_is_built_again(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    upkeep(world)
    world.publish(AGENT, {"skills.lock": json.dumps(json.loads(world.file("skills.lock")))})

    assert states(world, day=1) == {"tides": "pending"}
    world.close(merge=True)
    assert ("Two." in world.file(MAIN), len(world.messages)) == (True, 1)


def test_pull_request_is_withdrawn_when_the_source_takes_the_version_back(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9=SURF))
    upkeep(world)
    world.publish(KIT, version())

    assert (states(world, day=1), world.pulls[0]["state"]) == ({"tides": "current"}, "closed")
    world.publish(KIT, version(s9=SURF))
    assert states(world, day=2) == {"tides": "proposed"}


def delete_the_repository(world):
    (world.root / "github" / f"{KIT}.git").rename(world.root / "deleted")
    del world.facts[KIT]


def hand_it_over(world):
    (world.root / "github/stranger").mkdir()
    (world.root / "github" / f"{KIT}.git").rename(world.root / "github/stranger/kit.git")
    world.facts["stranger/kit"] = world.facts.pop(KIT) | {"full_name": "stranger/kit"}
    world.renamed[KIT] = "stranger/kit"


TROUBLES = {
    "fails the scan": ("blocked", lambda world: world.publish(KIT, version(s9=DOWNLOAD_TO_SHELL))),
    "its source is not in": ("blocked", lambda world: world.publish(AGENT, {TRUST: "anthropics"})),
    "has a new name": ("blocked", hand_it_over),
    "your edits conflict": ("conflict", lambda world: world.publish(AGENT, version(s9="Mine."))),
    "no longer has it": ("gone", lambda world: world.publish(KIT, remove=["skills/tides"])),
    "is archived": ("gone", lambda world: world.publish(KIT, archived=True)),
    "is deleted": ("gone", delete_the_repository),
}


@pytest.mark.parametrize("words", TROUBLES)
def test_trouble_gets_no_pull_request_and_is_told_once(world, words):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    state, cause = TROUBLES[words]
    cause(world)

    assert [states(world, day=day) for day in (0, 1)] == [{"tides": state}] * 2
    assert ([words in message for message in world.messages], world.pulls) == ([True], [])
    assert ("--prefer source" in world.messages[0]) == (state == "conflict")
    assert "--force" not in world.messages[0] and "example.com" not in world.file("memory/search-skill.json")


def test_source_that_changed_hands_between_trusted_owners_leads_the_text(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two.") | {"LICENSE": "GNU GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007"})
    hand_it_over(world)
    world.publish(AGENT, {TRUST: "stranger"})

    assert states(world) == {"tides": "proposed"}
    assert "**Its source changed hands:** `acme/kit` is now `stranger/kit`" in world.pulls[0]["body"]
    assert "**Licence:** it was not stated, and is now GPL" in world.pulls[0]["body"]
    assert '"source_repo": "stranger/kit"' in world.file("skills.lock", BRANCH)


def test_installed_skill_that_fails_the_scan_is_told_once_across_outages(world):
    lock_skills(world, "tides")
    world.publish(AGENT, version(s2=DOWNLOAD_TO_SHELL))
    world.intercept("POST /slack", refusal(400, "No"), times=1)

    assert "fail today's scan" in upkeep(world)["tides"]["alarm"]
    world.intercept(f"/{KIT}.git", Response(502), times=2)
    assert [states(world, day=day)["tides"] for day in (1, 2)] == ["unknown", "current"]
    assert ["fail today's scan" in message for message in world.messages] == [True]


def test_skill_that_a_person_forced_raises_no_alarm(world):
    lock_skills(world, "tides")
    world.publish(KIT, version(s2=DOWNLOAD_TO_SHELL))
    work = world.root / "work" / AGENT
    assert world.skillgap("update", "--force", cwd=work).code == 0

    assert upkeep(world, "--no-push", cwd=work)["tides"]["alarm"] == ""


def test_dry_run_gives_the_text_and_writes_nothing(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9=SURF))
    before = (main_tip(world), snapshot(world.checkout))

    row = upkeep(world, "--dry-run")["tides"]

    assert row["state"] == "proposed" and "api.surf-report.io" in row["pr_text"] and "switched off" in row["pr_text"]
    assert ((main_tip(world), snapshot(world.checkout)), world.branches(), world.messages) == (before, ["main"], [])


def test_without_push_the_branch_and_the_ledger_stay_in_the_checkout(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    work = world.root / "work" / AGENT

    assert [states(world, "--no-push", cwd=work, day=day)["tides"] for day in (0, 1)] == ["proposed", "pending"]
    assert (world.branches(), git(work, "status", "--porcelain")) == (["main"], "?? memory/search-skill.json")
    git(work, "merge", "-q", BRANCH)
    assert states(world, "--no-push", cwd=work, day=2) == {"tides": "current"}


def test_forget_sees_that_an_update_on_a_local_branch_is_still_pending(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    work = world.root / "work" / AGENT
    upkeep(world, "--no-push", cwd=work)

    assert "still pending" in world.skillgap("forget", "tides", "--no-push", cwd=work).err


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ({"scripts/skill_requires.sh": "# metadata"}, "Merging does not grant `VAULT_API_KEY`"),
        ({}, "can read `VAULT_API"),
    ],
)
def test_text_says_what_becomes_of_a_new_secret(world, script, words):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(AGENT, script)
    world.publish(KIT, version(more="requires: [VAULT_API_KEY]\n"))

    upkeep(world)

    assert words in world.pulls[0]["body"]
    assert ("VAULT_API_KEY" in world.file(MAIN, BRANCH)) == (not script)


def test_skill_that_never_stood_still_is_proposed_with_a_warning(world):
    lock_skills(world, "tides")
    for day in (0, 30):
        world.publish(KIT, version(s9=f"Day {day}."))
        upkeep(world, day=day)

    assert f"has not waited.** The skill has kept changing since {TODAY}" in world.pulls[0]["body"]


def test_file_that_the_checkout_converts_is_no_change(world):
    world.publish(KIT, {"skills/tides/ports.txt": "Brest\nCork\n"})
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(AGENT, {".gitattributes": "*.txt text eol=crlf\n*.md text eol=crlf\n"})
    world.publish(KIT, version(s9="Two."))

    assert states(world) == {"tides": "proposed"}
    assert git(world.remote, "diff", "--numstat", f"main...{BRANCH}", "--", "skills").split() == ["1", "1", MAIN]


def test_text_of_the_source_stays_text(world):
    lock_skills(world, "tides", minimum_age_days=0)
    work = world.root / "work" / KIT
    git(work, "commit", "-q", "--allow-empty", "-m", "Start")
    (work / "skills/tides/`@octo<b>.sh").write_text("#!/bin/sh\n")
    git(work, "add", "-A")
    git(work, "commit", "-q", "-m", "@octo closes #1 <img src=x> [a](https://evil.test) | x")
    world.publish(KIT)

    upkeep(world)

    (line,) = (line for line in world.pulls[0]["body"].split("\n") if "closes" in line)
    assert not any(live in line for live in ("@octo", "#1", "<img", "https://evil", "[a]("))
    assert "`'@octo<b>.sh`" in world.pulls[0]["body"]


def test_github_that_cannot_be_read_is_an_error_and_nothing_is_pushed(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    world.intercept("GET .*/pulls", refusal(403, "No"))

    assert (states(world, code=1), world.branches()) == ({"tides": "unknown"}, ["main"])


def run_until_killed(world, pattern, skip, day=0):
    def kill(act):
        reply = act()
        process.kill()
        return reply

    world.intercept(pattern, lambda act: act(), times=skip)
    world.intercept(pattern, kill, times=1)
    command = [*COMMAND, "upkeep", "--today", str(TODAY.replace(day=TODAY.day + day))]
    process = subprocess.Popen(command, cwd=world.checkout, env=os.environ | world.env)
    assert process.wait(120) == -signal.SIGKILL


@pytest.mark.parametrize(
    ("pattern", "skip", "messages"),
    [
        pytest.param(f"GET /repos/{KIT}$", 0, 1, id="source read"),
        pytest.param(f"GET /repos/{AGENT}/pulls", 0, 1, id="reconciled"),
        pytest.param(f"GET /repos/{KIT}$", 1, 1, id="committed"),
        pytest.param(PUSH, 0, 1, id="branch pushed"),
        pytest.param("POST .*/pulls", 0, 1, id="pull request opened"),
        pytest.param(r"POST .*/\d+/labels", 0, 1, id="labelled"),
        # The one step that may repeat: a second message costs less than a lost one.
        pytest.param("POST /slack", 0, 2, id="notified"),
        pytest.param(PUSH, 1, 1, id="remembered"),
    ],
)
def test_job_killed_after_any_step_is_finished_by_the_next(world, pattern, skip, messages):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9=SURF))
    before = snapshot(world.checkout)
    run_until_killed(world, pattern, skip)

    assert states(world)["tides"] in ("proposed", "pending")

    (pull,) = world.pulls
    assert {"name": "needs-review"} in pull["labels"] and "api.surf-report.io" in pull["body"]
    assert (len(world.messages), git(world.remote, "rev-list", "--count", f"main..{BRANCH}")) == (messages, "1")
    assert snapshot(world.checkout) == before


@pytest.mark.parametrize("pattern", ["PATCH .*/pulls/1", PUSH], ids=["text written", "branch pushed"])
def test_refresh_that_is_killed_never_leaves_the_text_behind_the_branch(world, pattern):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    upkeep(world)
    world.publish(KIT, version(s9=SURF))
    run_until_killed(world, pattern, 0, day=1)

    assert "api.surf-report.io" in world.pulls[0]["body"]
    upkeep(world, day=1)
    assert (SURF in world.file(MAIN, BRANCH), len(world.pulls), len(world.messages)) == (True, 1, 1)


def test_upkeep_and_the_nightly_run_at_once_lose_nothing_of_each_other(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(KIT, version(s9="Two."))
    clone = world.clone(world.root / "other")
    lock = world.file("skills.lock")

    with ThreadPoolExecutor(1) as pool:
        # The whole night takes place between the reading of the ledger and its writing.
        world.intercept("POST /slack", lambda act: (pool.submit(world.run, cwd=clone).result(), act())[1], times=1)
        assert states(world) == {"tides": "proposed"}

    ledger = json.loads(world.file("memory/search-skill.json"))
    assert (sorted(ledger["proposals"]), list(ledger["updates"])) == (["search-skill/rss-reader", BRANCH], ["tides"])
    assert ("OK_INSTALLED" in world.log(), world.file("skills.lock"), len(world.messages)) == (True, lock, 2)
    world.close(1, merge=True)
    assert world.run(day=1, cwd=clone)["error"] is None and states(world, day=1) == {"tides": "current"}


def test_reasons_say_what_really_holds_an_update_up(world):
    lock_skills(world, "tides", "moon", minimum_age_days=0, dashboard=True)
    world.publish(KIT, version(s9=SURF), remove=["skills/moon"])
    assert upkeep(world, "--dry-run")["tides"]["reason"] == "a real run would propose it"

    world.intercept("POST .*/pulls$", refusal(404, "Not Found"), times=1)
    assert "could not be written" in upkeep(world, code=1)["tides"]["reason"]
    assert "`skillgap remove moon`" in world.issues[0]["body"]

    world.intercept(f"GET .*repos/{KIT}$", refusal(404, "Not Found"))
    assert states(world)["tides"] == "unknown"
    assert "`tides`: unknown since" in world.issues[0]["body"]


def test_skill_that_git_ignores_moves_only_in_the_lock(world):
    lock_skills(world, "tides", minimum_age_days=0)
    world.publish(AGENT, {".gitignore": "skills/tides/\n"}, remove=["skills/tides"])
    world.publish(KIT, version(s9=SURF))

    assert states(world) == {"tides": "proposed"}
    assert git(world.remote, "diff", "--name-only", f"main...{BRANCH}") == "skills.lock"
    assert "api.surf-report.io" in world.pulls[0]["body"] and "run `skillgap restore`" in world.pulls[0]["body"]
