"""Decides the night from what was observed. Pure: it reads and writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from msgspec import structs

from skillgap.dashboard import with_open_gaps
from skillgap.formats.ledger import KnownAnswer, KnownGap, Ledger
from skillgap.formats.settings import OWN_CATALOG
from skillgap.judge.decision import TOP, best_first, best_of_the_rest, decide_mode, three_best, three_of
from skillgap.model.answers import Answer, Search
from skillgap.model.changes import Record, branch_of, skill_on
from skillgap.model.runs import Mode, RunReport
from skillgap.night.observe import Observation
from skillgap.night.policy import goes_last, when_said, why_no_room, why_not_install, why_not_search


@dataclass(frozen=True)
class Plan:
    draft: RunReport
    """The report as it reads if all goes as planned. Its answers after the first may be for other gaps."""
    is_news: bool = False
    """The operator has not heard this yet."""
    install: Record | None = None
    rebuild: tuple[Record, ...] = ()
    """Our own branches that have come into conflict."""
    ledger: Ledger = field(default_factory=Ledger)
    """What to remember if all goes as planned."""


def plan_night(seen: Observation) -> Plan:
    """Of all that could be done, the first thing that is news to the operator."""
    return _plan(_as_advised(seen) if seen.opinion else seen)


def _as_advised(seen: Observation) -> Observation:
    """Only the install that the rules alone chose can stay. Any other gap that has one waits for its night."""
    from skillgap.advisor.judging import Opinion, as_advised
    from skillgap.night.advice import less_earlier_vetoes

    by_rules = _plan(replace(seen, searches=tuple(search for search in seen.searches if search.gap.may_install)))
    winner = by_rules.draft.gap if by_rules.install else None
    kept = [search for search in seen.searches if search.gap == winner or not _plan_for(seen, search).install]
    searches = as_advised(less_earlier_vetoes(kept, seen.state.ledger), seen.opinion or Opinion())
    return replace(seen, searches=tuple(searches))


def _plan(seen: Observation) -> Plan:
    searched = [_plan_for(seen, search) for search in seen.searches]
    options = [*_resumptions(seen), *searched]
    chosen = min(options, key=lambda option: _rank(seen, option), default=Plan(RunReport(seen.today)))
    draft = chosen.draft
    draft.answers = _with_other_gaps(chosen, searched)
    draft.gaps, draft.advisor, draft.notes = seen.gaps, seen.advisor, [*_notes(seen), *draft.notes]
    draft.suggestions = tuple((row.text, row.next_step) for row in seen.state.ledger.suggestions.values())

    ledger, told = _with_gaps_seen(seen), {answer.query for answer in draft.answers}
    for search, option in zip(seen.searches, searched, strict=True):
        # A gap with news that it did not get to tell comes up again on the next run.
        if not option.draft.error and (search.gap.query in told or not option.is_news):
            ledger = _with_rest(ledger, seen, search)

    ours = [branch.record for branch in seen.state.conflicting.values() if branch.untouched and branch.record]
    rebuild = tuple(record for record in ours if record.branch not in seen.state.unfinished)
    return replace(chosen, ledger=ledger, rebuild=rebuild)


def _rank(seen: Observation, option: Plan) -> tuple[bool, bool, bool, bool]:
    """Lowest first. Ties go to the earlier option, so to the order of the gaps."""
    gap, mode = option.draft.gap, option.draft.mode
    keeps_failing = gap is not None and goes_last(seen.state.ledger, gap.query)
    return not option.is_news, keeps_failing, mode is not Mode.ERROR, mode is Mode.EMPTY


def _with_other_gaps(chosen: Plan, options: Sequence[Plan]) -> tuple[Answer, ...]:
    """One message for three needs is less of a bother than three. A catalog's skill waits for its own night."""
    if not chosen.is_news or not chosen.draft.answers:
        return chosen.draft.answers
    news = (option.draft.answers for option in options if option is not chosen and option.is_news)
    advice = (answers for answers in news if answers and answers[0].kind != "install")
    others = [[answer for answer in answers if answer.kind != "install"] for answers in advice]
    return three_of([chosen.draft.answers, *others])


def _resumptions(seen: Observation) -> Iterator[Plan]:
    has_room = not why_no_room(seen.state, seen.settings.max_open_prs)
    for branch, record in seen.state.unfinished.items():
        if branch in seen.resumable and (has_room or seen.state.facts.has_pull_request(record)):
            draft = RunReport(seen.today, mode=Mode.OK_INSTALLED, gap=record.gap, catalogs=record.catalogs)
            draft.top, draft.notes = record.top, ["Resumed from the branch of an earlier run."]
            yield Plan(draft, is_news=True, install=record)


