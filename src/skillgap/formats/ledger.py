"""The ledger: what skillgap remembers between runs, beyond what GitHub knows."""

import json
from datetime import date
from typing import Any, Literal

import msgspec
from msgspec import field

from skillgap.errors import InputError
from skillgap.formats.plaintext import parse_json

LEDGER_FILE = "memory/search-skill.json"
VERSION = 1
OWED_DAYS = 7
MAX_ENTRIES = 500

_TABLES = ("proposals", "resting", "announced", "owed")


class Proposal(msgspec.Struct, frozen=True, omit_defaults=True):
    state: Literal["open", "declined", "merged", "forgotten"]
    day: date
    query: str = ""
    source: str = ""
    pr: int | None = None
    url: str | None = None
    commit: str | None = None
    """Where its branch last stood."""
    needs_label: bool = False


class Announcement(msgspec.Struct, frozen=True):
    day: date
    query: str


class OwedMessage(msgspec.Struct, frozen=True):
    day: date
    query: str
    text: str


class Ledger(msgspec.Struct):
    version: int = VERSION
    revision: int = 0
    """Grows with every change, so the newer of two copies is known."""
    proposals: dict[str, Proposal] = field(default_factory=dict)
    """By the skill's name."""
    resting: dict[str, date] = field(default_factory=dict)
    """By query: the first day on which it is searched again."""
    announced: dict[str, Announcement] = field(default_factory=dict)
    owed: dict[str, OwedMessage] = field(default_factory=dict)


def parse_ledger(data: bytes | None) -> Ledger:
    loaded = parse_json(data, LEDGER_FILE, {})
    if isinstance(loaded, dict) and isinstance(version := loaded.get("version"), int) and version > VERSION:
        raise InputError(f"{LEDGER_FILE}: format version {version} comes from a newer skillgap. Upgrade this one.")
    try:
        ledger = msgspec.convert(loaded, Ledger)
    except msgspec.ValidationError as error:
        raise InputError(f"{LEDGER_FILE}: {error}. Mend it or restore it from git.") from error
    if unknown := loaded.keys() - set(Ledger.__struct_fields__):
        raise InputError(f"{LEDGER_FILE}: unknown key `{min(unknown)}`. Mend it or restore it from git.")
    return ledger


def dump_ledger(ledger: Ledger) -> bytes:
    return (json.dumps(msgspec.to_builtins(ledger), indent=2, ensure_ascii=False) + "\n").encode(errors="replace")


def replay(before: Ledger, after: Ledger, onto: Ledger) -> Ledger:
    """`onto`, with the changes that led from `before` to `after`. Another job may have written it meanwhile."""
    tables: dict[str, Any] = {}
    for name in _TABLES:
        old, new, theirs = getattr(before, name), getattr(after, name), getattr(onto, name)
        kept = {key: value for key, value in theirs.items() if key in new or old.get(key) != value}
        tables[name] = kept | {key: value for key, value in new.items() if old.get(key) != value}
    changed = any(table != getattr(onto, name) for name, table in tables.items())
    return Ledger(revision=onto.revision + changed, **tables)


def prune(ledger: Ledger, today: date) -> None:
    """Keep it bounded. A decline that falls off the end is learnt again from its pull request."""
    ledger.resting = {query: until for query, until in ledger.resting.items() if until > today}
    ledger.owed = {key: owed for key, owed in ledger.owed.items() if (today - owed.day).days <= OWED_DAYS}
    ledger.announced = dict(sorted(ledger.announced.items(), key=lambda item: item[1].day)[-MAX_ENTRIES:])
    by_worth = sorted(ledger.proposals.items(), key=lambda item: (item[1].state == "open", item[1].day))
    ledger.proposals = dict(by_worth[-MAX_ENTRIES:])
