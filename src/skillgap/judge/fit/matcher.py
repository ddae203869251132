"""Picks the skills that are worth a close reading for a query, measures them and ranks them."""

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from operator import mul

from skillgap.errors import ServiceError
from skillgap.formats.settings import Settings
from skillgap.host.deadline import time_left, time_limit
from skillgap.host.embedding import Embedder, Vector
from skillgap.host.environment import model_switched_off
from skillgap.judge.fit.description import Profile, WordIndex
from skillgap.judge.fit.features import Match, Overlap, features_of, is_phrase_of_the_query, match_of, word_grade
from skillgap.judge.fit.query import Reading, plain_query, query_reader
from skillgap.judge.fit.ranker import Measured, place_in_order, shipped_rankers
from skillgap.judge.fit.words import Phrase, terms
from skillgap.model.skills import LOWEST_USEFUL_FIT, Fit, Skill
from skillgap.vocabulary import Vocabulary, load_vocabulary

NEAREST = 20
RUNNERS_UP = 10
_GENERAL_WORD_WEIGHT = 0.4
_MEANING_WEIGHT = 3
_BM25_WEIGHT = 1.5
_MOST_TERMS_OF_A_PHRASE = 3
_FURTHER_TERMS_OF_A_SENTENCE = 5
_SENTENCE_FROM = 0.5
_MISMATCHES = (Match.OTHER_SERVICE, Match.REVERSED, Match.PASSING)


class Matcher:
    """With an embedder, it raises ServiceError if the model does not run or time runs out."""

    def __init__(self, skills: Sequence[Skill], vocabulary: Vocabulary, embedder: Embedder | None) -> None:
        self._skills, self._embedder = list(skills), embedder
        self._reader = query_reader(vocabulary)
        self._index = WordIndex(skills)
        self._profiles: dict[int, Profile] = {}

    def rank(self, query: str) -> list[tuple[Skill, Fit]]:
        """Every skill that passes gate 1, then the best few of the rest. Empty if the query names nothing."""
        ranker = shipped_rankers().with_model if self._embedder else shipped_rankers().words_alone
        ranked = ranker.best_first(self.shortlist(query), query)
        useful = sum(fit.score >= LOWEST_USEFUL_FIT for _, fit in ranked)
        return ranked[: useful + RUNNERS_UP]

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
        share = min(1, max(0, len(weights) - _MOST_TERMS_OF_A_PHRASE) / _FURTHER_TERMS_OF_A_SENTENCE)
        return [self._measure(number, readings, meanings[number], bm25[number], share) for number in chosen]

    def _meanings(self, query: str, numbers: Sequence[int]) -> list[float]:
        """The query's cosine similarity to each of these skills; 0 without the model."""
        if self._embedder is None:
            return [0.0] * len(numbers)
        (asked,) = self._embedder.embed([query])
        return [sum(map(mul, asked, self._vectors[number])) for number in numbers]

    @cached_property
    def _vectors(self) -> list[Vector]:
        return self._embedder.embed(self._index.gists) if self._embedder else []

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
            self._profiles[number] = Profile(skill, self._reader.is_general)
        overlaps = (Overlap(reading, self._profiles[number]) for reading in readings)
        matches = {overlap: match_of(overlap) for overlap in overlaps}
        overlap = max(matches, key=lambda overlap: (matches[overlap], word_grade(overlap)))
        match = matches[overlap]
        # The model does not know that `tdd` is `test-driven development`, but the aliases do. The skill's own wording
        # flatters it, so that counts only half.
        if match >= Match.OFFERED and (reworded := overlap.in_its_words()):
            meaning = max(meaning, (meaning + self._meanings(reworded, [number])[0]) / 2)
        features = features_of(overlap, match, meaning, bm25)
        # A skill that publishes to many services can only list them.
        says_all = len(overlap.mentions) > 1 and features.every_word_said
        lists_the_service = match is Match.PASSING and features.service_said and says_all
        # In a few words, a service and a direction are meant. A sentence often names them by the way.
        is_ruled_out = match in _MISMATCHES and share < _SENTENCE_FROM and not lists_the_service
        is_asked_for = match not in _MISMATCHES and is_phrase_of_the_query(overlap)
        return Measured(skill, match, features, share, is_ruled_out, is_asked_for)


class Ranking:
    """For any skills and queries: with the embedding model while it works, and by words alone after."""

    def __init__(self, settings: Settings) -> None:
        self._vocabulary = load_vocabulary(settings)
        self._matchers: dict[tuple[Skill, ...], Matcher] = {}
        self.embedder = Embedder() if settings.model and not model_switched_off() else None
        self.model_problem: str | None = None

    def rank(self, skills: Sequence[Skill], query: str) -> list[tuple[Skill, Fit]]:
        if not skills:
            return []
        try:
            # The model gets half of the time, so that a slow one leaves enough to finish without it.
            with time_limit(time_left() / 2):
                return self._matcher(skills).rank(query)
        except ServiceError as error:
            self.model_problem = f"Matched by words alone, without the embedding model: {error}."
            self.embedder, self._matchers = None, {}
            return self._matcher(skills).rank(query)

    def phrases(self, query: str) -> tuple[list[Phrase], list[Phrase]]:
        return query_reader(self._vocabulary).phrases(query)

    def _matcher(self, skills: Sequence[Skill]) -> Matcher:
        if (key := tuple(skills)) not in self._matchers:
            self._matchers[key] = Matcher(skills, self._vocabulary, self.embedder)
        return self._matchers[key]
