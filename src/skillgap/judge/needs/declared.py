"""The needs that a skill lists in its frontmatter, in each of the forms that catalogs use."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from skillgap.formats.frontmatter import Document
from skillgap.judge.needs.prose import COMMAND_BY_PROSE_NAME, clues_in_sentence
from skillgap.judge.needs.reading import MAX_SENTENCE, SkillText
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

_KEY_PUNCTUATION = re.compile(r"[-_]")
_ENTRY_NAME = re.compile(r"[@\w][\w@./-]*+")
_NO_KEY_AT_ALL = re.compile(
    r"\bno (?:api )?(?:credentials?|keys?|authentication) (?:is |are )?(?:required|needed)(?:[.;,]|\Z)", re.IGNORECASE
)
_MAX_ENTRIES = 100


class _Entry(NamedTuple):
    kind: NeedKind
    written: str
    optional: bool = False
    alternatives: tuple[str, ...] = ()


def clues_in_frontmatter(document: Document) -> Iterator[Clue]:
    header = (document.header or "").split("\n")
    entries = ((key, entry) for key, value in document.fields.items() for entry in _field(key, value, nested=False))
    for key, entry in islice(entries, _MAX_ENTRIES):
        lines = document.lines_of(key) or [document.header_line]
        spelling = re.compile(rf"(?<![\w/.-]){re.escape(entry.written)}(?![\w/-])")
        line = next((number for number in lines if spelling.search(header[number - document.header_line])), lines[0])
        strength = Strength.DECLARED_OPTIONAL if entry.optional else Strength.DECLARED
        yield Clue(entry.kind, _name(entry), strength, line, alternatives=entry.alternatives)


def clues_in_compatibility(text: SkillText) -> Iterator[Clue]:
    """The field is prose, and all that it names is a need unless it says otherwise."""
    needs_no_key = _NO_KEY_AT_ALL.search(text.field("compatibility"))
    for clue in (clue for sentence in text.sentences_of("compatibility") for clue in clues_in_sentence(sentence)):
        if needs_no_key and clue.kind == "env" and clue.strength is not Strength.STATED:
            yield replace(clue, strength=Strength.DECLARED_OPTIONAL)
        else:
            is_optional = clue.strength in (Strength.WAIVED, Strength.OFFERED)
            yield clue if is_optional else replace(clue, strength=Strength.DECLARED)


def _field(written_key: object, value: Any, nested: bool) -> Iterator[_Entry]:
    key = _KEY_PUNCTUATION.sub("", str(written_key).lower())
    if key in _KIND_BY_KEY:
        yield from (_Entry(_KIND_BY_KEY[key], name, optional) for name, optional in _listed(value))
    elif isinstance(value, Mapping):
        if nested or key == "metadata" or key in _MIXED_LISTS:
            for inner_key, inner in value.items():
                yield from _field(inner_key, inner, nested=True)
    elif key in _MIXED_LISTS:
        yield from (_Entry(_kind_of(name), name, optional) for name, optional in _listed(value))
    elif key == "config" and nested:
        # OpenClaw's settings switch on a connection that is made outside the skill.
        yield from (_Entry("login", name, optional) for name, optional in _listed(value))
    elif names := [name for name, _ in _listed(value)] if key in ("anybins", "os", "platforms") else []:
        if key == "anybins":
            yield _Entry("bin", names[0], alternatives=tuple(name.lower() for name in names[1:]))
        elif _DESKTOP_SYSTEMS.issuperset(name.lower() for name in names):
            yield _Entry("desktop", names[0])


def _listed(value: Any) -> Iterator[tuple[str, bool]]:
    """Each name in a list, a map or a string, and whether it is optional."""
    if isinstance(value, Mapping):
        value = [{**details, "name": name} if isinstance(details, Mapping) else name for name, details in value.items()]
    elif isinstance(value, str):
        value = value.split(",")
    for item in value if isinstance(value, list) else ():
        details = {str(key).lower(): inner for key, inner in item.items()} if isinstance(item, Mapping) else {}
        text = str((details.get("name") if isinstance(item, Mapping) else item) or "")[:MAX_SENTENCE].strip(" []\"'")
        if name := _ENTRY_NAME.match(text):
            yield name[0], text.endswith("?") or offers(text[name.end() :].lower()) or _is_marked_optional(details)


def _is_marked_optional(details: Mapping[str, Any]) -> bool:
    required, optional = (str(details.get(key)).lower() for key in ("required", "optional"))
    return required == "false" or optional == "true" or (required != "true" and "default" in details)


def _kind_of(name: str) -> NeedKind:
    if is_variable(name):
        return "env"
    command = COMMAND_BY_PROSE_NAME.get(name.lower(), name.lower())
    return "bin" if command in KNOWN and command not in INSTALLABLE else "pkg"


def _name(entry: _Entry) -> str:
    if entry.kind == "env":
        return entry.written.upper()
    name = entry.written.lower()
    return (package_name(name) or name) if entry.kind == "pkg" else COMMAND_BY_PROSE_NAME.get(name, name)
