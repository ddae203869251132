"""Builds the report of `upkeep`, tells the operator what they have not heard, and remembers."""

import hashlib
import logging
from dataclasses import replace

from msgspec import structs

from skillgap.errors import explain
from skillgap.formats.ledger import KnownUpdate, Ledger, OwedMessage
from skillgap.host.deadline import time_limit
from skillgap.model.changes import branch_of
from skillgap.overview.outcomes import is_of_no_use
from skillgap.overview.refresh import refresh_overview
from skillgap.proposals.pull_request import with_postscript
from skillgap.proposals.workspace import Workspace
from skillgap.report.announce import announce
from skillgap.report.wording import render
from skillgap.updates.values import TROUBLES, Observation, Outcome, Request, SkillReport, Standing, UpkeepReport

NOTIFY_SECONDS = 90

_log = logging.getLogger(__name__)


def build_report(request: Request, seen: Observation, outcome: Outcome) -> UpkeepReport:
    failure = seen.state.facts.failure
    return UpkeepReport(
        request.today,
        request.dry_run,
        skills=tuple(_skill_report(standing, seen, outcome, request.dry_run) for standing in seen.standings),
        errors=(*([f"pull requests could not be read: {failure}"] if failure else []), *outcome.errors),
        warnings=(*seen.warnings, *outcome.warnings),
    )


def _skill_report(standing: Standing, seen: Observation, outcome: Outcome, is_dry: bool) -> SkillReport:
    name, ledger = standing.name, outcome.ledger
    row = ledger.updates.get(name) or KnownUpdate("current", seen.today)
    branch = row.group or branch_of("update", name)
    proposal = ledger.proposals.get(branch)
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
        reason="a real run would propose it" if is_dry and row.state == "proposed" else row.reason,
        details=(*outcome.details.get(name, standing.details), *unchecked),
        due=row.due,
        alarm=row.alarm,
        pr_text=outcome.texts.get(name),
    )


def notify(
    report: UpkeepReport, seen: Observation, ledger: Ledger, workspace: Workspace
) -> tuple[UpkeepReport, Ledger]:
    """One message at most: the new pull requests, each trouble once for as long as it lasts, and unused skills."""
    opened = _opened(report, seen, ledger)
    unused = {
        name: row for name, row in ledger.outcomes.items() if is_of_no_use(row, report.today) and not row.suggested
    }
    troubles = [(name, each) for name, row in ledger.updates.items() for each in _troubles(row) if each not in row.told]
    news = {}
    if opened or troubles or unused:
        text = render("upkeep_message", report=report, opened=opened, troubles=troubles, unused=unused).strip()
        text = with_postscript(text, workspace, ledger, opened)
        report = replace(report, message=text)
        news = {f"upkeep-{hashlib.sha256(text.encode()).hexdigest()[:16]}": OwedMessage(report.today, "upkeep", text)}
    if report.dry_run:
        return report, ledger

    with time_limit(NOTIFY_SECONDS):
        sent = announce(news, ledger, report.today, workspace.settings.notify_script, workspace.root)
    # A message that is owed will arrive. With no channel it is not, and the first one that is set hears it all.
    is_told = all(key in sent.ledger.owed or key in sent.ledger.announced for key in news)
    rows = {name: _as_told(row) if is_told else row for name, row in ledger.updates.items()}
    suggested = {name: structs.replace(row, suggested=report.today) for name, row in unused.items() if is_told}
    report = replace(report, notified=sent.delivered, warnings=(*report.warnings, *sent.warnings))
    return report, structs.replace(sent.ledger, updates=rows, outcomes=ledger.outcomes | suggested)


def _opened(
    report: UpkeepReport, seen: Observation, ledger: Ledger
) -> dict[str, list[tuple[SkillReport, Standing | None]]]:
    """By branch: the skills of each pull request that is news, with their standings if those describe it."""
    opened: dict[str, list[tuple[SkillReport, Standing | None]]] = {}
    for skill, standing in zip(report.skills, seen.standings, strict=True):
        if skill.branch and skill.state in ("proposed", "pending"):
            stored, found = (each.proposals.get(skill.branch) for each in (seen.stored, seen.state.ledger))
            if not (stored and found and stored.state == found.state == "open" and stored.pr == found.pr):
                is_newest = ledger.updates[skill.name].offered == standing.version
                opened.setdefault(skill.branch, []).append((skill, standing if is_newest else None))
    return opened


def _troubles(row: KnownUpdate) -> tuple[str, ...]:
    return tuple(filter(None, (row.reason if row.state in TROUBLES else "", row.alarm)))


def _as_told(row: KnownUpdate) -> KnownUpdate:
    """A day on which the source could not be read ends no trouble."""
    still = row.told if row.state in ("unknown", "queued") else ()
    return structs.replace(row, told=tuple(dict.fromkeys((*still, *_troubles(row)))))


def with_overview(report: UpkeepReport, ledger: Ledger, workspace: Workspace) -> tuple[UpkeepReport, Ledger]:
    try:
        overview = refresh_overview(workspace, ledger, report.today, dry_run=report.dry_run)
    # The message and the ledger matter more.
    except Exception as error:
        _log.debug("the overview failed", exc_info=error)
        return report.failing(explain(error)), ledger
    return replace(report, dashboard=overview.summary, warnings=report.warnings + overview.warnings), overview.ledger
