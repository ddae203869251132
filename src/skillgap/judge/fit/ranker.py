"""The trained part: a logistic regression over the features. `scripts/fit-ranker` writes its numbers."""

import math
from collections.abc import Iterable
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

import msgspec

from skillgap.judge.fit.features import Features, Match
from skillgap.judge.fit.query import plain_query
from skillgap.model.skills import BEST_FIT, GOOD_FIT, LOWEST_USEFUL_FIT, Fit, Skill

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_LIKELY_FROM = 0.75
# For a 5 the words must say all of the query. The less prominently they do, the surer the ranker must be.
_BEST_FROM = {Match.PURPOSE: 0.62, Match.PLAINLY_OFFERED: 0.86}
# Words alone know nothing of sense, so their chance can neither vouch for an offer nor say much against a purpose.
_BEST_FROM_WITHOUT_MODEL = {Match.PURPOSE: 0.5}
_MOST_WORDS_QUOTED = 12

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


class Measured(NamedTuple):
    skill: Skill
    match: Match
    features: Features
    sentence_share: float
    """0 for a query of a few words, 1 for a whole sentence, and in between for the rest."""
    is_ruled_out: bool
    """By its words, whatever the chance."""
    is_asked_for: bool
    """Its words earn it a showing, whatever the chance."""

    def blend(self, for_a_phrase: float, for_a_sentence: float) -> float:
        return for_a_phrase + self.sentence_share * (for_a_sentence - for_a_phrase)


class Regression(msgspec.Struct, frozen=True):
    bias: float
    weights: dict[str, float]
    """By the name of the feature."""
    shown_from: float
    """The chance from which a skill is worth showing."""

    def log_odds(self, features: Features) -> float:
        weights = (self.weights[name] for name in Features._fields)
        return self.bias + math.fsum(map(mul, weights, features))


class Ranker(msgspec.Struct, frozen=True):
    """Other things count for a few words than for a whole sentence. A query in between gets a blend of both."""

    phrase: Regression
    sentence: Regression

    def chance(self, measured: Measured) -> float:
        """That the skill does what the query asks for."""
        phrase, sentence = self.phrase.log_odds(measured.features), self.sentence.log_odds(measured.features)
        return 1 / (1 + math.exp(-measured.blend(phrase, sentence)))

    def best_first(self, shortlist: Iterable[Measured], query: str) -> list[tuple[Skill, Fit]]:
        quoted = '"' + " ".join(plain_query(query).split()[:_MOST_WORDS_QUOTED]) + '"'
        fits = []
        for measured in shortlist:
            chance = round(self.chance(measured), 4)
            score, reason = self._score(measured, chance)
            fits.append((measured.skill, Fit(score, chance, reason.format(quoted))))
        return sorted(fits, key=lambda pair: (-pair[1].score, -pair[1].relevance, place_in_order(pair[0])))

    def _score(self, measured: Measured, chance: float) -> tuple[int, str]:
        match = measured.match
        best_from = _BEST_FROM if self.phrase.weights["meaning"] else _BEST_FROM_WITHOUT_MODEL
        if chance >= best_from.get(match, math.inf):
            return BEST_FIT, "Its name or description plainly says {}."
        shown_from = measured.blend(self.phrase.shown_from, self.sentence.shown_from)
        is_shown = chance >= shown_from and not measured.is_ruled_out
        # The model knows little slang and none of the operator's own words, so it cannot hide a skill's main purpose.
        if match is Match.PURPOSE:
            return GOOD_FIT if is_shown else LOWEST_USEFUL_FIT, "It says {}, but may mean it in another sense."
        if is_shown and match >= Match.OFFERED:
            return GOOD_FIT, "It offers {} among other things."
        if is_shown and chance >= _LIKELY_FROM:
            return GOOD_FIT, "It is close to {}, but does not say it plainly."
        if is_shown or measured.is_asked_for:
            return LOWEST_USEFUL_FIT, "It may help with {}, but does not say all of it."
        return 1 if match <= Match.NONE else 2, _MISSES[match]


class Rankers(msgspec.Struct, frozen=True):
    with_model: Ranker
    words_alone: Ranker


@cache
def shipped_rankers() -> Rankers:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Rankers)


def place_in_order(skill: Skill) -> tuple[str, str, str]:
    """Decides between equals, however the catalogs were listed."""
    return skill.name, skill.origin.name, skill.path
