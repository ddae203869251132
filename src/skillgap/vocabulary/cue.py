"""Words and phrases that signal something in a sentence."""

import re
from collections.abc import Iterator
from functools import cached_property


class Cue:
    """Any of some patterns, as whole words in any case. It is compiled on first use, as most nights need few."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{'|'.join(self._patterns)})\b", re.IGNORECASE)

    def search(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.pattern.finditer(text)


class ClosingCue(Cue):
    """A cue that at most so many words part from the end of the text. Group 1 of a match is the cue itself."""

    def __init__(self, *patterns: str, words_after: int) -> None:
        super().__init__(*patterns)
        self._ending = rf"\W{{1,6}}(?:[^\s;]{{1,30}} ){{0,{words_after}}}\W{{0,4}}\Z"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"\b({'|'.join(self._patterns)}){self._ending}", re.IGNORECASE)
