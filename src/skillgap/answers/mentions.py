"""Finds the own skills that work with a service, though only their bodies name it."""

import re
from collections.abc import Sequence

from skillgap.judge.fit.words import content_words
from skillgap.judge.obstacle import domains_for
from skillgap.layouts.installed import OwnSkill
from skillgap.model import BEST_FIT, GOOD_FIT, Fit
from skillgap.vocabulary import read_words

_FEWEST_MENTIONS = 2
_FEW_SKILLS = 3
_SHARE_OF_SKILLS = 0.05
"""Words that more skills have are everyday words of this repository, and name no service."""


def fits_by_body(query: str, skills: Sequence[OwnSkill]) -> dict[str, Fit]:
    """By the skill's name. The one that says most of the subject comes first."""
    words = [word for word in content_words(query) if word not in read_words("general")]
    if not words:
        return {}
    phrase = re.compile(r"(?<![^\W_])" + r"[\s_-]?".join(map(re.escape, words)) + r"s?(?![^\W_])")
    texts = ((own, own.text.lower()) for own in skills)
    counts = {own: count for own, text in texts if words[0] in text and (count := len(phrase.findall(text)))}
    if len(counts) > max(_FEW_SKILLS, _SHARE_OF_SKILLS * len(skills)):
        return {}
    fits = {}
    for own in sorted(counts, key=lambda own: -counts[own]):
        if domains := domains_for(" ".join(words), own.files):
            score = BEST_FIT if len(words) == 1 or f"{''.join(words)}." in min(domains) else GOOD_FIT
            fits[own.name] = Fit(score, 0, f'Its instructions call the service of "{query}".')
        elif counts[own] >= _FEWEST_MENTIONS:
            fits[own.name] = Fit(GOOD_FIT, 0, f'Its instructions deal with "{query}".')
    return fits
