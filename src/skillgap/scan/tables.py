"""What the scanner knows: its rules, which are in `rules.toml`, commands and paths, and which can concern a text."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cache, cached_property, lru_cache
from pathlib import Path

from skillgap.model.skills import Severity
from skillgap.scan.scanned_text import ScannedText, Words, key_word
from skillgap.vocabulary import read_groups

_PATH_EDGE = re.compile(r"""/*(?:['"\n]|\Z)""")


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    finds: str
    advice: str


_TEXTS = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
RULES = tuple(Rule(name, **fields) for name, fields in _TEXTS.items())
RULE_BY_ID = {rule.id: rule for rule in RULES}


@dataclass(frozen=True)
class CommandEffect:
    effect: str
    arguments: tuple[str, ...]

    def fits(self, arguments: Sequence[str]) -> bool:
        return all(any(map(pattern.match, arguments)) != is_absent for is_absent, pattern in self._patterns)

    def may_be_in(self, words: Words) -> bool:
        return all(any(map(words.may_hold, choices)) for choices in self._wanted)

    @cached_property
    def _wanted(self) -> list[list[str]]:
        return [argument.split("|") for argument in self.arguments if argument[0] != "!"]

    @cached_property
    def _patterns(self) -> list[tuple[bool, re.Pattern[str]]]:
        def pattern(choice: str) -> str:
            if re.fullmatch("-[a-z]", choice):
                return rf"-[a-z]{{0,3}}{choice[1]}[a-z]{{0,3}}\Z"
            return translate(choice.replace("[!]", "!"))

        choices = ([choice.removeprefix("!") for choice in argument.split("|")] for argument in self.arguments)
        patterns = (re.compile("|".join(map(pattern, each))) for each in choices)
        return [(argument[0] == "!", each) for argument, each in zip(self.arguments, patterns, strict=True)]


@cache
def named(role: str) -> frozenset[str]:
    return frozenset(name for each, *names in read_groups("scan_roles") if each == role for name in names)


def role_of(name: str, kind: str = "function ") -> str:
    return _roles(kind).get(name, "")


@cache
def _roles(kind: str) -> dict[str, str]:
    rows = (row for row in read_groups("scan_roles") if row[0].startswith(kind))
    return {name: role.removeprefix(kind) for role, *names in rows for name in names}


@cache
def known_commands() -> dict[str, list[CommandEffect]]:
    by_name: dict[str, list[CommandEffect]] = {}
    for effect, names, *arguments in read_groups("scan_commands"):
        entry = CommandEffect(effect, tuple(arguments))
        for name in names.split("|"):
            by_name.setdefault(name, []).append(entry)
    return by_name


@cache
def _places() -> list[tuple[str, str]]:
    return [(effect, part) for effect, *parts in read_groups("scan_places") for part in parts]


@cache
def _by_word() -> tuple[dict[str, list[str]], dict[str, list[tuple[str, str]]]]:
    names: dict[str, list[str]] = {}
    places: dict[str, list[tuple[str, str]]] = {}
    for name in known_commands():
        names.setdefault(key_word(name), []).append(name)
    for effect, part in _places():
        places.setdefault(key_word(part), []).append((effect, part))
    return names, places


def effects_of_command(name: str, arguments: Sequence[str]) -> set[str]:
    entries = known_commands().get(name, ())
    lower = [argument.lower() for argument in arguments] if entries else []
    return {entry.effect for entry in entries if entry.fits(lower)}


@lru_cache(maxsize=1000)
def effects_of_path(path: str) -> set[str]:
    """`path` may be a list of quoted paths."""
    marked = _PATH_EDGE.sub("$/", "/" + path.lower().replace("\\", "/"))
    if marked.endswith(".pub$/") or ("/" not in path and "." not in path and "~" not in path):
        return set()
    return {effect for effect, part in _places() if part in marked}


def commands_in(scanned: ScannedText) -> Iterator[tuple[CommandEffect, str]]:
    """Each entry whose words the text has, with the name."""
    names = _by_word()[0]
    for word in scanned.words & names.keys():
        for name in filter(scanned.may_hold, names[word]):
            yield from ((entry, name) for entry in known_commands()[name] if entry.may_be_in(scanned))


@lru_cache(maxsize=1)
def places_in(scanned: ScannedText) -> list[tuple[str, str]]:
    """The effect and the text of each part of a path whose folders and file the text names."""
    places = _by_word()[1]
    candidates = (place for word in sorted(scanned.words & places.keys()) for place in places[word])
    return [(effect, part) for effect, part in candidates if may_name(part, scanned)]


def may_name(part: str, words: Words) -> bool:
    return words.may_hold(part) and all(name.strip("*$~") in words.lower for name in part.split("/"))
