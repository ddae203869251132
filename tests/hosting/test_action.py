"""The action's script, run as a runner would run it, with a launcher that prints its arguments."""

import os
import subprocess

import pytest
import yaml

from support.cli import ROOT, write_files

STEP = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]


@pytest.mark.parametrize(
    ("command", "dry_run", "words"),
    [
        ("run", "", ["run", "--var=$(id) x"]),
        ("upkeep", "", ["upkeep"]),
        ("upkeep", "false", ["upkeep"]),
        ("upkeep", "true", ["upkeep", "--dry-run"]),
        ("upkeep", "yes", None),
        ("remove", "", None),
    ],
)
def test_inputs_become_arguments(tmp_path, command, dry_run, words):
    write_files(tmp_path, {"bin/skillgap": "#!/bin/sh\nprintf '%s\\n' \"$@\"\n"})
    (tmp_path / "bin/skillgap").chmod(0o755)
    given = {"COMMAND": command, "DRY_RUN": dry_run, "VAR": "$(id) x", "CHECKOUT": "."}
    env = os.environ | dict.fromkeys(STEP["env"], "") | given | {"GITHUB_ACTION_PATH": str(tmp_path)}

    done = subprocess.run(["bash", "-euc", STEP["run"]], env=env, capture_output=True, text=True)

    assert (done.returncode, done.stdout.splitlines()) == ((0, [*words, "--repo=."]) if words else (2, []))