def _plan_for(seen: Observation, search: Search) -> Plan:
    gap, state, draft = search.gap, seen.state, _draft(search, seen.today)
    if not draft.answers:
        return _without_answer(draft, search)

    if draft.mode is Mode.OK_INSTALLED:
        if state.facts.failure:
            draft.fail("nothing is installed while GitHub cannot be read. The next run tries again.")
            return Plan(draft)
        skill = draft.top[0].skill
        obstacle = why_no_room(state, seen.settings.max_open_prs) or why_not_install(state, skill, gap)
        if not obstacle:
            after_pr = state.facts.newest_pr(branch_of("install", skill.name))
            record = Record("install", skill.name, skill.origin.name, after_pr, gap, draft.top, draft.catalogs)
            return Plan(draft, is_news=True, install=record)
        draft.mode, draft.held_back = Mode.OK_CANDIDATES, obstacle

    if not gap.is_asked and (day := when_said(state.ledger, draft.answers[0], draft.top, seen.today)):
        return Plan(replace(draft, notes=[f"This answer was announced on {day}."]))
    return Plan(draft, is_news=True)


def _draft(search: Search, today: date) -> RunReport:
    """What the search says by itself, whatever earlier nights did."""
    decision, answers, candidates = decide_mode(search), three_best(search.answers), search.candidates
    of_catalogs = [c for c in candidates if c.skill.origin.name.lower() != OWN_CATALOG]
    return RunReport(
        today,
        mode=decision.mode,
        gap=search.gap,
        catalogs=dict(search.catalogs),
        top=decision.top,
        held_back=decision.held_back,
        answers=answers,
        dropped=best_of_the_rest(candidates, [*decision.top, *(a.candidate for a in answers if a.candidate)]),
        duplicates=tuple(sorted({c.skill.name for c in of_catalogs if c.drop == "duplicate"})),
        declined=tuple(best_first(c for c in candidates if c.drop == "declined" and search.gap.is_asked)[:TOP]),
    )


def _without_answer(draft: RunReport, search: Search) -> Plan:
    if search.outage:
        draft.fail(search.outage)
    elif draft.declined:
        return Plan(replace(draft, mode=Mode.OK_CANDIDATES), is_news=True)
    elif search.covered_by:
        draft.notes.append(f"{search.covered_by} is switched on and does this.")
    return Plan(draft)


def _with_gaps_seen(seen: Observation) -> Ledger:
    ledger, today = seen.state.ledger, seen.today
    searches, gaps = {search.gap.query: search for search in seen.searches}, dict(ledger.gaps)
    for gap in seen.gaps:
        if not gap.is_asked:
            known = structs.replace(
                gaps.get(gap.query) or KnownGap(gap.source, today, today, gap.skill), last_seen=today, issues=gap.issues
            )
            gaps[gap.query] = _after_search(known, searches[gap.query], today) if gap.query in searches else known
    ledger = structs.replace(ledger, gaps=gaps)
    # Only if every source was read has a gap that is not here closed.
    return with_open_gaps(ledger, seen.gaps, today) if seen.found and seen.found.is_whole else ledger


def _after_search(known: KnownGap, search: Search, today: date) -> KnownGap:
    known = known if search.awaits_directories else structs.replace(known, asked=today)
    known = structs.replace(known, vetoed=tuple(dict.fromkeys((*known.vetoed, *search.vetoed))))
    if search.gap.source in ("github-issue", "wishes"):
        known = structs.replace(known, covered_by=search.covered_by)
    if not search.answers:
        return known if search.partial else structs.replace(known, searched=today, answer=None)
    best = search.answers[0]
    selector = best.candidate.skill.selector if best.candidate else None
    answer = KnownAnswer(best.kind, best.skill, best.source, best.secret, best.next_step, selector=selector)
    return structs.replace(known, searched=today, answer=answer)


def _with_rest(ledger: Ledger, seen: Observation, search: Search) -> Ledger:
    """A search that a fault cut short, or that has yet to reach skills.sh and npx, is made again tomorrow."""
    if search.gap.is_asked:
        return ledger
    is_whole = not search.partial and not search.awaits_directories
    return ledger.with_rest(search.gap.query, seen.today, seen.settings.rest_days if is_whole else 1)


def _notes(seen: Observation) -> list[str]:
    state = seen.state
    notes = [f"Pull requests could not be read: {state.facts.failure}."] if state.facts.failure else []
    notes += [
        f"The pull request of {skill_on(name)} has a conflict and a person's commits, so it is theirs to resolve."
        for name, branch in state.conflicting.items()
        if not branch.untouched
    ]
    waiting = ((gap.query, why_not_search(state, gap.query)) for gap in seen.gaps if not gap.is_asked)
    return notes + [f'"{query}" {reason}.' for query, reason in waiting if reason]
