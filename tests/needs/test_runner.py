import codecs

import pytest

from skillgap.formats.settings import Settings
from skillgap.judge.needs.runner import Runner, read_runner
from support.cli import write_files

JOB = {"GITHUB_TOKEN", "GH_TOKEN"}
FILES = {
    "aeon.yml": "skills:\n  pots: { enabled: true } # needs KILN_API_KEY; logs POTS_OK\n",
    ".github/workflows/aeon.yml": "env:\n  OVEN: ${{ secrets.oven_url }}\n  ZONE: ${{ vars.OVEN_ZONE }}\n",
}
NAMED = {"KILN_API_KEY", "OVEN_URL", "OVEN_ZONE"}


def test_a_bare_folder_has_only_the_jobs_token_whatever_this_machine_has(tmp_path, monkeypatch):
    monkeypatch.setenv("KILN_API_KEY", "set-on-this-machine")
    assert read_runner(tmp_path, Settings(), frozenset()).secrets == JOB


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["plain", "bom and crlf", "utf-16"],
)
def test_secrets_are_those_that_aeons_files_name(tmp_path, save):
    write_files(tmp_path, {name: save(text) for name, text in FILES.items()})
    assert read_runner(tmp_path, Settings(), frozenset()).secrets == JOB | NAMED


def test_a_setting_replaces_the_list(tmp_path):
    write_files(tmp_path, FILES)
    assert read_runner(tmp_path, Settings(secrets=("glaze_key",)), frozenset()).secrets == JOB | {"GLAZE_KEY"}
    assert read_runner(tmp_path, Settings(secrets=()), frozenset()).secrets == JOB


def test_a_secret_that_memory_reports_missing_is_left_out(tmp_path):
    write_files(tmp_path, FILES)
    runner = read_runner(tmp_path, Settings(), frozenset({"KILN_API_KEY"}))
    assert runner.secrets == JOB | NAMED - {"KILN_API_KEY"}


def test_a_setting_adds_programs(tmp_path, assess):
    runner = read_runner(tmp_path, Settings(programs=("Docker",)), frozenset())
    assert assess("Requires Docker and jq.", runner=runner).compatibility == 5
    assert not assess("Requires Docker and ffmpeg.", runner=runner).runs


SKILL_MODE = """#!/usr/bin/env bash
# Bash(wget:*) is left out on purpose.
BASE_TOOLS="Read,Bash(curl:*),Bash(jq:*),Bash(./notify:*)"
WRITE_TOOLS="Write,Bash(python:*),Bash(semgrep:*)"
"""


@pytest.fixture
def restricted(tmp_path):
    write_files(tmp_path, {"scripts/skill_mode.sh": SKILL_MODE})
    return read_runner(tmp_path, Settings(), frozenset())


@pytest.mark.parametrize(
    ("command", "forbidden"),
    [
        ("curl -s https://kiln.invalid/pots | jq . | sed 1d", None),
        ("python3 scripts/fire.py", None),
        ("semgrep --config auto", None),
        ("wget https://kiln.invalid/pots", "wget"),
        ("node scripts/fire.js", "node"),
        ("./scripts/fire.sh --hot", "bash"),
    ],
)
def test_only_the_programs_that_skill_mode_allows_are_present(restricted, assess, command, forbidden):
    runtime = assess(f"```bash\n{command}\n```", files={"scripts/fire.sh": "echo hot\n"}, runner=restricted)
    assert runtime.runs == (forbidden is None)
    assert forbidden is None or f"bin:{forbidden}, which the runner lacks or does not allow" in runtime.reason


def test_a_forbidden_program_that_prose_only_quotes_drops_nothing(restricted, assess):
    steps = "".join(f"curl https://kiln.invalid/{page}\n" for page in range(12))
    quotes = "So `wget -q` is refused.\n\nThen `wget -r` fails.\n\nAnd `wget -c` too.\n"
    assert assess(f"```bash\n{steps}```\n\n{quotes}", runner=restricted).runs
    assert not assess(f"```bash\n{steps}wget -q a\nwget -r b\nwget -c c\n```", runner=restricted).runs


def test_a_forbidden_program_in_an_optional_step_drops_nothing(restricted, assess):
    assert assess("Write it.\n\n## Optional\n\n```bash\nwget https://kiln.invalid/x\n```", runner=restricted).runs


@pytest.mark.parametrize("script", ["", "echo write\n", 'TOOLS="Read,Bash,Bash(jq:*)"\n', 'T="Bash(*),Bash(jq:*)"\n'])
def test_a_skill_mode_that_restricts_nothing_leaves_the_usual_programs(tmp_path, script):
    write_files(tmp_path, {"scripts/skill_mode.sh": script})
    assert read_runner(tmp_path, Settings(), frozenset()) == Runner()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_skill_mode_reads_the_same_however_it_is_saved(tmp_path, restricted, encoding):
    write_files(tmp_path, {"scripts/skill_mode.sh": SKILL_MODE.replace("\n", "\r\n").encode(encoding)})
    assert read_runner(tmp_path, Settings(), frozenset()) == restricted
