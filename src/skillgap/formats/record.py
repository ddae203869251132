"""The `Skillgap-Record` trailer, as it is stored. These types change only by gaining a field with a default."""

import base64
import zlib
from datetime import date
from typing import Any

import msgspec
from msgspec import Struct

from skillgap.host.files import MEGABYTE
from skillgap.model.changes import Record

VERSION = 2


class _Evidence(Struct):
    file: str
    line: int


class _Gap(Struct):
    query: str
    source: str
    summary: str
    evidence: _Evidence | None = None
    reason: str = ""
    skill: str | None = None
    issues: tuple[int, ...] = ()


class _Origin(Struct):
    name: str
    commit: str | None = None
    updated: date | None = None
    licence: str | None = None


class _Skill(Struct):
    name: str
    title: str
    origin: _Origin
    path: str
    selector: str


class _Fit(Struct):
    score: int
    relevance: float
    reason: str


class _Need(Struct):
    kind: str
    name: str
    file: str
    line: int
    optional: bool = False
    available: bool = False


class _Runtime(Struct):
    runs: bool
    compatibility: int
    reason: str
    needs: tuple[_Need, ...] = ()


class _Candidate(Struct):
    skill: _Skill
    fit: _Fit
    trusted: bool
    recency: int
    recency_reason: str
    runtime: _Runtime | None = None


class _Offer(Struct):
    version: str
    commit: str | None
    first_seen: date
    restless_since: date | None = None


class _Version1(Struct, kw_only=True):
    """It has no `version`, and is always the install of its first candidate."""

    gap: _Gap | None = None
    top: tuple[_Candidate, ...] = ()
    catalogs: dict[str, int | str] = {}
    after_pr: int = 0


class _Version2(_Version1, kw_only=True):
    version: int = VERSION
    kind: str
    name: str
    source: str
    offer: _Offer | None = None
    broken_commands: tuple[str, ...] = ()
    group: dict[str, _Offer] = {}


def pack_record(record: Record) -> str:
    """Compressed and encoded, so that no keyword, mention or `[skip ci]` in its text can act."""
    stored = msgspec.convert(msgspec.to_builtins(record), _Version2)
    return base64.b64encode(zlib.compress(msgspec.json.encode(stored))).decode()


def unpack_record(packed: str) -> Record | None:
    """None if it is damaged, or of a later version."""
    try:
        loaded = msgspec.json.decode(zlib.decompressobj().decompress(base64.b64decode(packed), MEGABYTE), type=dict)
        fields: dict[str, Any] = msgspec.to_builtins(_READERS[loaded.get("version", 1)](loaded))
        for candidate in fields["top"]:
            candidate["skill"]["description"] = ""
        return msgspec.convert(fields, Record)
    except (ValueError, LookupError, TypeError, RecursionError, zlib.error, msgspec.MsgspecError):
        return None


def _read_version_1(loaded: dict[str, Any]) -> _Version2:
    old = msgspec.convert(loaded, _Version1)
    skill = old.top[0].skill
    return _Version2(**msgspec.structs.asdict(old), kind="install", name=skill.name, source=skill.origin.name)


def _read_version_2(loaded: dict[str, Any]) -> _Version2:
    return msgspec.convert(loaded, _Version2)


_READERS = {1: _read_version_1, 2: _read_version_2}
