"""Builds the report from what the steps returned, tells the operator, and logs."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from skillgap.asking.replies import reply_to_issues
from skillgap.asking.ticks import serve_requests
from skillgap.formats.ledger import Ledger, OwedMessage
from skillgap.host.deadline import time_limit
from skillgap.model import Answer, Mode, Record, RunReport
from skillgap.night.policy import when_said
from skillgap.night.values import Observation, Outcome, Plan, Request
from skillgap.overview.dashboard import with_open_gaps
from skillgap.overview.refresh import refresh_overview
from skillgap.proposals.pull_request import with_postscript
from skillgap.proposals.workspace import Workspace
from skillgap.report.announce import announce, answers_key
from skillgap.report.wording import log_block, render

NOTIFY_SECONDS = 90
LOG_SECONDS = 120
_OUTAGE = "agent down"


def build_report(request: Request, seen: Observation, plan: Plan, outcome: Outcome) -> RunReport:
    error = outcome.error or plan.error
    mode = Mode.ERROR if error else Mode.OK_CANDIDATES if outcome.held_back else plan.mode
    proposed = plan.install if outcome.proposed else None
    return RunReport(
        today=request.today,
        dry_run=request.dry_run,
        mode=mode,
        gap=plan.gap,
        gaps=seen.gaps,
        advisor=seen.advisor,
        answers=_beside(plan.install, plan.answers) if plan.install and mode is Mode.OK_INSTALLED else plan.answers,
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
        declined=plan.declined,
        suggestions=tuple((row.text, row.next_step) for row in seen.state.ledger.suggestions.values()),
        notes=[*outcome.notes, *seen.notes, *plan.notes],
        warnings=[*seen.warnings, *outcome.warnings],
    )


def _beside(install: Record, answers: Sequence[Answer]) -> tuple[Answer, ...]:
    """The install, and then the answers for other gaps."""
    winner, step = install.top[0], f"Review and merge the pull request of the branch {install.branch}."
    about, fit = winner.skill.description, winner.fit
    lead = Answer(
        "install", install.query, install.name, install.source, fit.reason, step, None, fit.score, about, winner
    )
    return lead, *(answer for answer in answers if answer.query != install.query)


def notify(
    plan: Plan, request: Request, report: RunReport, seen: Observation, ledger: Ledger, workspace: Workspace
) -> tuple[RunReport, Ledger]:
    # Without the ledger, an alert would be repeated every night.
    news = _outage_alert(report, ledger, workspace) if seen.settings.alerts and seen.stored else {}
    if report.mode is not Mode.ERROR:
        news |= _news(report, plan, ledger, workspace)
    elif not news:
        return report, ledger
    # An alert that no channel took is worded afresh, or dropped once the outage has ended.
    ledger = structs.replace(ledger, owed={key: owed for key, owed in ledger.owed.items() if owed.query != _OUTAGE})
    report = replace(report, message="\n\n".join(owed.text for owed in news.values()) or None)
    if request.dry_run:
        return report, ledger
    with time_limit(NOTIFY_SECONDS):
        sent = announce(news, ledger, report.today, workspace.settings.notify_script, workspace.root)
    notes, warnings = report.notes + sent.notes, report.warnings + sent.warnings
    return replace(report, notified=sent.delivered, notes=notes, warnings=warnings), sent.ledger


def _outage_alert(report: RunReport, ledger: Ledger, workspace: Workspace) -> dict[str, OwedMessage]:
    """An outage is known by the last success before it, so the next one has another key."""
    if not (outage := report.agent_down):
        return {}
    key = f"outage-{outage.since if outage.has_worked else 'from-the-start'}"
    text = with_postscript(f"*Search Skills — {report.today}*\n{outage.text}", workspace, ledger)
    return {} if key in ledger.announced else {key: OwedMessage(report.today, _OUTAGE, text)}


def _news(report: RunReport, plan: Plan, ledger: Ledger, workspace: Workspace) -> dict[str, OwedMessage]:
    """Tonight's message, if there is one, under its key in the ledger."""
    gap, answers = report.gap, report.answers
    said = tuple((answer.query, answer.subject) for answer in answers)
    if gap is None:
        return {}
    if not answers and gap.is_asked and (plan.is_news or workspace.settings.alerts):
        text = with_postscript(_message("answers", report, workspace), workspace, ledger)
        return {f"unanswered-{report.today}": OwedMessage(report.today, gap.query, text)}
    if not plan.is_news:
        return {}
    if plan.install and report.mode is Mode.OK_INSTALLED:
        text = with_postscript(_message("installed", report, workspace), workspace, ledger, [plan.install.branch])
        return {plan.install.branch: OwedMessage(report.today, gap.query, text, said[1:])}
    # A failed install was news when it was planned, though its skill may have been announced before.
    if not answers or (not gap.is_asked and when_said(ledger, answers[0], report.top, report.today)):
        return {}
    text = with_postscript(_message("answers", report, workspace), workspace, ledger)
    return {answers_key(answers): OwedMessage(report.today, gap.query, text, said)}


def _message(template: str, report: RunReport, workspace: Workspace) -> str:
    gaps = {gap.query: gap for gap in (*report.gaps, report.gap) if gap}
    return render(template, report=report, gaps=gaps, layout=workspace.layout, settings=workspace.settings).strip()


def serve_people(
    request: Request, report: RunReport, seen: Observation, ledger: Ledger, workspace: Workspace
) -> tuple[RunReport, Ledger]:
    """Proposes what people ticked, and answers the issues that asked."""
    if request.dry_run or seen.stored is None:
        return report, ledger
    state = replace(seen.state, ledger=ledger)
    with time_limit(seen.settings.deadline_seconds):
        served = serve_requests(workspace, seen.stored, state, request.catalogs, request.checkout, report.today)
    ledger, unanswered = reply_to_issues(workspace, served.ledger, seen.unclear_issues)
    notes = [f"Proposed {each.skill.name} on {each.branch}, as a person asked." for each in served.granted]
    warnings = [*served.failures, *served.warnings, *unanswered]
    return replace(report, notes=[*report.notes, *notes], warnings=[*report.warnings, *warnings]), ledger


def with_overview(
    request: Request, report: RunReport, seen: Observation, ledger: Ledger, workspace: Workspace
) -> tuple[RunReport, Ledger]:
    if seen.stored is None:
        return report, ledger
    ledger = with_open_gaps(ledger, seen.gaps, report.today) if seen.has_every_gap else ledger
    overview = refresh_overview(workspace, ledger, report.today, dry_run=report.dry_run)
    return replace(report, dashboard=overview.summary, warnings=[*report.warnings, *overview.warnings]), overview.ledger


def log(
    request: Request, report: RunReport, seen: Observation, ledger: Ledger, workspace: Workspace
) -> tuple[RunReport, Ledger]:
    """The block and the ledger go into one commit."""
    stored, layout = seen.stored, workspace.layout
    is_due = not layout.log_branch or (stored and workspace.is_worth_saving(stored, ledger, report.today))
    if is_due and not request.dry_run:
        block = {layout.log_file(report.today): f"\n{log_block(report)}"}
        with time_limit(LOG_SECONDS):
            workspace.save((stored, ledger) if stored else None, block, f"Log search-skill: {report.mode}")
    return report, ledger
