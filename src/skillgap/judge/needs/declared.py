"""The needs that a skill lists in its frontmatter, in each of the forms that catalogs use."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from skillgap.formats.frontmatter import Document
from skillgap.judge.needs.prose import COMMAND_BY_PROSE_NAME
from skillgap.judge.needs.reading import MAX_SENTENCE
from skillgap.judge.needs.wording import Clue, Strength, offers
from skillgap.model.skills import NeedKind
from skillgap.skill.packages import package_name
from skillgap.skill.secrets import is_variable
from skillgap.skill.values import INSTALLABLE, KNOWN

# Keys are compared in lower case, without `-` and `_`.
_KIND_BY_KEY: dict[str, NeedKind] = {
    "bins": "bin",
    "binaries": "bin",
    "env": "env",
    "envvars": "env",
    "requiredenvironmentvariables": "env",
    "credentials": "env",
    "secrets": "env",
    "mcp": "mcp",
    "mcpservers": "mcp",
    "packages": "pkg",
    "pip": "pkg",
    "npm": "pkg",
}
_MIXED_LISTS = frozenset({"requires", "requirements", "dependencies", "prerequisites"})
_DESKTOP_SYSTEMS = frozenset({"darwin", "macos", "win32", "windows"})

_ENTRY_NAME = re.compile(r"[@\w][\w@./-]*+")
_MAX_ENTRIES = 100


def clues_in_frontmatter(document: Document) -> Iterator[Clue]:
    header = (document.header or "").split("\n")
    clues = ((key, clue) for key, value in document.fields.items() for clue in _field(key, value, nested=False))
    for key, clue in islice(clues, _MAX_ENTRIES):
        lines = document.lines_of(key) or [document.header_line]
        spelling = re.compile(rf"(?<![\w/.-]){re.escape(clue.name)}(?![\w/-])")
        line = next((number for number in lines if spelling.search(header[number - document.header_line])), lines[0])
        yield replace(clue, name=_usual_name(clue.kind, clue.name), line=line)


def _field(written_key: object, value: Any, nested: bool) -> Iterator[Clue]:
    """With the names as they are written, and no lines yet."""
    key = str(written_key).lower().replace("-", "").replace("_", "")
    if isinstance(value, Mapping) and key not in _KIND_BY_KEY:
        if nested or key == "metadata" or key in _MIXED_LISTS:
            yield from (clue for inner_key, inner in value.items() for clue in _field(inner_key, inner, nested=True))
        return
    listed = dict(islice(_listed(value), _MAX_ENTRIES))
    names = tuple(name.lower() for name in listed)
    if key in _KIND_BY_KEY or key in _MIXED_LISTS:
        yield from (Clue(_KIND_BY_KEY.get(key) or _kind_of(name), name, listed[name], 0) for name in listed)
    elif key == "config" and nested:
        # OpenClaw's settings switch on a connection that is made outside the skill.
        yield from (Clue("login", name, strength, 0) for name, strength in listed.items())
    elif key == "anybins" and names:
        yield Clue("bin", names[0], Strength.DECLARED, 0, alternatives=names)
    elif key in ("os", "platforms") and names and _DESKTOP_SYSTEMS.issuperset(names):
        yield Clue("desktop", names[0], Strength.DECLARED, 0)


def _listed(value: Any) -> Iterator[tuple[str, Strength]]:
    """Each name in a list, a map or a string, and whether it is optional."""
    if isinstance(value, Mapping):
        value = [{**details, "name": name} if isinstance(details, Mapping) else name for name, details in value.items()]
    elif isinstance(value, str):
        value = value.split(",")
    for item in value if isinstance(value, list) else ():
        details = {str(key).lower(): inner for key, inner in item.items()} if isinstance(item, Mapping) else {}
        text = str((details.get("name") if isinstance(item, Mapping) else item) or "")[:MAX_SENTENCE].strip(" []\"'")
        if name := _ENTRY_NAME.match(text):
            is_optional = text.endswith("?") or offers(text[name.end() :]) or _is_marked_optional(details)
            yield name[0], Strength.DECLARED_OPTIONAL if is_optional else Strength.DECLARED


def _is_marked_optional(details: Mapping[str, Any]) -> bool:
    required, optional = (str(details.get(key)).lower() for key in ("required", "optional"))
    return required == "false" or optional == "true" or (required != "true" and "default" in details)


def _kind_of(name: str) -> NeedKind:
    if is_variable(name):
        return "env"
    command = COMMAND_BY_PROSE_NAME.get(name.lower(), name.lower())
    return "bin" if command in KNOWN and command not in INSTALLABLE else "pkg"


def _usual_name(kind: NeedKind, written: str) -> str:
    name = written.lower()
    if kind == "pkg":
        return package_name(name) or name
    return written.upper() if kind == "env" else COMMAND_BY_PROSE_NAME.get(name, name)
