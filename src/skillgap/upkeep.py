"""The job that keeps installed skills current: observe, plan, apply, report."""

import logging

from skillgap.errors import explain
from skillgap.host.deadline import time_limit
from skillgap.proposals.opening import open_workspace
from skillgap.updates.apply import apply
from skillgap.updates.observe import observe
from skillgap.updates.plan import plan_upkeep
from skillgap.updates.report import build_report, notify, with_overview
from skillgap.updates.values import Request, UpkeepReport

SAVE_SECONDS = 120

_log = logging.getLogger(__name__)


def run(request: Request) -> UpkeepReport:
    """No failure is raised. Trouble with one skill is that skill's state; any other is the report's `errors`."""
    report = UpkeepReport(request.today, request.dry_run)
    try:
        with open_workspace(request.checkout, push=request.push, read_only=request.dry_run) as workspace:
            with time_limit(workspace.settings.deadline_seconds):
                seen = observe(request, workspace)
                plan = plan_upkeep(seen)
                outcome = apply(plan, seen, workspace, dry_run=request.dry_run)
            report = build_report(request, seen, outcome)
            report, ledger = with_overview(report, outcome.ledger, workspace)
            report, ledger = notify(report, seen, ledger, workspace)
            if not request.dry_run and workspace.is_worth_saving(seen.stored, ledger, request.today):
                with time_limit(SAVE_SECONDS):
                    workspace.save((seen.stored, ledger), {}, "chore: note the state of skill updates")
    except Exception as error:
        _log.debug("the job failed", exc_info=error)
        return report.failing(explain(error))
    return report
