import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agents.terminal import at_terminal
from skillgap.agents.catalog import Entry, parse_entries
from support.cli import skillgap, write_files

HEADER = "| Name | Model | Tools | Description |\n| ---- | ----- | ----- | ----------- |\n"
STALE = "(Cache is stale — last updated more than 12 h ago. Run `/agents:search invalidate --fetch` to refresh.)"
CATALOG = """# Agents
### [01. Core](categories/01-core/)
- [**api-designer**](categories/01-core/api-designer.md) - REST and `GraphQL` design
- [**shell-5.1**](categories/01-core/shell-5.1.md) - Scripts
- [**other-project**](https://code.example.com/other) - Not an agent
- [**../escape**](categories/escape.md) - Not a name
- See [**notes**](notes.md)
```
- [**template**](categories/template.md) - In a code block
```
"""
INSTALLED = {
    "z.md": "---\nname: zeta\ndescription: |\n  Reviews code\n  Second line\n"
    "model: claude-OPUS-4\ntools: [Read, Grep]\n---\n",
    "b.md": "---\nname: beta\ndescription: Use when: asked\nmodel: fable\n---\n",
    "team/a.md": "---\nname: Alpha\ndescription: Plans\n---\n",
    "h.md": "---\nname: h\ndescription: Quick\nmodel: haiku\n"
    "tools: Read,Write,Edit,Bash,Glob,Grep,WebFetch,Task\n---\n",
    "s.md": "---\nname: s\ndescription: Steady\nmodel: sonnet\n---\n",
}


@pytest.mark.parametrize("arguments", [(), ("list",)])
def test_list_is_the_default_and_keeps_the_tier_order(claude, arguments):
    write_files(claude / "agents", INSTALLED)
    assert skillgap("agents", *arguments).out == (
        f"### Opus\n\n{HEADER}| zeta | claude-OPUS-4 | Read, Grep | Reviews code |\n\n"
        f"### Sonnet\n\n{HEADER}| s | sonnet |  | Steady |\n\n"
        f"### Haiku\n\n{HEADER}| h | haiku | Read,Write,Edit,Bash,Glob,Grep,WebFetch… | Quick |\n\n"
        f"### Inherit\n\n{HEADER}| Alpha | inherit |  | Plans |\n| beta | fable |  | Use when: asked |\n"
    )


def test_search_reads_the_name_and_the_first_line_in_any_case(claude):
    write_files(claude, {"cache/agents-catalog.md": CATALOG})
    write_files(claude / "agents", INSTALLED)
    assert skillgap("agents", "search", "ALPH").out == f"{HEADER}| Alpha | inherit |  | Plans |\n"
    assert skillgap("agents", "--json", "search", "reviews", "CODE").json["tier"] == "opus"
    for query in ("second line", "graphql"):
        assert skillgap("agents", "search", query).out == f"No agents found matching '{query}'\n"


def test_nothing_installed_and_no_cache():
    assert skillgap("agents").out == "No agents installed. Run `/agents:search fetch <name>` to install one.\n"


@pytest.mark.parametrize(("hours", "stale"), [(11.9, False), (12.1, True)])
@pytest.mark.parametrize("arguments", [("list",), ("search", "graphql")])
def test_the_cached_catalog_stands_in_and_says_when_it_is_stale(claude, hours, stale, arguments):
    write_files(claude, {"cache/agents-catalog.md": CATALOG})
    os.utime(claude / "cache/agents-catalog.md", (time.time() - hours * 3600,) * 2)
    out = skillgap("agents", *arguments).out
    assert "cached remote catalog" in out
    assert "| api-designer |  |  | REST and GraphQL design |" in out
    assert (STALE in out) == stale


def test_the_config_variable_replaces_the_home_folder(tmp_path):
    write_files(tmp_path / "agents", {"s.md": INSTALLED["s.md"]})
    assert skillgap("agents", "--json", env={"CLAUDE_CONFIG_DIR": str(tmp_path)}).json["name"] == "s"


def test_a_broken_file_is_named_and_costs_only_itself(claude):
    files = {"s.md": INSTALLED["s.md"], "twin.md": INSTALLED["s.md"], "open.md": "---\nname: x\n", "bare.md": "Hi"}
    folder = write_files(claude / "agents", files)
    (folder / "loop").symlink_to(folder)
    (folder / "gone.md").symlink_to(folder / "nowhere")
    result = skillgap("agents", "list", "--json")
    assert (result.code, [item["name"] for item in result.lines]) == (0, ["s", "s", "bare"])
    for warning in ("open.md: the frontmatter is not", "gone.md: no such", "bare.md: Claude Code skips", "name 's'"):
        assert warning in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(claude, encoding):
    write_files(claude / "agents", {"S.MD": ("\n" + INSTALLED["s.md"]).replace("\n", "\r\n").encode(encoding)})
    assert skillgap("agents", "search", "steady").out == f"{HEADER}| s | sonnet |  | Steady |\n"


def test_a_description_stays_text_in_one_cell(claude):
    description = r"a | b \\| <b> [c](https://x.example) \e[2J[red]d"
    write_files(claude / "agents", {"x.md": f'---\nname: x\ndescription: "{description}"\n---\n'})
    html = MarkdownIt().enable("table").render(skillgap("agents", "search", "x").out)
    assert r"<td>a | b \| &lt;b&gt; [c](https://x.example) [red]d</td>" in html
    _, shown = at_terminal("agents")
    assert "[red]d" in shown
    assert "\x1b[2J" not in shown
    assert "| ---- |" not in shown


def test_only_links_to_definitions_are_entries():
    assert [entry.name for entry in parse_entries(CATALOG)] == ["api-designer", "shell-5.1"]


@given(st.text(), st.from_regex(r"[a-z][a-z0-9-]{0,12}", fullmatch=True))
def test_an_entry_is_found_whatever_follows_it(rest, name):
    entries = list(parse_entries(f"* [**{name}**](a/{name}.md) - Does things\n\n# More\n{rest}"))
    assert entries[0] == Entry(name, "Does things", f"a/{name}.md")
    assert all("/" not in entry.name for entry in entries)
