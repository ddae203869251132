"""Killed before any write and run again, each command ends exactly as if it had not been killed."""

import json
import shutil
import subprocess
import sys

import pytest

from skillgap.changes import write
from skillgap.errors import InputError
from skillgap.model.skills import SkillFile
from support.cli import ROOT, skillgap, write_files
from support.kit import KIT, version
from support.repos import agent_files, commit

# One process imports everything, and forks for each run. A fork ends with no clean-up before its Nth write.
DRIVER = """
import contextlib, hashlib, io, json, os, re, shutil, sys
from pathlib import Path
sys.path.insert(0, sys.argv[1])
import skillgap.changes.adding.add, skillgap.cli.add, skillgap.cli.remove, skillgap.cli.restore, skillgap.cli.update
from skillgap.cli.main import main
from skillgap.scan.scanner import scan_files
from skillgap.model.skills import SkillFile
scan_files((SkillFile("SKILL.md", b"Warm up."),))
start, root, words = Path(sys.argv[2]), Path(sys.argv[2] + "-copy"), sys.argv[3:]
WRITES = {"os.rename", "os.chmod", "os.remove", "os.rmdir", "os.mkdir", "os.symlink"}

def run(kill_at=0):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    def hook(event, args):
        nonlocal kill_at
        is_write = event in WRITES or (event == "open" and "x" in (args[1] or ""))
        if is_write and str(root) in str(args[:2]) and not (kill_at := kill_at - 1):
            os._exit(137)
    sys.addaudithook(hook)
    os.chdir(root)
    sys.argv[1:], code = words, 1
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            main()
    except SystemExit as end:
        code = end.code or 0
    os._exit(code)

def state():
    def held(path):
        data = re.sub(rb"T\\d\\d:\\d\\d:\\d\\dZ", b"", path.read_bytes()) if path.is_file() else b""
        return os.readlink(path) if path.is_symlink() else [path.stat().st_mode, hashlib.sha256(data).hexdigest()]
    paths = (path for path in root.rglob("*") if ".git" not in path.parts or "skillgap" in path.name)
    return {str(path.relative_to(root)): held(path) for path in paths}

ends = []
while True:
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(start, root, symlinks=True)
    code = run(len(ends) + 1)
    ends.append([run() if code == 137 else code, state()])
    if code != 137:
        break
print(json.dumps(ends))
"""


@pytest.mark.parametrize(
    ("layout", "command"),
    [
        ("plain", "add"),
        ("aeon", "add"),
        ("plain", "update"),
        ("plain", "restore"),
        ("plain", "remove"),
        ("aeon", "remove"),
    ],
)
def test_kill_before_any_write(tmp_path, layout, command):
    kit, root = tmp_path / "kit", tmp_path / "project"
    commit(kit, version() | {"skills/tides/docs/ports.txt": "Brest\n"})
    commit(root, agent_files() if layout == "aeon" else {"AGENTS.md": "Be brief.\n"})
    mirror = f"--catalog={KIT}={kit}"
    words = {"add": [KIT, "tides"], "remove": ["tides"]}.get(command, [])
    if command != "add":
        assert skillgap("add", KIT, "tides", mirror, cwd=root).code == 0
    if command == "update":
        shutil.rmtree(kit / "skills/tides/docs")
        commit(kit, version(s9="Ask the moon.") | {"skills/tides/docs": "A file now.\n"})
        main = root / ".agents/skills/tides/SKILL.md"
        write_files(main.parent, {"SKILL.md": main.read_text().replace("Step 2", "My step 2")})
    if command == "restore":
        shutil.rmtree(root / ".agents")
        shutil.rmtree(root / ".claude")

    driver = [sys.executable, "-I", "-c", DRIVER, ROOT / "src", root, command, *words, mirror]
    done = subprocess.run(driver, capture_output=True, text=True)
    *after_kills, undisturbed = json.loads(done.stdout or done.stderr)

    assert undisturbed[0] == 0 and len(after_kills) > 8, done.stderr
    for number, end in enumerate(after_kills, 1):
        assert end == undisturbed, f"killed before write {number}: {done.stderr}"


def cut_short(root, purpose):
    """As a kill leaves it after the last file was written, while `after_install` runs."""
    write_files(root, {"a.md": "Old", "b.md": "Old"})
    with pytest.raises(KeyboardInterrupt), write.sole_writer(root, purpose):
        write.write_files(root, {"a.md": b"New", "b.md": b"New", "c/d.md": b"New"})
        raise KeyboardInterrupt


@pytest.mark.parametrize(("purpose", "left"), [("update", {b"Old"}), ("remove", {b"New"})])
def test_whole_change_is_taken_back_only_to_be_made_again(tmp_path, purpose, left):
    cut_short(tmp_path / "project", "update")

    with write.sole_writer(tmp_path / "project", purpose):
        assert {path.read_bytes() for path in (tmp_path / "project").rglob("*.md")} == left


def test_edit_made_after_a_kill_is_kept(tmp_path):
    cut_short(root := tmp_path / "project", "update")
    write_files(root, {"a.md": "Mine", "c/e.md": "Mine"})

    with write.sole_writer(root, "update"):
        held = {path.name: path.read_text() for path in root.rglob("*.md")}
    assert held == {"a.md": "Mine", "b.md": "Old", "e.md": "Mine"}


@pytest.mark.parametrize("path", ["../outside.md", ".git/config", "linked/a.md", "linked"])
def test_no_skills_file_goes_outside_or_through_a_link(tmp_path, path):
    root = write_files(tmp_path / "project", {"docs/a.md": "Mine"})
    (root / "linked").symlink_to("docs")

    with pytest.raises(InputError, match="could not write"):
        write.write_files(root, {"first.md": b"New", path: SkillFile("a.md", b"New")})
    assert sorted(each.name for each in root.iterdir()) == ["docs", "linked"]
    assert (root / "docs/a.md").read_text() == "Mine"
