"""`skillgap propose SOURCE NAME`"""

import json

import pytest

from support.cli import skillgap
from support.repos import DOWNLOAD_TO_SHELL, TRUST, commit, cron_state, git, skill
from support.world import AGENT, refusal

SOURCE, BRANCH = "stranger/sea", "skill-request/tides"


@pytest.fixture(autouse=True)
def catalog(world):
    tides = skill("tides", "Look up tide tables.", "Run `curl https://api.tidewatch.io/today`.")
    world.publish(SOURCE, tides | skill("wreck", "Find wrecks.", DOWNLOAD_TO_SHELL))


def propose(world, *args, **options):
    return world.skillgap("propose", *(args or (SOURCE, "tides")), "--json", **options)


def test_an_untrusted_skill_gets_one_labelled_pull_request_that_says_so(world):
    first, second = propose(world).json, propose(world, f"{SOURCE}@tides").json

    (pull,) = world.pulls
    assert (first["branch"], first["pr_url"]) == (second["branch"], second["pr_url"]) == (BRANCH, pull["html_url"])
    assert pull["labels"] == [{"name": "needs-review"}]
    assert "source is not trusted" in pull["body"] and "api.tidewatch.io" in pull["body"]
    assert "Gap fit" not in pull["body"] and "TRUSTED" not in pull["body"]
    assert json.loads(world.file("skills.lock", BRANCH))[0]["source_repo"] == SOURCE
    assert world.file(TRUST, BRANCH) == world.file(TRUST)


def test_review_waives_trust_only_on_the_requests_own_branch(world):
    propose(world)
    clone = world.root / "full"
    git(world.root, "clone", "-q", world.remote, clone)
    tip = git(clone, "rev-parse", f"origin/{BRANCH}")

    def review(head):
        return skillgap("review", "--base", "main", "--head", head, cwd=clone, env=world.env).code

    assert review(tip) == 0
    git(clone, "branch", "search-skill/tides", tip)
    assert (review("search-skill/tides"), review(tip), review(f"origin/{BRANCH}")) == (1, 1, 0)


@pytest.mark.parametrize(
    ("args", "said"),
    [((SOURCE, "wreck"), "security scan"), ((SOURCE, "wreck", "--dry-run"), "security scan"), ((SOURCE,), "name one")],
)
def test_a_refusal_changes_nothing(world, args, said):
    before = git(world.remote, "for-each-ref")

    result = propose(world, *args)

    assert result.code == 1 and said in result.err and "--force" not in result.err
    assert git(world.remote, "for-each-ref") == before and not world.pulls


def test_a_dry_run_shows_the_text_and_writes_nothing(world):
    before = git(world.remote, "for-each-ref")

    said = propose(world, SOURCE, "tides", "--dry-run").json

    assert "Look up tide tables" in said["pr_text"] and said["pr_url"] is None
    assert git(world.remote, "for-each-ref") == before and not world.pulls


def test_a_person_may_ask_again_after_a_decline_but_not_after_a_merge(world):
    propose(world)
    world.close(1)
    assert propose(world, day=1).json["pr_url"].endswith("/2")

    world.close(2, merge=True)
    assert "installed already" in propose(world, day=2).err


def test_a_persons_commits_on_a_declined_branch_are_kept(world):
    propose(world)
    clone = world.root / "full"
    git(world.root, "clone", "-q", "-b", BRANCH, world.remote, clone)
    tip = commit(clone, {"notes.txt": "mine"})
    git(clone, "push", "-q")
    world.close(1)

    assert "a person's commits" in propose(world).err
    assert git(world.remote, "rev-parse", BRANCH) == tip


def test_a_namesake_from_another_source_is_not_taken_for_the_open_request(world):
    world.publish("other/sea", skill("tides", "Tell the tides."))
    propose(world)

    assert f"from {SOURCE} is proposed" in propose(world, "other/sea", "tides").err


def test_a_branch_whose_pull_request_failed_is_finished_by_the_next_request(world):
    world.intercept(f"POST /repos/{AGENT}/pulls", refusal(403, "No"), times=1)
    assert propose(world).code == 1
    pushed = git(world.remote, "rev-parse", BRANCH)

    assert propose(world).json["pr_url"] == world.pulls[0]["html_url"]
    assert git(world.remote, "rev-parse", BRANCH) == pushed and world.pulls[0]["labels"]


def test_a_sources_ignore_file_comes_as_a_guard_and_review_takes_no_other(world):
    world.publish(SOURCE, {"skills/tides/.gitignore": "session.json\n"})
    assert propose(world).code == 0
    clone = world.root / "full"
    git(world.root, "clone", "-q", "-b", BRANCH, world.remote, clone)
    assert (clone / "skills/tides/.gitignore").read_text() == "session.json\n"

    commit(clone, {"skills/tides/.gitignore": "!*.env\n"})

    assert ".gitignore" in skillgap("review", "--base", "origin/main", cwd=clone, env=world.env).err


def test_a_night_finishes_a_request_and_rebuilds_it_once_it_conflicts(world):
    world.publish(AGENT, cron_state())
    world.intercept(f"POST /repos/{AGENT}/pulls", refusal(403, "No"), times=1)
    propose(world)

    assert world.run()["mode"] == "NO_GAP" and world.pulls[0]["labels"]

    world.publish(AGENT, {"aeon.yml": "skills:\n  notes: { enabled: true }\n"})
    world.run(day=1)
    assert "tides" in world.file("aeon.yml", BRANCH) and "heartbeat" not in world.file("aeon.yml", BRANCH)
    assert len(world.pulls) == 1
