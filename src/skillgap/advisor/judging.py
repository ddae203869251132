"""The second call: the advisor may reorder the answers that the rules would give, or veto any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from skillgap.advisor.consultation import Consultation
from skillgap.advisor.digest import fitting
from skillgap.advisor.scrubbing import scrub
from skillgap.judge.decision import decide_mode, in_order, three_best
from skillgap.model.answers import Answer, Search
from skillgap.model.gaps import Gap
from skillgap.model.runs import Mode
from skillgap.text import one_line

MOST_ANSWERS = 10
_LONGEST_TEXT = 260


class _Veto(Struct):
    answer: int
    reason: str


class _Verdict(Struct):
    order: list[int]
    vetoes: list[_Veto]


@dataclass(frozen=True)
class Opinion:
    order: tuple[Answer, ...] = ()
    vetoed: tuple[Answer, ...] = ()

    def place_of(self, answer: Answer) -> int:
        return self.order.index(answer) if answer in self.order else len(self.order)


def opinion_on(searches: Sequence[Search], advisor: Consultation) -> Opinion:
    offered = [(search.gap, answer) for search in searches for answer in three_best(search.answers)][:MOST_ANSWERS]
    lines = fitting([_line(gap, answer) for gap, answer in offered], advisor.room_for("answers"))
    verdict = advisor.ask("answers", "\n".join(lines), _Verdict) if lines else None
    if verdict is None:
        return Opinion()
    shown = {number: answer for number, (_, answer) in enumerate(offered[: len(lines)], 1)}
    if not {*verdict.order, *(veto.answer for veto in verdict.vetoes)} <= set(shown):
        advisor.fall_back("the advisor named an answer that it was not shown")
        return Opinion()
    reasons = {shown[veto.answer]: veto.reason for veto in verdict.vetoes}
    for answer, reason in reasons.items():
        advisor.notes.append(f"The advisor vetoed this: {answer.headline}.")
        advisor.warnings.append(f"The advisor on {answer.headline!r}: {one_line(reason, _LONGEST_TEXT)}")
    return Opinion(tuple(shown[number] for number in verdict.order), tuple(reasons))


def _line(gap: Gap, answer: Answer) -> str:
    need, about, why = (
        one_line(scrub(text), _LONGEST_TEXT) for text in (gap.summary, answer.description, answer.reason)
    )
    return f'NEED "{scrub(gap.query)}": {need} ANSWER {scrub(answer.headline)}: {about} WHY {why}'


def as_advised(searches: Sequence[Search], opinion: Opinion) -> list[Search]:
    """Those with the best answers first. An install stays ahead of all, unless it is vetoed."""

    def place(search: Search) -> int:
        if decide_mode(search).mode is Mode.OK_INSTALLED:
            return -1
        return min(map(opinion.place_of, search.answers), default=len(opinion.order))

    return sorted((_advised(search, opinion) for search in searches), key=place)


def as_one(searches: Sequence[Search], opinion: Opinion) -> Search:
    """A person's query, with the answers to its rewording among its own."""
    advised = [_advised(search, opinion) for search in searches]
    answers = sorted(in_order([answer for search in advised for answer in search.answers]), key=opinion.place_of)
    once_each = {answer.subject: answer for answer in reversed(answers)}
    return replace(advised[0], answers=tuple(answer for answer in answers if once_each[answer.subject] is answer))


def _advised(search: Search, opinion: Opinion) -> Search:
    search = without(search, {answer.subject for answer in opinion.vetoed if answer.query == search.gap.query})
    if decide_mode(search).mode is Mode.OK_INSTALLED or not opinion.order:
        return search
    answers = tuple(sorted(search.answers, key=opinion.place_of))
    return replace(search, answers=answers, held_back=search.held_back or decide_mode(search).held_back)


def without(search: Search, vetoed: set[str]) -> Search:
    """Less the answers with these subjects. No install moves up into the place of what was taken out."""
    gone = [answer for answer in search.answers if answer.subject in vetoed]
    if not gone:
        return search
    skills = {answer.candidate.skill for answer in gone if answer.candidate}
    is_lead_gone = search.answers[0] in gone
    return replace(
        search,
        candidates=tuple(
            c.dropping("veto", "the advisor vetoed it") if c.skill in skills else c for c in search.candidates
        ),
        # An answer that the advisor was not shown must not take the place of one that it was.
        answers=tuple(answer for answer in three_best(search.answers) if answer not in gone),
        held_back="the advisor vetoed a better answer" if is_lead_gone else search.held_back,
        vetoed=(*search.vetoed, *(answer.subject for answer in gone)),
    )
