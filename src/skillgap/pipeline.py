"""The nightly job: observe, plan, apply, report."""

import logging
from dataclasses import replace

from skillgap.errors import explain
from skillgap.gaps.outage import read_outage
from skillgap.host.deadline import time_limit
from skillgap.model.runs import RunReport
from skillgap.night.apply import apply, preview
from skillgap.night.observe import observe
from skillgap.night.plan import plan_night
from skillgap.night.report import Reporter, build_report
from skillgap.night.values import Observation, Outcome, Plan, Request
from skillgap.proposals.opening import open_workspace
from skillgap.proposals.workspace import Workspace
from skillgap.report.wording import log_block

_log = logging.getLogger(__name__)


def run(request: Request) -> RunReport:
    """No failure is raised: it becomes the mode ERROR, and is logged where that can be done."""
    report = RunReport(request.today, request.dry_run)
    try:
        with open_workspace(request.checkout, push=request.push, read_only=request.dry_run) as workspace:
            report = _night(request, workspace)
    except Exception as error:
        report.fail(_cause(error))
    return replace(report, log=log_block(report))


def _night(request: Request, workspace: Workspace) -> RunReport:
    seen, plan = Observation(request.today), Plan()
    # Read apart from the rest, so that a night which fails still says it.
    outage = read_outage(workspace.root, request.today, workspace.settings)
    try:
        with time_limit(workspace.settings.deadline_seconds):
            seen = observe(request, workspace, agent_down=outage is not None)
            plan = plan_night(seen)
            _log.debug("planned %s", plan.mode)
            outcome = (preview if request.dry_run else apply)(plan, seen, request, workspace)
    except Exception as error:
        outcome = Outcome(error=_cause(error))

    report = replace(build_report(request, seen, plan, outcome), agent_down=outage)
    reporter = Reporter(request, workspace, seen, plan, report, outcome.ledger or seen.state.ledger)
    for step in (reporter.notify, reporter.serve_people, reporter.show_overview, reporter.log):
        try:
            step()
        except Exception as error:
            report.fail(_cause(error))
    return report


def _cause(error: Exception) -> str:
    _log.debug("the step failed", exc_info=error)
    return explain(error)
