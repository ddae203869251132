"""Lists of words and phrases as patterns for text in lower case.

In a listing, phrases are split by a comma and a space, or by a line end. Each is a regular expression whose repeats
are bounded.
"""

import re


def cues(listing: str) -> re.Pattern[str]:
    """Finds any of the phrases, as whole words."""
    return re.compile(rf"\b(?:{_any_of(listing)})\b")


def closing_cues(listing: str, words_after: int) -> re.Pattern[str]:
    """Finds any of the phrases where at most so many words part it from the end of the text."""
    return re.compile(rf"\b({_any_of(listing)})\W{{1,6}}(?:[^\s;]{{1,30}} ){{0,{words_after}}}\W{{0,4}}\Z")


def _any_of(listing: str) -> str:
    return "|".join(filter(None, (phrase.strip() for line in listing.split("\n") for phrase in line.split(", "))))
