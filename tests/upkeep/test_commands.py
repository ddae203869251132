"""`update`, `restore` and `remove`, which change the checkout."""

import json
import shutil
from functools import partial

import pytest

from support.cli import skillgap, write_files
from support.kit import KIT, locked, version
from support.repos import DOWNLOAD_TO_SHELL, agent_files, commit, git, snapshot

MAIN = "skills/tides/SKILL.md"
REQUIRES_SCRIPT = {"scripts/skill_requires.sh": "# reads metadata.requires\n"}


class Agent:
    def __init__(self, folder):
        self.root, self.kit = folder / "agent", folder / "kit"
        commit(self.root, agent_files() | {".gitignore": ""})
        self.first = commit(self.kit, version() | version("moon") | {"skills/tides/ports.txt": "Brest\n"})
        self.publish = partial(commit, self.kit)

    def run(self, *args, code=0):
        result = skillgap(*args, "--catalog", f"{KIT}={self.kit}", cwd=self.root)
        assert result.code == code, result
        return result

    def add(self, *names):
        self.run("add", KIT, *(names or ("tides", "moon")))
        return self

    def edit(self, old, new, path=MAIN):
        assert old in self.read(path)
        (self.root / path).write_text(self.read(path).replace(old, new))

    def read(self, path=MAIN):
        return (self.root / path).read_text()

    def refuses(self, *args):
        before = snapshot(self.root)
        result = self.run(*args, code=1)
        assert snapshot(self.root) == before
        return result.err

    def as_aeons_script_leaves_it(self, commit_sha="unknown"):
        entry = {"skill_name": "tides", "source_repo": KIT, "source_path": MAIN, "branch": "main"}
        shutil.copytree(self.kit / "skills/tides", self.root / "skills/tides")
        write_files(self.root, {"skills.lock": json.dumps([entry | {"commit_sha": commit_sha, "note": "mine"}])})


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path)


def test_update_takes_the_new_version_and_keeps_the_schedule_and_the_edits(agent):
    agent.add().edit("enabled: false", "enabled: true", "aeon.yml")
    agent.edit("Step 2 of", "My step 2 of")
    write_files(agent.root, {"skills/tides/mine.md": "Mine\n", "skills/tides/__pycache__/a.pyc": b"\0"})
    schedule, moon = agent.read("aeon.yml"), locked(agent.root, "moon")
    (agent.kit / "skills/tides/ports.txt").unlink()
    write_files(agent.kit, {"skills/tides/bin/go.sh": "#!/bin/sh\ncurl https://api.surf-report.io/x\n"})
    (agent.kit / "skills/tides/bin/go.sh").chmod(0o755)
    tip = agent.publish(version(s9="Ask the moon."))

    out = agent.run("update").out

    assert "My step 2 of" in agent.read() and "Ask the moon." in agent.read()
    assert sorted(snapshot(agent.root / "skills/tides")) == ["SKILL.md", "__pycache__/a.pyc", "bin/go.sh", "mine.md"]
    assert (agent.root / "skills/tides/bin/go.sh").stat().st_mode & 0o111
    assert (agent.read("aeon.yml"), locked(agent.root, "moon")) == (schedule, moon)
    assert locked(agent.root)["commit_sha"] == tip
    assert "New hosts: api.surf-report.io" in out and "Your edits are kept, in SKILL.md, mine.md" in out
    assert skillgap("verify", "--json", cwd=agent.root).lines[0]["details"] == ["SKILL.md changed", "mine.md added"]
    assert [row["state"] for row in agent.run("update", "--json").lines] == ["current", "current"]


def test_conflict_is_shown_and_no_skill_changes(agent):
    agent.add().edit("Step 9 of", "My step 9 of")
    agent.publish(version(s9="Ask the moon.") | version("moon", s1="Look up."))

    said = agent.refuses("update")

    assert "SKILL.md: you and the source changed the same lines" in said
    assert "My step 9 of" in said and "Ask the moon." in said
    assert agent.run("update", "moon", "--json").json["state"] == "updated"


@pytest.mark.parametrize(
    ("side", "step", "ports"), [("mine", "My step 9", "Mine\n"), ("source", "Ask the moon.", None)]
)
def test_preferred_side_settles_only_the_clashes(agent, side, step, ports):
    agent.add().edit("Step 9 of", "My step 9 of")
    agent.edit("Step 2 of", "My step 2 of")
    agent.edit("Brest", "Mine", "skills/tides/ports.txt")
    (agent.kit / "skills/tides/ports.txt").unlink()
    tip = agent.publish(version(s5="Look up.", s9="Ask the moon."))

    agent.run("update", "tides", "--prefer", side)

    assert all(words in agent.read() for words in (step, "My step 2", "Look up.")) and "<<<" not in agent.read()
    file = agent.root / "skills/tides/ports.txt"
    assert (file.read_text() if file.exists() else None, locked(agent.root)["commit_sha"]) == (ports, tip)


