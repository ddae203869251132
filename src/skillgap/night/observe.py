"""All the reading of a night: earlier proposals, the gaps, and what the catalogs have for them.

Most nights have no gap, so the code that searches, scans and installs is imported where it is needed.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING

from skillgap.errors import InputError
from skillgap.formats.ledger import Ledger
from skillgap.formats.settings import Settings
from skillgap.gaps.report import find_gaps
from skillgap.index.sources import wanted_sources
from skillgap.judge.decision import qualifies
from skillgap.layouts import layout_of
from skillgap.makers import with_suggestions
from skillgap.model.answers import Search
from skillgap.model.changes import Review, branches_adding
from skillgap.model.gaps import Gap, GapReport
from skillgap.model.runs import AdvisorUse
from skillgap.model.skills import Skill
from skillgap.night.policy import for_the_directories, goes_last, why_not_search, without_proposed, woken
from skillgap.proposals.job import Job
from skillgap.proposals.state import State
from skillgap.proposing import install_of, review_unfinished
from skillgap.sources.catalog import catalogs_in
from skillgap.sources.source import Source

if TYPE_CHECKING:
    from skillgap.advisor.judging import Opinion
    from skillgap.answers.finder import Finder, LazyFinder


@dataclass
class Observation:
    today: date
    settings: Settings = field(default_factory=Settings)
    state: State = field(default_factory=lambda: State(Ledger()))
    found: GapReport | None = None
    """None if a person's query takes the place of the gaps."""
    gaps: tuple[Gap, ...] = ()
    """With those that the advisor named."""
    searches: tuple[Search, ...] = ()
    """One for each gap that was due, in the order of `gaps`."""
    resumable: dict[str, Review] = field(default_factory=dict)
    """The review of each unfinished branch that may be finished tonight."""
    scanned: Mapping[Skill, Review] = field(default_factory=dict)
    """The files and findings of each candidate that could lead."""
    sources: Mapping[str, Source] = field(default_factory=dict)
    advisor: AdvisorUse | None = None
    opinion: "Opinion | None" = None


def observe(job: Job, *, agent_down: bool) -> Observation:
    job.survey()
    seen = Observation(job.today, job.settings, resumable=_resumable(job))
    # Finishing what a failed run began is tonight's one install, so nothing is searched beside it.
    is_resuming = any(not goes_last(job.ledger, job.unfinished[branch].query) for branch in seen.resumable)
    if query := job.request.query:
        seen.gaps = (Gap.typed(query),)
    else:
        seen.found = _find_gaps(job, must_read=not is_resuming)
        seen.gaps = seen.found.gaps
    if not is_resuming:
        _find_answers(job, seen, agent_down)
    if not query and job.workspace.layout.suggests_for_dependencies:
        _suggest_for_dependencies(job)
    return replace(seen, state=job.state)


def _resumable(job: Job) -> dict[str, Review]:
    reviews = {}
    for branch, record in list(job.unfinished.items()):
        if record.kind == "request" or job.request.query not in ("", record.query) or job.facts.failure:
            continue
        change = install_of(job, record)
        try:
            reviews[branch] = review_unfinished(job, change)
        except InputError as error:
            del job.unfinished[branch]
            job.notes.append(f"Left the branch of {record.name} alone: {error}. Delete it to clear this note.")
            job.warnings += error.details
    return reviews


def _find_gaps(job: Job, *, must_read: bool) -> GapReport:
    job.request.progress("Looking for gaps ...")
    found = find_gaps(job.workspace.root, job.today, job.settings)
    if found.unreadable and not found.gaps and must_read:
        raise InputError("; ".join(found.unreadable))
    job.ledger = woken(job.ledger, found.gaps)
    job.warnings += (*found.unreadable, *found.not_asked)
    return found


def _find_answers(job: Job, seen: Observation, agent_down: bool) -> None:
    finder = cache(partial(_finder, job))
    if agent_down and not job.request.query:
        job.notes.append("Nothing is searched for while the agent is down.")
    elif job.settings.advisor or job.request.rehearse:
        from skillgap.night.advice import NightAdvisor

        advisor = NightAdvisor(job)
        seen.gaps += advisor.further_gaps(seen.gaps, finder)
        _search(job, seen, finder)
        seen.opinion, seen.advisor = advisor.opinion(seen.searches)
    else:
        _search(job, seen, finder)


def _finder(job: Job) -> "Finder":
    from skillgap.answers.finder import Finder

    return Finder(job.workspace.layout, job.settings, job.request.catalogs, job.request.repo, job.today, scans=True)


def _search(job: Job, seen: Observation, get_finder: "LazyFinder") -> None:
    due = [gap for gap in seen.gaps if gap.is_asked or not why_not_search(job.state, gap.query)]
    logging.getLogger(__name__).debug("%d gap(s), of which %d are due", len(seen.gaps), len(due))
    if not due:
        return
    job.request.progress(f"Searching for {', '.join(repr(gap.query) for gap in due)} ...")
    finder = get_finder()
    troubled = [gap.skill for gap in seen.gaps if gap.skill]
    found = finder.search(due, for_the_directories(job.ledger, due), troubled)

    could_win = (c for search in found for c in search.candidates if qualifies(c) and not c.drop)
    job.look_up(branch for candidate in could_win for branch in branches_adding(candidate.skill.name))
    seen.searches = tuple(finder.complete(without_proposed(job.state, search)) for search in found)
    seen.scanned, seen.sources = finder.examiner.reviews, finder.found.sources
    job.notes += filter(None, [finder.ranking.model_problem])
    job.warnings += finder.found.all_warnings


def _suggest_for_dependencies(job: Job) -> None:
    catalogs = job.request.catalogs or catalogs_in(job.settings, job.request.repo)
    listed = () if job.request.catalogs else wanted_sources(job.settings)
    layout = layout_of(job.workspace.pristine_root(), job.settings)
    job.ledger, problems = with_suggestions(job.ledger, layout, catalogs, job.today, listed)
    job.warnings += problems
