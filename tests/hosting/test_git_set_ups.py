"""A night works with git as people have it."""

import os
import sys
import time
from pathlib import Path

import pytest

from skillgap.errors import DeadlineError
from skillgap.host import process
from support.cli import write_files
from support.repos import SCHEDULE, git
from support.world import AGENT

BRANCH = "search-skill/rss-reader"
FOLDER = "skills/rss-reader"
ODD_SETTINGS = """\
[core]
fileMode = false
ignoreStat = true
autocrlf = true
eol = crlf
[color]
ui = always
[commit]
gpgSign = true
[i18n]
commitEncoding = ISO-8859-1
logOutputEncoding = UTF-16
[push]
gpgSign = true
pushOption = ci.skip
recurseSubmodules = only
[remote "origin"]
mirror = true
[filter "lfs"]
process = no-such-program filter-process
required = true
[filter "shout"]
clean = tr a-z A-Z
"""
ATTRIBUTES = """\
* text=auto
*.yml eol=crlf
*.png filter=lfs diff=lfs merge=lfs -text
*.txt filter=shout
*.sh ident
"""


@pytest.mark.parametrize("flags", [(), ("--no-push",)])
def test_settings_and_attributes_change_neither_bytes_nor_modes(world, flags):
    files = {"logo.png": "PNG\0data", "notes.txt": "quiet", "read.sh": "echo '$Id: 7 $'"}
    script = write_files(world.root / "work/anthropics/skills" / FOLDER, files) / "read.sh"
    script.chmod(0o755)
    world.publish("anthropics/skills")
    world.publish(AGENT, {".gitattributes": ATTRIBUTES, "banner.png": "PNG\0old"})
    git(world.checkout, "pull", "-q")
    with (world.checkout / ".git/config").open("a") as config:
        config.write(ODD_SETTINGS)

    assert world.run(*flags)["mode"] == "OK_INSTALLED"

    holder = world.checkout if flags else world.remote
    assert {name: git(holder, "cat-file", "blob", f"{BRANCH}:{FOLDER}/{name}") for name in files} == files
    assert git(holder, "ls-tree", BRANCH, f"{FOLDER}/read.sh").startswith("100755")
    assert len(git(holder, "cat-file", "blob", f"{BRANCH}:aeon.yml").split("\n")) == len(SCHEDULE.split("\n"))
    later = world.skillgap("status", "--json", *flags, day=1).json
    assert [proposal["name"] for proposal in later["pending"]] == ["rss-reader"]


@pytest.mark.parametrize("in_the_way", ["search-skill", f"{BRANCH}/old"])
def test_branch_in_the_way_is_named_in_the_message_with_the_fix(world, in_the_way):
    git(world.remote, "branch", in_the_way)

    assert world.run()["mode"] == "OK_CANDIDATES"
    assert f"a branch called {in_the_way}. Rename or delete" in world.messages[0]


def test_local_branch_is_in_the_way_only_of_a_local_run(world):
    git(world.checkout, "branch", "search-skill")
    git(world.checkout, "update-ref", "refs/remotes/origin/search-skill", "HEAD")

    assert "Rename or delete" in world.run("--no-push")["held_back"]
    assert world.run()["mode"] == "OK_INSTALLED"


def test_branch_in_the_way_of_the_log_is_named_and_the_ledger_is_kept(world):
    world.configure(log_branch="bot/log")
    git(world.remote, "branch", "bot")

    assert "a branch called bot. Rename or delete" in world.run()["error"]
    world.run(day=1)
    assert len(world.messages) == 1


def test_git_that_runs_out_of_time_takes_its_lock_away(world):
    """`update-ref` holds the lock of a prepared transaction for as long as its input stays open."""
    script = "(printf 'start\\ncreate refs/heads/x HEAD\\nprepare\\n'; sleep 60) | git update-ref --stdin > said"
    with pytest.raises(DeadlineError):
        process.run(["sh", "-c", script], cwd=world.checkout, timeout=2)

    assert "prepare: ok" in (world.checkout / "said").read_text()
    assert list((world.checkout / ".git").rglob("*.lock")) == []


def test_program_that_ignores_the_request_to_end_is_killed():
    stubborn = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(60); open('lived', 'w')"
    with pytest.raises(DeadlineError):
        process.run([sys.executable, "-c", stubborn], timeout=1)
    assert not Path("lived").exists()


@pytest.mark.parametrize(("age", "stays"), [(2 * 3600, False), (0, True)])
def test_lock_of_a_killed_fetch_is_cleared_once_nobody_can_be_holding_it(world, age, stays):
    world.publish(AGENT, {"more": ""})
    clone = world.clone(world.root / "shallow")
    world.configure(after_install=["true"])
    lock = Path(clone / ".git/shallow.lock")
    lock.touch()
    os.utime(lock, (time.time() - age,) * 2)

    report = world.run(cwd=clone)

    assert (lock.exists(), report["mode"]) == (stays, "ERROR" if stays else "OK_INSTALLED")
