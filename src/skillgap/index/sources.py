"""Which sources the index covers. Being listed gives a source no trust."""

from collections.abc import Callable
from pathlib import Path

from skillgap.formats.settings import Settings
from skillgap.host.environment import index_switched_off

Progress = Callable[[int, int], None]
"""Is told how many sources are done, and of how many."""

BRANCH = "skillgap-index"
"""Where a repository publishes an index."""


def wanted_sources(settings: Settings) -> list[str]:
    """Those of sources.txt, as the settings change them. Empty if the index is switched off."""
    lines = Path(__file__).with_name("sources.txt").read_text(encoding="utf-8").split("\n")
    names = (*filter(None, (line.partition("#")[0].strip() for line in lines)), *settings.index_add)
    wanted = {name.lower(): name for name in names if not is_skipped(name, settings)}
    return list(wanted.values()) if uses_index(settings) else []


def uses_index(settings: Settings) -> bool:
    return bool(settings.index) and not index_switched_off()


def is_skipped(source: str, settings: Settings) -> bool:
    name = source.lower()
    return any(entry.strip().lower().rstrip("/") in (name, name.partition("/")[0]) for entry in settings.index_skip)
