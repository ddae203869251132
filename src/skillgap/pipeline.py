"""One nightly run, from top to bottom.

1 derive the query, 2 guard against duplicates, 3 search, 4 gate and score, 5 decide the mode,
6 install and open the pull request, 7 notify, 8 log.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.finder import Answer, Finder, surfaces_for
from skillgap.gaps import find_gaps
from skillgap.host.deadline import time_limit
from skillgap.judge.decision import best_of_the_rest, decide, qualifies
from skillgap.judge.gates import DUPLICATE
from skillgap.model import Gap, Mode, RunReport
from skillgap.proposing import Proposer
from skillgap.publish.announce import announce, compose_message
from skillgap.publish.history import History
from skillgap.publish.opening import open_workspace
from skillgap.publish.record import Record
from skillgap.publish.wording import log_block
from skillgap.publish.workspace import Workspace
from skillgap.sources.catalog import Catalog, catalogs_in

NOTIFY_SECONDS = 90
LOG_SECONDS = 120


@dataclass(frozen=True)
class Request:
    checkout: Path
    today: date
    query: str = ""
    catalogs: tuple[Catalog, ...] = ()
    dry_run: bool = False
    push: bool = True
    progress: Callable[[str], None] = lambda _: None


def run(request: Request) -> RunReport:
    """An expected failure is never raised: it becomes the mode ERROR, and is logged where that can be done."""
    report = RunReport(request.today, request.dry_run)
    try:
        with open_workspace(request.checkout, push=request.push, read_only=request.dry_run) as workspace:
            deadline = workspace.settings.deadline_seconds
            history = None
            try:
                with time_limit(deadline):
                    history = History(workspace, request.today)
                    _Night(request, workspace, history, report).run()
            except (SkillgapError, OSError) as error:
                report.fail(str(error))
            _notify(workspace, history, report)
            _log(workspace, history, report)
    except (SkillgapError, OSError) as error:
        report.fail(str(error))
    return report


class _Night:
    """Steps 1 to 6. A failure in any of them skips the rest, but never the log."""

    def __init__(self, request: Request, workspace: Workspace, history: History, report: RunReport) -> None:
        self.request, self.workspace, self.history, self.report = request, workspace, history, report
        mirrors = request.catalogs or catalogs_in(workspace.settings, request.checkout)
        self.proposer = Proposer(workspace, history, mirrors, report)

    def run(self) -> None:
        self.recall_earlier_runs()
        if self.resume_unfinished_install():
            return
        gap = self.report.gap = self.derive_query()
        if gap is None:
            return
        answer = self.search_and_score(gap)
        self.decide_mode(gap, answer)
        if self.report.mode is Mode.OK_INSTALLED and not self.request.dry_run:
            self.install(gap, answer)
        if gap.source != "var":
            self.history.rest(gap.query, 1 if answer.found.partial else self.workspace.settings.rest_days)

    def recall_earlier_runs(self) -> None:
        self.history.reconcile()
        if self.history.blind:
            self.report.notes.append(f"Pull requests could not be read: {self.history.blind}.")
        elif not self.request.dry_run:
            self.proposer.ensure_labels()

    def resume_unfinished_install(self) -> bool:
        """Finishing what a failed run began is this run's one install."""
        for name, install in list(self.history.unfinished.items()):
            record = install.record
            if self.request.query not in ("", record.gap.query) or self.history.blind:
                continue
            try:
                review = None if install.pull else self.proposer.review(install)
            except InputError as error:
                self.report.notes.append(f"Left the branch of {name} alone: {error}. Delete it to clear this note.")
                self.report.warnings += error.details
                del self.history.unfinished[name]
                continue
            self.report.mode, self.report.gap = Mode.OK_INSTALLED, record.gap
            self.report.top, self.report.catalogs = record.top, record.catalogs
            self.report.notes.append("Resumed from the branch of an earlier run.")
            if not self.request.dry_run:
                self.proposer.publish(install, review)
                self.history.rest(record.gap.query, self.workspace.settings.rest_days)
            return True
        return False

    def derive_query(self) -> Gap | None:
        if query := self.request.query:
            return Gap(query, "var", f'The operator asked for "{query}"')
        self.request.progress("Reading memory/ ...")
        found = find_gaps(self.workspace.root, self.request.today, self.workspace.settings)
        if found.unreadable and not found.gaps:
            raise InputError("; ".join(found.unreadable))
        self.report.warnings += found.unreadable
        for gap in found.gaps:
            if not (reason := self.history.why_not_search(gap.query)):
                return gap
            self.report.notes.append(f'"{gap.query}" {reason}.')
        return None

    def search_and_score(self, gap: Gap) -> Answer:
        """Steps 2 to 4, which `find` shares."""
        self.request.progress(f'Searching for "{gap.query}" ...')
        settings, report = self.workspace.settings, self.report
        surfaces = surfaces_for(settings, self.request.catalogs, self.request.checkout)
        finder = Finder(self.workspace.root, settings, surfaces, self.request.today)
        answer = finder.find(gap.query)
        report.catalogs = answer.catalogs
        report.duplicates = tuple(sorted({c.skill.name for c in answer.candidates if c.dropped == DUPLICATE}))
        report.warnings += answer.warnings
        report.notes += filter(None, [finder.model_problem])
        if answer.outage:
            raise ServiceError(answer.outage)
        return answer

    def decide_mode(self, gap: Gap, answer: Answer) -> None:
        history, report = self.history, self.report
        history.look_up({c.skill.name for c in answer.candidates if qualifies(c) and not c.dropped})
        candidates = [replace(c, dropped=c.dropped or history.why_not_propose(c.skill)) for c in answer.candidates]
        decision = decide(gap, candidates)
        report.mode, report.top, report.held_back = decision.mode, decision.top, decision.held_back
        report.dropped = best_of_the_rest(candidates, decision.top)
        if decision.mode is not Mode.OK_INSTALLED:
            return
        if history.blind:
            raise ServiceError("nothing is installed while GitHub cannot be read. The next run tries again.")
        if reason := history.why_not_install(decision.top[0].skill, None if gap.source == "var" else gap.query):
            report.mode, report.held_back = Mode.OK_CANDIDATES, reason

    def install(self, gap: Gap, answer: Answer) -> None:
        """A failed install leaves a candidate; a refused push or pull request is an error."""
        skill = self.report.top[0].skill
        self.request.progress(f"Installing {skill.name} on a branch ...")
        record = Record(gap, self.report.top, self.report.catalogs, self.history.newest_pr(skill.name))
        try:
            install = self.proposer.install(record, answer.found.sources[skill.origin.name])
            review = self.proposer.review(install)
        except SkillgapError as error:
            self.report.mode, self.report.held_back = Mode.OK_CANDIDATES, str(error)
            self.report.warnings += error.details
            return
        self.proposer.publish(install, review)


def _notify(workspace: Workspace, history: History | None, report: RunReport) -> None:
    report.message = compose_message(report, workspace.root)
    if history and not report.dry_run and report.mode is not Mode.ERROR:
        with time_limit(NOTIFY_SECONDS):
            announce(report, history.ledger, workspace.settings.notify_script, workspace.root)


def _log(workspace: Workspace, history: History | None, report: RunReport) -> None:
    """Without a `history` the ledger could not be read, and is left exactly as it is."""
    report.log = log_block(report)
    if report.dry_run:
        return
    subject, block = f"Log search-skill: {report.mode}", {f"memory/logs/{report.today}.md": f"\n{report.log}"}
    with time_limit(LOG_SECONDS):
        if history:
            history.save(subject, block)
        else:
            workspace.save(None, block, subject)
