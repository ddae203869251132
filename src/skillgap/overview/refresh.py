"""The step that both jobs take before they save the ledger."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial

from msgspec.structs import replace

from skillgap.errors import SkillgapError
from skillgap.formats.ledger import Ledger, OwedMessage
from skillgap.gaps.outage import read_outage
from skillgap.host.deadline import time_limit
from skillgap.host.github import RefusedError, repository_facts
from skillgap.host.issues import Issues
from skillgap.overview.dashboard import dashboard_text
from skillgap.overview.issue import ensure_issue
from skillgap.overview.outcomes import is_of_no_use, read_outcomes, with_outcomes
from skillgap.proposals.postscript import with_postscript
from skillgap.proposals.pull_request import GRANT_ISSUES
from skillgap.proposals.workspace import Workspace
from skillgap.report.announce import announce
from skillgap.report.wording import render

SECONDS = 60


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
            issue, ledger = ensure_issue(Issues(workspace.pulls.repository), ledger, text(with_boxes=True))
    except SkillgapError as error:
        fix = f" {GRANT_ISSUES}." if isinstance(error, RefusedError) and error.status in (403, 404) else ""
        return Overview(ledger, in_summary, (f"the dashboard's issue could not be written ({error}).{fix}",))
    return Overview(ledger, f"\n**Dashboard:** <{issue.url}>\n" if issue.open else in_summary)


def dashboard_of(workspace: Workspace, ledger: Ledger, today: date) -> Callable[..., str]:
    """Reads what the ledger does not hold."""
    outage = read_outage(workspace.root, today, workspace.settings)
    return partial(dashboard_text, ledger, workspace.layout, today, outage)


def suggest_removals(workspace: Workspace, overview: Overview, today: date) -> Overview:
    """Once for each skill. It is for `upkeep` to say, since a night with no gap sends nothing."""
    ledger = overview.ledger
    due = {name: row for name, row in ledger.outcomes.items() if is_of_no_use(row, today) and not row.suggested}
    if not due:
        return overview
    key = f"remove-{min(due)}-{today}"
    text = with_postscript(render("removals", today=today, outcomes=due).strip(), workspace, ledger)
    with time_limit(SECONDS):
        news = {key: OwedMessage(today, "upkeep", text)}
        sent = announce(news, ledger, today, workspace.settings.notify_script, workspace.root)
    # With no channel it is neither sent nor owed, and the first one that is set hears it.
    is_told = sent.delivered or key in sent.ledger.owed
    told = {name: replace(row, suggested=today) for name, row in due.items() if is_told}
    ledger = replace(sent.ledger, outcomes=ledger.outcomes | told)
    return Overview(ledger, overview.summary, (*overview.warnings, *sent.warnings))
