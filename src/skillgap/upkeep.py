"""The job that keeps installed skills current: observe, plan, apply, report."""

from skillgap.dashboard import refresh_overview
from skillgap.host.deadline import time_limit
from skillgap.proposals.job import Request, noting_failure, open_job
from skillgap.updates.apply import apply
from skillgap.updates.observe import observe
from skillgap.updates.plan import plan_upkeep
from skillgap.updates.report import UpkeepReport, notify, skill_report


def run(request: Request) -> UpkeepReport:
    """No failure is raised. Trouble with one skill is that skill's state; any other is the report's `errors`."""
    report = UpkeepReport(request.today, request.dry_run)
    with noting_failure(report.errors.append), open_job(request) as job:
        with time_limit(job.settings.deadline_seconds):
            seen = observe(job)
            work = apply(job, seen, plan_upkeep(seen))
        report.skills = [skill_report(job, standing, work) for standing in seen.standings]
        report.errors += work.errors
        report.warnings = job.warnings
        # The message and the ledger matter more.
        with noting_failure(report.errors.append):
            report.dashboard = refresh_overview(job)
        notify(job, seen, report)
        if not job.dry_run and job.is_worth_saving:
            job.save("chore: note the state of skill updates")
    return report
