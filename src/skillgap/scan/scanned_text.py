"""One text under scan, and the quick ways to search it."""

import re
import string
from array import array
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from skillgap.formats.sentences import sentences_as_written
from skillgap.scan.normalise import JOINED, as_ascii, normalise
from skillgap.skill.syntax import MAX_PARSED_BYTES, MAX_PARSED_LINES, MAX_PIPES

REACH = 4000
"""No pattern looks further than this from its first word, which keeps the scan linear."""
MOST_STEPS = 400_000
CHARACTERS_PER_STEP = 25
SEPARATORS = str.maketrans(dict.fromkeys(string.punctuation, " "))
# The marks of a fence count for nothing in the middle of a line.
_FENCED_BLOCK = (
    r"(?m:^)([ >*+.)\d-]++)?(`{3,}+(?![^\n]*`)|~{3,}+).*+"
    r"(?:\n(?!(?(1)[ >]*+| {0,3})\2[`~]*+ *+(?:\n|\Z)).*+)*+\n?.*+"
)
_BLOCK_OR_GAP = re.compile(rf"{_FENCED_BLOCK}|(?P<gap>\n\n(?=\S))")
_OPENS_CODE = re.compile(r"```++(?!text|txt|md|markdown)\w")
_PIECE = 50_000
_CHUNK = 1 << 20
PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".rst")


class OutOfStepsError(Exception):
    """The skill is built to keep the scanner busy."""


class Budget:
    """Counts work rather than time, so that a skill gets the same verdict on every machine."""

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > MOST_STEPS:
            raise OutOfStepsError


class Hit(NamedTuple):
    rule: str
    line: int
    text: str = ""
    """What to show, where the line would not tell."""


class WordPattern(NamedTuple):
    """A pattern that is only tried where one of its first words stands. It sees lower-case text."""

    words: str
    """Separated by spaces. An underscore counts as the edge of a word."""
    then: str = ""


@cache
def _words_of(text: str) -> frozenset[str]:
    return frozenset(text.translate(SEPARATORS).split())


@cache
def key_word(text: str) -> str:
    """The word by which a table's entry is looked up."""
    return max(text.translate(SEPARATORS).split(), key=len, default="")


@cache
def _whole_word(word: str) -> re.Pattern[str]:
    # With the literal first, the engine skips ahead to it instead of testing every position.
    return re.compile(rf"{re.escape(word)}(?<![a-z0-9]{re.escape(word)})(?![a-z0-9])")


@cache
def _compiled(pattern: WordPattern) -> re.Pattern[str]:
    return re.compile(rf"[a-z0-9]++(?:{pattern.then})")


class Words:
    """Text in lower case, and which words it has."""

    def __init__(self, lower: str) -> None:
        self.lower = lower
        self.spaced = lower.translate(SEPARATORS)
        """With a space for each mark of punctuation."""
        self.words: set[str] = set()
        for start in range(0, len(lower), _CHUNK):
            self.words.update(self.spaced[start : start + _CHUNK + 100].split())

    def may_hold(self, text: str) -> bool:
        """A quick test for a table's name, argument or path, which code may put together from its words."""
        if len(text) == 2 and text[0] == "-":
            return any(text[1] in flag for flag in self._short_flags)
        if "*" in text:
            return "[" in text or all(word in self.lower for word in _words_of(text))
        return _words_of(text) <= self.words

    @cached_property
    def _short_flags(self) -> set[str]:
        return set(re.findall(r" -([a-z]{1,7})\b", self.lower))


class ScannedText(Words):
    """A file, or something decoded from one."""

    def __init__(self, path: str, raw: str, budget: Budget) -> None:
        self.path = path
        self.raw = raw
        self.budget = budget
        self.is_page = path.lower().endswith(PROSE_SUFFIXES) and not raw.startswith("#!")
        self.text = normalise(raw)
        self._words_of_pieces: dict[int, Words] = {}
        super().__init__(self.text.lower())

    @cached_property
    def pieces(self) -> list[tuple[int, str]]:
        """What a parser gets at a time, each after its first line."""
        return list(_pieces(as_ascii(self.raw), self.is_page))

    @cached_property
    def sentences(self) -> list[tuple[int, str, bool]]:
        """Each after its offset, and with whether it is in a block of code. A fence always starts a sentence."""
        found, is_code = [], False
        for offset, sentence in sentences_as_written(self.text):
            is_code = bool(_OPENS_CODE.match(sentence)) if sentence.startswith("```") else is_code
            found.append((offset, sentence, is_code))
        return found

    def words_near(self, offset: int) -> Words:
        """Those of its piece."""
        following = bisect(self.pieces, self.line_number(offset), key=lambda piece: piece[0])
        if following not in self._words_of_pieces:
            start = self.line_start(self.pieces[following - 1][0])
            end = self.line_start(self.pieces[following][0]) if following < len(self.pieces) else None
            self._words_of_pieces[following] = Words(self.lower[start:end])
        return self._words_of_pieces[following]

    def places_of(self, word: str) -> Iterator[int]:
        for place in _whole_word(word).finditer(self.lower):
            self.budget.spend()
            yield place.start()

    def find(self, *patterns: WordPattern) -> Iterator[re.Match[str]]:
        for pattern in patterns:
            for word in sorted(_words_of(pattern.words) & self.words):
                for place in self.places_of(word):
                    if match := _compiled(pattern).match(self.lower, place, place + REACH):
                        self.budget.spend(len(match[0]) // CHARACTERS_PER_STEP)
                        yield match

    def before(self, offset: int, length: int) -> str:
        return self.lower[max(0, offset - length) : offset]

    def line_number(self, offset: int) -> int:
        return bisect(self._line_breaks, offset - 1) + 1

    def line_start(self, line: int) -> int:
        return self._line_breaks[min(line - 1, len(self._line_breaks)) - 1] + 1 if line > 1 and self._line_breaks else 0

    def hit(self, rule: str, offset: int) -> Hit:
        """It shows the line from shortly before the offset."""
        start = offset - len(self.before(offset, 80).rpartition("\n")[2])
        return Hit(rule, self.line_number(offset), self.text[start : start + 320].partition("\n")[0])

    @cached_property
    def _line_breaks(self) -> Sequence[int]:
        return array("I", map(re.Match.start, re.finditer(f"[\n{JOINED}]", self.text)))


def _pieces(text: str, is_page: bool) -> Iterator[tuple[int, str]]:
    """A page comes by blocks, most of which need no parsing. A large file comes in parts, to bound the memory."""
    fits = (
        len(text) <= MAX_PARSED_BYTES and text.count("\n") <= MAX_PARSED_LINES and text.count(" | ") <= MAX_PIPES // 2
    )
    size = len(text) if fits else _PIECE
    start, line = 0, 1
    while start < len(text):
        end = start + size
        end = (text.rfind("\n", end - size // 2, end) + 1 or end) if end < len(text) else end
        for mark in _BLOCK_OR_GAP.finditer(text, start, end) if is_page else ():
            if mark["gap"]:
                end = mark.start() + 1
                break
        yield line, text[start:end]
        start, line = end, line + text.count("\n", start, end)
