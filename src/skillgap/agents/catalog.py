"""The remote catalog: a README of links to definitions, cached in the user's Claude Code folder."""

import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

from markdown_it import MarkdownIt
from markdown_it.token import Token

from skillgap.agents.home import config_folder
from skillgap.errors import InputError
from skillgap.formats.plaintext import decode, read_text
from skillgap.host.files import write_atomically

DEFAULT_URL = "https://raw.githubusercontent.com/VoltAgent/awesome-claude-code-subagents/main/README.md"
URL_VARIABLE = "SKILLGAP_AGENTS_CATALOG_URL"
FRESH_SECONDS = 12 * 60 * 60
# A name becomes a file name, so it can hold no path.
_NAME = re.compile(r"\w[\w.-]{0,99}")


@dataclass(frozen=True)
class Entry:
    name: str
    description: str
    link: str


@dataclass(frozen=True)
class AgentCatalog:
    entries: tuple[Entry, ...]
    stale: bool

    def find(self, name: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.name.casefold() == name.casefold()), None)


def cache_path() -> Path:
    return config_folder() / "cache" / "agents-catalog.md"


def catalog_url() -> str:
    url = os.environ.get(URL_VARIABLE, "").strip() or DEFAULT_URL
    if not url.lower().startswith("https://"):
        raise InputError(f"{URL_VARIABLE} must start with https://")
    return url


def parse_entries(text: str) -> tuple[Entry, ...]:
    """The list items that start with a link to a Markdown file. Links to other projects are no agents."""
    tokens = MarkdownIt().parse(text)
    items = (tokens[index + 2] for index, token in enumerate(tokens[:-2]) if token.type == "list_item_open")
    return tuple(entry for item in items if (entry := _entry(item.children or [])))


def _entry(parts: list[Token]) -> Entry | None:
    parts = [part for part in parts if part.content or part.type in ("link_open", "link_close", "softbreak")]
    if [part.type for part in parts[:3:2]] != ["link_open", "link_close"]:
        return None
    name, link = parts[1].content.strip(), str(parts[0].attrGet("href"))
    if not _NAME.fullmatch(name) or not link.lower().endswith(".md") or name.lower().endswith(".md"):
        return None
    description = "".join(" " if part.type == "softbreak" else part.content for part in parts[3:])
    return Entry(name, description.lstrip(" -:\u2013\u2014").strip(), link)


def cached_catalog() -> AgentCatalog | None:
    text = read_text(cache_path())
    if text is None:
        return None
    return AgentCatalog(parse_entries(text), stale=time.time() - cache_path().stat().st_mtime > FRESH_SECONDS)


def clear_cache() -> bool:
    """False if there was nothing to clear."""
    existed = os.path.lexists(cache_path())
    cache_path().unlink(missing_ok=True)
    return existed


def refresh(url: str) -> tuple[int, int]:
    """Download the catalog into the cache. Returns its size in bytes and its number of entries."""
    data = _download(url, "the catalog")
    write_atomically(cache_path(), data)
    return len(data), len(parse_entries(decode(data)))


def download_definition(entry: Entry) -> tuple[str, bytes]:
    """The address behind the entry's link, and what it serves."""
    try:
        url = urljoin(catalog_url(), entry.link)
    except ValueError as error:
        raise InputError(f"the catalog's link for {entry.name} is not usable: {error}") from error
    return url, _download(url, f"the catalog's link for {entry.name}")


def _download(url: str, what: str) -> bytes:
    # Importing the HTTP client takes longer than all that the offline commands do.
    from skillgap.host import http

    return http.get(url, what, https_only=True)
