"""Text as comparable terms: split, lower-cased, stemmed and without filler."""

import re
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from skillgap.vocabulary import read_words

Phrase = tuple[str, ...]
"""The terms of some words, in order."""

TOWARDS = ("to", "into")

# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = r"\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fff"
_WORD = re.compile(rf"(?<![\w.])\.net\b|\b[cf]#|\bc\+\+|[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
# In `on-call`, `sign-in` and `dev.to` the small word is no filler.
_PARTICLE_JOINT = re.compile(r"(?<=(?<![\w-])(?:on|in|to|up))-(?=\w)|(?<=\w)[-.](?=(?:on|in|to|up|out)(?![\w-]))")
_BRITISH_ENDING = re.compile(r"(?<=\w{4})is(?=(?:e[drs]?|ing|ations?)$)")
# The stemmer leaves `pdfs` and `kpis` alone, for want of a vowel.
_PLURAL_OF_INITIALS = re.compile(r"[^aeiouy]{2,}[^su]s")
_DOER_OR_DEED = re.compile(r"(?P<root>\w{3,}?)(?:(?P<doer>[eo]rs?)|ing|e)")
# Keeps a whole word apart from any stem that is spelled the same.
_UNSTEMMED_MARK = "="
_LONGEST_STEMMED = 30


def split_words(text: str) -> list[str]:
    return _WORD.findall(_PARTICLE_JOINT.sub("", unicodedata.normalize("NFKC", text).casefold()))


def content_words(text: str) -> list[str]:
    return [word for word in split_words(text) if not is_filler(word)]


def is_filler(word: str) -> bool:
    return word in read_words("function_words")


def terms(text: str) -> Phrase:
    return tuple(map(term, content_words(text)))


@lru_cache(maxsize=200_000)
def term(word: str) -> str:
    """What all forms of a word share."""
    if len(word) > _LONGEST_STEMMED:
        return word
    word = _BRITISH_ENDING.sub("iz", word)
    for whole in (word, word.removesuffix("s")):
        if whole in read_words("unstemmed"):
            return whole + _UNSTEMMED_MARK
    # A stemmer keeps state, so threads cannot share one.
    stem = str(Stemmer("english").stemWord(word))
    return stem[:-1] if stem == word and _PLURAL_OF_INITIALS.fullmatch(word) else stem


def doer_and_deed(word: str) -> list[str]:
    """`parsing` for `parser` and the reverse, which the stemmer keeps apart."""
    match = _DOER_OR_DEED.fullmatch(word)
    if not match:
        return []
    other = match["root"] + ("ing" if match["doer"] else "er")
    return [] if any(term(each).endswith(_UNSTEMMED_MARK) for each in (word, other)) else [other]
