"""Where skills lie, and that what a person keeps there stays theirs."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from skillgap.changes.locked.view import AtCommit
from skillgap.host.git import Git
from skillgap.layouts.outline import OnDisk
from skillgap.layouts.places import Places
from support.cli import skillgap, write_files
from support.kit import KIT, version
from support.repos import commit, git, skill, skill_text, snapshot
from support.trees import write_with_links as write

TIDES = version()["skills/tides/SKILL.md"]
FOLDER = ".agents/skills/tides"
MAIN = f"{FOLDER}/SKILL.md"
LINK = Path("../../.agents/skills/tides")


def vercel_lock(package="."):
    row = {"source": KIT, "sourceType": "github", "skillPath": "skills/tides/SKILL.md"}
    row["computedHash"] = hashlib.sha256(f"SKILL.md{TIDES}".encode()).hexdigest()
    return {f"{package}/skills-lock.json": json.dumps({"version": 1, "skills": {"tides": row}})}


class Project:
    def __init__(self, folder):
        self.root, self.kit = folder / "project", folder / "kit"
        commit(self.kit, version())
        commit(self.root, {"AGENTS.md": "Be brief.\n"})

    def run(self, *args, code=0, where="."):
        result = skillgap(*args, f"--catalog={KIT}={self.kit}", cwd=self.root / where)
        assert result.code == code, result
        return result

    def has(self, files):
        commit(write(self.root, files))
        return self

    def added(self, files=None):
        git(write_files(self.kit / "skills/tides", files or {}), "add", "--force", ".")
        commit(self.kit)
        self.run("add", KIT, "tides")
        return self.has({})

    def publish(self, files=None):
        commit(self.kit, version(s9="Ask the moon.") | {f"skills/tides/{n}": text for n, text in (files or {}).items()})

    def is_new(self, folder=FOLDER):
        return "Ask the moon." in (self.root / folder / "SKILL.md").read_text()

    def refuses(self, *args):
        before = snapshot(self.root)
        said = self.run(*args, code=1).err
        assert snapshot(self.root) == before
        return said


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_inventory_is_the_same_on_disk_and_at_a_commit(tmp_path):
    files = [FOLDER, f"{FOLDER}/examples/inner", ".agents/skills/acme/moon", "apps/web/.claude/skills/css", "docs/own"]
    write(tmp_path, {f"{folder}/SKILL.md": TIDES for folder in (*files, "tests/app/.agents/skills/sample")})
    links = {".claude/skills/tides": LINK, ".kiro/skills/tides/SKILL.md": Path("..") / LINK / "SKILL.md"}
    tip = commit(write(tmp_path, links))

    for outline in (OnDisk(tmp_path), AtCommit(Git(tmp_path), tip)):
        places = Places(outline, "plain")
        assert {place.folder: (place.package, place.is_sample) for place in places.skills} == {
            FOLDER: ("", False),
            ".agents/skills/acme/moon": ("", False),
            "apps/web/.claude/skills/css": ("apps/web", False),
            "tests/app/.agents/skills/sample": ("tests/app", True),
            "docs/own": ("", False),
        }
        assert places.packages == ["", "apps/web"]
        assert places.at(FOLDER).links == tuple(links)
        assert {"Claude Code", "Codex", "Kiro"} < set(places.at(FOLDER).agents) and not places.at("docs/own").agents


def test_link_that_git_checked_out_as_text_is_named_and_removed(project, tmp_path):
    git(tmp_path, "clone", "-q", "-c", "core.symlinks=false", project.added().root, "laptop")
    project.root = tmp_path / "laptop"

    assert "checked out the link .claude/skills/tides as text" in project.run("verify").err
    project.run("remove", "tides")
    assert list(project.root.glob(".*/skills/*")) == []


def test_every_copy_is_updated_and_removed_but_no_namesake(project):
    own = {".cursor/skills/tides/SKILL.md": skill_text("tides", "Our release rota.", "Written by us, from nothing.")}
    copy = {".windsurf/skills/tides/SKILL.md": TIDES.replace("Step 2", "My step 2"), ".kiro/skills/tides": LINK}
    project.has(vercel_lock() | {MAIN: TIDES, "docs/tides": Path("..") / FOLDER} | own | copy).publish({"a.md": "A\n"})

    assert ".cursor/skills/tides is no copy" in project.run("update").out
    assert project.is_new() and project.is_new(".windsurf/skills/tides")
    assert "the link docs/tides leads nowhere" in project.run("remove", "tides", "--discard-edits").out
    assert [str(path.relative_to(project.root)) for path in project.root.glob(".*/skills/*/*")] == list(own)
    assert not (project.root / ".kiro/skills/tides").is_symlink()


def test_namesake_does_not_stand_in_for_a_skill_that_is_missing(project):
    shutil.rmtree(project.added().root / FOLDER)
    project.has({".cursor/skills/tides/SKILL.md": skill_text("tides", "Our release rota.")})
    own = snapshot(project.root / ".cursor")

    project.run("restore")

    assert (project.root / MAIN).read_text() == TIDES and snapshot(project.root / ".cursor") == own


def test_namesake_is_spared_where_the_record_cannot_tell_it_from_an_edited_copy(project):
    copy = {".claude/skills/tides/SKILL.md": TIDES.replace("Step 2", "My step 2")}
    project.has(vercel_lock() | copy | {MAIN: skill_text("tides", "Our release rota.", "Written by us, from nothing.")})
    commit(project.kit, {"skills/tides/a.md": "A\n"})

    assert "too unlike its source" in project.refuses("update")
    assert "Rename the one that is yours" in project.refuses("remove", "tides", "--discard-edits")


def test_skill_that_a_person_moved_is_followed(project):
    (project.added().root / ".claude/skills/tides").unlink()
    (project.root / FOLDER).rename(project.root / ".claude/skills/tides")
    project.publish()

    project.run("update")

    assert project.is_new(".claude/skills/tides") and not (project.root / FOLDER).exists()


@pytest.mark.parametrize("linked", ["docs/ports.md", "docs"])
def test_nothing_is_written_through_a_link(project, linked):
    path = project.added({"docs/ports.md": "Brest\n"}).root / FOLDER / linked
    path.symlink_to(path.rename(path.with_name("ours")).name)

    project.publish()
    project.run("update")
    project.publish({"docs/ports.md": "Dover\n"})
    assert "docs/ports.md" in project.refuses("update") and path.is_symlink()


def test_mode_that_a_person_set_stays(project):
    (project.added({"run.sh": "echo 1\n"}).root / MAIN).chmod(0o600)
    (project.root / FOLDER / "run.sh").chmod(0o750)
    project.publish({"run.sh": "echo 2\n"})

    project.run("update")

    assert [(project.root / FOLDER / name).stat().st_mode & 0o777 for name in ("SKILL.md", "run.sh")] == [0o600, 0o750]


def test_what_git_ignores_is_no_edit_and_stays(project, tmp_path):
    project.has({".gitignore": "node_modules\n.venv/\nlocal.json\n"}).added({".gitignore": "key.txt\n"})
    ours = {"node_modules": tmp_path, ".venv/lib/big": b"0" * 11_000_000, "key.txt": "made up", "local.json": "{}"}
    write(project.root / FOLDER, ours)

    assert project.run("verify", "--json").json["state"] == "ok"
    project.publish({"local.json": "[]"})
    assert "a file of this name that git ignores" in project.refuses("update")
    assert "keeps what git ignores" in project.run("remove", "tides").out
    assert all((project.root / FOLDER / name).exists() for name in ours) and not (project.root / MAIN).exists()
    assert "key.txt" not in git(project.root, "status", "--porcelain", "-uall")


@pytest.mark.parametrize("rules", ["*.json\n!package.json\n!.env\n", "data/\nlogin.json", "data/*\n", "*\r\n"])
def test_sources_guard_holds_and_neither_hides_the_skill_nor_shows_the_projects_secrets(project, rules):
    files = {".gitignore": rules, "package.json": "{}", "data/deep/sample [1].json": "{}"}
    project.has({".gitignore": ".env\n"}).added(files)
    write(project.root / FOLDER, {"data/login.json": "made up", "data/deep/login.json": "made up", ".env": "A=1"})
    git(project.root, "rm", "-rq", "--cached", FOLDER)
    git(project.root, "add", "-A")

    assert set(git(project.root / FOLDER, "ls-files").splitlines()) == {"SKILL.md", *files}


def test_update_brings_a_guard_that_is_lacking_and_keeps_the_persons_lines(project):
    project.added({".gitignore": "key.txt\n"}).has({f"{FOLDER}/.gitignore": "mine.txt"})

    project.run("update")

    assert (project.root / FOLDER / ".gitignore").read_text() == "mine.txt\nkey.txt\n"
    assert [project.run(command, "--json").json["state"] for command in ("update", "verify")] == ["current", "ok"]


def test_git_files_that_the_first_release_copied_are_no_edit(project):
    copied = {".gitignore": "# Keys\nkey.txt\n", ".gitattributes": "* text=auto\n"}
    (entry,) = json.loads((project.added(copied).root / "skills.lock").read_text())
    entry["files"] |= {name: hashlib.sha256(text.encode()).hexdigest() for name, text in copied.items()}
    project.has({"skills.lock": json.dumps([entry])} | {f"{FOLDER}/{name}": text for name, text in copied.items()})
    project.publish()

    project.run("update")
    project.run("verify")
    shutil.rmtree(project.root / FOLDER)
    project.run("restore")
    project.run("verify")


def test_restore_keeps_the_links_and_makes_those_that_an_agent_lacks(project):
    project.has(vercel_lock() | {".cursor/skills/tides": LINK})
    project.run("restore")
    (project.root / ".claude/skills/tides").unlink()

    assert "Claude Code does not see tides" in project.run("verify").err
    project.run("restore")
    assert [(project.root / agent / "skills/tides/SKILL.md").read_text() for agent in (".claude", ".cursor")] == [
        TIDES
    ] * 2


def test_double_entry_is_named_and_one_update_settles_it(project):
    lock = project.added().root / "skills.lock"
    older = json.loads(lock.read_text())
    project.publish({"a.md": "A\n"})
    project.run("update")
    project.has(
        {"skills.lock": json.dumps(json.loads(lock.read_text()) + older), ".github/skillgap.yml": "pinned: [tied]"}
    )
    project.publish({"a.md": "B\n"})

    warnings = project.run("update").err

    assert "lists tides twice" in warnings and "lists tied, but no locked skill" in warnings
    assert len(json.loads(lock.read_text())) == 1 and (project.root / FOLDER / "a.md").read_text() == "B\n"


@pytest.mark.parametrize("command", ["update", "restore"])
def test_row_at_fault_costs_only_itself(project, command):
    rows = [{"skill_name": "odd", "files": 3}, None, {"skill_name": "lost", "source_repo": "./nowhere"}]
    project.added().has({"skills.lock": json.dumps(rows + json.loads((project.root / "skills.lock").read_text()))})
    project.publish() if command == "update" else shutil.rmtree(project.root / FOLDER)

    said = project.run(command, code=1).err

    assert all(words in said for words in ("odd: skills.lock, entry 1", "entry 2", "lost:"))
    assert (
        project.is_new() == (command == "update") and json.loads((project.root / "skills.lock").read_text())[:3] == rows
    )


@pytest.mark.parametrize(
    "theirs",
    ['\ufeff{\r\n "version": "1.0.0", "skills": {}}', "# Generated\nversion = 1\n", '[[skill]]\nname = "knit"\n'],
)
def test_lock_of_another_tool_is_never_written(project, theirs):
    project.has({"skills.lock": theirs}).added().publish()

    project.run("update")

    assert project.is_new() and (project.root / "skills.lock").read_bytes() == theirs.encode()
    assert json.loads((project.root / ".github/skillgap.lock").read_text())[0]["folder"] == FOLDER


def test_packages_of_a_monorepo_are_told_apart(project):
    for package in ("apps/web", "apps/api", "tests/sample"):
        write(project.root, vercel_lock(package) | {f"{package}/{MAIN}": TIDES})
    project.has({"apps/old/skills-lock.json": "{"}).publish()

    project.run("update", "tides", where="apps/web/.agents")
    assert [project.is_new(f"apps/{package}/{FOLDER}") for package in ("web", "api")] == [True, False]
    states = {row["name"]: row["state"] for row in project.run("update", "--json", code=1).lines}
    assert states == {"apps-api-tides": "updated", "apps-old": "unknown", "apps-web-tides": "current"}
    shutil.rmtree(project.root / "apps/api" / FOLDER)
    project.run("restore", "apps-api-tides")
    assert project.is_new(f"apps/api/{FOLDER}") and not (project.root / "skills-lock.json").exists()


def test_skill_that_git_ignores_follows_its_lock(project, tmp_path):
    project.has({".gitignore": ".agents/skills/\n.claude/skills/\n"}).added({".gitignore": "key.txt\n"})
    ours = project.root
    write(ours / FOLDER, {"key.txt": "made up", "node_modules/a/index.js": ""})
    project.root = tmp_path / "teammate"
    git(tmp_path, "clone", "-q", ours, project.root)
    project.publish()
    project.run("update")
    assert not (project.has({}).root / ".agents").exists()

    git(ours, "pull", "-q", project.root)
    project.root = ours
    project.run("restore")

    assert project.is_new() and project.run("verify", "--json").json["state"] == "ok"


def test_folder_is_called_as_the_name_says_and_load_problems_and_siblings_are_told(project):
    text = "---\nname: harbour-rules\ndescription: Use when: in port.\n---\nRun the `/tides` skill for the harbour.\n"
    commit(project.kit, {"skills/rules/SKILL.md": text} | skill("trip", "Plan.", "Run the `/tides` skill first."))

    said = project.run("add", KIT, "rules").err

    assert (project.root / ".claude/skills/harbour-rules/SKILL.md").exists()
    assert "not valid YAML" in said and "skills/tides is left out" in said
    assert "left out" not in project.run("add", KIT, "trip", "tides").err


def untracked_after(project, files):
    write_files(project.has({}).root / FOLDER, files)
    return git(project.root, "status", "--short")


def test_a_guard_above_the_skills_folder_is_kept_too(project):
    commit(
        project.kit, {".gitignore": "dist/\n.env\nskills/tides/session.json\n"} | version(s1="Keep the key in `.env`.")
    )
    assert untracked_after(project.added(), {".env": "KEY=1", "session.json": "{}"}) == ""


def test_a_guards_exceptions_follow_the_files_that_come_and_go(project):
    project.added({".gitignore": "*.json\n", "config.json": "{}"})
    git(project.kit, "mv", "--force", "skills/tides/config.json", "skills/tides/ports.json")
    commit(project.kit)

    project.run("update")

    assert untracked_after(project, {"config.json": '{"key": "1"}'}) == ""
    assert "ports.json" in git(project.root, "ls-files")


def test_an_ignored_key_stays_though_git_ignores_the_whole_skill(project):
    write_files(project.has({".gitignore": ".agents/\n.claude/\n.env\n"}).added().root / FOLDER, {".env": "KEY=1"})

    project.run("verify")
    project.run("remove", "tides")

    assert (project.root / FOLDER / ".env").exists()


def test_another_tools_list_in_a_file_of_our_name_is_never_written(project):
    theirs = '[{"name": "moon", "url": "https://example.com/moon"}]\n'

    project.has({"skills.lock": theirs}).added().run("update")

    assert (project.root / "skills.lock").read_text() == theirs


def test_restore_shows_an_added_skill_to_an_agent_that_came_later(project):
    project.has({".claude/skills/own/SKILL.md": skill_text("own", "Lint.")}).added().has({".codex/config.toml": ""})

    project.run("restore")

    assert (project.root / MAIN).read_text() == TIDES


def test_update_names_a_link_that_it_breaks_and_what_it_newly_leaves_out(project):
    project.added({"run.sh": "echo 1\n"}).has({"bin/tide": Path(f"../{FOLDER}/run.sh")})
    git(project.kit, "mv", "skills/tides/run.sh", "skills/tides/go.sh")
    git(project.kit, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/tides/data")
    git(project.kit, "commit", "-q", "-m", "Rename the script")

    said = project.run("update").err

    assert "the link bin/tide" in said and "data" in said


def test_a_formatted_fence_that_no_parser_takes_is_no_edit(project):
    fence = '```json\n{\n  "state": "ok",      // or "failed"\n}\n```\n'
    project.added({"notes.md": fence}).has({f"{FOLDER}/notes.md": fence.replace("      //", " //")}).run("verify")


def test_declared_skills_of_a_package_or_an_unreadable_record_give_no_all_clear(project):
    for text in ('[[skills]]\nname = "moon"\nsource = "acme/kit"\n', "[[skills"):
        said = skillgap("status", "--no-push", cwd=project.has({"web/agents.toml": text}).root).out
        assert "web/agents.toml" in said and "Nothing is missing" not in said
