"""What the readers of a skill find."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from skillgap.vocabulary import read_groups, read_words

BASIC = read_words("programs_basic")
PRESENT = BASIC | read_words("programs_present")
INSTALLABLE = read_words("programs_installable")
DESKTOP = read_words("programs_desktop")
MISSING = frozenset(group[0] for group in read_groups("programs_missing"))
KNOWN = PRESENT | INSTALLABLE | DESKTOP | MISSING
LANGUAGES = {name: language for language, *names in read_groups("programs_languages") for name in names}
COMPUTED = "$_"
"""Stands in a command for what only a run would tell."""
NO_PARSER = "code in a language that is not parsed"
# Without a space after its mark it may be a directive, as `#include` and `//go:generate` are.
COMMENT_LINE = re.compile(r"^[ \t]*+(?:#++|//++)(?!\S| ///| syntax=).*", re.MULTILINE)

_USUAL_NAME = {name: group[0] for group in read_groups("programs_present") for name in group}
_PROGRAM = re.compile(
    r"(?:(?:~|\$\{?HOME\}?)?/[\w./-]+/|\S*(?:venv/bin|/\.bin)/|\$\{?\w+\}?/(?:bin/)?)?(\d?[a-zA-Z][\w.+-]*+)"
)
_FILE_NAME = re.compile(r"\.(?!exe\Z)[a-z]*\Z")

FactKind = Literal[
    "import",  # `detail` is the module as written. It is optional if it is not at the top level.
    "program",  # One that may run on another machine. Any other is a Command.
    "package",  # `detail` is pip, npm, system, other or manifest.
    "remote",  # Code from outside a registry: a repository, an image or a download.
    "host",  # It is optional where a page only links to it.
    "variable",  # One that code reads from the environment. It is optional if the code goes on without it.
    "secret",  # A word that is spelled like a secret's name, in code or prose.
    "hook",  # Something that runs without the agent choosing to.
    "server",  # An MCP server that is declared or called.
    "tool",  # One of the agent's own that the skill may use without asking.
    "function",  # One that shell code defines.
    "unread",  # `name` says why, and `detail` is a digest of the code.
]


@dataclass(frozen=True, slots=True)
class Fact:
    kind: FactKind
    name: str
    file: str
    line: int
    optional: bool = False
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Code:
    """A script, a block or span of a page, or code inside other code."""

    text: str
    language: str
    """shell, python, javascript, typescript, tsx or data. Empty where it may be shell or mere text."""
    file: str
    line: int = 1
    starters: Mapping[str, tuple[str, int]] = field(default_factory=dict, compare=False, repr=False)
    """What `starters_in` gives for the skill's scripts."""

    def unread(self, reason: str, line: int, text: str) -> Fact:
        digest = hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()
        return Fact("unread", reason, self.file, line, detail=digest)


@dataclass(frozen=True, slots=True)
class Command:
    """`sudo ls` is two commands, as is whatever else starts another program."""

    words: tuple[str, ...]
    """Without their quotes."""
    file: str
    line: int
    statement: str = ""
    """The whole pipeline or call that it is part of, as written."""

    def unread(self, reason: str, text: str) -> Fact:
        return Code("", "", self.file).unread(reason, self.line, text)

    def holding(self, text: str, language: str) -> Code:
        """Code that it is given to run."""
        return Code(text, language, self.file, self.line)

    @property
    def program(self) -> str | None:
        """What it calls from the PATH, by its usual name. None for a script, a variable or a line of prose."""
        name = _PROGRAM.fullmatch(self.words[0])
        is_prose = name and name[1][0].isupper() and self.file.endswith(".md")
        return usual_name(name[1]) if name and not (is_prose or _FILE_NAME.search(name[1])) else None


Found = Fact | Code | Command


def usual_name(program: str) -> str:
    """`python3` for `python` and `python3.12`, and so on."""
    return _USUAL_NAME.get(re.sub(r"(?<=3)\.\d+\Z|\.exe\Z", "", program), program)
