"""Decides the night from what was observed. Pure: it reads and writes nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from msgspec import structs

from skillgap.formats.ledger import KnownAnswer, KnownGap, Ledger
from skillgap.formats.settings import OWN_CATALOG
from skillgap.judge.decision import TOP, best_first, best_of_the_rest, decide_mode, three_best, three_of
from skillgap.model.answers import Search
from skillgap.model.changes import Record, branch_of, skill_on
from skillgap.model.runs import Mode
from skillgap.night.policy import goes_last, when_said, why_no_room, why_not_install, why_not_search
from skillgap.night.values import Observation, Plan


def plan_night(seen: Observation) -> Plan:
    """Of all that could be done, the first thing that is news to the operator."""
    return _plan(_as_advised(seen) if seen.opinion else seen)


def _as_advised(seen: Observation) -> Observation:
    """Only the install that the rules alone chose can stay. Any other gap that has one waits for its night."""
    from skillgap.advisor.judging import Opinion, as_advised
    from skillgap.night.advice import less_earlier_vetoes

    by_rules = _plan(replace(seen, searches=tuple(search for search in seen.searches if search.gap.may_install)))
    winner = by_rules.gap if by_rules.install else None
    kept = [search for search in seen.searches if search.gap == winner or not _plan_for(seen, search).install]
    searches = as_advised(less_earlier_vetoes(kept, seen.state.ledger), seen.opinion or Opinion())
    return replace(seen, searches=tuple(searches))


def _plan(seen: Observation) -> Plan:
    searched = [_plan_for(seen, search) for search in seen.searches]
    options = [*_resumptions(seen), *searched]
    chosen = min(options, key=lambda option: _rank(seen, option), default=Plan())
    chosen = _with_other_gaps(chosen, searched)
    told = {answer.query for answer in chosen.answers}

    ledger = _with_gaps_seen(seen)
    for search, option in zip(seen.searches, searched, strict=True):
        # A gap with news that it did not get to tell comes up again on the next run.
        if not option.error and (search.gap.query in told or not option.is_news):
            ledger = _with_rest(ledger, seen, search)

    conflicting = seen.state.conflicting
    ours = [branch.record for branch in conflicting.values() if branch.untouched and branch.record]
    rebuild = tuple(record for record in ours if record.branch not in seen.state.unfinished)
    return replace(chosen, ledger=ledger, rebuild=rebuild, notes=(*_notes(seen), *chosen.notes))


def _rank(seen: Observation, option: Plan) -> tuple[bool, bool, bool, bool]:
    """Lowest first. Ties go to the earlier option, so to the order of the gaps."""
    keeps_failing = option.gap is not None and goes_last(seen.state.ledger, option.gap.query)
    return not option.is_news, keeps_failing, option.mode is not Mode.ERROR, option.mode is Mode.EMPTY


def _with_other_gaps(chosen: Plan, options: Sequence[Plan]) -> Plan:
    """One message for three needs is less of a bother than three. A catalog's skill waits for its own night."""

    def is_advice(option: Plan) -> bool:
        return option.is_news and bool(option.answers) and not option.install and option.answers[0].kind != "install"

    if not chosen.is_news or not chosen.answers:
        return chosen
    advice = (option.answers for option in options if option is not chosen and is_advice(option))
    others = [[answer for answer in answers if answer.kind != "install"] for answers in advice]
    return replace(chosen, answers=three_of([chosen.answers, *others]))


def _resumptions(seen: Observation) -> list[Plan]:
    state, notes = seen.state, ("Resumed from the branch of an earlier run.",)
    has_room = not why_no_room(state, seen.settings.max_open_prs)
    return [
        Plan(Mode.OK_INSTALLED, record.gap, record.catalogs, record.top, install=record, is_news=True, notes=notes)
        for branch, record in state.unfinished.items()
        if branch in seen.resumable and (has_room or record.after_pr < state.facts.newest_pr(branch))
    ]


def _plan_for(seen: Observation, search: Search) -> Plan:
    gap, state = search.gap, seen.state
    decision, answers = decide_mode(search), three_best(search.answers)
    of_catalogs = [c for c in search.candidates if c.skill.origin.name.lower() != OWN_CATALOG]
    duplicates = tuple(sorted({c.skill.name for c in of_catalogs if c.drop == "duplicate"}))
    dropped = best_of_the_rest(search.candidates, [*decision.top, *(a.candidate for a in answers if a.candidate)])
    declined = tuple(best_first(c for c in search.candidates if c.drop == "declined" and gap.is_asked)[:TOP])
    plan = Plan(
        decision.mode, gap, search.catalogs, decision.top, dropped, duplicates, decision.held_back, answers, declined
    )
    if not answers:
        return _without_answer(plan, search)

    if plan.mode is Mode.OK_INSTALLED:
        if state.facts.failure:
            error = "nothing is installed while GitHub cannot be read. The next run tries again."
            return replace(plan, mode=Mode.ERROR, error=error)
        skill = plan.top[0].skill
        obstacle = why_no_room(state, seen.settings.max_open_prs) or why_not_install(state, skill, gap)
        if not obstacle:
            after_pr = state.facts.newest_pr(branch_of("install", skill.name))
            record = Record("install", skill.name, skill.origin.name, after_pr, gap, plan.top, dict(search.catalogs))
            return replace(plan, install=record, is_news=True)
        plan = replace(plan, mode=Mode.OK_CANDIDATES, held_back=obstacle)

    if not gap.is_asked and (day := when_said(state.ledger, answers[0], plan.top, seen.today)):
        return replace(plan, notes=(f"This answer was announced on {day}.",))
    return replace(plan, is_news=True)


def _without_answer(plan: Plan, search: Search) -> Plan:
    if search.outage:
        return replace(plan, mode=Mode.ERROR, error=search.outage)
    if plan.declined:
        return replace(plan, mode=Mode.OK_CANDIDATES, is_news=True)
    notes = (f"{search.covered_by} is switched on and does this.",) if search.covered_by else ()
    return replace(plan, notes=notes)


def _with_gaps_seen(seen: Observation) -> Ledger:
    ledger, today = seen.state.ledger, seen.today
    searches, gaps = {search.gap.query: search for search in seen.searches}, dict(ledger.gaps)
    for gap in seen.gaps:
        if not gap.is_asked:
            known = structs.replace(
                gaps.get(gap.query) or KnownGap(gap.source, today, today, gap.skill), last_seen=today, issues=gap.issues
            )
            gaps[gap.query] = _after_search(known, searches[gap.query], today) if gap.query in searches else known
    return structs.replace(ledger, gaps=gaps)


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
