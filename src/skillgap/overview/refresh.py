"""The one issue that holds the dashboard: the step that rewrites it, and the boxes that people tick in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import cast

from msgspec.structs import replace

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.formats.boxes import box_key, ticked, with_ticks
from skillgap.formats.ledger import KnownIssue, Ledger
from skillgap.gaps.outage import read_outage
from skillgap.host.deadline import time_limit
from skillgap.host.github import RefusedError, repository_facts
from skillgap.host.issues import Issue, Issues, keep_comment, own_login
from skillgap.host.retry import retrying
from skillgap.model.gaps import Gap, GapSource
from skillgap.overview.dashboard import dashboard_text
from skillgap.overview.outcomes import read_outcomes, with_outcomes
from skillgap.proposals.job import Job
from skillgap.proposals.pull_request import GRANT_ISSUES
from skillgap.proposals.workspace import Workspace

SECONDS = 60
TITLE = "skillgap dashboard"
MARKER = "<!-- skillgap dashboard -->"

_FOOTER = "skillgap rewrites this text when something changes. Close the issue to have it in the job summary instead."


@dataclass(frozen=True)
class Wanted:
    """A skill that a person asks for."""

    source: str
    skill: str
    gap: Gap | None = None


def refresh_overview(job: Job) -> str:
    """Notes the outcomes too. For the job summary, it gives the dashboard's address, or its text if no issue has it."""
    workspace, pulls, ledger = job.workspace, job.workspace.pulls, job.ledger
    outcomes = read_outcomes(ledger, workspace.pristine_root(), job.today, job.settings) if ledger.proposals else {}
    job.ledger = with_outcomes(ledger, outcomes, job.today)
    if not job.settings.dashboard:
        return ""
    text = dashboard_of(workspace, job.ledger, job.today)
    try:
        with time_limit(SECONDS):
            if pulls and not job.dry_run and repository_facts(pulls.repository).has_issues:
                issue = _ensure_issue(job, Issues(pulls.repository), text(with_boxes=True))
                if issue.open:
                    return f"\n**Dashboard:** <{issue.url}>\n"
    except SkillgapError as error:
        fix = f" {GRANT_ISSUES}." if isinstance(error, RefusedError) and error.status in (403, 404) else ""
        job.warnings.append(f"the dashboard's issue could not be written ({error}).{fix}")
    return f"\n## Dashboard\n\n{text(with_boxes=False)}"


def dashboard_of(workspace: Workspace, ledger: Ledger, today: date) -> Callable[..., str]:
    """Reads what the ledger does not hold."""
    outage = read_outage(workspace.pristine_root(), today, workspace.settings)
    # Imported here, as a night without a dashboard needs none of it.
    from skillgap.tracking.census import dashboard_table

    try:
        table = dashboard_table(workspace.layout, ledger.updates)
    except InputError as error:
        table = [("They cannot be listed",), (str(error),)]
    return partial(dashboard_text, ledger, workspace.layout, today, outage, table)


def _ensure_issue(job: Job, issues: Issues, text: str) -> Issue:
    """Only one that we opened is edited. A closed one stays untouched: reopening it would ping whoever closed it."""
    body = f"{MARKER}\n\n{text}\n---\n{_FOOTER}"
    issue = retrying(lambda: _remembered(job, issues) or _found(issues) or issues.create(TITLE, body))
    # Two jobs may each have opened one at the same moment.
    still_open = sorted(filter(_is_marked, issues.opened_by(issue.author, "open")), key=lambda each: each.number)
    issue, *twins = still_open or [issue]
    for twin in twins:
        issues.edit(twin.number, f"The dashboard is #{issue.number}.", state="closed")
    body = with_ticks(body, ticked(issue.body))
    if issue.open and issue.body.replace("\r\n", "\n").strip() != body:
        issues.edit(issue.number, body)
    job.ledger = replace(job.ledger, dashboards={issues.repository: KnownIssue(issue.number, issue.author)})
    return issue


def _remembered(job: Job, issues: Issues) -> Issue | None:
    """Only the issue that we opened counts: anyone can copy its text."""
    known = job.ledger.dashboards.get(issues.repository)
    issue = issues.get(known.number) if known else None
    return issue if issue and known and issue.author == known.author and _is_marked(issue) else None


def _found(issues: Issues) -> Issue | None:
    """One that a killed run opened. Anyone can copy the marker, but not the author."""
    ours = filter(_is_marked, issues.opened_by(own_login()))
    return min(ours, key=lambda issue: (not issue.open, issue.number), default=None)


def _is_marked(issue: Issue) -> bool:
    return issue.body.lstrip().startswith(MARKER)


def ticked_skills(job: Job) -> tuple[Wanted, ...]:
    """GitHub lets only the issue's author and those with write access tick a box."""
    pulls = job.workspace.pulls
    try:
        issue = _remembered(job, Issues(pulls.repository)) if pulls and job.settings.dashboard else None
    except ServiceError as error:
        raise ServiceError(f"the dashboard's tick boxes could not be read: {error}") from error
    keys = ticked(issue.body) if issue and issue.open else set()
    # The dashboard was drawn from the ledger as it is stored.
    offers = {box_key(each.source, each.skill): each for each in _on_offer(job.stored)}
    return tuple(each for key, each in offers.items() if key in keys)


def _on_offer(ledger: Ledger) -> Iterator[Wanted]:
    yield from (Wanted(row.source, row.skill) for row in ledger.suggestions.values() if row.source and row.skill)
    for query, known in ledger.gaps.items():
        answer = known.answer
        if answer and answer.kind == "install" and answer.source and answer.skill and not known.closed:
            summary = "Someone with write access ticked its best answer on the dashboard."
            gap = Gap(query, cast(GapSource, known.source), summary, skill=known.skill, issues=known.issues)
            yield Wanted(answer.source, answer.selector or answer.skill, gap)


def untick(job: Job, wanted: Wanted, refusal: str = "") -> None:
    """`refusal` becomes a comment. The issue is read again, since someone may have ticked another box meanwhile."""
    assert job.workspace.pulls
    issues, key = Issues(job.workspace.pulls.repository), box_key(wanted.source, wanted.skill)
    if (issue := _remembered(job, issues)) and issue.open:
        issues.edit(issue.number, with_ticks(issue.body, ticked(issue.body) - {key}))
        if refusal:
            keep_comment(issues.repository, issue.number, f"refusal {key}", refusal)
