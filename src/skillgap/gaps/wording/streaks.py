"""How often a sentence says that something has happened in a row."""

import re

_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_STREAK = re.compile(
    rf"\b(\d{{1,3}}|{'|'.join(_ORDINALS)})(?:st|nd|rd|th)? "
    r"(?:(?:consecutive|straight) (?:\w+ )?(?:days?|runs?|failures?|empty)|(?:\w+ )?(?:days?|runs?|times?) in a row)\b"
)


def streak_in(text: str) -> int:
    """5 for "5th consecutive day", "fifth straight empty run" or "5 runs in a row". 0 if nothing is counted."""
    text = text.lower()
    if "consecutive" not in text and "straight" not in text and "in a row" not in text:
        return 0
    counts = (int(count) if count.isdigit() else _ORDINALS.index(count) + 2 for count in _STREAK.findall(text))
    return max(counts, default=0)
