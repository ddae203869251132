"""The nightly job: observe, plan, apply, report."""

import logging
from dataclasses import replace

from skillgap.dashboard import refresh_overview
from skillgap.gaps.outage import read_outage
from skillgap.host.deadline import time_limit
from skillgap.model.runs import RunReport
from skillgap.night.apply import apply, grant_requests, preview
from skillgap.night.observe import observe
from skillgap.night.plan import Plan, plan_night
from skillgap.night.report import log, notify
from skillgap.proposals.job import Job, Request, cause_of, noting_failure, open_job
from skillgap.report.wording import render
from skillgap.telling import reply_to_issues


def run(request: Request) -> RunReport:
    """No failure is raised: it becomes the mode ERROR, and is logged where that can be done."""
    report = RunReport(request.today, request.dry_run)
    try:
        with open_job(request) as job:
            report = _night(job)
    except Exception as error:
        report.fail(cause_of(error))
    return replace(report, log=render("log", report=report))


def _night(job: Job) -> RunReport:
    # Read apart from the rest, so that a night which fails still says it.
    outage = read_outage(job.workspace.root, job.today, job.settings)
    report = RunReport(job.today, job.dry_run, agent_down=outage, notes=job.notes, warnings=job.warnings)
    seen, plan = None, Plan(report)
    try:
        with time_limit(job.settings.deadline_seconds):
            seen = observe(job, agent_down=outage is not None)
            plan = plan_night(seen)
            logging.getLogger(__name__).debug("planned %s", plan.draft.mode)
            job.ledger = plan.ledger
            job.notes += plan.draft.notes
            report = replace(plan.draft, dry_run=job.dry_run, agent_down=outage, notes=job.notes, warnings=job.warnings)
            (preview if job.dry_run else apply)(job, seen, plan, report)
    except Exception as error:
        report.fail(cause_of(error))
        if seen is None:
            log(job, report, with_ledger=False)
            return report
        # No gap rests for a plan that was not carried out, and the next night takes up what this one began.
        job.ledger = seen.state.ledger

    # Only a warning, since an ERROR would keep tonight's install from being announced.
    with noting_failure(job.warnings.append):
        grant_requests(job)
    with noting_failure(report.fail):
        notify(job, plan, report)
    with noting_failure(report.fail):
        reply_to_issues(job, seen.found.passed_over if seen.found else ())
    with noting_failure(report.fail):
        report.dashboard = refresh_overview(job, seen.found)
    log(job, report, with_ledger=True)
    return report
