"""Which repositories are plain, and where their skills are found and put."""

import pytest

from skillgap.changes.locked.view import AtCommit
from skillgap.errors import InputError
from skillgap.formats.settings import Settings
from skillgap.host.git import Git
from skillgap.layouts import layout_of
from support.adding import add
from support.cli import skillgap, write_files
from support.repos import DOWNLOAD_TO_SHELL, commit, git, skill, skill_text

LINK = {".claude/skills/new": "../../.agents/skills/new"}


def project(root, *entries):
    """Each entry is a file, or `link -> target`."""
    for entry in entries:
        path, _, target = entry.partition(" -> ")
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        if target:
            (root / path).symlink_to(target)
        else:
            (root / path).write_text(skill_text((root / path).parent.name, "Do a job."))
    return root


def on_disk_and_committed(root, settings=None):
    outline = AtCommit(Git(root), commit(root))
    return layout_of(root, settings or Settings()), layout_of(root / "elsewhere", settings or Settings(), outline)


@pytest.mark.parametrize(
    ("entries", "setting", "expected"),
    [
        (["README.md"], None, "aeon"),
        (["skills/pdf/SKILL.md"], None, "aeon"),
        (["CLAUDE.md", "aeon.yml"], None, "aeon"),
        ([".claude/skills/pdf/SKILL.md", "memory/MEMORY.md"], None, "aeon"),
        ([".github/workflows/ci.yml", ".claude/settings.json"], None, "aeon"),
        (["AGENTS.md"], None, "plain"),
        (["Claude.md"], None, "plain"),
        (["skills-lock.json"], None, "plain"),
        ([".cursor/skills/pdf/SKILL.md", "src/memory/cache.py"], None, "plain"),
        (["memory/cache.py"], "plain", "plain"),
        (["AGENTS.md"], "aeon", "aeon"),
    ],
)
def test_detection(tmp_path, entries, setting, expected):
    layouts = on_disk_and_committed(project(tmp_path, *entries), Settings(layout=setting))
    assert [layout.name for layout in layouts] == [expected, expected]


@pytest.mark.parametrize(
    ("entries", "folder", "links"),
    [
        ([], ".agents/skills", LINK),
        ([".claude/skills/a/SKILL.md"], ".claude/skills", {}),
        ([".claude/skills/.gitkeep"], ".claude/skills", {}),
        (
            [".github/skills/a/SKILL.md", ".claude/skills/.gitkeep"],
            ".github/skills",
            {".claude/skills/new": "../../.github/skills/new"},
        ),
        ([".claude/skills/a/SKILL.md", ".cursor/skills/b/SKILL.md"], ".agents/skills", LINK),
        ([".claude/skills/a -> ../../.agents/skills/a"], ".agents/skills", LINK),
        ([".agents/skills/a/SKILL.md", ".claude/skills -> ../.agents/skills"], ".agents/skills", {}),
        ([".claude/skills -> ../.agents/skills"], ".agents/skills", {}),
        ([".claude/skills/a/SKILL.md", ".agents -> .claude"], ".claude/skills", {}),
        (["ai/a/SKILL.md", ".claude/skills -> ../ai"], "ai", {}),
        ([".claude/skills -> ../../common"], ".agents/skills", {}),
        ([".claude/skills -> skills"], ".agents/skills", {}),
        (["skills/a/SKILL.md"], "skills", {}),
        (["skills/a/code.py"], ".agents/skills", LINK),
        (["skills/a/SKILL.md", ".claude-plugin/plugin.json"], ".agents/skills", LINK),
    ],
)
def test_where_a_new_skill_goes(tmp_path, entries, folder, links):
    for layout in on_disk_and_committed(project(tmp_path, "AGENTS.md", *entries)):
        assert (layout.skills_folder, layout.links_to("new")) == (folder, links)


def test_nothing_goes_through_a_link_out_of_the_repository(tmp_path):
    layout = layout_of(project(tmp_path, "AGENTS.md", ".agents -> /opt/agents"), Settings())
    with pytest.raises(InputError, match="leads out of the repository"):
        layout.folder_of("new")


@pytest.fixture
def catalog(tmp_path):
    commit(tmp_path / "catalog", skill("pdf", "Read PDF files."))
    return tmp_path / "catalog"


def test_a_skill_in_any_agents_folder_is_never_added_again(tmp_path, catalog):
    repo = project(tmp_path / "repo", ".claude/skills/a/SKILL.md", ".gemini/skills/pdf/SKILL.md")
    result = add(repo, catalog, "pdf")
    assert result.code == 1 and "already in .gemini/skills/" in result.err


def test_scan_all_sees_every_folder_and_each_skill_once(tmp_path):
    project(tmp_path, ".agents/skills/a/SKILL.md", ".claude/skills/a -> ../../.agents/skills/a")
    write_files(tmp_path, {".github/skills/b/SKILL.md": skill_text("b", "Set up.", DOWNLOAD_TO_SHELL)})
    result = skillgap("scan", "--all", "--repo", tmp_path)
    assert result.code == 1 and "Scanned: 2 | Pass: 1 | Warn: 0 | Fail: 1" in result.out


def test_add_makes_the_link_and_review_holds_the_branch_to_it(tmp_path, catalog):
    repo = tmp_path / "repo"
    commit(repo, {"AGENTS.md": "Be kind.\n", ".github/trusted-sources.txt": "acme\n"})
    git(repo, "checkout", "-q", "-b", "install")
    assert add(repo, catalog, "pdf").code == 0
    commit(repo)
    changed = git(repo, "diff", "--name-only", "main").split()
    assert changed == [".agents/skills/pdf/SKILL.md", ".claude/skills/pdf", "skills.lock"]
    assert (repo / ".claude/skills/pdf/SKILL.md").is_file()

    def failed():
        result = skillgap("review", "--base", "main", "--catalog", f"acme/skills={catalog}", "--json", cwd=repo)
        return [check["detail"] for check in result.json["checks"] if not check["passed"]]

    assert failed() == []
    link, wrong = repo / ".claude/skills/pdf", [".claude/skills/pdf must be a link to ../../.agents/skills/pdf"]
    link.unlink()
    link.symlink_to("../../docs")
    commit(repo)
    assert failed() == wrong
    link.unlink()
    commit(repo, {".claude/skills/pdf": "../../.agents/skills/pdf"})
    assert failed() == wrong
    # The branch cannot choose the layout by which it is judged.
    commit(repo, {"memory/x": ""})
    assert wrong[0] in failed()
