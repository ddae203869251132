"""Picks the skills that are worth a close reading for a query, and measures them."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul

from skillgap.host.embedding import Embedder, Vector
from skillgap.judge.fit.by_words import Match, is_phrase_of_the_query, match_of, word_grade
from skillgap.judge.fit.description import Profile
from skillgap.judge.fit.features import Features, features_of
from skillgap.judge.fit.overlap import Overlap
from skillgap.judge.fit.prepared import WordIndex, prepare
from skillgap.judge.fit.query import Reading, plain_query, query_reader
from skillgap.judge.fit.words import terms
from skillgap.model.skills import Skill
from skillgap.vocabulary import Vocabulary

NEAREST = 20
_GENERAL_WORD_WEIGHT = 0.4
_MEANING_WEIGHT = 3
_BM25_WEIGHT = 1.5
_MOST_TERMS_OF_A_PHRASE = 3
_FEWEST_TERMS_OF_A_SENTENCE = 8


@dataclass(frozen=True)
class Measured:
    skill: Skill
    match: Match
    features: Features
    sentence_share: float
    """0 for a query of a few words, 1 for a whole sentence, and in between for the rest."""
    is_phrase_of_the_query: bool
    says_all_of_several_words: bool
    """The query has several words, and the skill says them all."""


class Shortlister:
    def __init__(self, skills: Sequence[Skill], vocabulary: Vocabulary, embedder: Embedder | None) -> None:
        self._skills = list(skills)
        self._reader = query_reader(vocabulary)
        prepared = prepare(self._skills)
        self._index = WordIndex(prepared)
        self._embedder, self._gists = embedder, [each.gist for each in prepared]
        self._profiles: dict[int, Profile] = {}

    def shortlist(self, query: str) -> list[Measured]:
        """Every skill that says all of the query's subjects, and the nearest of the others."""
        readings = self._reader.read(query)
        if not readings or not self._skills:
            return []
        words = plain_query(query)
        weights = {term: _GENERAL_WORD_WEIGHT if self._reader.is_general(term) else 1 for term in terms(words)}
        meanings = self._meanings(words, range(len(self._skills)))
        bm25 = self._index.bm25(weights)
        shares = self._shares_of_subjects(readings)

        def farthest_last(number: int) -> tuple[float, tuple[str, str, str]]:
            near = _MEANING_WEIGHT * meanings[number] + _BM25_WEIGHT * bm25[number] + shares.get(number, 0)
            return -near, place_in_order(self._skills[number])

        say_all = [number for number, share in shares.items() if share == 1]
        others = (number for number in range(len(self._skills)) if shares.get(number) != 1)
        chosen = [*say_all, *heapq.nsmallest(NEAREST, others, key=farthest_last)]
        share = _sentence_share(len(weights))
        return [self._measure(number, readings, meanings[number], bm25[number], share) for number in chosen]

    def _meanings(self, query: str, numbers: Sequence[int]) -> list[float]:
        """The query's cosine similarity to each of these skills; 0 without the model."""
        if self._embedder is None:
            return [0.0] * len(numbers)
        (asked,) = self._embedder.embed([query])
        return [sum(map(mul, asked, self._vectors[number])) for number in numbers]

    @cached_property
    def _vectors(self) -> list[Vector]:
        return self._embedder.embed(self._gists) if self._embedder else []

    def _shares_of_subjects(self, readings: list[Reading]) -> dict[int, float]:
        """By skill, the share of the subjects that it says, in the reading that suits it best."""
        shares: dict[int, float] = {}
        subjects = [[concept for concept in reading if concept.is_specific] for reading in readings]
        wordings = {concept.text: concept.wordings for concepts in subjects for concept in concepts}
        holders = {text: self._index.holders(phrases) for text, phrases in wordings.items()}
        for concepts in subjects:
            for number, count in Counter(number for concept in concepts for number in holders[concept.text]).items():
                shares[number] = max(shares.get(number, 0), count / len(concepts))
        return shares

    def _measure(self, number: int, readings: list[Reading], meaning: float, bm25: float, share: float) -> Measured:
        skill = self._skills[number]
        if number not in self._profiles:
            self._profiles[number] = Profile(skill.name, skill.title, skill.description, self._reader.is_general)
        overlaps = (Overlap(reading, self._profiles[number]) for reading in readings)
        overlap = max(overlaps, key=lambda overlap: (match_of(overlap), word_grade(overlap)))
        match = match_of(overlap)
        # The model does not know that `tdd` is `test-driven development`, but the aliases do. The skill's own wording
        # flatters it, so that counts only half.
        if match >= Match.OFFERED and (reworded := overlap.in_its_words()):
            meaning = max(meaning, (meaning + self._meanings(reworded, [number])[0]) / 2)
        features = features_of(overlap, match, meaning, bm25)
        says_all = len(overlap.mentions) > 1 and bool(features.every_word_said)
        return Measured(skill, match, features, share, is_phrase_of_the_query(overlap), says_all)


def place_in_order(skill: Skill) -> tuple[str, str, str]:
    """Decides between equals, however the catalogs were listed."""
    return skill.name, skill.origin.name, skill.path


def _sentence_share(term_count: int) -> float:
    share = (term_count - _MOST_TERMS_OF_A_PHRASE) / (_FEWEST_TERMS_OF_A_SENTENCE - _MOST_TERMS_OF_A_PHRASE)
    return min(1, max(0, share))
