"""The words that skillgap knows, from the data files of this package and the operator, and cues made of words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from skillgap.formats.settings import Settings

Group = tuple[str, ...]
_ONLY_WORDS = bytes(code if code < 128 and chr(code).isalnum() else ord(" ") for code in range(256)).lower()


@dataclass(frozen=True)
class Vocabulary:
    services: tuple[Group, ...]
    """Each outside service: its name, then its other spellings."""
    aliases: tuple[Group, ...]
    """Words and phrases that mean the same thing."""
    general_words: frozenset[str]
    """Words that name no capability by themselves."""


@cache
def read_groups(name: str) -> tuple[Group, ...]:
    """A data file of this package: a group a line, its members split by commas. `#` starts a comment line."""
    lines = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").split("\n")
    return tuple(_group(line.split(",")) for line in lines if line.strip() and not line.startswith("#"))


@cache
def read_words(name: str) -> frozenset[str]:
    """Every member of every group in a data file."""
    return frozenset(word for group in read_groups(name) for word in group)


def load_vocabulary(settings: Settings) -> Vocabulary:
    own_services = (_group([name, *spellings]) for name, spellings in settings.services.items())
    own_aliases = (_group(list(group)) for group in settings.aliases)
    return Vocabulary(
        services=(*read_groups("services"), *filter(None, own_services)),
        aliases=(*read_groups("aliases"), *filter(None, own_aliases)),
        general_words=read_words("general").union(_group(list(settings.general_words))),
    )


def _group(members: list[str]) -> Group:
    return tuple(filter(None, (member.strip().lower() for member in members)))


def holds_any(text: str, words: str) -> bool:
    """Many times quicker than to try a pattern."""
    return not _words_of(words).isdisjoint(_words_of(text))


@lru_cache(maxsize=4096)
def _words_of(text: str) -> frozenset[bytes]:
    return frozenset(text.encode(errors="replace").translate(_ONLY_WORDS).split())


class Cue:
    """Any of some patterns, as whole words in any case. It is compiled on first use, as most nights need few."""

    def __init__(self, *patterns: str, hints: str = "") -> None:
        """Whatever the patterns match must hold one of the words in `hints`."""
        self._patterns, self._hints = patterns, hints

    def may_match(self, text: str) -> bool:
        return not self._hints or holds_any(text, self._hints)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        # The lookahead spares the end of each word a try of every pattern.
        start = r"\b(?=\w)" if self._hints else r"\b"
        return re.compile(rf"{start}(?:{'|'.join(self._patterns)})\b", re.IGNORECASE)

    def search(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text) if self.may_match(text) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.pattern.finditer(text) if self.may_match(text) else iter(())


class ClosingCue(Cue):
    """A cue that at most so many words part from the end of the text. Group 1 of a match is the cue itself."""

    def __init__(self, *patterns: str, words_after: int) -> None:
        super().__init__(*patterns)
        self._ending = rf"\W{{1,6}}(?:[^\s;]{{1,30}} ){{0,{words_after}}}\W{{0,4}}\Z"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"\b({'|'.join(self._patterns)}){self._ending}", re.IGNORECASE)
