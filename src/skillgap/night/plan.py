"""Decides the night from what was observed. Pure: it reads and writes nothing."""

from dataclasses import replace

from msgspec import structs

from skillgap.formats.ledger import KnownGap, Ledger
from skillgap.judge.decision import best_of_the_rest, decide_mode
from skillgap.model import BRANCH_PREFIX, Mode, Record, Search, skill_on
from skillgap.night.policy import goes_last, why_no_room, why_not_install, why_not_search
from skillgap.night.values import Observation, Plan
from skillgap.report.announce import candidates_key


def plan_night(seen: Observation) -> Plan:
    """Of all that could be done, the first thing that is news to the operator."""
    searched = [_for_search(seen, search) for search in seen.searches]
    options = [*_resumptions(seen), *searched]
    chosen = min(options, key=lambda option: _rank(seen, option), default=Plan())

    ledger = _with_gaps_seen(seen)
    for search, option in zip(seen.searches, searched, strict=True):
        # A gap with news that it did not get to tell comes up again on the next run.
        if not option.error and (option is chosen or not option.is_news):
            ledger = _with_rest(ledger, seen, search)

    conflicting = seen.state.conflicting
    ours = [branch.record for branch in conflicting.values() if branch.untouched and branch.record]
    rebuild = tuple(record for record in ours if record.branch not in seen.state.unfinished)
    return replace(chosen, ledger=ledger, rebuild=rebuild, notes=(*_notes(seen), *chosen.notes))


def _rank(seen: Observation, option: Plan) -> tuple[bool, bool, bool, bool]:
    """Lowest first. Ties go to the earlier option, so to the order of the gaps."""
    keeps_failing = option.gap is not None and goes_last(seen.state.ledger, option.gap.query)
    return not option.is_news, keeps_failing, option.mode is not Mode.ERROR, option.mode is Mode.EMPTY


def _resumptions(seen: Observation) -> list[Plan]:
    state, notes = seen.state, ("Resumed from the branch of an earlier run.",)
    has_room = not why_no_room(state, seen.settings.max_open_prs)
    return [
        Plan(Mode.OK_INSTALLED, record.gap, record.catalogs, record.top, install=record, is_news=True, notes=notes)
        for branch, record in state.unfinished.items()
        if branch in seen.resumable and (has_room or record.after_pr < state.facts.newest_pr(branch))
    ]


def _for_search(seen: Observation, search: Search) -> Plan:
    gap, state = search.gap, seen.state
    decision = decide_mode(gap, search.candidates)
    duplicates = tuple(sorted({c.skill.name for c in search.candidates if c.drop == "duplicate"}))
    dropped = best_of_the_rest(search.candidates, decision.top)
    plan = Plan(decision.mode, gap, search.catalogs, decision.top, dropped, duplicates, decision.held_back)
    if not plan.top:
        return replace(plan, mode=Mode.ERROR, error=search.outage) if search.outage else plan

    if plan.mode is Mode.OK_INSTALLED:
        if state.facts.failure:
            error = "nothing is installed while GitHub cannot be read. The next run tries again."
            return replace(plan, mode=Mode.ERROR, error=error)
        skill = plan.top[0].skill
        obstacle = why_no_room(state, seen.settings.max_open_prs) or why_not_install(state, skill, gap)
        if not obstacle:
            after_pr = state.facts.newest_pr(BRANCH_PREFIX + skill.name)
            record = Record("install", skill.name, skill.origin.name, after_pr, gap, plan.top, dict(search.catalogs))
            return replace(plan, install=record, is_news=True)
        plan = replace(plan, mode=Mode.OK_CANDIDATES, held_back=obstacle)

    said = state.ledger.announced.get(candidates_key(gap.query, plan.top))
    if said and gap.source != "var":
        return replace(plan, notes=(f"These candidates were announced on {said.day}.",))
    return replace(plan, is_news=True)


def _with_gaps_seen(seen: Observation) -> Ledger:
    ledger, today = seen.state.ledger, seen.today
    asked = {search.gap.query for search in seen.searches if not search.awaits_directories}
    gaps = dict(ledger.gaps)
    for gap in seen.gaps:
        if gap.source != "var":
            known = gaps.get(gap.query) or KnownGap(gap.source, today, today, gap.skill)
            gaps[gap.query] = structs.replace(
                known, last_seen=today, asked=today if gap.query in asked else known.asked
            )
    return structs.replace(ledger, gaps=gaps)


def _with_rest(ledger: Ledger, seen: Observation, search: Search) -> Ledger:
    """A search that a fault cut short, or that has yet to reach skills.sh and npx, is made again tomorrow."""
    if search.gap.source == "var":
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
    waiting = ((gap.query, why_not_search(state, gap.query)) for gap in seen.gaps if gap.source != "var")
    return notes + [f'"{query}" {reason}.' for query, reason in waiting if reason]
