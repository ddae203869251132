"""A skill's name and description as a row of words that can be searched for phrases."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from skillgap.judge.fit.description import ITEM_END, Place, affirmed_sentences, passages
from skillgap.judge.fit.words import TOWARDS, Phrase, is_filler, split_words, term, terms

LONGEST_NAME = 200
# `images and text` and `audio from text` are not `image to text` and `audio to text`.
_NEVER_IN_A_PHRASE = ("and", "or", "from")
_BREAK = re.compile(r"[()/:&+\u2013\u2014](?<!c\+)(?<!c\+\+)| - ")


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
