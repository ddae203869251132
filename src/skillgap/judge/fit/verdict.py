"""Joins what the words and the model say into one gap fit, with its reason."""

from dataclasses import dataclass

from skillgap.judge.fit.by_words import Match, WordGrade
from skillgap.model import BEST_FIT, LOWEST_USEFUL_FIT, Fit

_BY_WORDS = {
    Match.PURPOSE: (5, "Its name or description gives {} as its main purpose."),
    Match.OFFERED: (4, "It offers {} among other things."),
    Match.REWORDED: (4, "It describes {} in related words."),
    Match.DETAIL: (3, "It is about a part of {}, and names the rest as a detail."),
    Match.OTHER_ACTION: (3, "It is about the subject of {}, but does not name that use."),
    Match.SERVICE_ONLY: (3, "It covers the service in {}, but does not name the rest."),
    Match.SCATTERED: (2, "It has the words of {}, but not as one capability."),
    Match.PART: (2, "It covers only a part of {}."),
    Match.PASSING: (2, "It mentions {} only in passing."),
    Match.REVERSED: (2, "It goes the opposite way to {}."),
    Match.OTHER_SERVICE: (1, "It does not name the service in {}."),
    Match.NONE: (1, "It offers nothing specific to {}."),
}
_DOUBTED = (2, "It has words of {}, but its description is about something else.")
_CLOSE = (3, "Its description is close in meaning to {}.")
_SAME_MEANING = (4, "Its description says {} in other words.")

# Cosine similarities. They are absolute, so that a score does not depend on the other skills.
_DOUBTED_BELOW = {
    Match.OFFERED: 0.2,
    Match.REWORDED: 0.12,
    Match.DETAIL: 0.3,
    Match.OTHER_ACTION: 0.4,
    Match.SERVICE_ONLY: 0.3,
}
_CLOSE_FROM = {Match.SCATTERED: 0.42, Match.PART: 0.45, Match.NONE: 0.5}
_UNRELATED_BELOW = 0.15
_MEAN_CLOSE_FROM = 0.39
_MEAN_SAME_FROM = 0.55
_MEANING_WEIGHT = 1.5


@dataclass(frozen=True)
class Likeness:
    """How close a skill is in meaning."""

    to_query: float
    to_unsaid: float | None
    """To the farthest subject that it does not mention. One shared word alone can make `to_query` high."""


def decide(query: str, words: WordGrade, likeness: Likeness | None) -> Fit:
    score, reason = _BY_WORDS[words.match]
    relevance = words.strength
    if likeness:
        relevance += _MEANING_WEIGHT * likeness.to_query
        if score < BEST_FIT:
            score, reason = _second_opinion(words.match, likeness) or (score, reason)
    return Fit(score, round(relevance, 4), reason.format(f'"{query}"'))


def _second_opinion(match: Match, likeness: Likeness) -> tuple[int, str] | None:
    if _BY_WORDS[match][0] >= LOWEST_USEFUL_FIT:
        return _DOUBTED if likeness.to_query < _DOUBTED_BELOW[match] else None
    if match not in _CLOSE_FROM or likeness.to_query < _CLOSE_FROM[match]:
        return None
    if likeness.to_unsaid is None:
        return _CLOSE
    if likeness.to_unsaid < _UNRELATED_BELOW:
        return None
    mean = (likeness.to_query + likeness.to_unsaid) / 2
    if mean >= _MEAN_SAME_FROM:
        return _SAME_MEANING
    return _CLOSE if mean >= _MEAN_CLOSE_FROM else None
