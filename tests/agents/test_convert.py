from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agents.terminal import at_terminal, piped
from skillgap.agents.definition import parse_agent
from skillgap.agents.opencode import convert
from skillgap.errors import InputError
from support.cli import skillgap, write_files

AGENT = "---\nname: a\ndescription: Reads\ntools: Read\n---\nBody\n"


def converted(data, warn=lambda _: None):
    return convert(parse_agent(data, Path("a.md")), warn)


def fields(header):
    """The converted frontmatter as a strict parser reads it, and the warnings."""
    warnings = []
    data = converted(f"---\ndescription: d\n{header}\n---\nBody".encode(), warnings.append)
    return next(yaml.safe_load_all(data)), " ".join(warnings)


def action(header, tool, argument="x"):
    """What Opencode does: it allows by default, and the last matching rule wins."""
    decided = "allow"
    for permission, rule in fields(header)[0].get("permission", {}).items():
        for pattern, choice in (rule if isinstance(rule, dict) else {"*": rule}).items():
            if fnmatchcase(tool, permission) and fnmatchcase(argument, pattern):
                decided = choice
    return decided


@pytest.mark.parametrize(
    "tools",
    ["tools: Read, Grep", "tools: [Read, Grep]", "tools:\n- Read\n- Grep", "Tools: read grep", "tools: [Read, Grep"],
)
def test_a_read_only_agent_stays_read_only(tools):
    assert {action(tools, tool) for tool in ("read", "grep")} == {"allow"}
    assert {action(tools, tool) for tool in ("edit", "bash", "task", "webfetch", "notes_write")} == {"deny"}
    assert list(fields(tools)[0]) == ["description", "mode", "permission"]


@pytest.mark.parametrize(
    ("header", "tool", "argument", "expected"),
    [
        ("model: opus", "bash", "x", "allow"),
        ("tools: '*'", "bash", "x", "allow"),
        ("tools: []", "read", "x", "deny"),
        ("tools: Read", "read", "app/.env", "ask"),
        ("tools: Read", "external_directory", "x", "ask"),
        ("tools: Bash(git log:*), Bash(ls)", "bash", "git log -1", "allow"),
        ("tools: Bash(git log:*), Bash(ls)", "bash", "git push", "deny"),
        ("tools: Bash, Bash(ls)", "bash", "git push", "allow"),
        ("tools: Agent(a, b)", "task", "b", "allow"),
        ("tools: Agent(a, b)", "task", "c", "deny"),
        ("tools: Edit(docs/**)", "edit", "src/x", "ask"),
        ("tools: mcp__notes__read", "notes_read", "x", "allow"),
        ("tools: mcp__notes__read", "notes_write", "x", "deny"),
        ("tools: mcp__notes\ndisallowedTools: mcp__notes__write", "notes_write", "x", "deny"),
        ("disallowedTools: Write", "edit", "x", "deny"),
        ("disallowedTools: Write", "bash", "x", "allow"),
        ("tools: Bash\ndisallowedTools: Bash(rm:*)", "bash", "rm x", "deny"),
        ("tools: Bash\ndisallowedTools: Bash(rm:*)", "bash", "ls", "allow"),
        ("tools: Read\ndisallowedTools: Bash(rm:*)", "bash", "ls", "deny"),
        ("permissionMode: plan", "edit", "x", "deny"),
        ("permissionMode: plan", "bash", "x", "ask"),
        ("permissionMode: plan\ntools: Read", "bash", "x", "deny"),
        ("permissionMode: plan\ntools: Bash(ls)", "bash", "rm x", "deny"),
        ("tools: Read\npermission: {bash: allow}", "bash", "x", "deny"),
        ("tools: Bash\npermission: {bash: ask}", "bash", "x", "ask"),
    ],
)
def test_limits_become_permissions(header, tool, argument, expected):
    assert action(header, tool, argument) == expected


