"""A skill's name and description as a row of words, each with how much its place tells about the skill."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from skillgap.judge.fit.words import TOWARDS, Phrase, content_words, is_filler, split_words, term, terms

MOST_CHARACTERS = 4000
ITEM_END = re.compile(r"[,;|•、\uff0c]")

_PURPOSE_WORDS = 10
_PURPOSE_ITEMS = 4
_KEYWORD_WORDS = 3
_LONG_LIST = 10
_BARE_LIST = 5
_BARE_RUN = 12

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][\"')]?(?: |$)|。")
_QUOTED = re.compile(r"\"[^\"]{1,80}\"|(?<!\w)'[^']{1,80}'(?!\w)")
_DENIAL = re.compile(
    r"\b(?:(?P<brief>no|without|instead of|rather than|unlike|avoids?(?= (?:for|when|if)\b))"
    r"|not(?! only| just)|never|cannot|except|excluding|excludes?|out of scope|unsupported|skip(?= (?:for|when|if)\b)"
    r"|(?:do|does|is|are|ca|wo|should)n['\u2019]t)\b(?!-)"
)
_CLAUSE_END = re.compile(r"[;)]| but |$")
_PHRASE_END = re.compile(r"[,;:)]| but | [-\u2013\u2014] |$")
_DENIED_AFTERWARDS = re.compile(r"\b(?:is|are) (?:not (?:supported|covered|handled)|out of scope|unsupported)\b")
_REFERRAL = re.compile(r"^(?:for|if|to) .*(?:\bsee\b|, (?:use|prefer|try) (?!this))|\b(?:use|see) .{1,60} instead\b")
_PREREQUISITE = re.compile(r"^(?:requires?|needs|compatible with|depends on|pairs with|inspired by|see also)\b")
_KEYWORD_LABEL = re.compile(r"\b(?:keywords?|tags?|topics?|search terms) ?[:-] ")
_ASIDE = re.compile(
    r"\([^(),]*,[^()]*\)|\([^()]{25,}\)"
    r"|\b(?:e\.g\.|such as|for example|for instance|optional(?:ly)?|like|can also) [^;]*"
)
_DETAILS = re.compile(
    r"with|using|via|through|by|including|includes|covering|covers|following|before|after|when|while|so|then"
)
_PAUSE = re.compile(r"[-\u2013\u2014]+|.*[:;]")
LONGEST_NAME = 200
# `images and text` and `audio from text` are not `image to text` and `audio to text`.
_NEVER_IN_A_PHRASE = ("and", "or", "from")
_BREAK = re.compile(r"[()/:&+\u2013\u2014](?<!c\+)(?<!c\+\+)| - ")


class Place(IntEnum):
    PASSING = 1
    """An example, an aside, a prerequisite, or one item among very many."""
    OFFER = 2
    PURPOSE = 3
    """The first sentence, until it goes on to details."""
    NAME = 4


def affirmed_sentences(description: str) -> list[str]:
    """The description in lower case, without keyword stuffing and what it says that the skill is not for."""
    text = " ".join(description[:MOST_CHARACTERS].lower().split())
    sentences = (
        _without_stuffing(_without_denials(sentence)).strip()
        for sentence in _SENTENCE_END.split(text)
        if not _REFERRAL.search(sentence)
    )
    return [sentence for sentence in sentences if content_words(sentence)]


def passages(sentence: str, is_first: bool, is_general: Callable[[str], bool]) -> Iterator[tuple[str, Place]]:
    main = without_asides(sentence)
    purpose_end = _purpose_end(main, is_general) if is_first else 0
    if _PREREQUISITE.match(main):
        yield main, Place.PASSING
    elif _short_items(main) >= _LONG_LIST:
        opening = ITEM_END.split(main[:purpose_end])[0]
        list_start = len(opening) if len(content_words(opening)) >= _KEYWORD_WORDS else 0
        yield main[:list_start], Place.PURPOSE
        yield main[list_start:], Place.PASSING
    else:
        yield main[:purpose_end], Place.PURPOSE
        yield main[purpose_end:], Place.OFFER
    yield from ((aside, Place.PASSING) for aside in _ASIDE.findall(sentence))


def without_asides(sentence: str) -> str:
    return _ASIDE.sub(" ", sentence)


def _without_denials(sentence: str) -> str:
    sentence = ";".join(clause for clause in sentence.split(";") if not _DENIED_AFTERWARDS.search(clause))
    # A quoted "it's not working" is what a user says, and denies nothing.
    unquoted = _QUOTED.sub(lambda quote: "_" * len(quote[0]), sentence)
    kept, position = [], 0
    while denial := _DENIAL.search(unquoted, position):
        kept.append(sentence[position : denial.start()])
        end = (_PHRASE_END if denial["brief"] else _CLAUSE_END).search(unquoted, denial.end())
        position = end.start() if end else len(sentence)
    return "".join([*kept, sentence[position:]])


def _without_stuffing(sentence: str) -> str:
    """Stuffing is a labelled list of keywords, or many words with no grammar between them."""
    sentence = _KEYWORD_LABEL.split(sentence, maxsplit=1)[0]
    words = split_words(sentence)
    if len(content_words(sentence)) < len(words):
        return sentence
    items = len(ITEM_END.split(sentence))
    is_bare_list = items >= _BARE_LIST and len(words) < 2 * items
    return "" if is_bare_list or (items == 1 and len(sentence.split()) >= _BARE_RUN) else sentence


def _short_items(sentence: str) -> int:
    return sum(len(content_words(item)) <= _KEYWORD_WORDS for item in ITEM_END.split(sentence))


def _purpose_end(sentence: str, is_general: Callable[[str], bool]) -> int:
    specific = items = 0
    for chunk in re.finditer(r"\S+", sentence):
        if specific and _DETAILS.fullmatch(chunk[0]):
            return chunk.start()
        specific += sum(not is_general(term(word)) for word in content_words(chunk[0]))
        items += bool(specific and ITEM_END.search(chunk[0]))
        if specific >= _PURPOSE_WORDS or items >= _PURPOSE_ITEMS or (specific > 2 and _PAUSE.fullmatch(chunk[0])):
            return chunk.end()
    return len(sentence)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    term: str
    is_general: bool
    place: Place
    sentence: int
    item: int
    """Counts the stretches between commas. A phrase never spans two."""
    link: str
    """The filler word or mark before it; empty if it directly follows the word before."""


class Profile:
    def __init__(self, name: str, title: str, description: str, is_general: Callable[[str], bool]) -> None:
        self.words: list[Word] = []
        self._is_general = is_general
        self._starts: dict[str, list[int]] = defaultdict(list)
        self._sentence = self._item = 0
        for label in {terms(label): label for label in (title[:LONGEST_NAME], name[:LONGEST_NAME])}.values():
            self._add_item(label, Place.NAME)
            self._sentence += 1
        for number, sentence in enumerate(affirmed_sentences(description)):
            for passage, place in passages(sentence, number == 0, is_general):
                for item in ITEM_END.split(passage):
                    self._add_item(item, place)
            self._sentence += 1

    def find(self, phrase: Phrase) -> Iterator[int]:
        """Each position at which the phrase starts."""
        for start in self._starts.get(phrase[0], ()):
            found = self.words[start : start + len(phrase)]
            is_unbroken = all(word.item == found[0].item and word.link not in _NEVER_IN_A_PHRASE for word in found[1:])
            if is_unbroken and tuple(word.term for word in found) == phrase:
                yield start

    def _add_item(self, text: str, place: Place) -> None:
        for run in _BREAK.split(text):
            link = ","
            for word in split_words(run):
                if is_filler(word):
                    link = word if link in ("", ",") or word in (*TOWARDS, "from") else link
                    continue
                stem = term(word)
                self._starts[stem].append(len(self.words))
                self.words.append(Word(word, stem, self._is_general(stem), place, self._sentence, self._item, link))
                link = ""
        self._item += 1
