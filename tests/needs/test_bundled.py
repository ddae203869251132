import pytest

from skillgap.judge.needs.runner import tells_of_needs

KEYED = 'import os, sys\nkey = os.getenv("KILN_KEY")\nif not key:\n    sys.exit("no key")\n'

SCRIPTS = {
    "python that stops": ("run.py", KEYED, {"env:KILN_KEY"}),
    "python that indexes": ("run.py", 'import os\nkey = os.environ["KILN_KEY"]', {"env:KILN_KEY"}),
    "python that goes on": ("run.py", 'import os\nkey = os.getenv("KILN_KEY")\nprint(1)', set()),
    "python imports": (
        "run.py",
        "import json\nimport yaml\nfrom glaze.colours import red",
        {"pkg:pyyaml", "pkg:glaze"},
    ),
    "a guarded import": ("run.py", "try:\n    import glaze\nexcept ImportError:\n    glaze = None", set()),
    "python that spawns": ("run.py", 'import subprocess\nsubprocess.run(\n    ["ffmpeg", "-i", path])', {"bin:ffmpeg"}),
    "inline metadata": ("run.py", '# /// script\n# dependencies = ["glaze>=2"]\n# ///\n', {"pkg:glaze"}),
    "node": (
        "run.mjs",
        'import fs from "node:fs"\nimport x from "./x.js"\nimport { a } from "@pots/wheel/sub"\n'
        'if (!process.env.KILN_KEY) throw new Error("no key")',
        {"pkg:@pots/wheel", "env:KILN_KEY"},
    ),
    "shell": ("run.sh", ': "${KILN_KEY:?}"\npandoc in.md', {"env:KILN_KEY", "bin:pandoc"}),
    "shell with a probe": ("run.sh", "if command -v pandoc; then pandoc in.md; fi", set()),
    "powershell": ("run.ps1", "Get-Date", {"bin:pwsh"}),
    "shell that insists": ("run.sh", "if ! command -v pandoc; then exit 1; fi\npandoc in.md", {"bin:pandoc"}),
    "shell with its own variable": ("run.sh", 'KILN_KEY=abc\n[ -n "$KILN_KEY" ] || exit 1', set()),
    "no suffix": ("run", "#!/usr/bin/env bash\npandoc in.md", {"bin:pandoc"}),
}


@pytest.mark.parametrize(("name", "script", "expected"), SCRIPTS.values(), ids=SCRIPTS)
def test_a_script_that_the_skill_calls_passes_its_needs_on(required, name, script, expected):
    assert required(f"Run `scripts/{name}`.", files={f"scripts/{name}": script}) == expected


def test_a_need_cites_the_line_of_the_script(assess):
    runtime = assess("Run `scripts/run.py`.", files={"scripts/run.py": KEYED})
    assert [(need.id, need.file, need.line) for need in runtime.needs] == [("env:KILN_KEY", "scripts/run.py", 2)]


def test_needs_are_followed_through_the_skills_own_modules(required):
    files = {"scripts/run.py": "from client import call", "scripts/client.py": "import run\n" + KEYED}
    assert required("Run `scripts/run.py`.", files=files) == {"env:KILN_KEY"}


@pytest.mark.parametrize("load", ['source "$(dirname "$0")/lib.sh"', ". ./lib.sh"])
def test_needs_are_followed_through_what_a_script_sources(required, load):
    files = {"scripts/run.sh": load, "scripts/lib.sh": ': "${KILN_KEY:?}"\nffmpeg -i a b'}
    assert required("Run `scripts/run.sh`.", files=files) == {"env:KILN_KEY", "bin:ffmpeg"}


@pytest.mark.parametrize("body", ["Run `a.py`, `b.py` or `keyed.py`.", "Run `a.py`.", "## Advanced\nRun `keyed.py`."])
def test_the_key_of_a_side_script_is_an_extra(assess, body):
    runtime = assess(body, files={"a.py": "print(1)", "b.py": "print(2)", "keyed.py": KEYED})
    assert (runtime.runs, runtime.compatibility) == (True, 4)


def test_a_twin_for_windows_needs_no_powershell(required):
    assert required("Run `run.sh` or `run.ps1`.", files={"run.sh": "date", "run.ps1": "Get-Date"}) == set()


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("requirements.txt", "# pots\n-r more.txt\nGlaze >= 2 ; python_version > '3'  # why", 3),
        ("package.json", '{"devDependencies": {"jest": "1"},\n"dependencies": {"glaze": "^2"}}', 2),
        ("pyproject.toml", '[project]\ndependencies = ["glaze[all]"]', 2),
    ],
)
def test_a_manifest_lists_packages(assess, name, text, line):
    assert [(need.id, need.file, need.line) for need in assess(files={name: text}).needs] == [("pkg:glaze", name, line)]


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"dependencies": 3}'])
def test_a_manifest_without_a_list_needs_nothing(assess, text):
    assert assess(files={"package.json": text}).needs == ()


@pytest.mark.parametrize("name", ["package.json", "pyproject.toml"])
@pytest.mark.parametrize("text", ['{"dependencies": {"glaze": "1",}}', "[" * 50_000], ids=["comma", "deep"])
def test_a_broken_manifest_does_not_pass_for_an_empty_one(required, name, text):
    assert required(files={name: text}) == {"pkg:unreadable-manifest"}


@pytest.mark.parametrize("name", ["SKILL.md", "scripts/Run.PY", "tool.sh", "scripts/run", "lib/package.json"])
def test_scripts_and_manifests_are_worth_downloading(name):
    assert tells_of_needs(name)


@pytest.mark.parametrize(
    "name", ["logo.png", "LICENSE", "references/api.md", "assets/app.js", "scripts/test_run.py", "lib/d3.min.js"]
)
def test_assets_references_and_tests_are_not(name):
    assert not tells_of_needs(name)
