"""Lists of words and phrases as patterns."""

import re


def cues(listing: str) -> re.Pattern[str]:
    """A pattern for any of the listed phrases, as whole words in lower case.

    Phrases are split by a comma and a space, or by a line end. Each is a regular expression with bounded repeats.
    """
    phrases = (phrase.strip() for line in listing.split("\n") for phrase in line.split(", "))
    return re.compile(rf"\b(?:{'|'.join(filter(None, phrases))})\b")
