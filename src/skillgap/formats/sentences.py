"""The one reader of sentences: where each ends, and whether it denies a thing."""

import re
import textwrap
from collections.abc import Iterator

# Callers compare the parts of a sentence with one another, so a bounded sentence keeps a long line linear.
_LONGEST_SENTENCE = 400
_NO_ABBREVIATION = r"(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)"
_SENTENCE_END = re.compile(rf"[.;!?]{_NO_ABBREVIATION}(?: |$)")
# With the set of first characters in front, the engine skips ahead to them.
_CODE_OR_END = re.compile(
    rf"""[`.!?。\n](?:(?<=`)(?P<code>[^`\n]{{1,300}}+`)|(?<=[.!?]){_NO_ABBREVIATION}\**\s++|(?<=。)
        |(?<=\n)(?=\ ?(?:[\n|\#*<>"-]|\d+\.|```))\s*+)""",
    re.VERBOSE,
)
_STRUCK_OUT = re.compile(r"~~[^~]{1,500}~~")
_LINK_TARGET = re.compile(r"\]\([^() ]{1,300}\)")
_PLAIN = {"`": "", "*": "", "\u2019": "'", "\u2018": "'", "\u2011": "-", "\u2013": "—", "\u200b": ""}
_CLAUSE_END = re.compile(r"[.;!?]\s|\n\s*[-*|#\n]|, (?:but|just|then|so) | — ")
_CLAUSE_REACH = 120
_DENIAL = (
    r"(?i)(?:\b(?:no|never|not|nor|without|avoid|instead of|rather than)|n['\u2019]t)\b"
    r"(?! (?:forget|hesitate|fail|skip|only)\b)\W{1,6}(?:\S{1,30}\s){0,%d}\W{0,4}\Z"
)


def sentences_as_written(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence with its markup, after its offset. None ends inside a code span. An item or a row is one too."""
    start = 0
    for end in [*(mark.end() for mark in _CODE_OR_END.finditer(text) if not mark["code"]), len(text)]:
        if sentence := text[start:end].rstrip():
            yield start, sentence
        start = end


def clause_before(text: str, position: int) -> str:
    return _CLAUSE_END.split(text[max(0, position - _CLAUSE_REACH) : position])[-1]


def is_denied(text: str, position: int, words: int = 5) -> bool:
    """Whether "never", "no" or their like stands in the same clause, at most so many words before the position."""
    return bool(re.search(_DENIAL % words, clause_before(text, position)))


def sentences(text: str) -> Iterator[str]:
    """A semicolon ends a sentence too."""
    for sentence in _SENTENCE_END.split(_plain(text)):
        if len(sentence) > _LONGEST_SENTENCE:
            yield from textwrap.wrap(sentence, _LONGEST_SENTENCE, break_on_hyphens=False)
        elif sentence:
            yield sentence


def quote_within(limit: int, text: str, part: str) -> str:
    """The whole text, or else the sentence that holds `part`, or else `part`. Empty if none fits without a cut."""
    stands_alone = part.count("(") == part.count(")") and part != text
    quotes = (text, _sentence_around(text, part), *([part] if stands_alone else []))
    return next((quote for quote in quotes if len(quote) <= limit), "")


def _sentence_around(text: str, part: str) -> str:
    """The full sentence that holds one of `sentences(text)`. It never ends inside brackets."""
    plain = _plain(text)
    start = depth = 0
    for offset, sentence in sentences_as_written(plain):
        start = start if depth else offset
        depth = max(0, depth + sum(map(sentence.count, "([")) - sum(map(sentence.count, ")]")))
        if not depth and part in (whole := plain[start : offset + len(sentence)]):
            return whole
    return plain


def _plain(text: str) -> str:
    text = _LINK_TARGET.sub("]", _STRUCK_OUT.sub("", text))
    for mark, plain in _PLAIN.items():
        text = text.replace(mark, plain)
    return " ".join(text.split())
