"""The action's script, run as a runner would run it, with a launcher that prints its arguments."""

import os
import subprocess

import pytest
import yaml

from support.cli import ROOT, write_files

STEP = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
CHECK = ["--base=b", "--head=h", "--fetch", "--sarif=/temp/skillgap.sarif"]


@pytest.mark.parametrize(
    ("command", "given", "words"),
    [
        ("run", {"VAR": "$(id) x"}, ["--var=$(id) x"]),
        ("upkeep", {}, []),
        ("upkeep", {"DRY_RUN": "false"}, []),
        ("upkeep", {"DRY_RUN": "true"}, ["--dry-run"]),
        ("upkeep", {"DRY_RUN": "yes"}, None),
        ("propose", {"SOURCE": "--force *", "SKILL": "a b"}, ["--", "--force *", "a b"]),
        ("propose", {}, ["--ticked"]),
        ("check", {"BASE": "b", "HEAD": "h", "PULL_REQUEST": "7"}, [*CHECK, "--comment=7"]),
        ("check", {"BASE": "b", "HEAD": "h", "PULL_REQUEST": "7", "DRY_RUN": "true"}, CHECK),
        ("index", {"SHARD": "2/8"}, ["--shard=2/8"]),
        ("remove", {}, None),
    ],
)
def test_inputs_become_arguments(tmp_path, command, given, words):
    write_files(tmp_path, {"bin/skillgap": "#!/bin/sh\nprintf '%s\\n' \"$@\"\n"})
    (tmp_path / "bin/skillgap").chmod(0o755)
    runner = {"COMMAND": command, "CHECKOUT": ".", "GITHUB_ACTION_PATH": str(tmp_path), "RUNNER_TEMP": "/temp"}
    env = os.environ | dict.fromkeys(STEP["env"], "") | given | runner

    done = subprocess.run(["bash", "-euc", STEP["run"]], env=env, capture_output=True, text=True)

    expected = (2, []) if words is None else (0, [command, "--repo=.", *words])
    assert (done.returncode, done.stdout.splitlines()) == expected
