"""The step that both jobs take before they save the ledger: outcomes, and the one issue that holds the dashboard."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial

from msgspec.structs import replace

from skillgap.errors import InputError, SkillgapError
from skillgap.formats.boxes import ticked, with_ticks
from skillgap.formats.ledger import KnownIssue, Ledger
from skillgap.gaps.outage import read_outage
from skillgap.host.deadline import time_limit
from skillgap.host.github import RefusedError, repository_facts
from skillgap.host.issues import Issue, Issues, own_login
from skillgap.host.retry import retrying
from skillgap.overview.dashboard import dashboard_text
from skillgap.overview.outcomes import read_outcomes, with_outcomes
from skillgap.proposals.pull_request import GRANT_ISSUES
from skillgap.proposals.workspace import Workspace

SECONDS = 60
TITLE = "skillgap dashboard"
MARKER = "<!-- skillgap dashboard -->"

_FOOTER = "skillgap rewrites this text when something changes. Close the issue to have it in the job summary instead."


@dataclass(frozen=True)
class Overview:
    ledger: Ledger
    summary: str = ""
    """For the job summary: the dashboard's address, or its text where no issue holds it."""
    warnings: tuple[str, ...] = ()


def refresh_overview(workspace: Workspace, ledger: Ledger, today: date, *, dry_run: bool) -> Overview:
    outcomes = read_outcomes(ledger, workspace.pristine_root(), today, workspace.settings) if ledger.proposals else {}
    ledger = with_outcomes(ledger, outcomes, today)
    if not workspace.settings.dashboard:
        return Overview(ledger)
    text = dashboard_of(workspace, ledger, today)
    in_summary = f"\n## Dashboard\n\n{text(with_boxes=False)}"
    try:
        with time_limit(SECONDS):
            if dry_run or not workspace.pulls or not repository_facts(workspace.pulls.repository).has_issues:
                return Overview(ledger, in_summary)
            issue, ledger = _ensure_issue(Issues(workspace.pulls.repository), ledger, text(with_boxes=True))
    except SkillgapError as error:
        fix = f" {GRANT_ISSUES}." if isinstance(error, RefusedError) and error.status in (403, 404) else ""
        return Overview(ledger, in_summary, (f"the dashboard's issue could not be written ({error}).{fix}",))
    return Overview(ledger, f"\n**Dashboard:** <{issue.url}>\n" if issue.open else in_summary)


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


def _ensure_issue(issues: Issues, ledger: Ledger, text: str) -> tuple[Issue, Ledger]:
    """Only one that we opened is edited. A closed one stays untouched: reopening it would ping whoever closed it."""
    body = f"{MARKER}\n\n{text}\n---\n{_FOOTER}"
    known = ledger.dashboards.get(issues.repository)
    issue = retrying(lambda: _remembered(issues, known) or _found(issues) or issues.create(TITLE, body))
    # Two jobs may each have opened one at the same moment.
    still_open = sorted(filter(_is_marked, issues.opened_by(issue.author, "open")), key=lambda each: each.number)
    issue, *twins = still_open or [issue]
    for twin in twins:
        issues.edit(twin.number, f"The dashboard is #{issue.number}.", state="closed")
    body = with_ticks(body, ticked(issue.body))
    if issue.open and issue.body.replace("\r\n", "\n").strip() != body:
        issues.edit(issue.number, body)
    return issue, replace(ledger, dashboards={issues.repository: KnownIssue(issue.number, issue.author)})


def _remembered(issues: Issues, known: KnownIssue | None) -> Issue | None:
    issue = issues.get(known.number) if known else None
    return issue if issue and known and issue.author == known.author and _is_marked(issue) else None


def _found(issues: Issues) -> Issue | None:
    """One that a killed run opened. Anyone can copy the marker, but not the author."""
    ours = filter(_is_marked, issues.opened_by(own_login()))
    return min(ours, key=lambda issue: (not issue.open, issue.number), default=None)


def _is_marked(issue: Issue) -> bool:
    return issue.body.lstrip().startswith(MARKER)
