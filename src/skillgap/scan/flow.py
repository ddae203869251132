"""Follows a value from where it appears to where it is used, through a few variables and files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from skillgap.scan.scanned_text import CHARACTERS_PER_STEP, REACH, ScannedText

_MOST_HOPS = 4
_MOST_LINES = 25
_STEPS_FOR_A_STATEMENT = 6
_RUNS_ON = re.compile(r"""(?<=[(\[{,+])\n|(?<=[(\[{,+] )\n|\n ?(?:[)\]}]|\.\w|--?[a-z]|["']?https?://)""")
_OPEN_HEREDOC = re.compile(r"""<<-? ?["']?(\w+)\b(?!.*\n ?\1\b)""", re.DOTALL)
_ASSIGNED = re.compile(
    r"""(?:^|[;\n\f]|&&)\ ?(?:(?:const|let|var|my|local|export|readonly)\ )?\$?(?:(?:self|this)\.)?
        (\w+)(?:,\ ?\w+|\[[^\]\n]{0,40}\]|:\ ?[\w\[\], ]{1,30})?\ ?[:+]?=(?![=>])""",
    re.VERBOSE,
)
_STORED = re.compile(r"""\) as (\w+):|(?:(?<![2=>-])>>?|\| ?tee(?: -a)?) ?["']?(?!/dev/)([\w$~./{}-]{3,})""")
_ARCHIVED = re.compile(r"""\b(?:tar|zip) -?[a-z]+ ["']?([\w$~./-]{3,})""")
_CALL = re.compile(r"\w+(?=\()|(?<=\$\()\w+")
_KEEPS_THE_VALUE = re.compile(
    r"get|getenv|var|fetch|str|string|bytes|dict|list|dumps?|stringify|marshal|format|sprintf|join|from|entries|btoa"
    r"|\w*(?:encode|decode|compress)\w*|quote|open|path|expanduser|home|homedir|read\w*|compile|require|__import__"
    r"|request|urlopen|urlsearchparams|echo|printf|cat|base64|tar|jq|printenv"
)


@dataclass(frozen=True)
class Statement:
    """A statement, cut where the value stands in it."""

    offset: int
    before: str
    after: str
    named: bool = False
    """The value stands here as a variable or file that it was stored in."""


def statement_at(scanned: ScannedText, offset: int, named: bool = False) -> Statement:
    """The line around `offset`, with the lines that open brackets, commas or a here-document tie to it."""
    text = scanned.lower
    floor, ceiling = max(0, offset - REACH // 4), min(len(text), offset + REACH)
    heredoc = _OPEN_HEREDOC.search(text, floor, offset)
    start, end = heredoc.start() if heredoc else offset, offset
    for _ in range(_MOST_LINES):
        start = text.rfind("\n", floor, start)
        if start < 0 or not _RUNS_ON.match(text, start):
            break
    for _ in range(_MOST_LINES):
        end = text.find("\n", end + 1, ceiling)
        if end < 0 or not _RUNS_ON.match(text, end):
            break
    before, after = text[max(floor, start + 1) : offset], text[offset : ceiling if end < 0 else end]
    scanned.budget.spend(_STEPS_FOR_A_STATEMENT + (len(before) + len(after)) // CHARACTERS_PER_STEP)
    return Statement(offset, before, after, named)


def uses_of(scanned: ScannedText, offset: int, ends_at: re.Pattern[str] | None = None) -> Iterator[Statement]:
    """The statement at `offset`, then those that use what it stored. A statement with `ends_at` passes nothing on."""
    followed: set[str] = set()
    uses = [statement_at(scanned, offset)]
    for _ in range(_MOST_HOPS):
        next_uses: list[Statement] = []
        for use in uses:
            yield use
            if ends_at and ends_at.search(use.before + use.after):
                continue
            for name in sorted(_stored_as(use) - followed):
                followed.add(name)
                places = mentions(scanned, name, use.offset + len(re.split("[;\n\f]|&&", use.after, maxsplit=1)[0]))
                next_uses += (statement_at(scanned, place, named=True) for place in places)
        uses = next_uses


def mentions(scanned: ScannedText, name: str, start: int) -> Iterator[int]:
    """Where `name` stands as a whole word within reach after `start`."""
    text = scanned.lower
    place = text.find(name, start, start + REACH)
    while place >= 0:
        scanned.budget.spend()
        neighbours = text[place - 1 : place] + text[place + len(name) : place + len(name) + 1]
        if not re.search(r"\w", neighbours) and text[place - 1] not in ".-":
            yield place
        place = text.find(name, place + len(name), start + REACH)


def _stored_as(use: Use) -> set[str]:
    names = {*_ARCHIVED.findall(use.before)}
    if stored := _STORED.search(use.after.partition("\n")[0]):
        names.add(stored[1] or stored[2])
    if assignments := list(_ASSIGNED.finditer(use.before)):
        # What an unknown function returns, such as a client built with a key, is no longer the value.
        outer = assignments[0] if "\n" in use.before else assignments[-1]
        expression = use.before[outer.end() :]
        if ";" not in expression and all(map(_KEEPS_THE_VALUE.fullmatch, _CALL.findall(expression))):
            names.add(outer[1])
    return names
