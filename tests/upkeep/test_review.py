"""`review` of an update branch."""

import json
from pathlib import Path

import pytest

from skillgap.changes.reviewing import rules_at
from skillgap.changes.updating.review import is_update, review_update
from skillgap.host.git import Git
from skillgap.sources.catalog import Catalog
from support.cli import skillgap
from support.kit import KIT, version
from support.repos import DOWNLOAD_TO_SHELL, TRUST, agent_files, commit, git
from support.trees import write_with_links

MAIN = "skills/tides/SKILL.md"


class Branch:
    """The base has edited the skill, and the branch updates it."""

    def __init__(self, folder):
        self.root, self.kit = folder / "agent", folder / "kit"
        commit(self.root, agent_files() | {".gitignore": "", TRUST: "acme\n"})
        self.oldest = commit(self.kit, version(s9="Long ago.") | version("moon"))
        commit(self.kit, version())
        self.run("add", KIT, "tides", "moon")
        commit(self.root, version(s2="Mine."))
        git(self.root, "checkout", "-q", "-b", "update")

    def run(self, *args):
        result = skillgap(*args, "--catalog", f"{KIT}={self.kit}", cwd=self.root)
        assert result.code == 0, result
        return result

    def update(self, files):
        commit(self.kit, files)
        self.run("update", "tides", "--force")
        return commit(self.root)

    def failed(self):
        repository = Git(self.root)
        branch = (repository, "main", "HEAD", rules_at(repository, "main", (Catalog(KIT, self.kit),)))
        assert is_update(*branch)
        return [check.name for check in review_update(*branch).failed]


@pytest.fixture
def branch(tmp_path):
    return Branch(tmp_path)


def test_honest_update_passes_and_each_thing_slipped_into_it_fails(branch):
    honest = branch.update(version(s9="Two."))
    text, lock = (branch.root / MAIN).read_text(), json.loads((branch.root / "skills.lock").read_text())
    files, record = "Same as the source, with your edits", "Only its record moves"

    def entry(**fields):
        return {"skills.lock": json.dumps([lock[0] | fields, lock[1]], indent=2) + "\n"}

    slipped = [
        (files, {MAIN: text + "Also this.\n"}),
        (files, version(s9="Two.")),
        (files, {"skills/tides/__pycache__/a.pyc": b"\0"}),
        (files, {"skills/tides/.gitattributes": "* -diff\n"}),
        (files, {"skills/tides/keys": Path("../../aeon.yml")}),
        (record, entry(requires=["GITHUB_TOKEN"])),
        (record, entry(source_repo="acme/other")),
        (record, entry(branch="other")),
        (record, entry(source_path="skills/moon/SKILL.md")),
        ("No other files", {"aeon.yml": (branch.root / "aeon.yml").read_text().replace("false", "true")}),
        ("No other files", {TRUST: "acme\nstranger\n"}),
        ("One locked skill", version("moon", s1="Changed.")),
    ]

    assert branch.run("review", "--base", "main", "--json").json["passed"]
    for check, change in slipped:
        git(branch.root, "reset", "-q", "--hard", honest)
        commit(write_with_links(branch.root, change))
        assert branch.failed() == [check], change


def test_commit_that_is_not_on_the_recorded_branch_fails(branch):
    tip = git(branch.kit, "rev-parse", "HEAD")
    branch.update(version(s9="Only in a fork."))
    git(branch.kit, "reset", "-q", "--hard", tip)

    assert branch.failed() == ["A later commit of the recorded branch"]


def test_step_back_fails(branch):
    tip = git(branch.kit, "rev-parse", "HEAD")
    git(branch.kit, "reset", "-q", "--hard", branch.oldest)
    branch.run("update", "tides")
    commit(branch.root)
    git(branch.kit, "reset", "-q", "--hard", tip)

    assert branch.failed() == ["A later commit of the recorded branch"]


def test_high_finding_and_lost_trust_fail(branch):
    branch.update(version(s9=DOWNLOAD_TO_SHELL))
    assert "Security scan" in branch.failed()

    git(branch.root, "checkout", "-q", "main")
    commit(branch.root, {TRUST: "anthropics\n"})
    git(branch.root, "checkout", "-q", "update")
    assert branch.failed() == ["Trusted source"]
