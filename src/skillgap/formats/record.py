"""The `Skillgap-Record` trailer: a `Record` as JSON. Its types change only by gaining a field with a default."""

import base64
import zlib
from dataclasses import replace

import msgspec

from skillgap.host.files import MEGABYTE
from skillgap.model.changes import Record
from skillgap.model.skills import Candidate

VERSION = 2


def pack_record(record: Record) -> str:
    """Compressed and encoded, so that no keyword, mention or `[skip ci]` in its text can act."""
    gap = record.gap and replace(record.gap, quotes=())
    stored = msgspec.to_builtins(replace(record, gap=gap, top=tuple(map(_without_quotations, record.top))))
    return base64.b64encode(zlib.compress(msgspec.json.encode({**stored, "version": VERSION}))).decode()


def _without_quotations(candidate: Candidate) -> Candidate:
    """What a catalog or its host said does not enter the repository's history."""
    origin = replace(candidate.skill.origin, unreachable=None)
    return replace(candidate, skill=replace(candidate.skill, description="", keywords="", origin=origin))


def unpack_record(packed: str) -> Record | None:
    """None if it is damaged, or of a later version."""
    try:
        stored = msgspec.json.decode(zlib.decompressobj().decompress(base64.b64decode(packed), MEGABYTE), type=dict)
        for candidate in stored.get("top", ()):
            candidate["skill"]["description"] = ""
        if (version := stored.get("version", 1)) == 1:
            # It is always the install of its first candidate.
            skill = stored["top"][0]["skill"]
            stored |= {"kind": "install", "name": skill["name"], "source": skill["origin"]["name"]}
        return msgspec.convert(stored, Record) if version in (1, VERSION) else None
    except (ValueError, LookupError, TypeError, RecursionError, zlib.error, msgspec.MsgspecError):
        return None
