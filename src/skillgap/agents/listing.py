"""Agents as rows: those at hand, or the project's, the user's and the catalog's, ranked as skills are."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from skillgap.agents.catalog import cache_path, cached_entries, catalog_url, refresh
from skillgap.agents.definition import Agent, Warn
from skillgap.agents.home import agents_in, config_folder, project_folder
from skillgap.errors import SkillgapError
from skillgap.formats.markdown import keywords_of
from skillgap.model.skills import LOWEST_USEFUL_FIT, Origin, Skill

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


def available_agents(warn: Warn) -> list[Row]:
    """The installed agents in order of name. With none installed, those of the cached catalog."""
    rows = [_row_of(agent, "installed") for agent in agents_in(config_folder() / "agents", warn)]
    return sorted(rows or _catalog_rows(warn, may_download=False), key=lambda row: row.name.casefold())


def search_everywhere(query: str, start: Path, warn: Warn) -> list[Row]:
    """The agents that fit, best first, and then any other that the plain search would match."""
    # Imported here, so that the other commands do not wait for the ranker.
    from skillgap.formats.settings import Settings
    from skillgap.judge.fit.matcher import Ranking

    rows: dict[Skill, Row] = {}
    folders: dict[RowSource, Path | None] = {"project": project_folder(start), "installed": config_folder() / "agents"}
    for source, folder in folders.items():
        if folder:
            rows |= {_as_skill(agent): _row_of(agent, source) for agent in agents_in(folder, warn)}
    own_names = {row.name.casefold() for row in rows.values()}
    for row in _catalog_rows(warn, may_download=True):
        if row.name.casefold() not in own_names:
            rows[Skill(row.name, row.name, row.description, Origin("catalog"), row.name, row.name)] = row

    ranking = Ranking(Settings())
    fits = {skill: fit.score for skill, fit in ranking.rank(list(rows), query) if fit.score >= LOWEST_USEFUL_FIT}
    if ranking.model_problem:
        warn(ranking.model_problem)
    found = [replace(rows[skill], fit=score) for skill, score in fits.items()]
    return found + [row for skill, row in rows.items() if skill not in fits and row.matches(query)]


def _catalog_rows(warn: Warn, *, may_download: bool) -> list[Row]:
    try:
        if may_download and not cache_path().exists():
            refresh(catalog_url())
        return [Row(entry.name, entry.description, "catalog") for entry in cached_entries()]
    except SkillgapError as error:
        warn(f"the catalog was not searched: {error}")
        return []


def _row_of(agent: Agent, source: RowSource) -> Row:
    field = agent.document.text
    first_line = field("description").partition("\n")[0].strip()
    return Row(agent.name, first_line, source, field("model") or "inherit", field("tools"), str(agent.path))


def _as_skill(agent: Agent) -> Skill:
    name, description = agent.name, agent.document.text("description")
    return Skill(name, name, description, Origin("agents"), str(agent.path), name, keywords_of(agent.document.body))
