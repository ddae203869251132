"""Text as comparable terms: split, lower-cased, stemmed and without filler."""

import re
import unicodedata
from functools import cache, lru_cache

from snowballstemmer import stemmer

from skillgap.vocabulary import read_groups

Phrase = tuple[str, ...]
"""The terms of some words, in order."""

_WORD = re.compile(r"(?<![\w.])\.net\b|\b[cf][#]|\bc\+\+|[^\W_]+")
_LONGEST_STEMMED = 30


def split_words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def content_words(text: str) -> list[str]:
    filler = word_list("filler")
    return [word for word in split_words(text) if word not in filler]


def terms(text: str) -> Phrase:
    return tuple(map(term, content_words(text)))


@lru_cache(maxsize=200_000)
def term(word: str) -> str:
    """What all forms of a word share."""
    for whole in (word, word.removesuffix("s")):
        if whole in word_list("unstemmed"):
            return f"{whole}="  # The mark keeps it apart from any stem that is spelled the same.
    if len(word) > _LONGEST_STEMMED:
        return word
    # A stemmer keeps state, so threads cannot share one.
    return str(stemmer("english").stemWord(word))


def doer_and_deed(word: str) -> list[str]:
    """`parsing` for `parser` and the reverse, which the stemmer keeps apart."""
    if match := re.fullmatch(r"(\w{3,})(?:ers?|ors?)", word):
        return [f"{match[1]}ing"]
    if match := re.fullmatch(r"(\w{3,}?)(?:ing|e)?", word):
        return [f"{match[1]}er"]
    return []


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(word for group in read_groups(name) for word in group)
