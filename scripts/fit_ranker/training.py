"""From examples to weights and thresholds."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from fit_ranker.labels import WRONG, Example
from skillgap.errors import InputError
from skillgap.judge.fit.features import Features
from skillgap.judge.fit.ranker import Measured, Ranker, Regression

Numbers = NDArray[np.float64]

# Each threshold is the lowest at which the best skills that reach it are this precise.
PHRASE_PRECISION = 0.905
SENTENCE_PRECISION = 0.82

_CONTENDERS = 5
_ROUNDS = 3
_NEWTON_STEPS = 12
_SHRINKAGE = 0.1
_DIGITS = 3


def train(examples: Sequence[Example]) -> Ranker:
    """Only the first few skills of a query matter, so each round learns from those that the last one put first."""
    start = Regression(0, dict.fromkeys(Features._fields, 1), shown_from=0)
    ranker = Ranker(start, start)
    for _ in range(_ROUNDS):
        ranker = _fit_weights(examples, ranker)
    return _with_thresholds(examples, ranker)


def _contenders(example: Example, ranker: Ranker) -> list[Measured]:
    possible = (measured for measured in example.shortlist if not measured.is_ruled_out)
    return sorted(possible, key=ranker.chance, reverse=True)


def _fit_weights(examples: Sequence[Example], ranker: Ranker) -> Ranker:
    rows, worths, emphases = [], [], []
    for example in examples:
        for place, measured in enumerate(_contenders(example, ranker)[:_CONTENDERS], 1):
            values = np.array([1, *measured.features])
            rows.append(np.concatenate([(1 - measured.sentence_share) * values, measured.sentence_share * values]))
            worths.append(example.worths[measured.skill])
            emphases.append(1 / place)
    if not rows:
        raise InputError("there are too few queries that share anything with a skill to learn from")
    is_bias = np.array([True, *(False for _ in Features._fields)] * 2)
    weights = _regress(np.array(rows), np.array(worths), np.array(emphases), may_be_negative=is_bias)
    phrase, sentence = (
        Regression(bias, dict(zip(Features._fields, rest, strict=True)), shown_from=0)
        for bias, *rest in weights.round(_DIGITS).reshape(2, -1).tolist()
    )
    return Ranker(phrase, sentence)


def _regress(rows: Numbers, worths: Numbers, emphases: Numbers, may_be_negative: NDArray[np.bool_]) -> Numbers:
    """A feature that would count against a skill is left out, the worst first: it only fits a quirk of the labels."""
    used = np.ones(len(may_be_negative), bool)
    while True:
        weights = np.zeros(len(used))
        weights[used] = _logistic_regression(rows[:, used], worths, emphases)
        limited = np.where(may_be_negative, 0, weights)
        if limited.min() >= 0:
            return weights
        used[limited.argmin()] = False


def _logistic_regression(rows: Numbers, worths: Numbers, emphases: Numbers) -> Numbers:
    """By Newton's method, with a small penalty on large weights."""
    weights = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (emphases * (chances - worths)) + _SHRINKAGE * weights
        curvature = (rows.T * emphases * chances * (1 - chances)) @ rows + _SHRINKAGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, slope)
    return weights


def _with_thresholds(examples: Sequence[Example], ranker: Ranker) -> Ranker:
    def threshold(sentence_share: float, precision: float) -> float:
        tops = []
        for example in examples:
            for top in _contenders(example, ranker)[:1]:
                if top.sentence_share == sentence_share:
                    tops.append((ranker.chance(top), example.worths[top.skill] > WRONG))
        return lowest_threshold(tops, precision)

    phrase, sentence = threshold(0, PHRASE_PRECISION), threshold(1, SENTENCE_PRECISION)
    return Ranker(replace(ranker.phrase, shown_from=phrase), replace(ranker.sentence, shown_from=sentence))


def lowest_threshold(tops: Sequence[tuple[float, bool]], precision: float) -> float:
    """The lowest chance from which that share of the tops is good. If there is none: 1, which no skill reaches."""
    lowest, good = 1.0, 0
    for count, (chance, is_good) in enumerate(sorted(tops, reverse=True), 1):
        good += is_good
        if good >= precision * count:
            lowest = chance
    return round(lowest, _DIGITS)
