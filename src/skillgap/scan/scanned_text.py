"""One text under scan, and the quick ways to search it."""

import re
import string
from array import array
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from skillgap.scan.normalise import JOINED, normalise

REACH = 4000
"""No pattern looks further than this from its first word, which keeps the scan linear."""
MOST_STEPS = 400_000
CHARACTERS_PER_STEP = 25
_CHUNK = 1 << 20
_SEPARATORS = str.maketrans(dict.fromkeys(string.punctuation, " "))
_PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".rst")


class OutOfStepsError(Exception):
    """The skill is built to keep the scanner busy."""


class Budget:
    """Counts work rather than time, so that a skill gets the same verdict on every machine."""

    def __init__(self) -> None:
        self._left = MOST_STEPS

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfStepsError


@dataclass(frozen=True)
class WordPattern:
    """A pattern that is only tried where one of its first words stands. It sees lower-case text."""

    words: str
    """Separated by spaces. An underscore counts as the edge of a word."""
    then: str = ""


@cache
def _first_words(pattern: WordPattern) -> frozenset[str]:
    return frozenset(pattern.words.split())


@cache
def _whole_word(word: str) -> re.Pattern[str]:
    # With the literal first, the engine skips ahead to it instead of testing every position.
    return re.compile(rf"{word}(?<![a-z0-9]{word})(?![a-z0-9])")


@cache
def _compiled(pattern: WordPattern) -> re.Pattern[str]:
    return re.compile(rf"[a-z0-9]++(?:{pattern.then})")


class ScannedText:
    """A file, or something decoded from one. Rules report offsets into `text`."""

    def __init__(self, path: str, raw: str, budget: Budget) -> None:
        self.path = path
        self.raw = raw
        self.budget = budget
        self.is_page = path.lower().endswith(_PROSE_SUFFIXES) and not raw.startswith("#!")
        self.text = normalise(raw)
        self.lower = self.text.lower()
        self.words: set[str] = set()
        for start in range(0, len(self.lower), _CHUNK):
            self.words.update(self.lower[start : start + _CHUNK + 100].translate(_SEPARATORS).split())

    def find(self, *patterns: WordPattern) -> Iterator[re.Match[str]]:
        for pattern in patterns:
            for word in sorted(_first_words(pattern) & self.words):
                compiled = _compiled(pattern)
                for place in _whole_word(word).finditer(self.lower):
                    self.budget.spend()
                    if match := compiled.match(self.lower, place.start(), place.start() + REACH):
                        self.budget.spend(len(match[0]) // CHARACTERS_PER_STEP)
                        yield match

    def before(self, offset: int, length: int) -> str:
        return self.lower[max(0, offset - length) : offset]

    def line_before(self, offset: int) -> str:
        return self.before(offset, 400).rpartition("\n")[2]

    def line_number(self, offset: int) -> int:
        return bisect(self._line_breaks, offset - 1) + 1

    def is_prose(self, offset: int) -> bool:
        """Whether this is running text, where a backtick quotes a command instead of running it."""
        return self.is_page and bisect(self._fences, offset) % 2 == 0

    @cached_property
    def raw_lines(self) -> list[str]:
        return self.raw.split("\n")

    @cached_property
    def _fences(self) -> list[int]:
        return [fence.start() for fence in re.finditer("```|~~~", self.lower)]

    @cached_property
    def _line_breaks(self) -> Sequence[int]:
        return array("L", map(re.Match.start, re.finditer(f"[\n{JOINED}]", self.text)))
