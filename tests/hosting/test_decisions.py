"""What the operator did with a pull request, in whatever order."""

import pytest

from support.repos import git
from support.world import AGENT


def states(world, *flags, day):
    status = world.skillgap("status", "--json", *flags, day=day).json
    return {state: [row["name"] for row in status[state]] for state in ("pending", "declined")}


def reopen(world):
    world.pulls[0].update(state="open", closed_at=None)


@pytest.mark.parametrize("seen_open_again", [True, False])
def test_closed_reopened_and_merged_is_merged(world, seen_open_again):
    world.run()
    world.close(day=1)
    world.run(day=1)
    assert states(world, day=1)["declined"] == ["rss-reader"]
    reopen(world)
    if seen_open_again:
        world.run(day=2)
        assert states(world, day=2) == {"pending": ["rss-reader"], "declined": []}
    world.close(merge=True, day=3)
    git(world.remote, "branch", "-D", "search-skill/rss-reader")

    world.run(day=3)

    assert '"state": "merged"' in world.file("memory/search-skill.json")
    assert (len(world.pulls), len(world.messages)) == (1, 1)


@pytest.mark.parametrize("seen_merged", [True, False])
def test_reverted_install_is_declined_until_it_is_forgotten(world, seen_merged):
    world.run()
    world.close(merge=True, day=1)
    work = world.root / "work" / AGENT
    if seen_merged:
        world.run(day=1)
        git(work, "pull", "-q", world.remote, "main")
    git(work, "revert", "--no-edit", git(world.remote, "rev-parse", "search-skill/rss-reader"))
    git(work, "push", "-q", world.remote, "main")

    assert world.run("--var", "rss", day=20)["installed"] is None
    assert states(world, day=20)["declined"] == ["rss-reader"]
    world.skillgap("forget", "rss-reader", day=20)
    assert world.run("--var", "rss", day=21)["installed"] == "rss-reader"


def test_reverted_local_install_is_declined(world):
    world.run("--no-push")
    git(world.checkout, "merge", "-q", "search-skill/rss-reader")
    world.run("--no-push", day=1)
    git(world.checkout, "revert", "--no-edit", "HEAD")

    assert world.run("--no-push", "--var", "rss", day=2)["installed"] is None
    assert states(world, "--no-push", day=2)["declined"] == ["rss-reader"]