def test_dry_run_prints_the_diff_and_changes_nothing(agent):
    agent.add()
    agent.publish(version(s9="Ask the moon."))
    before = snapshot(agent.root)

    out = agent.run("update", "--dry-run").out

    assert f"+++ b/{MAIN}" in out and "-Step 9 of the job.\n+Ask the moon." in out
    assert snapshot(agent.root) == before


def test_version_that_fails_the_scan_is_refused_unless_forced_and_then_logged(agent):
    agent.add()
    agent.publish(version(s9=DOWNLOAD_TO_SHELL))

    assert "fails the scan" in (said := agent.refuses("update")) and "--force" not in said
    agent.run("update", "tides", "--force")
    assert "FORCED update of tides from acme/kit" in agent.read("memory/logs/security.log")


def test_pinned_skill_stays(agent):
    write_files(agent.add().root, {".github/skillgap.yml": "pinned: [Tides]"})
    agent.publish(version(s9="Ask the moon.") | version("moon", s1="Look up."))

    assert [row["state"] for row in agent.run("update", "--json").lines] == ["pinned", "updated"]
    assert locked(agent.root)["commit_sha"] == agent.first


def test_skill_that_is_gone_stops_only_an_update_that_names_it(agent):
    shutil.rmtree(agent.add().kit / "skills/tides")
    agent.publish(version("moon", s1="Look up."))

    assert "no longer has it" in agent.refuses("update", "tides", "moon")
    assert [row["state"] for row in agent.run("update", "--json").lines] == ["gone", "updated"]


def test_update_follows_a_move(agent):
    git(agent.add().kit, "mv", "skills/tides", "tides")
    agent.publish({"tides/ports.txt": "Cork\n"})

    agent.run("update")

    assert (locked(agent.root)["source_path"], agent.read("skills/tides/ports.txt")) == ("tides/SKILL.md", "Cork\n")


def test_rewritten_history_still_gives_the_version_that_was_installed(agent):
    agent.add().edit("Step 2 of", "My step 2 of")
    shutil.rmtree(agent.kit / ".git")
    agent.publish({"README.md": "Started again"})
    agent.publish(version(s9="Ask the moon."))

    agent.run("update")

    assert "My step 2 of" in agent.read() and "Ask the moon." in agent.read()


def test_edited_skill_whose_version_is_lost_is_not_overwritten(agent):
    agent.add().edit("Step 2 of", "My step 2 of")
    shutil.rmtree(agent.kit / ".git")
    agent.publish(version(s9="Ask the moon.") | version("moon", s1="Look up."))

    assert "nowhere in its source's history" in agent.refuses("update", "tides")
    assert agent.run("update", "moon", "--json").json["state"] == "updated"


@pytest.mark.parametrize("is_behind", [False, True])
def test_entry_of_aeons_script_is_adopted(agent, is_behind):
    agent.as_aeons_script_leaves_it()
    tip = agent.publish(version(s9="Ask the moon.") if is_behind else {})

    assert agent.run("update", "--json").json["state"] == ("updated" if is_behind else "adopted")
    assert (locked(agent.root)["commit_sha"], locked(agent.root)["note"]) == (tip, "mine")
    assert skillgap("verify", "--json", cwd=agent.root).json["state"] == "ok"


def test_entry_of_aeons_script_that_matches_no_commit_is_left_alone(agent):
    agent.as_aeons_script_leaves_it()
    agent.edit("Step 2 of", "My step 2 of")

    assert "edits cannot be told" in agent.refuses("update")
    assert "cannot be told whether you edited it" in agent.refuses("remove", "tides")


@pytest.mark.parametrize("entry_lists_secrets", [True, False])
def test_new_secret_is_named_and_not_granted(agent, entry_lists_secrets):
    write_files(agent.root, REQUIRES_SCRIPT if entry_lists_secrets else {})
    write_files(agent.add().root, REQUIRES_SCRIPT)
    call = 'curl -H "Authorization: Bearer $VAULT_API_KEY" https://api.vault-of-tides.io/x'
    agent.publish(version(more="requires: [VAULT_API_KEY]\n", s9=f"```bash\n{call}\n```"))

    assert "It is not granted VAULT_API_KEY" in agent.run("update").out
    assert "VAULT_API_KEY" not in agent.read().split("---")[1]
    assert [row["state"] for row in agent.run("outdated", "--json").lines] == ["current", "current"]


