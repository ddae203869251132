"""Words that signal something in a sentence, and whether the sentence takes them back."""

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


_DENIED = re.compile(
    r"\b(?:(?:no|not|don't|never|neither|zero|0|longer|avoid) (?:[\w-]+[ /])?"
    r"|(?:if|unless|when|in case) [^,—]{0,40})\Z",
    re.IGNORECASE,
)


def is_denied(cue: re.Match[str]) -> bool:
    return is_denied_at(cue.string, cue.start())


def is_denied_at(text: str, start: int) -> bool:
    """Whether the words in front of a place deny what stands there, or only suppose it."""
    return bool(_DENIED.search(text[max(0, start - 50) : start]))
