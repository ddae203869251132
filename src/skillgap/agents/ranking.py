"""`agents search --all`: the project's agents, the user's and the catalog's, ranked as skills are."""

from dataclasses import replace
from pathlib import Path

from skillgap.agents import catalog
from skillgap.agents.definition import Agent
from skillgap.agents.home import agents_in, config_folder, project_folder
from skillgap.agents.listing import AgentListing, Row, RowSource, row_of
from skillgap.errors import InputError, ServiceError
from skillgap.formats.markdown import keywords_of
from skillgap.formats.settings import Settings
from skillgap.judge.fit.matcher import Ranking
from skillgap.model.skills import LOWEST_USEFUL_FIT, Origin, Skill


def search_everywhere(query: str, start: Path) -> AgentListing:
    """The agents that fit, best first, and then any other that the plain search would match."""
    warnings: list[str] = []
    rows: dict[Skill, Row] = {}
    folders: dict[RowSource, Path | None] = {"project": project_folder(start), "installed": config_folder() / "agents"}
    for source, folder in folders.items():
        agents, problems = agents_in(folder) if folder else ([], [])
        warnings += problems
        rows |= {_as_skill(agent): row_of(agent, source) for agent in agents}
    own_names = {row.name.casefold() for row in rows.values()}
    remote = _catalog(warnings)
    for name, description in ((entry.name, entry.description) for entry in remote.entries):
        if name.casefold() not in own_names:
            rows[Skill(name, name, description, Origin("catalog"), name, name)] = Row(name, description, "catalog")

    ranking = Ranking(Settings())
    fits = {skill: fit.score for skill, fit in ranking.rank(list(rows), query) if fit.score >= LOWEST_USEFUL_FIT}
    warnings += filter(None, [ranking.model_problem])
    found = [replace(rows[skill], fit=score) for skill, score in fits.items()]
    found += [row for skill, row in rows.items() if skill not in fits and row.matches(query)]
    return AgentListing(found, warnings, stale=remote.stale)


def _as_skill(agent: Agent) -> Skill:
    name, description = agent.name, agent.document.text("description")
    return Skill(name, name, description, Origin("agents"), str(agent.path), name, keywords_of(agent.document.body))


def _catalog(warnings: list[str]) -> catalog.AgentCatalog:
    """Downloaded if there is no copy yet."""
    try:
        if not catalog.cache_path().exists():
            catalog.refresh(catalog.catalog_url())
        if cached := catalog.cached_catalog():
            return cached
    except (InputError, ServiceError) as error:
        warnings.append(f"the catalog was not searched: {error}")
    return catalog.AgentCatalog((), stale=False)
