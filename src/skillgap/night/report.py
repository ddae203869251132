"""Builds the report from what the steps returned, tells the operator, and logs."""

from dataclasses import replace

from skillgap.formats.ledger import Ledger, OwedMessage
from skillgap.host.deadline import time_limit
from skillgap.model import Mode, RunReport
from skillgap.night.values import Observation, Outcome, Plan, Request
from skillgap.proposals.postscript import with_postscript
from skillgap.proposals.workspace import Workspace
from skillgap.report.announce import announce, candidates_key
from skillgap.report.wording import candidates_message, install_message, log_block

NOTIFY_SECONDS = 90
LOG_SECONDS = 120


def build_report(request: Request, seen: Observation, plan: Plan, outcome: Outcome) -> RunReport:
    error = outcome.error or plan.error
    proposed = plan.install if outcome.proposed else None
    return RunReport(
        today=request.today,
        dry_run=request.dry_run,
        mode=Mode.ERROR if error else Mode.OK_CANDIDATES if outcome.held_back else plan.mode,
        gap=plan.gap,
        gaps=seen.gaps,
        catalogs=dict(plan.catalogs),
        top=plan.top,
        dropped=plan.dropped,
        duplicates=plan.duplicates,
        held_back=outcome.held_back or plan.held_back,
        installed=proposed.top[0].skill if proposed else None,
        branch=proposed.branch if proposed else None,
        pr_url=outcome.pr_url,
        pr_text=outcome.pr_text,
        error=error,
        notes=[*outcome.notes, *seen.notes, *plan.notes],
        warnings=[*seen.warnings, *outcome.warnings],
    )


def notify(report: RunReport, plan: Plan, ledger: Ledger, workspace: Workspace) -> tuple[RunReport, Ledger]:
    if report.mode is Mode.ERROR:
        return report, ledger
    news = {}
    if plan.is_news and (gap := report.gap):
        if plan.install and report.mode is Mode.OK_INSTALLED:
            key, message = plan.install.branch, install_message(report)
        else:
            key, message = candidates_key(gap.query, report.top), candidates_message(report, workspace.root)
        message = with_postscript(message, workspace, ledger, [key])
        # A failed install was news when it was planned, though its candidates may have been announced before.
        if report.mode is Mode.OK_INSTALLED or key not in ledger.announced or gap.source == "var":
            report, news = replace(report, message=message), {key: OwedMessage(report.today, gap.query, message)}
    if report.dry_run:
        return report, ledger
    with time_limit(NOTIFY_SECONDS):
        sent = announce(news, ledger, report.today, workspace.settings.notify_script, workspace.root)
    notes, warnings = report.notes + sent.notes, report.warnings + sent.warnings
    return replace(report, notified=sent.delivered, notes=notes, warnings=warnings), sent.ledger


def log(report: RunReport, stored: Ledger | None, ledger: Ledger, workspace: Workspace) -> None:
    """The block and the ledger go into one commit."""
    block = {workspace.layout.log_file(report.today): f"\n{log_block(report)}"}
    with time_limit(LOG_SECONDS):
        workspace.save((stored, ledger) if stored else None, block, f"Log search-skill: {report.mode}")
