"""Builds the report from what the steps returned, tells the operator, and logs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from skillgap.asking.replies import reply_to_issues
from skillgap.asking.ticks import serve_requests
from skillgap.formats.ledger import Ledger, OwedMessage
from skillgap.host.deadline import time_limit
from skillgap.model.answers import Answer
from skillgap.model.changes import Record
from skillgap.model.runs import Mode, RunReport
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


@dataclass
class Reporter:
    """The last steps of a night. Each adds to the report and the ledger, and runs even if the one before it failed."""

    request: Request
    workspace: Workspace
    seen: Observation
    plan: Plan
    report: RunReport
    ledger: Ledger

    def notify(self) -> None:
        report, workspace = self.report, self.workspace
        news = self._alert() | ({} if report.mode is Mode.ERROR else self._news())
        if report.mode is Mode.ERROR and not news:
            return
        report.message = "\n\n".join(owed.text for owed in news.values()) or None
        if report.dry_run:
            return
        # An alert that no channel took is worded afresh, or dropped once the outage has ended.
        ledger = structs.replace(self.ledger, owed={k: m for k, m in self.ledger.owed.items() if m.query != _OUTAGE})
        with time_limit(NOTIFY_SECONDS):
            sent = announce(news, ledger, report.today, workspace.settings.notify_script, workspace.root)
        report.notified, self.ledger = sent.delivered, sent.ledger
        report.notes += sent.notes
        report.warnings += sent.warnings

    def _alert(self) -> dict[str, OwedMessage]:
        """An outage is known by the last success before it. Without the ledger, it would be told every night."""
        outage, today = self.report.agent_down, self.report.today
        if not outage or not self.seen.settings.alerts or not self.seen.stored:
            return {}
        key = f"outage-{outage.since if outage.has_worked else 'from-the-start'}"
        text = with_postscript(f"*Search Skills — {today}*\n{outage.text}", self.workspace, self.ledger)
        return {} if key in self.ledger.announced else {key: OwedMessage(today, _OUTAGE, text)}

    def _news(self) -> dict[str, OwedMessage]:
        """Tonight's message, if there is one, under its key in the ledger."""
        report, install = self.report, self.plan.install
        gap, answers = report.gap, report.answers
        if gap is None or not (self.plan.is_news or (gap.is_asked and self.seen.settings.alerts)):
            return {}
        said = tuple((answer.query, answer.subject) for answer in answers)
        if install and report.mode is Mode.OK_INSTALLED:
            text = self._message("installed", install.branch)
            return {install.branch: OwedMessage(report.today, gap.query, text, said[1:])}
        # A failed install was news when it was planned, though its skill may have been announced before.
        if not gap.is_asked and (not answers or when_said(self.ledger, answers[0], report.top, report.today)):
            return {}
        return {answers_key(answers): OwedMessage(report.today, gap.query, self._message("answers"), said)}

    def _message(self, template: str, *branches: str) -> str:
        report, workspace = self.report, self.workspace
        gaps = {gap.query: gap for gap in (*report.gaps, report.gap) if gap}
        text = render(template, report=report, gaps=gaps, layout=workspace.layout, settings=workspace.settings)
        return with_postscript(text.strip(), workspace, self.ledger, branches)

    def serve_people(self) -> None:
        """Proposes what people ticked, and answers the issues that asked."""
        request, seen, workspace = self.request, self.seen, self.workspace
        if request.dry_run or seen.stored is None:
            return
        state = replace(seen.state, ledger=self.ledger)
        with time_limit(seen.settings.deadline_seconds):
            served = serve_requests(workspace, seen.stored, state, request.catalogs, request.checkout, seen.today)
        self.ledger, unanswered = reply_to_issues(workspace, served.ledger, seen.unclear_issues)
        self.report.notes += [f"Proposed {g.skill.name} on {g.branch}, as a person asked." for g in served.granted]
        self.report.warnings += [*served.failures, *served.warnings, *unanswered]

    def show_overview(self) -> None:
        seen = self.seen
        if seen.stored is None:
            return
        ledger = with_open_gaps(self.ledger, seen.gaps, seen.today) if seen.has_every_gap else self.ledger
        overview = refresh_overview(self.workspace, ledger, seen.today, dry_run=self.report.dry_run)
        self.report.dashboard, self.ledger = overview.summary, overview.ledger
        self.report.warnings += overview.warnings

    def log(self) -> None:
        """The block and the ledger go into one commit."""
        report, stored, workspace = self.report, self.seen.stored, self.workspace
        is_worth_it = stored and workspace.is_worth_saving(stored, self.ledger, report.today)
        if report.dry_run or (workspace.layout.log_branch and not is_worth_it):
            return
        block = {workspace.layout.log_file(report.today): f"\n{log_block(report)}"}
        with time_limit(LOG_SECONDS):
            workspace.save((stored, self.ledger) if stored else None, block, f"Log search-skill: {report.mode}")