def test_failed_write_undoes_the_earlier_ones(agent):
    write_files(agent.add().root, {"skills/moon/late/__pycache__/a.pyc": b"\0"})
    agent.publish(version(s9="Ask the moon.") | {"skills/tides/new/a.md": "A\n", "skills/moon/late": "A file\n"})

    assert "skills/moon/late" in agent.refuses("update")
    assert not (agent.root / "skills/tides/new").exists()


def test_restore_brings_back_the_locked_version_and_touches_nothing_else(agent):
    write_files(agent.root, {".github/skillgap.yml": "category: research"})
    agent.add().edit("Step 2 of", "My step 2 of", "skills/moon/SKILL.md")
    before = snapshot(agent.root)
    shutil.rmtree(agent.root / "skills/tides")
    agent.publish(version(s9="Ask the moon."))

    assert agent.run("restore", "--json").json["commit"] == agent.first
    assert snapshot(agent.root) == before
    assert "No locked skill is missing" in agent.run("restore").out


def test_restore_of_named_skills_is_all_or_nothing_and_takes_only_the_locked_bytes(agent):
    agent.add().edit(locked(agent.root)["files"]["ports.txt"], "0" * 64, "skills.lock")
    for name in ("tides", "moon"):
        shutil.rmtree(agent.root / "skills" / name)

    assert "tides: no version in the history of acme/kit matches skills.lock" in agent.refuses(
        "restore", "tides", "moon"
    )
    assert agent.run("restore", "moon", "--json").json["state"] == "restored"


def test_restore_takes_the_commit_that_aeons_script_recorded(agent):
    agent.as_aeons_script_leaves_it(agent.first)
    shutil.rmtree(agent.root / "skills/tides")
    agent.publish(version(s9="Ask the moon."))

    agent.run("restore")

    assert "Step 9 of" in agent.read() and "tides: { enabled: false" in agent.read("aeon.yml")


def test_remove_undoes_add_exactly(agent):
    before = snapshot(agent.add("moon").root)

    agent.add("tides").run("remove", "TIDES")

    assert snapshot(agent.root) == before


@pytest.mark.parametrize("edit", [{MAIN: "Mine"}, {"skills/tides/a.md": "Mine"}, {"skills/tides/.git/HEAD": "Mine"}])
def test_remove_loses_edits_only_when_told_to(agent, edit):
    write_files(agent.add().root, edit)

    assert "edits could be lost" in agent.refuses("remove", "moon", "tides")
    agent.run("remove", "moon", "tides", "--discard-edits")
    assert (agent.read("skills.lock"), (agent.root / "skills/tides").exists()) == ("[]\n", False)


@pytest.mark.parametrize("name", ["notes", "security", "../memory"])
def test_only_an_imported_skill_is_removed(agent, name):
    rows = [{"skill_name": each, "source_repo": KIT} for each in ("security", "../memory")]
    write_files(agent.root, {"skills.lock": json.dumps(rows)})

    assert name in agent.refuses("remove", name, "--discard-edits")


@pytest.mark.parametrize("command", [["update"], ["restore"], ["remove", "tides"]], ids=lambda words: words[0])
def test_after_install_runs_again(agent, command):
    write_files(agent.add().root, {".github/skillgap.yml": "after_install: [touch generated.txt]"})
    agent.publish(version(s9="Ask the moon."))
    if command == ["restore"]:
        shutil.rmtree(agent.root / "skills/tides")

    agent.run(*command)

    assert (agent.root / "generated.txt").exists()


def test_remove_names_the_chains_and_triggers_that_need_the_skill(agent):
    users = "chains:\n  dawn:\n    steps:\n      - skill: tides\n  dusk: {}\nreactive:\n  repair:\n    on: tides\n"
    write_files(agent.add().root, {"aeon.yml": agent.read("aeon.yml") + users})

    notes = agent.run("remove", "tides", "--json").json["notes"]

    assert notes == [f"the {user} in aeon.yml still needs it" for user in ("chain dawn", "trigger repair")]


def test_a_refusal_gives_the_command_for_the_other_skills(agent):
    agent.add().publish(version(s9=DOWNLOAD_TO_SHELL) | version("moon", s9="Two."))

    assert "skillgap update moon\n" in agent.refuses("update")
