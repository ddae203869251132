"""Agents as rows: matched against a query, and grouped by model tier."""

from dataclasses import dataclass
from typing import Literal

from skillgap.agents.catalog import cached_catalog
from skillgap.agents.definition import Agent
from skillgap.agents.home import installed_agents
from skillgap.errors import InputError

RowSource = Literal["project", "installed", "catalog"]

TIERS = ("opus", "sonnet", "haiku", "inherit")


@dataclass(frozen=True)
class Row:
    name: str
    description: str
    """Its first line."""
    source: RowSource
    model: str = ""
    """Empty for a catalog entry: the catalog gives neither model nor tools."""
    tools: str = ""
    path: str | None = None
    fit: int | None = None
    """From 3 to 5, where a ranked search found it."""

    @property
    def tier(self) -> str:
        return next((tier for tier in TIERS if tier in self.model.lower()), "inherit")

    def matches(self, query: str) -> bool:
        return query.casefold() in self.name.casefold() or query.casefold() in self.description.casefold()


@dataclass(frozen=True)
class AgentListing:
    rows: list[Row]
    warnings: list[str]
    from_catalog: bool = False
    stale: bool = False


def row_of(agent: Agent, source: RowSource) -> Row:
    field = agent.document.text
    first_line = field("description").partition("\n")[0].strip()
    return Row(agent.name, first_line, source, field("model") or "inherit", field("tools"), str(agent.path))


def available_agents() -> AgentListing:
    """The installed agents in order of name. With none installed, those of the cached catalog."""
    agents, warnings = installed_agents()
    rows = [row_of(agent, "installed") for agent in agents]
    try:
        catalog = None if rows else cached_catalog()
    except InputError as error:
        return AgentListing([], [*warnings, str(error)])
    if catalog:
        rows = [Row(entry.name, entry.description, "catalog") for entry in catalog.entries]
    rows.sort(key=lambda row: row.name.casefold())
    return AgentListing(rows, warnings, from_catalog=bool(catalog), stale=bool(catalog and catalog.stale))
