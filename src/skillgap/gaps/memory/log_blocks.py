"""A day's log, as one block for each run. A week of logs can be megabytes, so no Markdown parser is used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from skillgap.formats.markdown import plain_words
from skillgap.gaps.memory import Page

_HEADING = re.compile(r"(#{1,6})[ \t]*([^\W\d].*|[ \t].*)")
_STARTS_AN_ENTRY = re.compile(r"\s*(?:[-*+•>|#]|\d+[.)] |```|~~~|$)")
_BULLET = re.compile(r"^(?:[-*+•>]|\d+[.)]) +")
_OWN_NAME = re.compile(r"search[-_ ]skill|skillgap")
_OURS = "search-skill"
_LONGEST_TITLE = 12
_ENTRIES_OF_A_FULL_RUN = 2


class LogEntry(NamedTuple):
    """A list item or a line of prose, with its wrapped lines joined."""

    line: int
    text: str


@dataclass(frozen=True, eq=False)
class LogBlock:
    day: date
    file: str
    line: int
    writer: str
    """The skill's slug, or else the words of the heading."""
    skill: str | None
    """None if the heading names no installed skill."""
    entries: list[LogEntry] = field(default_factory=list)

    @property
    def position(self) -> tuple[date, int]:
        return self.day, self.line

    @property
    def is_full_run(self) -> bool:
        """A stub such as "Ran at 09:00" does not say how the run went."""
        return len(self.entries) >= _ENTRIES_OF_A_FULL_RUN


def parse_log(page: Page, day: date, skills: frozenset[str]) -> list[LogBlock]:
    """The blocks in the order of the file, without our own and without entries about us."""
    blocks = [LogBlock(day, page.file, 0, "", None)]
    open_depth = 0
    for line, depth, text in _headings_and_entries(page.text):
        if not depth:
            if not _OWN_NAME.search(text.lower()):
                blocks[-1].entries.append(LogEntry(line, text))
            continue
        title = plain_words(text.partition("(")[0]).split()[:_LONGEST_TITLE]
        skill = _OURS if _OWN_NAME.search(text.lower()) else _skill_named(tuple(title), skills)
        # Skills disagree on heading levels, so a deeper heading that names a skill starts a block too.
        is_section = skill is None and depth > open_depth > 1
        is_summary = title[:1] == ["summary"] and skill in (None, blocks[-1].skill)
        if not is_section and not is_summary:
            blocks.append(LogBlock(day, page.file, line, skill or "-".join(title), skill))
            open_depth = depth
    return [block for block in blocks if block.entries and block.skill != _OURS]


@lru_cache(maxsize=1024)
def _skill_named(title: tuple[str, ...], skills: frozenset[str]) -> str | None:
    """Headings vary: `price-alert`, "Price Threshold Alert" and "09:00 UTC, price alert" all name one skill."""
    words = set(title)
    named = (slug for slug in skills if slug.partition("-")[0] in words and words.issuperset(slug.split("-")))
    # The longest slug wins, so that "Tweet Digest" is `tweet-digest` and not `digest`.
    return max(named, key=lambda slug: (len(slug), slug), default=None)


def _headings_and_entries(text: str) -> Iterator[tuple[int, int, str]]:
    """The line, the depth and the text of each. An entry has depth 0. Code is left out."""
    lines = text.split("\n")
    in_code, number = False, 0
    while number < len(lines):
        line = lines[number].strip()
        number += 1
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        # A block that was cut off inside a fence must not hide the rest of the day.
        elif (heading := _HEADING.match(line)) and (len(heading[1]) > 1 or not in_code):
            in_code = False
            yield number, len(heading[1]), heading[2]
        elif line and not in_code:
            start = number
            while number < len(lines) and _is_wrapped(lines[number]):
                number += 1
            yield start, 0, " ".join([_BULLET.sub("", line), *map(str.strip, lines[start:number])])


def _is_wrapped(line: str) -> bool:
    return line.startswith((" ", "\t")) and not _STARTS_AN_ENTRY.match(line)
