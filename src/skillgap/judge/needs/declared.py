"""The needs that a skill lists in its frontmatter, in each of the forms that catalogs use."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from skillgap.formats.frontmatter import Document
from skillgap.judge.needs.outline import MAX_SENTENCE, Context, Sentence, split_sentences
from skillgap.judge.needs.programs import COMMAND_BY_PROSE_NAME, INSTALLABLE, KNOWN
from skillgap.judge.needs.prose import sight_in_sentence
from skillgap.judge.needs.secrets import is_secret
from skillgap.judge.needs.shell import package_name
from skillgap.judge.needs.sighting import Force, Sighting
from skillgap.judge.needs.wording import offers
from skillgap.model import NeedKind

_KIND_BY_KEY: dict[str, NeedKind | None] = {
    **dict.fromkeys(("bins", "binaries", "commands"), "bin"),
    **dict.fromkeys(("env", "envvars", "credentials", "secrets", "primaryenv", "requiredenvironmentvariables"), "env"),
    **dict.fromkeys(("mcp", "mcps", "mcpserver", "mcpservers"), "mcp"),
    **dict.fromkeys(("packages", "pip", "npm"), "pkg"),
    "config": "login",
    # These lists mix kinds, so each entry is told by its name.
    **dict.fromkeys(("requires", "requirements", "dependencies", "prerequisites"), None),
}
_ENTRY = re.compile(r"[@\w][\w@./-]*+")
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9]*+_[A-Z0-9_]++")
_MAX_DEPTH = 4
_MAX_ENTRIES = 100

Entry = tuple[NeedKind, str, bool, tuple[str, ...]]
"""Its kind, its name, whether it is optional, and what would do instead."""


def sight_in_frontmatter(document: Document) -> Iterator[Sighting]:
    header = (document.header or "").split("\n")
    for key, value in document.fields.items():
        lines = document.lines_of(key) or range(document.header_line, document.header_line + 1)
        for _, (kind, name, optional, others) in zip(range(_MAX_ENTRIES), _field(key, value, 0), strict=False):
            line = next((n for n in lines if name in header[n - document.header_line].replace(key, "", 1)), lines[0])
            yield Sighting(
                kind, name, Force.DECLARED_OPTIONAL if optional else Force.DECLARED, line, alternatives=others
            )
    yield from _compatibility(document)
    yield from _allowed_servers(document)


def _allowed_servers(document: Document) -> Iterator[Sighting]:
    """`allowed-tools` approves tools in advance and demands none, so it is only a hint."""
    for line in document.lines_of("allowed-tools")[:1]:
        for sighting in sight_in_sentence(Sentence(document.text("allowed-tools")[:MAX_SENTENCE], line)):
            if sighting.kind == "mcp":
                yield replace(sighting, force=Force.STATED)


def _compatibility(document: Document) -> Iterator[Sighting]:
    """The field is prose, and all that it names is a need unless it says otherwise."""
    line = next(iter(document.lines_of("compatibility")), document.header_line)
    for sentence in split_sentences(document.text("compatibility"), line, Context()):
        for sighting in sight_in_sentence(replace(sentence, line=line)):
            demanded = sighting.force in (Force.STATED, Force.USED, Force.MENTIONED)
            yield replace(sighting, force=Force.DECLARED) if demanded else sighting


def _field(written_key: object, value: Any, depth: int) -> Iterator[Entry]:
    key = re.sub(r"[-_]", "", str(written_key).lower())
    if key == "anybins":
        names = [name.lower() for name, _ in _entries(value)]
        yield from (("bin", name, False, tuple(names[1:])) for name in names[:1])
    elif key in ("os", "platforms"):
        systems = [name.lower() for name, _ in _entries(value)]
        if systems and set(systems) <= {"darwin", "macos", "win32", "windows"}:
            yield "desktop", systems[0], False, ()
    elif key in _KIND_BY_KEY and (_KIND_BY_KEY[key] or not isinstance(value, Mapping)):
        for name, optional in _entries(value) if key != "config" or isinstance(value, list) else ():
            kind = _KIND_BY_KEY[key] or _kind_of(name)
            if key != "primaryenv":
                yield kind, _spelling(kind, name), optional, ()
    elif isinstance(value, Mapping) and depth < _MAX_DEPTH and (depth or key == "metadata" or key in _KIND_BY_KEY):
        for inner_key, inner in value.items():
            yield from _field(inner_key, inner, depth + 1)


def _entries(value: Any) -> Iterator[tuple[str, bool]]:
    """Each name in a list, a map or a string, and whether it is optional."""
    if isinstance(value, Mapping):
        value = [{**details, "name": name} if isinstance(details, Mapping) else name for name, details in value.items()]
    elif isinstance(value, str):
        value = value.split(",")
    for item in value if isinstance(value, list) else ():
        details = (
            {str(key).lower(): str(inner).lower() for key, inner in item.items()} if isinstance(item, Mapping) else {}
        )
        text = str(item.get("name", "") if isinstance(item, Mapping) else item or "").strip(" []\"'")
        marked = details.get("required") == "false" or details.get("optional") == "true"
        if name := _ENTRY.match(text):
            yield name[0], marked or text.endswith("?") or offers(text.lower())


def _kind_of(name: str) -> NeedKind:
    if _VARIABLE_NAME.fullmatch(name) or is_secret(name):
        return "env"
    is_program = name.lower() in KNOWN - INSTALLABLE or name.lower() in COMMAND_BY_PROSE_NAME
    return "bin" if is_program else "pkg"


def _spelling(kind: NeedKind, name: str) -> str:
    if kind == "env":
        return name.upper()
    name = name.lower()
    return (package_name(name) or name) if kind == "pkg" else COMMAND_BY_PROSE_NAME.get(name, name)
