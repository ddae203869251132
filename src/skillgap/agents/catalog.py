"""The remote catalog: a README of links to definitions, cached in the user's Claude Code folder."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

from markdown_it import MarkdownIt

from skillgap.agents.home import config_folder
from skillgap.errors import InputError
from skillgap.formats.plaintext import read_text
from skillgap.host.files import write_atomically

DEFAULT_URL = "https://raw.githubusercontent.com/VoltAgent/awesome-claude-code-subagents/main/README.md"
URL_VARIABLE = "SKILLGAP_AGENTS_CATALOG_URL"
FRESH_SECONDS = 12 * 60 * 60
# A name becomes a file name, so it can hold no path.
_NAME = re.compile(r"\w[\w.-]{0,99}")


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
