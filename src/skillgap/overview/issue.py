"""Keeps the dashboard in one issue. Only an issue that we opened is edited, and only when its text would change."""

from operator import attrgetter

from msgspec.structs import replace

from skillgap.formats.boxes import ticked, with_ticks
from skillgap.formats.ledger import KnownIssue, Ledger
from skillgap.host.issues import Issue, Issues, own_login
from skillgap.host.retry import retrying

TITLE = "skillgap dashboard"
MARKER = "<!-- skillgap dashboard -->"

_FOOTER = "skillgap rewrites this text when something changes. Close the issue to have it in the job summary instead."


def ensure_issue(issues: Issues, ledger: Ledger, text: str) -> tuple[Issue, Ledger]:
    """A closed one stays closed and untouched: reopening it would ping whoever closed it."""
    body = f"{MARKER}\n\n{text}\n---\n{_FOOTER}"
    known = ledger.dashboards.get(issues.repository)
    issue = retrying(lambda: _remembered(issues, known) or _found(issues) or issues.create(TITLE, body))
    # Two jobs may each have opened one at the same moment.
    first, *twins = sorted(filter(_is_marked, issues.opened_by(issue.author, "open")), key=attrgetter("number")) or [
        issue
    ]
    for twin in twins:
        issues.close(twin.number, f"The dashboard is #{first.number}.")
    issue, body = first, with_ticks(body, ticked(first.body))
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
