"""Tells the operator what the night found, and logs it."""

from msgspec import structs

from skillgap.formats.ledger import OwedMessage
from skillgap.model.runs import Mode, RunReport
from skillgap.night.plan import Plan
from skillgap.night.policy import answers_key, when_said
from skillgap.proposals.job import Job, noting_failure
from skillgap.report.wording import render
from skillgap.telling import announce, with_postscript

_OUTAGE = "agent down"


def notify(job: Job, plan: Plan, report: RunReport) -> None:
    news = _alert(job, report) | ({} if report.mode is Mode.ERROR else _news(job, plan, report))
    report.message = "\n\n".join(owed.text for owed in news.values()) or None
    if job.dry_run or (report.mode is Mode.ERROR and not news):
        return
    # An alert that no channel took is worded afresh, or dropped once the outage has ended.
    job.ledger = structs.replace(job.ledger, owed={k: m for k, m in job.ledger.owed.items() if m.query != _OUTAGE})
    report.notified = announce(job, news)


def _alert(job: Job, report: RunReport) -> dict[str, OwedMessage]:
    """An outage is known by the last success before it."""
    if not (outage := report.agent_down) or not job.settings.alerts:
        return {}
    key = f"outage-{outage.since if outage.has_worked else 'from-the-start'}"
    text = with_postscript(job, f"*Search Skills — {job.today}*\n{outage.text}")
    return {} if key in job.ledger.announced else {key: OwedMessage(job.today, _OUTAGE, text)}


def _news(job: Job, plan: Plan, report: RunReport) -> dict[str, OwedMessage]:
    """Tonight's message, if there is one, under its key in the ledger."""
    gap, answers = report.gap, report.answers
    if gap is None or not (plan.is_news or (gap.is_asked and job.settings.alerts)):
        return {}
    said = tuple((answer.query, answer.subject) for answer in answers)
    gaps = {each.query: each for each in (*report.gaps, gap)}
    values = {"report": report, "gaps": gaps, "layout": job.workspace.layout, "settings": job.settings}
    if plan.install and report.mode is Mode.OK_INSTALLED:
        text = with_postscript(job, render("installed", **values), [plan.install.branch])
        return {plan.install.branch: OwedMessage(job.today, gap.query, text, said[1:])}
    # A failed install was news when it was planned, though its skill may have been announced before.
    if not gap.is_asked and (not answers or when_said(job.ledger, answers[0], report.top, job.today)):
        return {}
    text = with_postscript(job, render("answers", **values))
    return {answers_key(answers): OwedMessage(job.today, gap.query, text, said)}


def log(job: Job, report: RunReport, *, with_ledger: bool) -> None:
    layout = job.workspace.layout
    if job.dry_run or (layout.log_branch and not (with_ledger and job.is_worth_saving)):
        return
    with noting_failure(report.fail):
        block = {layout.log_file(job.today): "\n" + render("log", report=report)}
        job.save(f"Log search-skill: {report.mode}", block, with_ledger=with_ledger)
