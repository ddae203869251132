"""Ranks the candidates and the answers, and decides the mode."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from skillgap.model.answers import Answer, Search
from skillgap.model.runs import Decision, Mode
from skillgap.model.skills import BEST_FIT, GOOD_FIT, Candidate

TOP = 3
BEST_DROPPED = 10


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    def rank(c: Candidate) -> tuple[int, int, bool, float, str, str, str]:
        return -c.sum, -c.fit.score, not c.trusted, -c.fit.relevance, c.skill.name, c.skill.origin.name, c.skill.path

    return sorted(candidates, key=rank)


def top_three(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    return tuple(best_first(candidate for candidate in candidates if not candidate.drop)[:TOP])


def best_of_the_rest(candidates: Sequence[Candidate], top: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """The best-fitting ones outside the top, each with the reason that it is not there."""
    rest = sorted((c for c in candidates if c not in top), key=lambda c: (-c.fit.score, -c.fit.relevance))
    return tuple(c if c.drop else c.dropping("rank", "ranked below the top three") for c in rest[:BEST_DROPPED])


def in_order(answers: Sequence[Answer]) -> tuple[Answer, ...]:
    """The best fit, and of equal fits what costs the operator least.

    Where all are weak, it matters more which is right at all, so the likeliest kind leads. Beside a good answer, a
    weak one is kept only as one of the catalogs' top three.
    """
    if all(answer.fit < GOOD_FIT for answer in answers):
        return tuple(sorted(answers, key=lambda a: -max(b.relevance for b in answers if b.kind == a.kind)))
    kept = (answer for answer in answers if answer.fit >= GOOD_FIT or answer.kind == "install")
    return tuple(sorted(kept, key=lambda answer: (-answer.fit, _cost(answer))))


def _cost(answer: Answer) -> int:
    # A catalog's skill that lacks a key costs an install and an account.
    kind = "key and install" if answer.kind == "key" and answer.candidate else answer.kind
    return ("enable", "key", "upstream", "update", "install", "key and install").index(kind)


def three_of(groups: Sequence[Sequence[Answer]]) -> tuple[Answer, ...]:
    """The best of each group before the second of any, and no news twice. They stay in their order."""
    by_turns = filter(None, chain.from_iterable(zip_longest(*groups)))
    first_of_each: dict[str, Answer] = {}
    for answer in by_turns:
        first_of_each.setdefault(answer.subject, answer)
    chosen = list(first_of_each.values())[:TOP]
    return tuple(answer for answer in chain.from_iterable(groups) if answer in chosen)


def three_best(answers: Sequence[Answer]) -> tuple[Answer, ...]:
    """Of one gap's answers. Good ones of different kinds give the operator more of a choice."""
    good = [answer for answer in answers if answer.fit >= GOOD_FIT]
    varied = three_of([[a for a in good if a.kind == kind] for kind in dict.fromkeys(a.kind for a in good)])
    chosen = [*varied, *(answer for answer in answers if answer.fit < GOOD_FIT)][:TOP]
    return tuple(answer for answer in answers if answer in chosen)


def qualifies(candidate: Candidate) -> bool:
    return candidate.fit.score == BEST_FIT and candidate.trusted


def decide_mode(search: Search) -> Decision:
    top = top_three(search.candidates)
    if not search.answers:
        return Decision(Mode.EMPTY)
    if not top or not qualifies(top[0]):
        return Decision(Mode.OK_CANDIDATES, top)
    obstacle = _why_not_install(search, top[0])
    return Decision(Mode.OK_CANDIDATES if obstacle else Mode.OK_INSTALLED, top, obstacle)


def _why_not_install(search: Search, winner: Candidate) -> str | None:
    best = next(
        (answer for answer in search.answers if answer.kind == "enable" and answer.fit == BEST_FIT), search.answers[0]
    )
    if search.held_back:
        return search.held_back
    if best.kind != "install":
        return f"{best.source or 'this repository'} already has {best.skill or 'a way'} for this"
    if search.gap.issues and not search.gap.may_install:
        return "the issue's author is no owner, member or collaborator"
    if not search.gap.may_install:
        return "the signs of this gap are too weak for more than a suggestion"
    return winner.caution
