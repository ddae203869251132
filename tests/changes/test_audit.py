import shutil

import pytest

from support.adding import add, lfs_pointer
from support.cli import skillgap, write_files
from support.repos import RSS, commit, skill, skill_text, snapshot

FEEDS = skill_text("feeds", RSS)


def test_verify_names_edited_added_and_missing_files(repo, source):
    commit(source, skill("same", RSS) | {"skills/feeds/a.txt": "a"})
    write_files(repo, {"skills.lock": '[{"skill_name": "notes", "commit_sha": "unknown"}]'})
    add(repo, source, "--all")
    same = repo / "skills/same/SKILL.md"
    same.write_bytes(same.read_bytes().replace(b"\n", b"\r\n"))
    write_files(repo, {"skills/feeds/SKILL.md": "Edited.", "skills/feeds/b.txt": "b"})
    (repo / "skills/feeds/a.txt").unlink()
    shutil.rmtree(repo / "skills/pdf")

    result = skillgap("verify", "--repo", repo, "--json")

    assert (result.code, [row["state"] for row in result.lines]) == (1, ["unchecked", "edited", "missing", "ok"])
    assert result.lines[1]["details"] == ["SKILL.md changed", "a.txt removed", "b.txt added"]


def test_outdated_reports_upstream_changes_and_advances_nothing(repo, source):
    commit(source, skill("same", RSS))
    add(repo, source, "--all")
    shutil.rmtree(source / "skills/pdf")
    commit(source, {"skills/feeds/new.md": "New."})
    before = snapshot(repo)

    rows = skillgap("outdated", "--repo", repo, "--json", f"--catalog=acme/skills={source}").lines
    offline = skillgap("outdated", "--repo", repo, "--json")

    assert ([row["state"] for row in rows], snapshot(repo)) == (["changed", "gone", "current"], before)
    assert (offline.code, {row["state"] for row in offline.lines}) == (1, {"unknown"})


def test_clone_that_did_not_download_from_lfs_verifies(repo, source):
    commit(source, {f"skills/{name}/a.png": b"\0picture" for name in ("feeds", "pdf")})
    add(repo, source, "--all")
    write_files(repo, {"skills/feeds/a.png": lfs_pointer(b"\0picture"), "skills/pdf/a.png": lfs_pointer(b"\0other")})

    assert [row["state"] for row in skillgap("verify", "--repo", repo, "--json").lines] == ["ok", "edited"]


@pytest.mark.parametrize(
    ("earlier", "now", "state", "details"),
    [
        ({}, {"web/feeds/SKILL.md": FEEDS}, "current", ["moved to web/feeds/SKILL.md"]),
        (
            {},
            {"web/news/SKILL.md": skill_text("news", RSS)},
            "changed",
            ["moved to web/news/SKILL.md", "SKILL.md changed"],
        ),
        ({}, {"deep/er/feeds/SKILL.md": FEEDS, "skills/feeds/SKILL.md": FEEDS, "deep/er/feeds/a": ""}, "current", []),
        (
            {},
            {"a/b/feeds/SKILL.md": FEEDS + "More.", "de/feeds/SKILL.md": skill_text("feeds", "Liest Feeds.")},
            "changed",
            ["moved to a/b/feeds/SKILL.md", "SKILL.md changed"],
        ),
        (
            {"farm/feeds/SKILL.md": skill_text("feeds", "Feed cattle.")},
            {},
            "gone",
            ["its source no longer has it"],
        ),
    ],
    ids=["moved", "renamed", "copied", "moved and translated", "only a namesake is left"],
)
def test_outdated_follows_the_skill_and_no_other(repo, source, earlier, now, state, details):
    commit(source, earlier)
    add(repo, source, "feeds")
    shutil.rmtree(source / "skills/feeds")
    commit(source, now)

    row = skillgap("outdated", "--repo", repo, "--json", f"--catalog=acme/skills={source}").json

    assert (row["state"], row["details"]) == (state, details)


def test_a_compiled_file_that_came_with_the_skill_cannot_be_swapped_unseen(repo, source):
    compiled = "skills/feeds/scripts/__pycache__/a.cpython-312.pyc"
    commit(source, {compiled: "one"})
    add(repo, source, "feeds")
    write_files(repo, {compiled: "two"})

    assert [row["state"] for row in skillgap("verify", "--repo", repo, "--json").lines] == ["edited"]
