"""Finds the own skills that work with a service, though only their bodies name it."""

import re
from collections.abc import Sequence

from skillgap.judge.fit.words import content_words
from skillgap.judge.obstacle import domains_for
from skillgap.layouts.installed import OwnSkill
from skillgap.model import BEST_FIT, Fit
from skillgap.vocabulary import read_words

_CHARACTERS_PER_MENTION = 1500
"""A text that names a thing this often is about it."""
_FEW_SKILLS = 3
_SHARE_OF_SKILLS = 0.05
"""Words that more skills have are everyday words of this repository, and name no service."""


def fits_by_body(query: str, skills: Sequence[OwnSkill]) -> dict[str, Fit]:
    """By the skill's name. The one that says most of the subject comes first."""
    words = [word for word in content_words(query) if word != "api"]
    if set(words) <= read_words("general"):
        return {}
    phrase = re.compile(r"(?<![^\W_])" + r"[\s_-]?".join(map(re.escape, words)) + r"s?(?![^\W_])")
    texts = ((own, own.text.lower()) for own in skills)
    counts = {own: count for own, text in texts if words[0] in text and (count := len(phrase.findall(text)))}
    if len(counts) > max(_FEW_SKILLS, _SHARE_OF_SKILLS * len(skills)):
        return {}
    fits = {}
    for own in sorted(counts, key=lambda own: -counts[own]):
        if domains_for("".join(words), own.files):
            fits[own.name] = Fit(BEST_FIT, 0, f'Its instructions call the service of "{query}".')
        elif counts[own] * _CHARACTERS_PER_MENTION >= len(own.text):
            fits[own.name] = Fit(BEST_FIT, 0, f'Its instructions deal with "{query}".')
    return fits
