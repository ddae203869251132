"""Reads a skill's name and description: which terms they hold, and how much each place counts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from skillgap.judge.fit.words import Phrase, terms

MOST_CHARACTERS = 4000
_PURPOSE_TERMS = 14
_PURPOSE_ITEMS = 4
_STUFFED_ITEMS = 12
_KEYWORD_TERMS = 3

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][\"')]?(?: |$)|。")
_ITEM_END = re.compile(r"[,;|•、\uff0c]")
_DENIAL = re.compile(
    r"\b(?:not(?! only| just)|never|cannot|no|without|except|excluding|excludes?|unlike|instead of|rather than"
    r"|(?:do|does|is|are|ca|wo|should)n['\u2019]t|out of scope|unsupported)\b(?!-)"
)
_LOCAL_DENIALS = ("no", "without", "instead of", "rather than", "unlike")
_CLAUSE_END = re.compile(r"[;)]| but | [-\u2013\u2014] |$")
_PHRASE_END = re.compile(r"[,;:)]| but | [-\u2013\u2014] |$")
_REFERRAL = re.compile(r"^(?:for|if|to) .*(?:\bsee\b|, (?:use|prefer|try)\b)|\b(?:use|see|prefer) .{1,60} instead\b")
_PREREQUISITE = re.compile(r"^(?:requires?|needs|works with|compatible with|depends on|pairs with|integrates with)\b")
_KEYWORD_LABEL = re.compile(r"^(?:keywords?|tags?|topics?|search terms)\b")
_ASIDE = re.compile(r"\([^()]*\)|\b(?:e\.g\.|such as|for example|for instance|optionally|like) [^;]*")
_ELABORATION = re.compile(r"\b(?:including|includes|covering|covers|use when|use this when|use for|triggers?)\b")


class Place(IntEnum):
    PASSING = 1
    """An example, an aside, a prerequisite, or one keyword among very many."""
    OFFER = 2
    PURPOSE = 3
    """The opening of the first sentence."""
    NAME = 4


@dataclass(frozen=True)
class Word:
    term: str
    place: Place
    sentence: int
    item: int
    """Counts the stretches between commas. A phrase never spans two."""


@dataclass(frozen=True)
class Span:
    """Where a phrase stands among a profile's words."""

    start: int
    end: int


class Profile:
    """Denied clauses and pointers to other skills are left out."""

    def __init__(self, name: str, title: str, description: str) -> None:
        self.words: list[Word] = []
        self._starts: dict[str, list[int]] = defaultdict(list)
        self._sentence = self._item = 0
        for label in dict.fromkeys((terms(name), terms(title[:200]))):
            self._add_item(label, Place.NAME)
            self._sentence += 1
        for number, sentence in enumerate(affirmed_sentences(description)):
            self._add_sentence(sentence, is_first=number == 0)
            self._sentence += 1

    def find(self, phrase: Phrase) -> Iterator[Span]:
        for start in self._starts.get(phrase[0], ()):
            found = self.words[start : start + len(phrase)]
            if tuple(word.term for word in found) == phrase and found[0].item == found[-1].item:
                yield Span(start, start + len(phrase))

    def _add_sentence(self, sentence: str, is_first: bool) -> None:
        main = _ASIDE.sub(" ", sentence)
        if _PREREQUISITE.match(main) or _is_keyword_list(main):
            head, *keywords = _ITEM_END.split(main)
            is_purpose = is_first and len(terms(head)) > _KEYWORD_TERMS and not _KEYWORD_LABEL.match(main)
            self._add_items(head, Place.PURPOSE if is_purpose else Place.PASSING)
            self._add_items(",".join(keywords), Place.PASSING)
        else:
            purpose_end = _purpose_end(main) if is_first else 0
            self._add_items(main[:purpose_end], Place.PURPOSE)
            self._add_items(main[purpose_end:], Place.OFFER)
        for aside in _ASIDE.findall(sentence):
            self._add_items(aside, Place.PASSING)

    def _add_items(self, text: str, place: Place) -> None:
        for item in _ITEM_END.split(text):
            self._add_item(terms(item), place)

    def _add_item(self, phrase: Phrase, place: Place) -> None:
        for term in phrase:
            self._starts[term].append(len(self.words))
            self.words.append(Word(term, place, self._sentence, self._item))
        self._item += 1


def affirmed_sentences(description: str) -> list[str]:
    """The description in lower case, without what it says that the skill is not for."""
    text = " ".join(description[:MOST_CHARACTERS].lower().split())
    sentences = (_without_denials(part) for part in _SENTENCE_END.split(text) if not _REFERRAL.search(part))
    return [sentence.strip() for sentence in sentences if terms(sentence)]


def _without_denials(sentence: str) -> str:
    kept, position = [], 0
    while denial := _DENIAL.search(sentence, position):
        kept.append(sentence[position : denial.start()])
        end = (_PHRASE_END if denial[0] in _LOCAL_DENIALS else _CLAUSE_END).search(sentence, denial.end())
        position = end.start() if end else len(sentence)
    return "".join([*kept, sentence[position:]])


def _is_keyword_list(sentence: str) -> bool:
    short_items = sum(len(terms(item)) <= _KEYWORD_TERMS for item in _ITEM_END.split(sentence))
    return short_items >= _STUFFED_ITEMS or bool(_KEYWORD_LABEL.match(sentence))


def _purpose_end(sentence: str) -> int:
    """Where a first sentence has said what the skill is for, and goes on to details."""
    elaboration = _ELABORATION.search(sentence, 1)
    end = elaboration.start() if elaboration else len(sentence)
    count = items = 0
    for chunk in re.finditer(r"\S+", sentence[:end]):
        count += len(terms(chunk[0]))
        items += bool(_ITEM_END.search(chunk[0]))
        if count >= _PURPOSE_TERMS or items >= _PURPOSE_ITEMS:
            return chunk.end()
    return end
