"""Ranks skills with the embedding model while it works, and by words alone once it does not."""

from collections.abc import Sequence

from skillgap.errors import ServiceError
from skillgap.formats.settings import Settings
from skillgap.host.deadline import time_left, time_limit
from skillgap.host.embedding import Embedder
from skillgap.host.environment import model_switched_off
from skillgap.judge.fit import Matcher
from skillgap.judge.fit.query import query_reader
from skillgap.judge.fit.words import Phrase
from skillgap.model import Fit, Skill
from skillgap.vocabulary import load_vocabulary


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
