"""The agents that can be had: those at hand, and those of the remote catalog, a README of links that is cached."""

import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from markdown_it import MarkdownIt

from skillgap.agents.definition import Agent, Warn
from skillgap.agents.home import agents_in, config_folder, project_folder
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.markdown import keywords_of
from skillgap.formats.plaintext import read_text
from skillgap.host.files import write_atomically
from skillgap.model.skills import LOWEST_USEFUL_FIT, Origin, Skill

DEFAULT_URL = "https://raw.githubusercontent.com/VoltAgent/awesome-claude-code-subagents/main/README.md"
URL_VARIABLE = "SKILLGAP_AGENTS_CATALOG_URL"
FRESH_SECONDS = 12 * 60 * 60
# A name becomes a file name, so it can hold no path.
_NAME = re.compile(r"\w[\w.-]{0,99}")
RowSource = Literal["project", "installed", "catalog"]

TIERS = ("opus", "sonnet", "haiku", "inherit")


class Entry(NamedTuple):
    name: str
    description: str
    link: str


def cache_path() -> Path:
    return config_folder() / "cache" / "agents-catalog.md"


def catalog_url(link: str = "") -> str:
    """The catalog's address, or that of a link in it."""
    url = os.environ.get(URL_VARIABLE, "").strip() or DEFAULT_URL
    if not url.lower().startswith("https://"):
        raise InputError(f"{URL_VARIABLE} must start with https://")
    try:
        return urljoin(url, link)
    except ValueError as error:
        raise InputError(f"the catalog's link {link} is not usable: {error}") from error


def parse_entries(text: str) -> Iterator[Entry]:
    """The list items that start with a link to a Markdown file. Links to other projects are no agents."""
    tokens = MarkdownIt().parse(text)
    for item in (tokens[index + 2] for index, token in enumerate(tokens[:-2]) if token.type == "list_item_open"):
        parts = [p for p in item.children or () if p.content or p.type in ("link_open", "link_close", "softbreak")]
        if [part.type for part in parts[:3:2]] != ["link_open", "link_close"]:
            continue
        name, link = parts[1].content.strip(), str(parts[0].attrGet("href"))
        if _NAME.fullmatch(name) and link.lower().endswith(".md") and not name.lower().endswith(".md"):
            description = "".join(" " if part.type == "softbreak" else part.content for part in parts[3:])
            yield Entry(name, description.lstrip(" -:\u2013\u2014").strip(), link)


def cached_entries() -> list[Entry]:
    return list(parse_entries(read_text(cache_path()) or ""))


def is_stale() -> bool:
    return cache_path().is_file() and time.time() - cache_path().stat().st_mtime > FRESH_SECONDS


def refresh(url: str) -> int:
    """Download the catalog into the cache. Returns its size in bytes."""
    data = download(url, "the catalog")
    write_atomically(cache_path(), data)
    return len(data)


def download(url: str, what: str) -> bytes:
    # Importing the HTTP client takes longer than all that the offline commands do.
    from skillgap.host import http

    return http.get(url, what, https_only=True)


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
    """The agents that fit, ranked as skills are, and then any other that the plain search would match."""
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
