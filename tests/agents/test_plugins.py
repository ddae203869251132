import json
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap import __version__
from skillgap.agents.plugin import MANIFEST, discover
from skillgap.cli.agents import command
from skillgap.model.skills import SkillFile
from skillgap.scan.scanner import scan_files
from support.cli import ROOT, skillgap, write_files

AGENTS = {
    "agents/one.md": "---\nname: Example Agent\nhooks: {Stop: [x]}\n---\n",
    "agents/two.md": "No frontmatter\n",
    "agents/review/deep.md": "---\nname: two\n---\n",
    "agents/open.md": "---\nname: never closed\n",
    "agents/README.md": "# About\n",
    "agents/notes.txt": "",
    "extra/listed.md": "---\ndescription: x\n---\n",
}


def plugin(root, **manifest):
    return write_files(root, {**AGENTS, MANIFEST: "\ufeff" + json.dumps({"name": "p", **manifest})})


def discovered(root):
    warnings = []
    return discover(root, warnings.append), warnings


def test_the_scan_loads_every_markdown_file(tmp_path):
    found = skillgap("agents", "discover", plugin(tmp_path), "--json").json
    assert found["method"] == "scan"
    assert [(agent["id"], agent["name_from"], agent["nested"]) for agent in found["agents"]] == [
        ("p:README", "filename", False),
        ("p:Example Agent", "frontmatter", False),
        ("p:open", "filename", False),
        ("p:review:two", "frontmatter", True),
        ("p:two", "filename", False),
    ]
    expected = ("README.md loads as an agent", "ignores hooks", "is not closed", "duplicate name 'two'")
    assert all(part in warning for part, warning in zip(expected, found["warnings"], strict=True))


def test_the_text_says_why_and_marks_nested_files(tmp_path):
    out = skillgap("agents", "discover", plugin(tmp_path)).out
    assert out.startswith("Plugin 'p' loads 5 agents. Its manifest has no `agents` field")
    assert "| two | p:review:two | frontmatter | agents/review/deep.md (nested) |" in out


@pytest.mark.parametrize(
    ("listed", "names"), [(["./extra/listed.md"] * 2, ["listed"]), ("./extra/listed.md", ["listed"]), ([], [])]
)
def test_the_agents_field_turns_the_scan_off(tmp_path, listed, names):
    found, warnings = discovered(plugin(tmp_path, agents=listed))
    assert (found.method, [agent.name for agent in found.agents]) == ("manifest", names)
    assert sum("is hidden" in warning for warning in warnings) == 5


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("./gone.md", "is missing"),
        ("./agents/*.md", "patterns are not expanded"),
        ("./agents", "is a folder"),
        ("agents/one.md", "starts with ./"),
        ("./../outside.md", "outside the plugin"),
        ("./agents/notes.txt", "not a Markdown file"),
    ],
)
def test_a_bad_entry_is_named_and_costs_only_itself(tmp_path, entry, cause):
    found, warnings = discovered(plugin(tmp_path, agents=[entry, "./agents/two.md"]))
    assert [agent.name for agent in found.agents] == ["two"]
    assert entry in warnings[0]
    assert cause in warnings[0]


def test_a_link_out_of_the_plugin_is_not_read(tmp_path):
    write_files(tmp_path, {"private.md": "Private", "p/agents/a.md": "", "p/plugin.json": '{"agents": []}'})
    (tmp_path / "p/agents/b.md").symlink_to(tmp_path / "private.md")
    found, warnings = discovered(tmp_path / "p")
    assert [agent.id for agent in found.agents] == ["p:a"]
    assert [warning.split()[0] for warning in warnings] == ["plugin.json", "agents/b.md"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "not a plugin"),
        ({MANIFEST: "{"}, "not valid JSON"),
        ({MANIFEST: "[]"}, "JSON object"),
        ({MANIFEST: ""}, "JSON object"),
    ],
)
def test_what_is_no_plugin_is_an_error(tmp_path, files, cause):
    result = skillgap("agents", "discover", write_files(tmp_path, files))
    assert result.code == 1
    assert cause in result.err


@given(st.recursive(st.integers() | st.text().map("./".__add__) | st.just("./" + "a" * 999), st.lists, max_leaves=5))
def test_no_value_of_the_field_loads_an_unlisted_file(tmp_path, listed):
    assert discovered(plugin(tmp_path, agents=listed))[0].agents == []


def test_our_plugin_is_named_for_the_slash_command_and_calls_real_commands():
    (entry,) = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    manifest = json.loads((ROOT / entry["source"] / MANIFEST).read_text())
    assert (entry["name"], manifest["name"], manifest["version"]) == ("agents", "agents", __version__)
    skill = (ROOT / entry["source"] / "skills/search/SKILL.md").read_text()
    assert scan_files([SkillFile("SKILL.md", skill.encode())]) == ()
    calls = [shlex.split(call.replace("PLUGIN", ".")) for call in re.findall("`skillgap agents ([^`]+)`", skill)]
    called = {command.commands[name].make_context(name, arguments).info_name for name, *arguments in calls}
    assert called == set(command.commands)
