import os
import shlex
import shutil

import pytest

from support.adding import add, lock
from support.cli import skillgap, write_files
from support.repos import DOWNLOAD_TO_SHELL, RSS, commit, git, skill, skill_text, snapshot


def assert_refused(repo, source, args, cause):
    before = snapshot(repo)
    result = add(repo, source, *args)
    assert (result.code, snapshot(repo)) == (1, before) and cause in result.err, result
    assert "--force" not in result.err


def test_lock_records_the_true_path_branch_and_commit(repo, source):
    write_files(source, {"a/b/nested/skill.md": skill_text("Other Title", RSS), "a/b/nested/run.sh": "echo hi\n"})
    (source / "a/b/nested/run.sh").chmod(0o755)
    tip = commit(source)

    assert add(repo, source, "other title").code == 0

    (entry,) = lock(repo)
    assert list(entry.items())[:5] == [
        ("skill_name", "nested"),
        ("source_repo", "acme/skills"),
        ("source_path", "a/b/nested/skill.md"),
        ("branch", "trunk"),
        ("commit_sha", tip),
    ]
    assert entry["imported_at"].startswith("2026-03-10T") and entry["digest"].startswith("sha256:")
    assert sorted(snapshot(repo / "skills/nested")) == ["SKILL.md", "run.sh"]
    assert os.access(repo / "skills/nested/run.sh", os.X_OK)
    assert '  nested: { enabled: false, schedule: "workflow_dispatch" }\n' in (repo / "aeon.yml").read_text()


@pytest.mark.parametrize("as_url", [False, True])
def test_branch_tag_and_ref_choose_the_bytes(repo, source, as_url):
    first = commit(source, skill("old", "First."))
    git(source, "tag", "-a", "-m", "One", "v1")
    git(source, "checkout", "-q", "-b", "next")
    commit(source, skill("feeds", "From next.") | skill("old", "Second.") | skill("pdf", "Second."))
    git(source, "checkout", "-q", "trunk")
    commit(source, skill("old", "Third."))
    where = f"file://{source}" if as_url else source

    for args in (("feeds", "--branch", "next"), ("old", "--ref", first), ("pdf", "--branch", "v1")):
        assert add(repo, where, *args).code == 0

    assert [entry["branch"] for entry in lock(repo)] == ["next", "trunk", "v1"]
    assert [entry["commit_sha"] == first for entry in lock(repo)] == [False, True, True]
    assert "From next." in (repo / "skills/feeds/SKILL.md").read_text()
    assert_refused(repo, where, ["--all", "--branch", "absent"], "no branch or tag absent")
    assert_refused(repo, where, ["--all", "--ref", "1" * 40], "1" * 40)


def test_skill_at_the_root_comes_without_any_git_folder(repo, tmp_path):
    files = {"SKILL.md": skill_text("solo", RSS), "vendor/.git/config": "x", "vendor/a.txt": "a"}

    assert add(repo, write_files(tmp_path / "plain", files), "solo").code == 0
    assert list(lock(repo)[0]["files"]) == ["SKILL.md", "vendor/a.txt"]


def test_all_leaves_out_what_is_installed(repo, source):
    commit(source, skill("notes", "Not the operator's."))

    result = add(repo, source, "--all")

    assert [entry["skill_name"] for entry in lock(repo)] == ["feeds", "pdf"] and "notes is taken" in result.err
    assert "Keep notes." in (repo / "skills/notes/SKILL.md").read_text()


