"""Ranks skills for any number of queries: with the embedding model while it works, and by words alone after."""

from collections.abc import Iterable, Sequence

from skillgap.errors import ServiceError
from skillgap.formats.settings import Settings
from skillgap.host.deadline import time_left, time_limit
from skillgap.host.embedding import Embedder
from skillgap.host.environment import model_switched_off
from skillgap.judge.fit.by_words import Match
from skillgap.judge.fit.query import plain_query, query_reader
from skillgap.judge.fit.ranker import Ranker, shipped_rankers
from skillgap.judge.fit.shortlist import Measured, Shortlister, place_in_order
from skillgap.judge.fit.words import Phrase
from skillgap.model.skills import BEST_FIT, LOWEST_USEFUL_FIT, Fit, Skill
from skillgap.vocabulary import Vocabulary, load_vocabulary

RUNNERS_UP = 10
_MOST_WORDS_QUOTED = 12

_BEST = "Its name or description plainly says {}."
_OFFERED = "It offers {} among other things."
_LIKELY = "It is close to {}, but does not say it plainly."
_POSSIBLE = "It may help with {}, but does not say all of it."
_DOUBTED_PURPOSE = "It says {}, but may mean it in another sense."
_DOUBTED = "It has the words of {}, but seems to be about something else."
_MISSES = {
    Match.PLAINLY_OFFERED: _DOUBTED,
    Match.OFFERED: _DOUBTED,
    Match.PART: "It covers only a part of {}.",
    Match.PASSING: "It mentions {} only in passing.",
    Match.REVERSED: "It goes the opposite way to {}.",
    Match.NONE: "It offers nothing specific to {}.",
    Match.OTHER_SERVICE: "It does not name the service in {}.",
}


class Matcher:
    """With an embedder, `rank` raises ServiceError if the model does not run or time runs out."""

    def __init__(self, skills: Sequence[Skill], vocabulary: Vocabulary, embedder: Embedder | None) -> None:
        self._shortlister = Shortlister(skills, vocabulary, embedder)
        self._ranker = shipped_rankers().with_model if embedder else shipped_rankers().words_alone

    def rank(self, query: str) -> list[tuple[Skill, Fit]]:
        """Every skill that passes gate 1, then the best few of the rest. Empty if the query names nothing."""
        ranked = best_first(self._shortlister.shortlist(query), self._ranker, query)
        useful = sum(fit.score >= LOWEST_USEFUL_FIT for _, fit in ranked)
        return ranked[: useful + RUNNERS_UP]


def best_first(shortlist: Iterable[Measured], ranker: Ranker, query: str) -> list[tuple[Skill, Fit]]:
    quoted = '"' + " ".join(plain_query(query).split()[:_MOST_WORDS_QUOTED]) + '"'
    fits = []
    for measured in shortlist:
        chance = round(ranker.chance(measured), 4)
        score = ranker.score(measured, chance)
        fits.append((measured.skill, Fit(score, chance, _reason(score, measured.match).format(quoted))))
    return sorted(fits, key=lambda pair: (-pair[1].score, -pair[1].relevance, place_in_order(pair[0])))


def _reason(score: int, match: Match) -> str:
    if score == BEST_FIT:
        return _BEST
    if match is Match.PURPOSE:
        return _DOUBTED_PURPOSE
    if score > LOWEST_USEFUL_FIT:
        return _OFFERED if match >= Match.OFFERED else _LIKELY
    return _POSSIBLE if score == LOWEST_USEFUL_FIT else _MISSES[match]


class Ranking:
    def __init__(self, settings: Settings) -> None:
        self._vocabulary = load_vocabulary(settings)
        self._wants_model = settings.model and not model_switched_off()
        self._matchers: dict[tuple[Skill, ...], Matcher] = {}
        self.embedder: Embedder | None = None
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
            self._wants_model, self.embedder, self._matchers = False, None, {}
            return self._matcher(skills).rank(query)

    def phrases(self, query: str) -> tuple[list[Phrase], list[Phrase]]:
        return query_reader(self._vocabulary).phrases(query)

    def _matcher(self, skills: Sequence[Skill]) -> Matcher:
        if self._wants_model and self.embedder is None:
            self.embedder = Embedder()
        if (key := tuple(skills)) not in self._matchers:
            self._matchers[key] = Matcher(skills, self._vocabulary, self.embedder)
        return self._matchers[key]
