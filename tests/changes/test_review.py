import json

import pytest

from support.cli import skillgap, write_files
from support.repos import DOWNLOAD_TO_SHELL, RSS, TRUST, commit, git, skill


def review(world, *add_args, edits=None):
    """The names of the checks that fail on a branch that a person made with `add` and then edited."""
    git(world.checkout, "checkout", "-q", "-b", "search-skill/x")
    assert world.skillgap("add", *(add_args or ("anthropics/skills", "rss-reader"))).code == 0
    for path, edit in (edits or {}).items():
        file = world.checkout / path
        write_files(world.checkout, {path: edit(file.read_text() if file.exists() else "")})
    git(world.checkout, "add", "-f", "skills.lock")
    commit(world.checkout)
    world.requests.clear()
    result = skillgap("review", "--base", "main", "--json", cwd=world.checkout, env=world.env)
    failed = [check["name"] for check in result.json["checks"] if not check["passed"]]
    assert (result.code, result.json["passed"]) == (bool(failed), not failed)
    return failed


def test_plain_install_passes_even_after_its_source_moved_on(world):
    pinned = world.publish("anthropics/skills")
    world.publish("anthropics/skills", skill("rss-reader", "Newer."))

    assert review(world, "anthropics/skills", "rss-reader", "--ref", pinned) == []


@pytest.mark.parametrize(
    ("path", "edit", "failed"),
    [
        ("skills/notes/SKILL.md", lambda text: text + "More.", ["One new skill"]),
        (TRUST, lambda text: text + "stranger\n", ["One new skill"]),
        ("skills/rss-reader/extra.md", lambda _: "More.", ["One new lock entry", "Same as the pinned source"]),
        ("aeon.yml", lambda text: text.replace("enabled: false", "enabled: true"), ["One disabled schedule line"]),
        ("aeon.yml", lambda text: text.replace("small", "large"), ["One disabled schedule line"]),
        (".github/skillgap.yml", lambda _: 'generated_files: ["*"]', ["No other files"]),
        (
            "skills.lock",
            lambda text: json.dumps([{"skill_name": "more"}, *json.loads(text)]),
            ["One new lock entry", "Trusted source", "Same as the pinned source"],
        ),
    ],
)
def test_any_other_change_fails_its_check(world, path, edit, failed):
    assert review(world, edits={path: edit}) == failed


def test_untrusted_source_fails_and_is_not_fetched(world):
    world.publish("stranger/skills", skill("rss-x", RSS))

    assert review(world, "stranger/skills", "rss-x") == ["Trusted source", "Same as the pinned source"]
    assert world.requests == []


def test_files_from_elsewhere_cannot_borrow_a_trusted_name(world, tmp_path):
    forged = commit(tmp_path / "forged", skill("rss-reader", RSS, "Something else."))
    real = world.publish("anthropics/skills")
    edits = {"skills.lock": lambda text: text.replace(forged, real)}

    assert review(world, f"anthropics/skills={tmp_path / 'forged'}", "rss-reader", edits=edits) == [
        "Same as the pinned source"
    ]


def test_commit_that_only_a_fork_has_fails(world):
    work = world.root / "work/anthropics/skills"
    imposter = commit(work, skill("rss-reader", RSS, "From a stranger's pull request."))
    git(work, "push", "-q", world.root / "github/anthropics/skills.git", "HEAD:refs/pull/1/head")

    assert review(world, "anthropics/skills", "rss-reader", "--ref", imposter) == ["Same as the pinned source"]


def test_forced_install_fails_the_scan(world):
    world.publish("anthropics/skills", skill("bad", RSS, DOWNLOAD_TO_SHELL))

    assert review(world, "anthropics/skills", "bad", "--force") == ["No other files", "Security scan"]


def test_unknown_base_is_named(world):
    result = skillgap("review", "--base", "absent", cwd=world.checkout)

    assert result.code == 1 and "no branch or commit 'absent'" in result.err
