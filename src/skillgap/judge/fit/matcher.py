"""Ranks a set of skills for any number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from skillgap.host.embedding import Embedder, Vectors
from skillgap.judge.fit.by_words import Match, WordGrade, grade_words
from skillgap.judge.fit.profile import MOST_CHARACTERS, Profile, affirmed_sentences
from skillgap.judge.fit.query import MOST_WORDS, Lexicon, Reading
from skillgap.judge.fit.verdict import decide
from skillgap.judge.fit.words import split_words, terms
from skillgap.model import LOWEST_USEFUL_FIT, Fit, Skill
from skillgap.vocabulary import Vocabulary

RUNNERS_UP = 10


class Matcher:
    def __init__(self, skills: Sequence[Skill], vocabulary: Vocabulary, embedder: Embedder | None) -> None:
        self._skills = sorted(skills, key=lambda skill: (skill.name, skill.origin.name, skill.path))
        self._lexicon = Lexicon(vocabulary)
        self._embedder = embedder
        self._profiles: dict[int, Profile] = {}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, skill in enumerate(self._skills):
            for term in set(terms(f"{skill.name} {skill.title} {skill.description[:MOST_CHARACTERS]}")):
                self._holders[term].append(number)

    def rank(self, query: str) -> list[tuple[Skill, Fit]]:
        """Every skill that passes gate 1, then the best few of the rest."""
        readings = self._lexicon.read(query)
        if not readings or not self._skills:
            return []
        shown = " ".join(split_words(query)[:MOST_WORDS])
        similarities = self._similarities(shown)
        sharing = self._sharing_a_term(readings)
        ranked = []
        for number, skill in enumerate(self._skills):
            grades = [WordGrade(Match.NONE, 0)]
            if number in sharing:
                grades = [grade_words(reading, self._profile(number), self._lexicon) for reading in readings]
            elif any(concept.role.name == "SERVICE" for concept in readings[0]):
                grades = [WordGrade(Match.OTHER_SERVICE, 0)]
            ranked.append((skill, max((decide(shown, grade, similarities[number]) for grade in grades), key=_order)))
        ranked.sort(key=lambda pair: _order(pair[1]), reverse=True)
        useful = sum(fit.score >= LOWEST_USEFUL_FIT for _, fit in ranked)
        return ranked[: useful + RUNNERS_UP]

    def _sharing_a_term(self, readings: list[Reading]) -> set[int]:
        phrases = {p for reading in readings for concept in reading if concept.is_specific for p in concept.wordings}
        return {number for phrase in phrases for number in self._holders.get(phrase[0], ())}

    def _profile(self, number: int) -> Profile:
        if number not in self._profiles:
            skill = self._skills[number]
            self._profiles[number] = Profile(skill.name, skill.title, skill.description)
        return self._profiles[number]

    def _similarities(self, query: str) -> Sequence[float | None]:
        if not self._embedder:
            return [None] * len(self._skills)
        return list((self._vectors @ self._embedder.embed([query])[0]).tolist())

    @cached_property
    def _vectors(self) -> Vectors:
        assert self._embedder
        return self._embedder.embed([_model_text(skill) for skill in self._skills])


def _model_text(skill: Skill) -> str:
    return ". ".join([" ".join(split_words(skill.name)), *affirmed_sentences(skill.description)])


def _order(fit: Fit) -> tuple[int, float]:
    return fit.score, fit.relevance
