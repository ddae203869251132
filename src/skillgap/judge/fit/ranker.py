"""The trained part: a logistic regression over the features. `scripts/fit-ranker` writes its numbers."""

import math
from functools import cache
from operator import mul
from pathlib import Path

import msgspec

from skillgap.judge.fit.by_words import Match
from skillgap.judge.fit.features import Features
from skillgap.judge.fit.shortlist import Measured
from skillgap.model.skills import BEST_FIT, LOWEST_USEFUL_FIT

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_LIKELY_FROM = 0.75
# For a 5 the words must say all of the query. The less prominently they do, the surer the ranker must be.
_BEST_FROM = {Match.PURPOSE: 0.62, Match.PLAINLY_OFFERED: 0.86}
# Words alone know nothing of sense, so their chance can neither vouch for an offer nor say much against a purpose.
_BEST_FROM_WITHOUT_MODEL = {Match.PURPOSE: 0.5}
# The model knows little slang and none of the operator's own words, so it cannot hide a skill's main purpose.
_LOWEST_SCORE = {Match.PURPOSE: LOWEST_USEFUL_FIT, Match.NONE: 1, Match.OTHER_SERVICE: 1}
_SENTENCE_FROM = 0.5
_RULED_OUT = (Match.OTHER_SERVICE, Match.REVERSED, Match.PASSING)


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
        return 1 / (1 + math.exp(-_blend(phrase, sentence, measured)))

    def score(self, measured: Measured, chance: float) -> int:
        best_from = _BEST_FROM if self.phrase.weights["meaning"] else _BEST_FROM_WITHOUT_MODEL
        if chance >= best_from.get(measured.match, math.inf):
            return BEST_FIT
        if is_ruled_out(measured) or chance < _blend(self.phrase.shown_from, self.sentence.shown_from, measured):
            is_asked_for = measured.is_phrase_of_the_query and measured.match not in _RULED_OUT
            return LOWEST_USEFUL_FIT if is_asked_for else _LOWEST_SCORE.get(measured.match, 2)
        return 4 if measured.match >= Match.OFFERED or chance >= _LIKELY_FROM else LOWEST_USEFUL_FIT


class Rankers(msgspec.Struct, frozen=True):
    with_model: Ranker
    words_alone: Ranker


def is_ruled_out(measured: Measured) -> bool:
    """In a few words, a service and a direction are meant. A sentence often names them by the way."""
    # A skill that publishes to many services can only list them.
    if measured.match is Match.PASSING and measured.features.service_said and measured.says_all_of_several_words:
        return False
    return measured.match in _RULED_OUT and measured.sentence_share < _SENTENCE_FROM


@cache
def shipped_rankers() -> Rankers:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Rankers)


def _blend(for_a_phrase: float, for_a_sentence: float, measured: Measured) -> float:
    return for_a_phrase + measured.sentence_share * (for_a_sentence - for_a_phrase)
