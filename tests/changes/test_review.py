import json
import shutil

import pytest

from support.adding import KEYED, REQUIRES_FORK, lfs_pointer
from support.cli import skillgap, write_files
from support.repos import DOWNLOAD_TO_SHELL, RSS, TRUST, commit, git, skill

NOT_VOUCHED_FOR = ["Trusted source", "Same as the pinned source"]
BAD_LOCK = ["One new lock entry", *NOT_VOUCHED_FOR]


def review(world, *add_args, edits=None):
    """The names of the checks that fail on a branch that a person made with `add` and then edited."""
    git(world.checkout, "checkout", "-q", "-b", "search-skill/x")
    assert world.skillgap("add", *(add_args or ("anthropics/skills", "rss-reader"))).code == 0
    for path, edit in (edits or {}).items():
        file = world.checkout / path
        write_files(world.checkout, {path: edit(file.read_text() if file.exists() else "")})
    return commit_and_review(world)


def commit_and_review(world):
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
            BAD_LOCK,
        ),
        ("skills.lock", lambda text: text.encode("utf-16"), BAD_LOCK),
        ("aeon.yml", lambda text: text.replace("\n", "\r\n"), ["One disabled schedule line"]),
        ("skills/rss-reader/SKILL.md", lambda text: text.replace("\n", "\r\n"), ["Same as the pinned source"]),
        ("skills/rss-reader/.gitattributes", lambda _: "* -diff\n", ["One new skill"]),
        ("skills.lock", lambda text: text.replace("anthropics/skills", "anthropics/skills=."), NOT_VOUCHED_FOR),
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


@pytest.mark.parametrize("spelling", ["./vendor", "{}/vendor", "file://{}/vendor", "{}/../checkout/vendor"])
def test_trusted_folder_inside_the_checkout_cannot_vouch(world, spelling):
    name = spelling.format(world.checkout)
    write_files(world.checkout / "vendor", skill("feeds", RSS))
    commit(world.checkout, {TRUST: name})
    edits = {"skills.lock": lambda text: text.replace("./vendor", name)}

    assert review(world, "./vendor", "feeds", edits=edits) == NOT_VOUCHED_FOR


def test_trusted_folder_elsewhere_can_vouch(world, source):
    commit(world.checkout, {TRUST: str(source)})

    assert review(world, source, "feeds") == []


def test_branch_cannot_be_its_own_source(world):
    """Its owner is trusted, and so is the repository that it was pushed to."""
    git(world.checkout, "checkout", "-q", "-b", "draft")
    commit(world.checkout, skill("feeds", RSS))
    git(world.checkout, "fetch", "-q", "--unshallow")
    git(world.root, "clone", "-q", "--bare", world.checkout, world.root / "github/anthropics/agent.git")
    world.facts["anthropics/agent"] = world.facts["anthropics/skills"] | {"full_name": "anthropics/agent"}
    shutil.rmtree(world.checkout / "skills/feeds")

    assert review(world, "anthropics/agent", "feeds") == ["Same as the pinned source"]


def test_git_may_store_a_sources_crlf_as_lf(world):
    commit(world.checkout, {".gitattributes": "* text=auto\n"})
    world.publish("anthropics/skills", {"skills/rss-reader/notes.txt": "one\r\ntwo\r\n"})

    assert review(world) == []


@pytest.mark.parametrize(
    ("attributes", "content", "passes"),
    [("*.png filter=lfs", b"\0picture", True), ("*.png filter=lfs", b"\0other", False), ("", b"\0picture", False)],
)
def test_lfs_pointer_stands_for_the_sources_file_only(world, attributes, content, passes):
    commit(world.checkout, {".gitattributes": attributes})
    world.publish("anthropics/skills", {"skills/rss-reader/a.png": b"\0picture"})
    git(world.checkout, "checkout", "-q", "-b", "search-skill/x")
    world.skillgap("add", "anthropics/skills", "rss-reader")
    write_files(world.checkout, {"skills/rss-reader/a.png": lfs_pointer(content)})

    assert commit_and_review(world) == ([] if passes else ["One new lock entry", "Same as the pinned source"])


@pytest.mark.parametrize(("more", "failed"), [((), []), (("--grant", "STRIPE_KEY"), ["Only its own secrets"])])
def test_skill_may_receive_only_the_key_of_its_own_service(world, more, failed):
    commit(world.checkout, REQUIRES_FORK)
    world.publish("anthropics/skills", skill("tidewise", "Look up tides with Tidewise.", KEYED))

    assert review(world, "anthropics/skills", "tidewise", *more) == failed
