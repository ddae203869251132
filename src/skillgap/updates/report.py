"""Builds the report of `upkeep`, tells the operator what they have not heard, and remembers."""

from dataclasses import dataclass, field
from datetime import date

from msgspec.structs import replace

from skillgap.formats.ledger import KnownUpdate, OwedMessage
from skillgap.model.changes import UpdateState, branch_of
from skillgap.outcomes import is_of_no_use
from skillgap.proposals.job import Job
from skillgap.report.wording import render
from skillgap.telling import announce, message_key, with_postscript
from skillgap.updates.apply import Work
from skillgap.updates.observe import Observation, Standing
from skillgap.updates.plan import TROUBLES


@dataclass(frozen=True)
class SkillReport:
    name: str
    state: UpdateState
    branch: str | None
    pr_url: str | None
    source: str
    commit: str | None
    """The source's newest."""
    reason: str
    details: tuple[str, ...]
    due: date | None
    alarm: str
    pr_text: str | None


@dataclass
class UpkeepReport:
    today: date
    dry_run: bool
    skills: list[SkillReport] = field(default_factory=list)
    message: str | None = None
    notified: bool = False
    errors: list[str] = field(default_factory=list)
    """Failures of the job itself."""
    warnings: list[str] = field(default_factory=list)
    dashboard: str = ""
    """For the job summary: its address, or its text where no issue holds it."""


def skill_report(job: Job, standing: Standing, work: Work) -> SkillReport:
    name = standing.name
    row = job.ledger.updates.get(name) or KnownUpdate("current", job.today)
    branch = row.group or branch_of("update", name)
    proposal = job.ledger.proposals.get(branch)
    if proposal and proposal.state != "open" and row.state != "declined":
        proposal = None
    is_unsaid = standing.unchecked not in ("", row.reason)
    unchecked = [f"Its source could not be checked today: {standing.unchecked}"] if is_unsaid else []
    return SkillReport(
        name=name,
        state=row.state,
        branch=branch if proposal or row.state == "proposed" else None,
        pr_url=proposal.url if proposal else None,
        source=standing.source,
        commit=standing.commit,
        reason="a real run would propose it" if job.dry_run and row.state == "proposed" else row.reason,
        details=(*work.details.get(name, standing.details), *unchecked),
        due=row.due,
        alarm=row.alarm,
        pr_text=work.texts.get(name),
    )


def notify(job: Job, seen: Observation, report: UpkeepReport) -> None:
    """One message at most: the new pull requests, each trouble once for as long as it lasts, and unused skills."""
    opened, rows, outcomes = _opened(job, seen, report), job.ledger.updates, job.ledger.outcomes
    unused = {name: row for name, row in outcomes.items() if is_of_no_use(row, job.today) and not row.suggested}
    troubles = [(name, each) for name, row in rows.items() for each in _troubles(row) if each not in row.told]
    news = {}
    if opened or troubles or unused:
        text = render("upkeep_message", report=report, opened=opened, troubles=troubles, unused=unused)
        report.message = with_postscript(job, text, opened)
        news[f"upkeep-{message_key(report.message)}"] = OwedMessage(job.today, "upkeep", report.message)
    if job.dry_run:
        return

    report.notified = announce(job, news)
    # A message that is owed will arrive. With no channel it is not, and the first one that is set hears it all.
    if all(key in job.ledger.owed or key in job.ledger.announced for key in news):
        told = {name: _as_told(row) for name, row in rows.items()}
        suggested = {name: replace(row, suggested=job.today) for name, row in unused.items()}
        job.ledger = replace(job.ledger, updates=told, outcomes=outcomes | suggested)


def _opened(job: Job, seen: Observation, report: UpkeepReport) -> dict[str, list[tuple[SkillReport, Standing | None]]]:
    """By branch: the skills of each pull request that is news, with their standings if those describe it."""
    opened: dict[str, list[tuple[SkillReport, Standing | None]]] = {}
    for skill, standing in zip(report.skills, seen.standings, strict=True):
        if skill.branch and skill.state in ("proposed", "pending"):
            stored, found = (each.proposals.get(skill.branch) for each in (job.stored, seen.state.ledger))
            if not (stored and found and stored.state == found.state == "open" and stored.pr == found.pr):
                is_newest = job.ledger.updates[skill.name].offered == standing.version
                opened.setdefault(skill.branch, []).append((skill, standing if is_newest else None))
    return opened


def _troubles(row: KnownUpdate) -> tuple[str, ...]:
    return tuple(filter(None, (row.reason if row.state in TROUBLES else "", row.alarm)))


def _as_told(row: KnownUpdate) -> KnownUpdate:
    """A day on which the source could not be read ends no trouble."""
    still = row.told if row.state in ("unknown", "queued") else ()
    return replace(row, told=tuple(dict.fromkeys((*still, *_troubles(row)))))
