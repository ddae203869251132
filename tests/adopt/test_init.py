import re
import shutil
import subprocess
import sys

import pytest

from skillgap.adopt.init import WORKFLOWS, workflow_text
from skillgap.formats.settings import Settings, parse_settings, read_settings
from support.cli import ROOT, skillgap, write_files
from support.repos import RSS, TRUST, agent_files, commit, git, skill, snapshot

SOURCE = f"acme/skillgap@{'a' * 40}"


def init(repo, *args):
    return skillgap("init", "--repo", repo, "--source", SOURCE, *args)


def test_empty_folder_becomes_an_agent_that_can_install(tmp_path):
    repo = write_files(tmp_path / "agent", {})
    commit(tmp_path / "catalog", skill("rss-reader", RSS))

    assert "will suggest skills but never install" in init(repo).err
    assert "never install" not in init(repo, "--trust", "anthropics/skills").err
    commit(repo)
    run = ("run", "--json", "--repo", repo, f"--catalog=anthropics/skills={tmp_path / 'catalog'}")
    assert skillgap(*run).json["mode"] == "SEARCH_SKILL_NO_GAP"
    assert skillgap(*run, "--var", "rss").json["installed"] == "rss-reader"
    assert all(f"uses: {SOURCE}\n" in (repo / path).read_text() for path in WORKFLOWS)


def test_nothing_is_overwritten_and_a_second_run_changes_nothing(tmp_path):
    commit(tmp_path, agent_files() | {WORKFLOWS[0]: "mine"})
    before = snapshot(tmp_path)

    first = init(tmp_path, "--json").json
    after = snapshot(tmp_path)
    second = init(tmp_path, "--json", "--trust", "Anthropics").json

    assert before.items() < after.items() and snapshot(tmp_path) == after
    assert {file["path"] for file in first["files"] if file["action"] == "wrote"} == after.keys() - before.keys()
    assert {file["action"] for file in second["files"]} == {"kept"}


def test_trust_goes_into_our_own_list_since_aeon_skips_its_scan_for_those_on_its_list(tmp_path):
    commit(tmp_path, agent_files())

    result = init(tmp_path, "--trust", "BankrBot", "--trust", "anthropics", "--json")

    assert result.json["trusted_catalogs"] == ["anthropics/skills", "BankrBot/skills"]
    assert (tmp_path / TRUST).read_text() == "anthropics\n"
    assert "\nBankrBot\n" in (tmp_path / ".github/trusted-sources.txt").read_text()


def test_commented_settings_show_the_true_defaults(tmp_path):
    init(tmp_path)
    text = (tmp_path / ".github/skillgap.yml").read_text()

    uncommented, count = re.subn(r"(?m)^# (\w+: )", r"\1", text)

    written = Settings(dashboard=True, alerts=True)
    assert parse_settings(uncommented) == parse_settings(text) == written
    assert count == len(Settings.__struct_fields__) - 2


def test_sources_of_the_index_are_trusted_only_on_request(tmp_path, monkeypatch):
    monkeypatch.delenv("SKILLGAP_INDEX")
    plain, asked = (write_files(tmp_path / name, {}) for name in ("plain", "asked"))

    assert init(plain, "--json").json["trusted_catalogs"] == []
    assert init(asked, "--json", "--trust", "supabase").json["trusted_catalogs"] == ["supabase/agent-skills"]


def test_project_with_no_sign_of_an_agent_does_not_become_one(tmp_path):
    write_files(tmp_path, {"README.md": "A shop", "src/shop.py": ""})

    assert init(tmp_path, "--json").json["layout"] == "plain"
    assert {path.name for path in tmp_path.iterdir()} == {".git", ".github", "README.md", "src"}


def test_aeon_fork_gets_its_category_and_generators(tmp_path):
    marks = ("bin/generate-skills-json", "bin/generate-packs-json", "scripts/check-skill-categories.sh")
    init(write_files(tmp_path, agent_files() | dict.fromkeys(marks, "") | {"catalog/packs.json": "{\n}\n"}))

    settings = read_settings(tmp_path)

    assert (settings.category, settings.after_install) == ("productivity", (marks[0], f"{marks[1]} --pretty"))
    assert settings.generated_files == ("catalog/skills.json", "catalog/packs.json")


def test_default_source_is_the_checkouts_commit_only_once_github_has_it(world, tmp_path):
    copy = shutil.copytree(ROOT / "src", tmp_path / "copy/src", ignore=shutil.ignore_patterns("__pycache__")).parent
    tip = commit(copy, {"action.yml": ""})
    git(copy, "remote", "add", "origin", f"{world.url}/acme/skillgap.git")
    target = write_files(tmp_path / "agent", {})
    command = [sys.executable, "-I", copy / "src/skillgap/__main__.py", "init", "--repo", target]

    unpushed = subprocess.run(command, capture_output=True, text=True)
    assert "--source OWNER/REPO@COMMIT" in unpushed.stderr and snapshot(target) == {}
    git(copy, "update-ref", "refs/remotes/origin/main", tip)
    subprocess.run(command, check=True)
    assert f"uses: acme/skillgap@{tip}\n" in (target / WORKFLOWS[0]).read_text()


@pytest.mark.parametrize("args", [("--source", "a/b@x\nrun: evil"), ("--source", "a/b"), ("--trust", "a b")])
def test_bad_argument_writes_nothing(tmp_path, args):
    assert (init(tmp_path, *args).code, snapshot(tmp_path)) == (2, {})


@pytest.mark.parametrize("path", WORKFLOWS)
def test_our_own_workflows_are_the_ones_that_init_writes(path):
    assert (ROOT / path).read_text() == workflow_text(path, "./")
