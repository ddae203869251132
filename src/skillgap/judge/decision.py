"""Ranks the candidates and decides the mode."""

from collections.abc import Sequence

from skillgap.formats.settings import OWN_CATALOG
from skillgap.model import BEST_FIT, Candidate, Decision, Gap, Mode

TOP = 3
BEST_DROPPED = 10


def top_three(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    def rank(c: Candidate) -> tuple[int, int, bool, float, str, str, str]:
        return -c.sum, -c.fit.score, not c.trusted, -c.fit.relevance, c.skill.name, c.skill.origin.name, c.skill.path

    return tuple(sorted((candidate for candidate in candidates if not candidate.drop), key=rank)[:TOP])


def best_of_the_rest(candidates: Sequence[Candidate], top: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """The best-fitting ones outside the top, each with the reason that it is not there."""
    rest = sorted((c for c in candidates if c not in top), key=lambda c: (-c.fit.score, -c.fit.relevance))
    return tuple(c if c.drop else c.dropping("rank", "ranked below the top three") for c in rest[:BEST_DROPPED])


def qualifies(candidate: Candidate) -> bool:
    return candidate.fit.score == BEST_FIT and candidate.trusted


def decide_mode(gap: Gap, candidates: Sequence[Candidate]) -> Decision:
    top = top_three(candidates)
    if not top:
        return Decision(Mode.EMPTY)
    if not qualifies(top[0]):
        return Decision(Mode.OK_CANDIDATES, top)
    for own in candidates:
        is_the_gap = (gap.skill or "").lower() == own.skill.name.lower()
        if own.drop == "inventory" and own.fit.score == BEST_FIT and not is_the_gap:
            return Decision(Mode.OK_CANDIDATES, top, f"{OWN_CATALOG} already has {own.skill.name} for this")
    return Decision(Mode.OK_INSTALLED, top)
