"""Joins what the words and the model say into one gap fit, with its reason."""

from skillgap.judge.fit.by_words import Match, WordGrade
from skillgap.model import Fit

_BY_WORDS = {
    Match.PURPOSE: (5, "Its name or description gives {} as its main purpose."),
    Match.REWORDED: (4, "It describes {} in other words."),
    Match.OFFERED: (4, "It offers {} among other things."),
    Match.OTHER_ACTION: (3, "It is about the subject of {}, but does not name that action."),
    Match.SERVICE_ONLY: (3, "It covers the service in {}, but does not name the rest."),
    Match.SCATTERED: (2, "It has the words of {}, but not as one capability."),
    Match.PASSING: (2, "It mentions {} only in passing."),
    Match.PART: (2, "It covers only a part of {}."),
    Match.OTHER_SERVICE: (1, "It does not name the service in {}."),
    Match.NONE: (1, "It offers nothing specific to {}."),
}


def decide(query: str, words: WordGrade, similarity: float | None) -> Fit:
    score, reason = _BY_WORDS[words.match]
    if similarity is not None and score < 3 and similarity >= 0.55 and words.match is not Match.OTHER_SERVICE:
        score, reason = 3, "Its description is close in meaning to {}."
    return Fit(score, round(words.strength + 1.5 * (similarity or 0), 4), reason.format(f'"{query}"'))
