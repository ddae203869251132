"""Words and phrases that signal something in a sentence."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

_ONLY_WORDS = bytes(code if code < 128 and chr(code).isalnum() else ord(" ") for code in range(256)).lower()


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
