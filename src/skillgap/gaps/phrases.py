"""Finds names in text: the phrases of a word list, and services that are written as such."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from skillgap.formats.markdown import WORD
from skillgap.vocabulary import Group
from skillgap.vocabulary.cue import Hints

_NAME = r"(?<![\w./$-])(?P<name>[A-Z][A-Za-z0-9]{2,23}(?: [A-Z][a-z]{2,23})?)"
_OF_A_SHAPE = Hints(
    "api feed endpoint endpoints scraping credentials blocks returns returning rate paywalled unreachable reach scrape",
    "access com org net io ai xyz gov",
)
_SHAPES = (
    re.compile(rf"{_NAME}(?:'s)? (?:(?:JSON|REST|public|v\d) )?(?:API|feed|endpoints?|scraping|credentials)\b"),
    re.compile(
        rf"{_NAME} (?:(?:is|now|still|keeps) )*"
        r"(?:blocks (?:our|GH|GitHub|data)|return(?:s|ing) (?:HTTP )?4(?:0[13]|29)|rate-limit|paywalled|unreachable)"
    ),
    re.compile(rf"(?:can't|cannot|unable to) (?:reach|scrape|access) {_NAME}\b"),
    re.compile(r"(?<![\w./@-])(?:(?:www|api)\.)?(?P<name>[a-z][a-z0-9-]{2,23})\.(?:com|org|net|io|ai|xyz|gov)\b"),
)


class NameInText(NamedTuple):
    meaning: str
    spelling: str
    """As the word list has it; empty for a name that is in none."""
    start: int
    end: int

    @property
    def is_listed(self) -> bool:
        return bool(self.spelling)


class PhraseList:
    """Each group is a meaning followed by other spellings of it. A later group wins a spelling from an earlier one."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._phrases = {_key(spelling): (group[0], spelling) for group in groups for spelling in group}
        self._longest: dict[str, int] = {}
        """By a phrase's first word, as it may be written."""
        for words in sorted(filter(None, self._phrases), key=len):
            self._longest[words[0]] = self._longest[f"{words[0]}s"] = len(words)

    def find(self, text: str) -> Iterator[NameInText]:
        """The longest phrase at each place, whatever its letter case, plural or hyphens."""
        words, done = _words(text), 0
        for first in [index for index, word in enumerate(words) if word in self._longest]:
            for last in reversed(range(first, min(first + self._longest[words[first]], len(words)))):
                known = self._phrases.get(tuple(map(_singular, words[first : last + 1])))
                if known is None or first < done:
                    continue
                start, end = _spans(text)[first][0], _spans(text)[last][1]
                # `dev.to` is not "dev to".
                if "." not in known[1] or text[start:end].lower() == known[1]:
                    yield NameInText(*known, start, end)
                    done = last + 1

    def first(self, text: str) -> NameInText | None:
        return next(self.find(text), None)


@lru_cache(maxsize=16)
def _words(text: str) -> list[str]:
    """Several lists are looked for in each text, which is cut into words once."""
    return " ".join(WORD.findall(text)).lower().split()


@lru_cache(maxsize=16)
def _spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in WORD.finditer(text)]


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(map(_singular, WORD.findall(phrase)))


def _singular(word: str) -> str:
    # Short words keep their s, or `aws` and `tts` would match "aw" and "tt".
    return word.removesuffix("s") if len(word) > 3 else word


def unlisted_names(text: str) -> Iterator[NameInText]:
    """A service that is in no word list still shows by how it is written: "the Acme API", "Acme blocks our IPs"."""
    for shape in _SHAPES if _OF_A_SHAPE.are_in(text) else ():
        for match in shape.finditer(text):
            yield NameInText(match["name"].lower(), "", *match.span("name"))
