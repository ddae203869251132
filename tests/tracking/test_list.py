"""`list`, and the counts that `status` shares with it."""

import json
import random
import shutil

import pytest

from skillgap.census import take_census
from skillgap.formats.settings import Settings
from skillgap.layouts import layout_of
from support.cli import skillgap, write_files
from support.kit import KIT, version
from support.repos import commit, skill_text

RECORDS = {
    "agents.toml": 'version = 1\n[[skills]]\nname = "lint"\nsource = "a/b"\n[[skills]]\nname = "*"\nsource = "c/d"\n',
    "apm.lock.yaml": "dependencies:\n- repo_url: a/b\n  deployed_files:\n  - .claude/skills/docs/SKILL.md\n",
    ".claude/settings.json": '{"enabledPlugins": {"kit@market": true, "off@market": false}}',
}


@pytest.fixture
def project(tmp_path):
    root, source = tmp_path / "project", tmp_path / "source"
    commit(source, version("tides") | version("moon") | version("wind"))
    own = {f".claude/skills/{name}/SKILL.md": skill_text(name, "Ours.") for name in ("deploy", "docs")}
    commit(root, own | RECORDS | {".github/skillgap.yml": json.dumps({"catalogs": [f"{KIT}={source}"]})})
    assert skillgap("add", KIT, "--all", cwd=root).code == 0
    commit(source, version("tides", s1="Later."))
    write_files(root, {".claude/skills/moon/SKILL.md": version("moon", s2="Ours.")["skills/moon/SKILL.md"]})
    shutil.rmtree(root / ".claude/skills/wind")
    commit(root)
    return root


def test_list_accounts_for_every_skill(project):
    rows = {row["name"]: row for row in skillgap("list", "--json", cwd=project).lines}

    assert {name: (row["record"], row["version"], row["files"]) for name, row in rows.items()} == {
        "tides": ("skills.lock", "behind", "ok"),
        "moon": ("skills.lock", "current", "edited"),
        "wind": ("skills.lock", "current", "missing"),
        "lint": ("agents.toml", None, "missing"),
        "docs": ("apm.lock.yaml", None, None),
        "deploy": (None, None, None),
    }
    assert (rows["tides"]["source"], rows["tides"]["path"]) == (KIT, ".claude/skills/tides")
    assert "Claude Code" in rows["tides"]["agents"] and "Codex" not in rows["tides"]["agents"]


def test_list_names_copies_that_drifted_and_folders_with_one_name(tmp_path):
    pages = {
        ".claude/skills/deploy": skill_text("deploy", "Ship.", "* One."),
        ".cursor/skills/deploy": skill_text("deploy", "Ship.", "* Two."),
        ".claude/skills/lint": skill_text("lint", "Lint.", "* One."),
        ".cursor/skills/lint": skill_text("lint", "Lint.", "- One."),
        ".claude/skills/pdf": skill_text("pdf", "Read."),
        ".claude/skills/acme-pdf": skill_text("pdf", "Read."),
    }
    commit(tmp_path, {f"{folder}/SKILL.md": text for folder, text in pages.items()})

    out = skillgap("list", cwd=tmp_path).out

    assert "The copies of deploy have drifted apart" in out and "copies of lint" not in out
    assert ".claude/skills/acme-pdf and .claude/skills/pdf have one name, pdf." in out


def test_status_gives_no_all_clear(project):
    counts = skillgap("status", "--no-push", "--json", cwd=project).json["skills"]
    out = skillgap("status", "--no-push", cwd=project).out

    assert counts == {
        "missing": ["lint", "wind"],
        "edited": ["moon"],
        "untracked": ["deploy"],
        "other_records": list(RECORDS),
    }
    assert out.startswith("1 skill is missing: wind.")
    assert "kit@market" in out and "off@market" not in out and "Nothing is missing" not in out


def test_damaged_record_of_another_tool_is_named_and_stops_nothing(tmp_path):
    chance = random.Random(1)
    write_files(tmp_path, {"AGENTS.md": "", "agents.toml": "a." * 50_000 + "b = 1"})
    assert "limit" in take_census(layout_of(tmp_path, Settings())).remarks()[0]

    for _ in range(20):
        cuts = {name: sorted(chance.sample(range(len(text)), 2)) for name, text in RECORDS.items()}
        write_files(tmp_path, {name: RECORDS[name][:a] + RECORDS[name][b:] for name, (a, b) in cuts.items()})
        remarks = take_census(layout_of(tmp_path, Settings())).remarks()
        assert [remark.split()[0] for remark in remarks[:2]] == ["agents.toml", "apm.lock.yaml"]


def test_a_source_that_is_no_text_does_not_spoil_another_tools_record(tmp_path):
    record = '[[skills]]\nname = "lint"\nsource = { git = "a/b" }\n'
    commit(tmp_path, {"AGENTS.md": "", "agents.toml": record, ".claude/skills/lint/SKILL.md": skill_text("lint", "L.")})

    assert [row["record"] for row in skillgap("list", "--offline", "--json", cwd=tmp_path).lines] == ["agents.toml"]
