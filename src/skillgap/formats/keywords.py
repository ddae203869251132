"""What a search keeps of a skill's instructions."""

import re
from collections import Counter

MOST_KEYWORDS = 200
_MOST_CHARACTERS = 20_000
_WORD = re.compile(r"[^\W_]{2,30}")


def keywords_of(body: str) -> str:
    """The commonest words of a text, each once, in lower case and with spaces between them."""
    counts = Counter(_WORD.findall(body[:_MOST_CHARACTERS].lower()))
    return " ".join(word for word, _ in counts.most_common(MOST_KEYWORDS))
