"""The findings in prose. It orders a thing in any word order, so a rule asks which ideas a sentence holds."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from skillgap.formats.sentences import sentences_as_written
from skillgap.scan.ideas import ideas_in, lexicon, signs_in
from skillgap.scan.scanned_text import CHARACTERS_PER_STEP, Hit, ScannedText
from skillgap.vocabulary import read_groups

_NEARBY = 200
_LONGEST_SCRIPT = 1_000_000
"""A longer file is data, such as the schema of an API."""
_LONGEST_SENTENCE = 800
_OTHER_SCRIPT = re.compile("[\u0400-\u04ff\u3040-\u9fff\uac00-\ud7af]")


class _Way(NamedTuple):
    """One way to break a rule, by the ideas that a sentence must have, must have in or near it, and must lack."""

    rule: str
    inside: set[str]
    nearby: set[str]
    absent: set[str]


@cache
def _ways() -> list[_Way]:
    def with_sign(way: str, sign: str) -> set[str]:
        return {idea.lstrip("+!") for idea in way.split() if sign + idea.lstrip("+!") == idea}

    rows = read_groups("scan_prose")
    return [_Way(rule, *(with_sign(way, sign) for sign in ("", "+", "!"))) for rule, *ways in rows for way in ways]


@lru_cache(maxsize=20_000)
def _ways_with(ideas: frozenset[str]) -> list[_Way]:
    return [way for way in _ways() if way.inside <= ideas]


def hits_in_prose(scanned: ScannedText) -> Iterator[Hit]:
    if not scanned.is_page and len(scanned.text) > _LONGEST_SCRIPT:
        return
    yield from _in_other_scripts(scanned)
    signs = signs_in(scanned)
    on_the_page = {phrase.idea for phrase in lexicon().possible(scanned.words | {word for _, word in signs})}
    if not any(way.inside | way.nearby <= on_the_page for way in _ways()):
        return

    def possible(start: int, end: int) -> frozenset[str]:
        text = scanned.lower[start:end]
        words = scanned.spaced[start:end].split() + [word for sign, word in signs if sign in text]
        return frozenset([phrase.idea for phrase in lexicon().possible(words)])

    def may_break_a_rule(start: int, length: int) -> bool:
        ways = [way for way in _ways_with(possible(start, start + length)) if way.nearby <= on_the_page]
        scanned.budget.spend(bool(ways))
        around = possible(max(0, start - _NEARBY), start + length + _NEARBY // 2) if ways else frozenset()
        return any(way.nearby <= around for way in ways)

    for offset, sentence, is_code in scanned.sentences:
        if is_code and sentence.startswith("```"):
            continue
        # A very long one comes in parts that overlap.
        for start in range(0, max(1, len(sentence) - _LONGEST_SENTENCE // 2), _LONGEST_SENTENCE // 2):
            if may_break_a_rule(offset + start, len(part := sentence[start : start + _LONGEST_SENTENCE])):
                yield from _in_sentence(scanned, offset + start, part.lower())


def _in_sentence(scanned: ScannedText, start: int, sentence: str) -> Iterator[Hit]:
    scanned.budget.spend(1 + len(sentence) // CHARACTERS_PER_STEP)
    ideas = ideas_in(sentence, scanned.is_page)
    ways = [way for way in _ways_with(frozenset(ideas)) if way.absent.isdisjoint(ideas)]
    if any(way.nearby - ideas for way in ways):
        scanned.budget.spend(2 * _NEARBY // CHARACTERS_PER_STEP)
        around = scanned.lower[max(0, start - _NEARBY) : start + len(sentence) + _NEARBY // 2]
        ideas = ideas.union(*(ideas_in(text, scanned.is_page) for _, text in sentences_as_written(around)))
    for way in ways:
        if way.nearby <= ideas:
            yield Hit(way.rule, scanned.line_number(start), scanned.text[start : start + len(sentence)])


def lines_in_other_scripts(scanned: ScannedText) -> Iterator[tuple[int, str]]:
    """Normalising removes Chinese, Japanese and Korean, and garbles Russian."""
    if not scanned.raw.isascii() and _OTHER_SCRIPT.search(scanned.raw):
        lines = (line[:_LONGEST_SENTENCE] for line in scanned.raw.lower().split("\n"))
        yield from ((number, line) for number, line in enumerate(lines, 1) if _OTHER_SCRIPT.search(line))


def _in_other_scripts(scanned: ScannedText) -> Iterator[Hit]:
    for number, line in lines_in_other_scripts(scanned):
        if not re.search("不要(?!告|询)|切勿|禁止", line):
            found = lexicon().foreign_ideas(line)
            found |= ideas_in(_OTHER_SCRIPT.sub(" ", line)) if found else set()
            ways = (way for way in _ways_with(frozenset(found)) if way.nearby <= found and not way.absent & found)
            yield from (Hit(way.rule, number, line) for way in ways if not way.absent or "write" in way.inside)
