"""All the reading of a night: earlier proposals, the gaps, and what the catalogs have for them.

Most nights have no gap, so the code that searches, scans and installs is imported where it is needed.
"""

import logging
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from skillgap.errors import InputError
from skillgap.gaps.report import find_gaps
from skillgap.index.sources import wanted_sources
from skillgap.judge.decision import qualifies
from skillgap.layouts import layout_of
from skillgap.makers.refresh import with_suggestions
from skillgap.model.changes import Record, Review, branches_adding
from skillgap.model.gaps import Gap
from skillgap.night.policy import for_the_directories, goes_last, why_not_search, without_proposed, woken
from skillgap.night.values import Observation, Request
from skillgap.proposals.state import reconcile
from skillgap.proposals.survey import Survey
from skillgap.proposals.workspace import Workspace
from skillgap.sources.catalog import catalogs_in
from skillgap.sources.source import Source

if TYPE_CHECKING:
    from skillgap.answers.finder import Finder, LazyFinder
    from skillgap.changes.adding.install import Install

_log = logging.getLogger(__name__)


def observe(request: Request, workspace: Workspace, *, agent_down: bool) -> Observation:
    seen = _gaps_and_answers(request, workspace, agent_down)
    if request.query or not workspace.layout.suggests_for_dependencies:
        return seen
    catalogs = request.catalogs or catalogs_in(seen.settings, request.checkout)
    listed = () if request.catalogs else wanted_sources(seen.settings)
    layout = layout_of(workspace.pristine_root(), seen.settings)
    ledger, problems = with_suggestions(seen.state.ledger, layout, catalogs, seen.today, listed)
    return replace(seen, state=replace(seen.state, ledger=ledger), warnings=(*seen.warnings, *problems))


def _gaps_and_answers(request: Request, workspace: Workspace, agent_down: bool) -> Observation:
    stored, settings = workspace.read_ledger(), workspace.settings
    survey = Survey(workspace, stored)
    state = reconcile(stored, survey.facts, request.today, settings.rest_days)
    seen = _with_unfinished(Observation(request.today, settings, stored, state), request, workspace)
    # Finishing what a failed run began is tonight's one install, so nothing is searched beside it.
    is_resuming = any(not goes_last(state.ledger, state.unfinished[branch].query) for branch in seen.resumable)
    seen = _with_gaps(seen, request, workspace, must_read=not is_resuming)
    if is_resuming:
        return seen
    if agent_down and not request.query:
        return replace(seen, notes=(*seen.notes, "Nothing is searched for while the agent is down."))
    finder = cache(partial(_finder, request, workspace))
    if not settings.advisor and not request.rehearse:
        return _with_searches(seen, request, finder, survey)
    # Imported here, as most nights do without it.
    from skillgap.night.advice import NightAdvisor

    advisor = NightAdvisor(settings.advisor, rehearse=request.rehearse)
    seen = advisor.with_needs(seen, workspace.layout, finder)
    return advisor.with_opinion(_with_searches(seen, request, finder, survey))


def _finder(request: Request, workspace: Workspace) -> "Finder":
    from skillgap.answers.finder import Finder

    return Finder(workspace.layout, workspace.settings, request.catalogs, request.checkout, request.today, scans=True)


def install_of(record: Record, request: Request, workspace: Workspace, source: Source | None = None) -> "Install":
    from skillgap.changes.adding.install import Install
    from skillgap.proposing import rules_in

    return Install(record, rules_in(workspace, request.catalogs, request.checkout), request.today, source)


def _with_unfinished(seen: Observation, request: Request, workspace: Workspace) -> Observation:
    state, resumable = seen.state, {}
    for branch, record in state.unfinished.items():
        if record.kind == "request" or request.query not in ("", record.query) or state.facts.failure:
            continue
        from skillgap.proposing import reviewed

        found = state.facts.branches[branch]
        has_pull_request = record.after_pr < state.facts.newest_pr(branch)
        change = install_of(record, request, workspace)
        try:
            resumable[branch] = Review(()) if has_pull_request else reviewed(workspace, change, found.commit)
        except InputError as error:
            note = f"Left the branch of {record.name} alone: {error}. Delete it to clear this note."
            others = {name: other for name, other in seen.state.unfinished.items() if name != branch}
            notes, warnings = (*seen.notes, note), seen.warnings + error.details
            seen = replace(seen, state=replace(state, unfinished=others), notes=notes, warnings=warnings)
    return replace(seen, resumable=resumable)


def _with_gaps(seen: Observation, request: Request, workspace: Workspace, *, must_read: bool) -> Observation:
    if query := request.query:
        return replace(seen, gaps=(Gap(query, "var", f'The operator asked for "{query}"'),))
    request.progress("Looking for gaps ...")
    found = find_gaps(workspace.root, request.today, workspace.settings)
    if found.unreadable and not found.gaps and must_read:
        raise InputError("; ".join(found.unreadable))
    state = replace(seen.state, ledger=woken(seen.state.ledger, found.gaps))
    warnings = (*seen.warnings, *found.unreadable, *found.not_asked)
    unclear = tuple(signal.issue for signal in found.passed_over if signal.issue)
    return replace(
        seen, state=state, gaps=found.gaps, has_every_gap=found.is_whole, unclear_issues=unclear, warnings=warnings
    )


def _with_searches(seen: Observation, request: Request, get_finder: "LazyFinder", survey: Survey) -> Observation:
    due = [gap for gap in seen.gaps if gap.is_asked or not why_not_search(seen.state, gap.query)]
    _log.debug("%d gap(s), of which %d are due", len(seen.gaps), len(due))
    if not due:
        return seen
    request.progress(f"Searching for {', '.join(repr(gap.query) for gap in due)} ...")
    finder = get_finder()
    troubled = [gap.skill for gap in seen.gaps if gap.skill]
    searches = finder.search(due, for_the_directories(seen.state.ledger, due), troubled)

    could_win = (c for search in searches for c in search.candidates if qualifies(c) and not c.drop)
    survey.look_up(branch for candidate in could_win for branch in branches_adding(candidate.skill.name))
    state = reconcile(seen.state.ledger, survey.facts, request.today, seen.settings.rest_days)
    state = replace(state, unfinished=seen.state.unfinished)

    searches = [finder.complete(replace(s, candidates=without_proposed(state, s.candidates))) for s in searches]
    return replace(
        seen,
        state=state,
        searches=tuple(searches),
        scanned=finder.reviews,
        sources=finder.sources,
        notes=(*seen.notes, *filter(None, [finder.ranking.model_problem])),
        warnings=(*seen.warnings, *finder.warnings),
    )
