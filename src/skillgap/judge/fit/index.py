"""Finds the skills that hold a query's words, and weighs them by BM25."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from skillgap.judge.fit.prepared import Prepared
from skillgap.judge.fit.words import Phrase

# BM25's usual k1 and b. The lengths are fixed, not the catalog's averages, so that no skill changes another's score.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.75
_USUAL_TERMS = 150
_MOST_REPEATS = 3


class WordIndex:
    """Skills are known by their numbers in the sequence given."""

    def __init__(self, skills: Sequence[Prepared]) -> None:
        self._descriptions = _Texts(skill.description_terms for skill in skills)
        self._keywords = _Texts(skill.keyword_terms for skill in skills)
        self._lengths = list(map(int.__add__, self._descriptions.lengths, self._keywords.lengths))

    def holders(self, wordings: Iterable[Phrase]) -> set[int]:
        """The skills whose name or description has any of the wordings."""
        return {number for phrase in wordings for number in self._descriptions.counts(phrase)}

    def bm25(self, weights: Mapping[str, float]) -> list[float]:
        """Each skill's score for a query's terms and their weights."""
        scores = [0.0] * len(self._lengths)
        # A longer query can score more, but not in proportion: no skill says all of a long one.
        scale = math.sqrt(sum(weights.values()))
        for term, weight in weights.items():
            for number, count in (self._descriptions.counts((term,)) + self._keywords.counts((term,))).items():
                scores[number] += weight / scale * _saturated(count, self._lengths[number] / _USUAL_TERMS)
        return scores


class _Texts:
    """A text for each skill, joined into one string. That loads faster than a table of terms, and searches as fast."""

    def __init__(self, texts: Iterable[str]) -> None:
        # With a space on both sides of every term, a search finds only whole ones.
        listed = [f" {text} " if text else " " for text in texts]
        self.lengths = [text.count(" ") - 1 for text in listed]
        self._ends = list(accumulate(map(len, listed)))
        self._joined = "".join(listed)

    def counts(self, phrase: Phrase) -> Counter[int]:
        wanted, counts, at = f" {' '.join(phrase)} ", Counter[int](), -1
        while (at := self._joined.find(wanted, at + 1)) >= 0:
            counts[bisect_right(self._ends, at)] += 1
        return counts


def _saturated(count: int, relative_length: float) -> float:
    """Beyond a few times, repeating a word gains nothing."""
    count = min(count, _MOST_REPEATS)
    return count / (count + _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length))