@pytest.mark.parametrize(
    ("files", "name", "cause"),
    [
        ({}, "absent", "not found in acme/skills"),
        ({}, "../../etc", "not found"),
        (skill("NOTES", RSS), "NOTES", "never replaced"),
        (skill("security", RSS), "security", "never replaced"),
        (skill("bad", RSS) | {"skills/bad/docs/deep.txt": DOWNLOAD_TO_SHELL}, "bad", "docs/deep.txt:1"),
        ({"skills/bad/SKILL.md": "---\nname: bad\n"}, "bad", "not closed"),
        (
            {"x/two/SKILL.md": skill_text("two", "A."), "y/two/SKILL.md": skill_text("two", "B.")},
            "two",
            "./x/two, ./y/two",
        ),
        (skill("big", RSS, "Open ./data.") | {"skills/big/data": b"0" * 11_000_000}, "big", "limit of 10 MB"),
        (
            skill("big", RSS, "Open ./5.") | {f"skills/big/{n}": b"0" * 9_000_000 for n in range(6)},
            "big",
            "limit of 50 MB",
        ),
        (skill("many", RSS) | {f"skills/many/{n}": "" for n in range(2001)}, "many", "limit of 2,000"),
        (skill("odd", RSS) | {"skills/odd/line\nbreak": ""}, "odd", "unsafe name"),
        (skill("odd", RSS) | {"skills/odd/a": "", "skills/odd/A": ""}, "odd", "letter case"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_failure_installs_none_of_the_named_skills(repo, source, files, name, cause):
    commit(source, files)

    assert_refused(repo, source, ["feeds", name], cause)


@pytest.mark.parametrize("as_git", [False, True])
@pytest.mark.parametrize("target", ["../../../outside.txt", "ABSOLUTE", "../../.git/config", "link"])
def test_link_that_is_no_file_of_the_source_is_left_out(repo, source, tmp_path, target, as_git):
    (tmp_path / "outside.txt").write_text("private")
    (source / "skills/feeds/link").symlink_to(target.replace("ABSOLUTE", str(tmp_path / "outside.txt")))
    commit(source) if as_git else shutil.rmtree(source / ".git")

    assert add(repo, source, "feeds").code == 0
    assert "link" not in [path.name for path in (repo / "skills/feeds").iterdir()]


def test_link_inside_the_source_is_copied_as_a_file_and_a_submodule_is_left_out(repo, source):
    (source / "skills/feeds/common.md").symlink_to("../../common.md")
    commit(source / "skills/pdf/vendor", {"a": "a"})
    commit(source, {"common.md": "Shared."})

    assert add(repo, source, "feeds", "pdf").code == 0
    assert not (repo / "skills/pdf/vendor").exists()
    copy = repo / "skills/feeds/common.md"
    assert (copy.is_symlink(), copy.read_text()) == (False, "Shared.")


@pytest.mark.parametrize(
    ("files", "cause"),
    [({"skills.lock": "[{"}, "skills.lock: not valid JSON"), ({"aeon.yml": "skills: {}\n"}, "The line to add is")],
)
def test_file_that_cannot_take_the_entry_stops_the_install(repo, source, files, cause):
    assert_refused(write_files(repo, files), source, ["feeds"], cause)


def test_write_that_fails_half_way_is_undone(repo, source):
    (repo / "aeon.yml").unlink()
    (repo / "aeon.yml").symlink_to("skills/notes/SKILL.md/below-a-file")

    assert_refused(repo, source, ["feeds"], "could not write")


def test_force_installs_a_blocked_skill_and_logs_it(repo, source):
    commit(source, skill("bad", RSS, DOWNLOAD_TO_SHELL))

    assert add(repo, source, "bad", "--force", "--json").json["forced"]
    assert "FORCED install of bad from acme/skills" in (repo / "memory/logs/security.log").read_text()


def test_locked_skill_that_is_missing_is_added_again_only_by_the_same_bytes(repo, source):
    add(repo, source, "feeds")
    whole, pinned = snapshot(repo), lock(repo)[0]["commit_sha"]
    shutil.rmtree(repo / "skills/feeds")
    commit(source, skill("feeds", "Changed."))

    assert_refused(repo, source, ["feeds"], f"--ref {pinned}")
    assert (add(repo, source, "feeds", "--ref", pinned).code, snapshot(repo)) == (0, whole)


def test_category_replaces_the_skills_own_and_verify_still_holds(repo, source):
    write_files(repo, {".github/skillgap.yml": "category: dev\n"})
    text = skill_text("feeds", RSS, "category: body", "category: news\nmetadata:\n  category: news\n")
    commit(source, {"skills/feeds/SKILL.md": "\ufeff" + text.replace("\n", "\r\n")})

    add(repo, source, "feeds")

    expected = skill_text("feeds", RSS, "category: body", "metadata:\n  category: dev\n")
    assert (repo / "skills/feeds/SKILL.md").read_bytes().decode() == expected.replace("name:", "category: dev\nname:")
    assert lock(repo)[0]["category"] == "dev" and skillgap("verify", "--repo", repo).code == 0
    assert skillgap("outdated", "--repo", repo, "--json", f"--catalog=acme/skills={source}").json["state"] == "current"


@pytest.mark.parametrize(
    "spelling",
    [
        "acme/skills@pdf",
        "acme/skills/skills/pdf",
        "acme/skills#trunk@pdf",
        "github.com/acme/skills/tree/trunk/skills/pdf",
    ],
)
def test_address_that_names_a_skill_needs_no_name(repo, source, spelling):
    assert skillgap("add", spelling, f"--catalog=acme/skills={source}", "--repo", repo).code == 0
    assert [(entry["skill_name"], entry["source_repo"]) for entry in lock(repo)] == [("pdf", "acme/skills")]


def test_address_of_several_skills_installs_none_unasked(repo, source):
    result = skillgap("add", "acme/skills/skills", f"--catalog=acme/skills={source}", "--repo", repo)

    assert result.code == 1 and "holds 2 skills" in result.err and not (repo / "skills.lock").exists()


def test_folder_inside_the_repository_is_found_from_any_clone(repo, tmp_path):
    write_files(repo / "vendor", skill("feeds", RSS))
    skillgap("add", repo / "vendor", "feeds", "--repo", repo)
    moved = repo.rename(tmp_path / "elsewhere")

    assert lock(moved)[0]["source_repo"] == "./vendor"
    assert skillgap("outdated", "--repo", moved, "--json").json["state"] == "current"


def test_every_blocked_skill_is_named_and_the_rest_can_be_installed(repo, source):
    commit(source, skill("bad", RSS, DOWNLOAD_TO_SHELL) | skill("odd", RSS) | {"skills/odd/a": "", "skills/odd/A": ""})
    before = snapshot(repo)

    refused = add(repo, source, "--all")
    assert (refused.code, snapshot(repo)) == (1, before) and "--skip-blocked" in refused.err
    partial = add(repo, source, "--all", "--skip-blocked")

    for result in (refused, partial):
        assert "bad is blocked by the security scan" in result.err and "odd cannot be installed" in result.err
    assert (partial.code, [entry["skill_name"] for entry in lock(repo)]) == (0, ["feeds", "pdf"])
    assert "2 installed, 0 not found, 2 blocked" in partial.out


def test_all_names_broken_skill_files_once_for_each_cause(repo, source):
    commit(source, {f"skills/{name}/SKILL.md": "No frontmatter." for name in "abc"})

    assert add(repo, source, "--all").err.splitlines() == [
        "warning: left out skills/a/SKILL.md and 2 more (see --list): no frontmatter"
    ]


def test_files_that_do_not_come_along_are_named(repo, source):
    steering = {"skills/feeds/.gitattributes": "* -diff\n", "skills/feeds/docs/.gitignore": "*.log\n"}
    commit(source, skill("feeds", RSS, "First read [this](../../ports.md).") | {"ports.md": "Ports."} | steering)

    result = add(repo, source, "feeds", "--json")

    assert result.json["left_out"] == [".gitattributes", "ports.md"]
    assert all(f"{path} is left out" in result.err for path in result.json["left_out"])
    assert sorted(snapshot(repo / "skills/feeds")) == ["SKILL.md", "docs/.gitignore"]


def test_only_a_job_gets_a_time_of_day(repo, source):
    commit(source, skill("watch", "Send a daily digest of new releases.", "Check them, then call ./notify."))

    add(repo, source, "watch", "pdf")

    schedule = (repo / "aeon.yml").read_text()
    assert 'watch: { enabled: false, schedule: "0 12 * * *" }' in schedule
    assert 'pdf: { enabled: false, schedule: "workflow_dispatch" }' in schedule


def test_ignore_rule_is_named_with_a_command_that_mends_it(repo, source):
    commit(repo, {".gitignore": "dist/\n*.log\n!keep.log\n"})
    commit(source, {f"skills/feeds/{path}": "x" for path in ("dist/a b.js", "run.log", "keep.log")})

    warnings = add(repo, source, "feeds").err.splitlines()

    assert len(warnings) == 2 and "`dist/` at .gitignore:1" in warnings[0]
    for warning in warnings:
        git(repo, *shlex.split(warning.partition("run: git ")[2]))
    commit(repo)
    assert len(git(repo, "ls-files", "skills/feeds").splitlines()) == 4


def test_script_stays_executable_where_git_ignores_modes(repo, source):
    commit(repo)
    git(repo, "config", "core.fileMode", "false")
    (write_files(source, {"skills/feeds/run.sh": "echo hi\n"}) / "skills/feeds/run.sh").chmod(0o755)
    commit(source)

    add(repo, source, "feeds")

    assert git(repo, "diff", "--cached", "--name-only") == ""
    commit(repo)
    assert git(repo, "ls-tree", "HEAD", "skills/feeds/run.sh").startswith("100755")
