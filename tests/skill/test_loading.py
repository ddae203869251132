import pytest

from skillgap.model.skills import SkillFile
from skillgap.skill.loading import load_problems

EVERYWHERE = (".agents/skills/kiln", ".claude/skills/kiln")


def page(name="kiln", description="Fires pots.", body="Fire."):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}\n"


def problems(text, places=EVERYWHERE, **others):
    files = {"SKILL.md": text, "scripts/fire.py": "print(1)", **others}
    return load_problems([SkillFile(path, content.encode()) for path, content in files.items()], places)


@pytest.mark.parametrize(
    ("text", "words", "line", "for_claude"),
    [
        (page(description="Use when: it is hot"), "not valid YAML", 1, [False]),
        ("<!-- generated -->\n" + page(), "above the frontmatter", 1, [False]),
        ("# Kiln\n", "no frontmatter", 1, [False]),
        (page(description=""), "no description", 3, [False]),
        (page(description="a" * 1025), "1,025 characters", 3, []),
        (page(name="pots:kiln"), "pots:kiln", 2, []),
        (page(name="a" * 65), "at most 64", 2, []),
        ("---\nname: kiln\n", "not closed", 1, [True]),
    ],
)
def test_strict_agents_skip_what_claude_code_forgives(text, words, line, for_claude):
    (problem,) = problems(text)
    assert problem.skipped and words in problem.cause and problem.line == line
    assert [each.skipped for each in problems(text, [".claude/skills/kiln"])] == for_claude


@pytest.mark.parametrize("text", [page(), page().replace("\n", "\r\n"), page(description="é" * 1024)])
def test_a_sound_skill_has_no_problem(text):
    assert problems(text) == []


def test_a_further_skill_file_and_another_name_may_trip_an_agent():
    found = problems(page(name="oven"), **{"examples/a/SKILL.md": page()})
    assert [(each.skipped, each.file) for each in found] == [(False, "SKILL.md"), (False, "examples/a/SKILL.md")]


@pytest.mark.parametrize(
    ("folder", "is_wrong"),
    [
        ("~/.claude/skills/kiln", True),
        ("$HOME/.codex/skills/kiln", True),
        ("/mnt/skills/public/kiln", True),
        ("${CLAUDE_PLUGIN_ROOT}/skills/kiln", True),
        ("${CLAUDE_PLUGIN_ROOT}", True),
        ("skills/kiln", True),
        (".claude/skills/kiln", False),
        ("./.agents/skills/kiln", False),
        ("$CLAUDE_PROJECT_DIR/.claude/skills/kiln", False),
        ("${CLAUDE_SKILL_DIR}", False),
        ("https://kiln.dev/skills/kiln", False),
    ],
)
def test_a_hard_coded_path_to_its_own_script_must_lead_there(folder, is_wrong):
    found = problems(page(body=f"Run `python3 {folder}/scripts/fire.py`."))
    assert [(each.skipped, each.line) for each in found] == [(False, 5)] * is_wrong


def test_other_encodings_lists_and_paths_to_its_own_folders_are_named():
    assert "UTF-16" in str(load_problems([SkillFile("SKILL.md", page().encode("utf-16"))], EVERYWHERE)[0])
    assert "for a list" in str(problems(page(description="[hot, cold]"))[0])
    assert "~/.claude/skills/kiln" in str(problems(page(body="`cd ~/.claude/skills/kiln/scripts/`"))[0])