@pytest.mark.parametrize(
    ("header", "kept", "warning"),
    [
        ("model: haiku", {}, ""),
        ("model: anthropic/claude-haiku", {"model": "anthropic/claude-haiku"}, ""),
        ("color: Red", {"color": "#EF4444"}, ""),
        ("color: accent", {"color": "accent"}, ""),
        ("color: mauve", {}, "color is dropped"),
        ("mode: primary", {"mode": "primary"}, ""),
        ("mode: boss", {}, "mode is dropped"),
        ("maxTurns: '5'", {"steps": 5}, ""),
        ("temperature: warm", {}, "temperature is dropped"),
        ("name: 2048", {"name": "2048"}, ""),
        ("tools: {bash: false}", {"tools": {"bash": False}}, ""),
        ("reasoningEffort: high", {"reasoningEffort": "high"}, ""),
        ("hooks: {Stop: [x]}", {}, "any limit that they enforce is lost"),
    ],
)
def test_only_what_opencode_accepts_is_kept(header, kept, warning):
    result, warnings = fields(header)
    assert result == {"description": "d", "mode": "subagent", **kept}
    assert warning in warnings if warning else not warnings


@pytest.mark.parametrize(
    ("header", "warning"),
    [("tools: Write", "can do both"), ("tools: WebFetch(domain:x.example)", "cannot be kept"), ("tools: Odd", "Odd")],
)
def test_a_limit_that_cannot_be_kept_is_named(header, warning):
    assert warning in fields(header)[1]


@pytest.mark.parametrize("header", ["permission: {bash: never}", "tools: {bash: maybe}"])
def test_a_limit_that_cannot_be_understood_is_refused(header):
    with pytest.raises(InputError, match=r"a\.md: `(permission|tools)` must"):
        fields(header)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_converts_the_same(encoding):
    saved = AGENT.replace("\n", "\r\n").encode(encoding)
    assert converted(saved) == converted(AGENT.encode()).replace(b"\n", b"\r\n")


KEYS = ["name", "description", "model", "color", "mode", "maxTurns", "top_p", "disallowedTools", "permissionMode", "x"]
VALUES = st.sampled_from(["Read, Bash(ls:*)", "plan", "red", "1e3", "a\n---\nb", 3, None, ["Edit"]]) | st.text()


@given(st.dictionaries(st.sampled_from([*KEYS, "tools"]), VALUES), st.binary(max_size=40))
def test_the_body_is_untouched_and_converting_twice_changes_nothing(header, body):
    once = converted(f"---\n{yaml.safe_dump(header)}---\n".encode() + body)
    assert parse_agent(once, Path("a.md")).body == body
    assert converted(once) == once


def test_output_is_exact_in_a_pipe_and_inert_on_a_terminal(tmp_path):
    body = b"One\x1b[2J\xe2\x80\x8b\r\n::two::\n\nhttps://me:pw@x.example"
    write_files(tmp_path, {"a.md": b"---\ndescription: Use when: asked\n---\n" + body})
    header = b"---\r\ndescription: 'Use when: asked'\r\nmode: subagent\r\n---\r\n"
    assert piped("agents", "convert", tmp_path / "a.md") == header + body
    assert "\x1b[2J" not in at_terminal("agents", "convert", tmp_path / "a.md")[1]


def test_a_folder_converts_around_a_broken_file(tmp_path):
    source = write_files(tmp_path / "in", {"team/a.md": AGENT, "open.md": "---\n", "README.md": "# About"})
    assert skillgap("agents", "convert", source).code == 2
    result = skillgap("agents", "convert", source, "--out", tmp_path / "out", "--json")
    assert (result.code, [item["status"] for item in result.lines]) == (1, ["failed", "written"])
    assert "open.md: the frontmatter is not closed" in result.err
    assert list((tmp_path / "out").rglob("*.md")) == [tmp_path / "out/team/a.md"]


def test_a_plugin_converts_the_agents_that_it_loads(tmp_path):
    manifest = '{"agents": ["./x/a.md", "./y/a.md", "./bare.md"]}'
    files = {".claude-plugin/plugin.json": manifest, "bare.md": "Hi", "agents/hidden.md": AGENT}
    source = write_files(tmp_path / "in", {**files, "x/a.md": AGENT, "y/a.md": AGENT})
    result = skillgap("agents", "convert", source, "--out", tmp_path / "out", "--overwrite")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.md", "bare.md"]
    assert "another agent also converts to a.md" in result.err


def test_nothing_is_overwritten_unasked(tmp_path):
    source = write_files(tmp_path, {"a.md": AGENT}) / "a.md"
    arguments = ("agents", "convert", source, "--out", tmp_path, "--json")
    assert (skillgap(*arguments).json["status"], source.read_text()) == ("failed", AGENT)
    assert skillgap(*arguments, "--overwrite").json["status"] == "written"
    assert skillgap(*arguments).json["status"] == "unchanged"
