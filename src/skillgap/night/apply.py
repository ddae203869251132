"""Carries a plan out: the night's one install, the care of the pull requests that are open, and people's requests."""

from msgspec import structs

from skillgap.dashboard import ticked_skills
from skillgap.errors import DeadlineError, InputError, ServiceError, SkillgapError, TransientError
from skillgap.formats.ledger import KnownGap
from skillgap.host.deadline import time_limit
from skillgap.model.answers import Answer
from skillgap.model.changes import Record
from skillgap.model.runs import Mode, RunReport
from skillgap.night.observe import Observation
from skillgap.night.plan import Plan
from skillgap.night.policy import PATIENCE
from skillgap.proposals.job import Job
from skillgap.proposing import build, describe, ensure_labels, install_of, move_branch, propose


def preview(job: Job, seen: Observation, plan: Plan, report: RunReport) -> None:
    """What a dry run has in place of `apply`: the pull request's text, from the files that were scanned."""
    if record := plan.install:
        review = seen.resumable.get(record.branch) or seen.scanned[record.top[0].skill]
        change = install_of(job, record, seen.sources.get(record.source))
        report.pr_text = describe(job, change, review) if review.files else None
        _lead_with(record, report)


def apply(job: Job, seen: Observation, plan: Plan, report: RunReport) -> None:
    if plan.install:
        _install(job, seen, plan.install, report)
    unlabelled = [] if job.facts.failure else ensure_labels(job)
    # These go first, since the log cuts a long note short.
    job.notes[:0] = [*unlabelled, *(_rebuild(job, record) for record in plan.rebuild)]


def _install(job: Job, seen: Observation, record: Record, report: RunReport) -> None:
    """A skill that cannot be installed stays a candidate. A service that fails is an error, and is tried again."""
    change = install_of(job, record, seen.sources.get(record.source))
    try:
        report.pr_url, report.pr_text = propose(job, change, seen.resumable.get(record.branch))
    except InputError as error:
        report.mode, report.held_back = Mode.OK_CANDIDATES, str(error)
        job.warnings += error.details
    except ServiceError as error:
        report.fail(str(error))
        job.warnings += error.details
        job.ledger = job.ledger.without_rest({record.query, *(answer.query for answer in report.answers)})
        may_pass = any(isinstance(cause, TransientError | DeadlineError) for cause in (error, error.__cause__))
        known = job.ledger.gaps.get(record.query) or KnownGap("var", job.today, job.today)
        _note_failures(job, record.query, known, known.failures + 1 if may_pass else PATIENCE)
    else:
        report.installed, report.branch = record.top[0].skill, record.branch
        _lead_with(record, report)
        if record.gap and not record.gap.is_asked:
            job.ledger = job.ledger.with_rest(record.query, job.today, job.settings.rest_days)
        if record.query in job.ledger.gaps:
            _note_failures(job, record.query, job.ledger.gaps[record.query], 0)


def _note_failures(job: Job, query: str, known: KnownGap, failures: int) -> None:
    job.ledger = structs.replace(job.ledger, gaps=job.ledger.gaps | {query: structs.replace(known, failures=failures)})


def _lead_with(install: Record, report: RunReport) -> None:
    """The install takes the place of its gap's answers, ahead of those for other gaps."""
    winner, step = install.top[0], f"Review and merge the pull request of the branch {install.branch}."
    about, fit = winner.skill.description, winner.fit
    lead = Answer(
        "install", install.query, install.name, install.source, fit.reason, step, None, fit.score, about, winner
    )
    report.answers = (lead, *(answer for answer in report.answers if answer.query != install.query))


def _rebuild(job: Job, record: Record) -> str:
    try:
        commit, _ = build(job, install_of(job, record))
        move_branch(job, record.branch, commit)
    except SkillgapError as error:
        return f"The branch of {record.name} has a conflict, and could not be rebuilt: {error}."
    return f"Rebuilt the branch of {record.name}, which had come into conflict."


def grant_requests(job: Job) -> None:
    """They have a time limit of their own, so that a slow search cannot keep a person waiting night after night."""
    if job.dry_run:
        return
    # Read only now: during the search, a person may have taken a tick away, or another job may have served it.
    ticked = ticked_skills(job, job.warnings.append)
    if not (ticked or job.state.unfinished_requests):
        return
    # Imported here, as most nights do without it.
    from skillgap.asking import serve_requests

    with time_limit(job.settings.deadline_seconds):
        granted, failures = serve_requests(job, ticked)
        job.warnings += ensure_labels(job)
    job.notes += [f"Proposed {each.skill.name} on {each.branch}, as a person asked." for each in granted]
    job.warnings += failures
