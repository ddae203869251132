"""Whole nights in a plain project."""

import json
from datetime import timedelta

import pytest

from skillgap.formats.ledger import KnownGap, Ledger, substance
from support.cli import skillgap
from support.repos import RSS, commit, git, skill
from support.world import AGENT, TODAY

PROJECT = {"AGENTS.md": "Be kind.\n", ".github/trusted-sources.txt": "anthropics\n"}


@pytest.fixture
def project(world):
    (world.root / "work" / AGENT / "aeon.yml").unlink()
    settings = {".github/skillgap.yml": json.dumps({"catalogs": ["anthropics/skills"], "npx": False})}
    world.publish(AGENT, PROJECT | settings, remove=("memory", "skills"))
    return world


def tips(world):
    return {branch: git(world.remote, "rev-parse", branch) for branch in world.branches()}


def test_an_issue_leads_to_a_pull_request_that_closes_it(project):
    before = tips(project)
    project.open_issue("We need a skill for RSS feeds", "", "owner", association="OWNER")
    assert project.run()["mode"] == "NO_GAP"
    assert tips(project) == before

    project.open_issue("RSS feeds", "", "stranger", ["skill-gap"])
    report = project.run(day=1)
    assert (report["mode"], project.pulls) == ("OK_CANDIDATES", [])
    assert "no owner, member or collaborator" in report["message"]

    project.open_issue("Add a skill for RSS feeds", "Fixes #7", "owner", ["skill-gap"], "OWNER")
    report = project.run(day=2)
    text, branch = project.pulls[0]["body"], "search-skill/rss-reader"
    assert report["mode"] == "OK_INSTALLED"
    assert [word for word in text.split() if word[0] == "#" and word[1:2].isdigit()] == ["#1003."]
    assert "Closes #1003" in text
    for said in (text, report["message"]):
        assert "merging switches it on" in said and "aeon" not in said.lower() and "schedule" not in said
    assert git(project.remote, "ls-tree", branch, ".claude/skills/rss-reader").startswith("120000")
    on_log_branch = git(project.remote, "ls-tree", "-r", "--name-only", "skillgap-log").split()
    assert on_log_branch == [".skillgap/ledger.json", *(f".skillgap/logs/{TODAY + timedelta(n)}.md" for n in (1, 2))]

    after = tips(project)
    assert after["main"] == before["main"]
    project.requests.clear()
    assert project.run(day=12)["mode"] == "NO_GAP"
    assert tips(project) == after
    assert not [request for request in project.requests if "comments" in request.path]


def test_a_run_that_pushes_nothing_leaves_the_checkout_as_it_was(tmp_path):
    repo, catalog = tmp_path / "repo", tmp_path / "catalog"
    commit(catalog, skill("rss-reader", RSS, "Run `docker run feeds` with `FEEDWISE_API_KEY` (required)."))
    tip = commit(repo, PROJECT | {"TODO.md": "- Find a skill for RSS feeds\n", ".claude/skills/.gitkeep": ""})

    def run():
        options = ("--json", "--catalog", f"anthropics/skills={catalog}")
        return skillgap("run", *options, cwd=repo, env={"SKILLGAP_MODEL": "off"}).json

    assert "FEEDWISE_API_KEY" in run()["pr_text"]
    changed = git(repo, "diff", "--name-only", "main", "search-skill/rss-reader").split()
    assert changed == [".claude/skills/rss-reader/SKILL.md", "skills.lock"]
    assert run()["mode"] == "SEARCH_SKILL_NO_GAP"
    assert (git(repo, "rev-parse", "HEAD"), git(repo, "status", "--porcelain")) == (tip, "")
    assert git(repo, "rev-list", "--count", "skillgap-log") == "1"


@pytest.mark.parametrize(("days", "is_the_same"), [(1, True), (45, True), (46, False)])
def test_an_open_gap_is_noted_again_only_before_it_would_be_forgotten(days, is_the_same):
    today = TODAY + timedelta(days)
    stored, seen = (Ledger(gaps={"pdf": KnownGap("wishes", TODAY, day)}) for day in (TODAY, today))
    assert (substance(stored, today) == substance(seen, today)) is is_the_same
