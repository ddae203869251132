"""Ranks a set of skills for any number of queries."""

from collections.abc import Iterator, Sequence

from skillgap.host.embedding import Embedder
from skillgap.judge.fit.by_words import WordGrade, grade_stranger, grade_words
from skillgap.judge.fit.index import TermIndex
from skillgap.judge.fit.meaning import Meanings
from skillgap.judge.fit.profile import LONGEST_NAME, Profile
from skillgap.judge.fit.query import Lexicon, Reading, plain_query
from skillgap.judge.fit.sentences import MOST_CHARACTERS
from skillgap.judge.fit.verdict import Likeness, decide
from skillgap.model import LOWEST_USEFUL_FIT, Fit, Skill
from skillgap.vocabulary import Vocabulary

RUNNERS_UP = 10


class Matcher:
    """With an embedder, `rank` raises ServiceError if the model does not run or time runs out."""

    def __init__(self, skills: Sequence[Skill], vocabulary: Vocabulary, embedder: Embedder | None) -> None:
        self._skills = sorted(skills, key=lambda skill: (skill.name, skill.origin.name, skill.path))
        self._lexicon = Lexicon(vocabulary)
        self._meanings = Meanings(self._skills, embedder) if embedder else None
        self._profiles: dict[int, Profile] = {}
        self._index = TermIndex(
            f"{skill.name[:LONGEST_NAME]} {skill.title[:LONGEST_NAME]} {skill.description[:MOST_CHARACTERS]}"
            for skill in self._skills
        )

    def rank(self, query: str) -> list[tuple[Skill, Fit]]:
        """Every skill that passes gate 1, then the best few of the rest. Empty if the query names nothing."""
        readings = self._lexicon.read(query)
        if not readings or not self._skills:
            return []
        ranked = list(zip(self._skills, self._fits(plain_query(query), readings), strict=True))
        ranked.sort(key=lambda pair: _order(pair[1]), reverse=True)
        useful = sum(fit.score >= LOWEST_USEFUL_FIT for _, fit in ranked)
        return ranked[: useful + RUNNERS_UP]

    def _fits(self, query: str, readings: list[Reading]) -> Iterator[Fit]:
        subjects = [concept for reading in readings for concept in reading if concept.is_specific]
        sharing = {n for concept in subjects for phrase in concept.wordings for n in self._index.holders(phrase[0])}
        texts = list(dict.fromkeys([query, *(concept.text for concept in subjects)]))
        similarities = self._meanings.similarities(texts) if self._meanings else None
        as_stranger = [grade_stranger(reading) for reading in readings]

        def fit(number: int, grade: WordGrade) -> Fit:
            if not similarities:
                return decide(query, grade, None)
            to_unsaid = min((similarities[text][number] for text in grade.unsaid), default=None)
            return decide(query, grade, Likeness(similarities[query][number], to_unsaid))

        for number in range(len(self._skills)):
            grades = [grade_words(r, self._profile(number)) for r in readings] if number in sharing else as_stranger
            yield max((fit(number, grade) for grade in grades), key=_order)

    def _profile(self, number: int) -> Profile:
        if number not in self._profiles:
            skill = self._skills[number]
            self._profiles[number] = Profile(skill.name, skill.title, skill.description, self._lexicon.is_general)
        return self._profiles[number]


def _order(fit: Fit) -> tuple[int, float]:
    return fit.score, fit.relevance
