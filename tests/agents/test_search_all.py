"""`agents search --all`."""

import json

import pytest

from support.cli import skillgap, write_files

CATALOG = """
- [**code-reviewer**](code-reviewer.md) - Code quality guardian
- [**graphql-architect**](graphql-architect.md) - GraphQL schema and federation expert
- [**Pedant**](pedant.md) - Reviews code
"""


def agent(name, description):
    return f"---\nname: {name}\ndescription: {description}\n---\n"


@pytest.fixture(autouse=True)
def words_alone(isolated, monkeypatch):
    monkeypatch.setenv("SKILLGAP_MODEL", "off")


def found(*words):
    lines = skillgap("agents", "search", "--all", "--json", *words).out.splitlines()
    return [(row["name"], row["source"], row["fit"]) for row in map(json.loads, lines)]


def test_three_places_are_searched_together_and_an_installed_agent_is_not_offered_again(claude, tmp_path, monkeypatch):
    write_files(claude, {"cache/agents-catalog.md": CATALOG, "agents/p.md": agent("pedant", "Reviews code.")})
    files = {".claude/agents/s.md": agent("stickler", "Code review for this project."), ".git/x": "", "src/x": ""}
    monkeypatch.chdir(write_files(tmp_path / "project", files) / "src")
    assert sorted(found("review", "code")) == [
        ("code-reviewer", "catalog", 5),
        ("pedant", "installed", 5),
        ("stickler", "project", 5),
    ]


def test_best_fit_leads_and_a_part_of_a_word_still_matches(claude):
    files = {"a.md": agent("allrounder", "Plans work. Also draws a graph."), "z.md": agent("graphs", "Draws graphs.")}
    write_files(claude / "agents", files)
    write_files(claude, {"cache/agents-catalog.md": CATALOG})
    assert [name for name, _, _ in found("graph")] == ["graphs", "allrounder", "graphql-architect"]


def test_catalog_is_downloaded_when_there_is_no_copy(site):
    site["/main/README.md"] = CATALOG
    assert "| graphql-architect | catalog | 5 |" in skillgap("agents", "search", "--all", "graphql schemas").out


def test_lost_catalog_and_model_are_named_and_cost_only_themselves(claude, monkeypatch):
    monkeypatch.delenv("SKILLGAP_MODEL")
    write_files(claude / "agents", {"p.md": agent("pedant", "Reviews code.")})
    result = skillgap("agents", "search", "--all", "code review")
    assert "| pedant | installed | 5 |" in result.out
    assert "the catalog was not searched" in result.err
    assert "words alone" in result.err


def test_plain_search_names_the_flag_only_when_it_finds_nothing(claude):
    write_files(claude / "agents", {"p.md": agent("pedant", "Reviews code.")})
    nothing = skillgap("agents", "search", "review code")
    assert (nothing.out, "--all" in nothing.err) == ("No agents found matching 'review code'\n", True)
    assert skillgap("agents", "search", "code").err == ""
