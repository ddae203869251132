"""Whether a sentence takes back the words that signal something in it."""

import re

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
