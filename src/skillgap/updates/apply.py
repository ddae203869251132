"""Carries a plan out: closes the pull requests that are obsolete, refreshes those that stay, and opens new ones."""

import logging
from dataclasses import replace

from msgspec import structs

from skillgap.errors import ServiceError, SkillgapError, explain
from skillgap.formats.ledger import KnownUpdate, Ledger
from skillgap.model.changes import Record, Review, UpdateState, skill_on
from skillgap.proposals.pull_request import ensure_labels
from skillgap.proposals.workspace import Workspace
from skillgap.proposing import build, describe, publish, push
from skillgap.updates.change import Update
from skillgap.updates.plan import in_state
from skillgap.updates.values import Observation, Outcome, Plan, as_reason

_log = logging.getLogger(__name__)


def apply(plan: Plan, seen: Observation, workspace: Workspace, *, dry_run: bool) -> Outcome:
    """A dry run gives the text of each pull request, with nothing built."""
    outcome, room = Outcome(plan.ledger), plan.room
    for branch in () if dry_run else plan.withdraw:
        outcome = _withdraw(branch, seen, outcome, workspace)
        room -= outcome.ledger.proposals[branch].state == "open"
    for record in plan.refresh:
        outcome = _attempt(record, seen, outcome, workspace, dry_run)
    for record in plan.queue:
        if room > 0:
            outcome = _attempt(record, seen, outcome, workspace, dry_run)
            # An update that cannot be made takes no room from the next.
            room -= any(outcome.ledger.updates[name].state != "blocked" for name in record.offers)
    if dry_run or seen.state.facts.failure:
        return outcome
    ledger, notes = ensure_labels(workspace.pulls, outcome.ledger)
    return replace(outcome, ledger=ledger, warnings=(*outcome.warnings, *notes))


def _withdraw(branch: str, seen: Observation, outcome: Outcome, workspace: Workspace) -> Outcome:
    """It is remembered as forgotten, since no person declined it."""
    try:
        if workspace.pulls and (pull := seen.state.facts.pulls.get(branch)):
            workspace.pulls.withdraw(pull.number, pull.title)
    except ServiceError as error:
        warning = f"The pull request of {skill_on(branch)} is obsolete, and could not be closed: {error}."
        return replace(outcome, warnings=(*outcome.warnings, warning))
    proposal = structs.replace(outcome.ledger.proposals[branch], state="forgotten")
    return replace(outcome, ledger=outcome.ledger.with_proposal(branch, proposal))


def _attempt(record: Record, seen: Observation, outcome: Outcome, workspace: Workspace, dry_run: bool) -> Outcome:
    """An update that cannot be made is blocked. A service that fails is an error. Both are tried again next time."""

    def made(wanted: Record) -> tuple[Update, str, str] | Exception:
        assert seen.rules
        change = Update(wanted, seen.rules, seen.today, seen.upstreams)
        try:
            commit, review = ("", Review(())) if dry_run else build(workspace, change)
            return change, commit, describe(workspace, change, review)
        # Whatever one skill's files provoke, the other skills are still seen to.
        except Exception as error:
            _log.debug("could not build %s", wanted.branch, exc_info=error)
            return error

    result = made(record)
    if isinstance(result, Exception) and not isinstance(result, ServiceError) and len(record.group) > 1:
        alone = {name: made(replace(record, group={name: offer})) for name, offer in record.group.items()}
        faults = {name: each for name, each in alone.items() if isinstance(each, Exception)}
        if 0 < len(faults) < len(alone):
            for name, fault in faults.items():
                outcome = _failed([name], fault, seen, outcome)
            record = replace(record, group={name: each for name, each in record.group.items() if name not in faults})
            result = made(record)
    if isinstance(result, Exception):
        return _failed(list(record.offers), result, seen, outcome)
    change, commit, text = result
    try:
        ledger = outcome.ledger if dry_run else _propose(change, commit, text, seen, outcome.ledger, workspace)
    except SkillgapError as error:
        return _failed(list(record.offers), error, seen, outcome)
    texts = {**outcome.texts, **dict.fromkeys(record.offers, text)}
    return replace(outcome, ledger=_with_offers(ledger, record, seen), texts=texts)


def _propose(change: Update, commit: str, text: str, seen: Observation, ledger: Ledger, workspace: Workspace) -> Ledger:
    branch, facts = change.record.branch, seen.state.facts
    earlier = ledger.proposals.get(branch)
    if earlier is None or earlier.state != "open":
        ledger = ledger.with_proposal(branch, publish(workspace, facts, change, commit, text, seen.today))
        # At once, since the next update may take a while and auto-merge does not wait.
        return ensure_labels(workspace.pulls, ledger)[0]
    # The text goes first. Should the push fail, it names abilities that the branch lacks, and never the reverse.
    if workspace.pulls and earlier.pr:
        workspace.pulls.edit(earlier.pr, change.title, text)
    push(workspace, facts, branch, commit)
    return ledger.with_proposal(branch, structs.replace(earlier, commit=commit))


def _with_offers(ledger: Ledger, record: Record, seen: Observation) -> Ledger:
    """Those skills are on that branch, and no others."""
    rows, group = dict(ledger.updates), record.branch if record.group else ""
    for name, row in ledger.updates.items():
        if offer := record.offers.get(name):
            if row.state == "queued" or (row.state == "pending" and offer.version != row.offered):
                row = _moved(name, row, "proposed", "its pull request waits for your decision", seen)
            restless_since = row.due and row.restless_since
            rows[name] = structs.replace(row, offered=offer.version, group=group, restless_since=restless_since)
        elif row.group == record.branch:
            rows[name] = structs.replace(row, offered="", group="")
    return structs.replace(ledger, updates=rows)


def _failed(names: list[str], error: Exception, seen: Observation, outcome: Outcome) -> Outcome:
    rows, details = dict(outcome.ledger.updates), dict(outcome.details)
    for name in names:
        if isinstance(error, ServiceError):
            reason = "its pull request could not be written. The next run tries again"
            rows[name] = _moved(name, rows[name], rows[name].state, reason, seen)
        else:
            reason = f"its update could not be made: {as_reason(explain(error))}"
            rows[name] = _moved(name, rows[name], "blocked", reason, seen)
            details[name] = error.details if isinstance(error, SkillgapError) else ()
    errors = [f"could not propose {', '.join(names)}: {error}"] if isinstance(error, ServiceError) else []
    ledger = structs.replace(outcome.ledger, updates=rows)
    return replace(outcome, ledger=ledger, details=details, errors=(*outcome.errors, *errors))


def _moved(name: str, row: KnownUpdate, state: UpdateState, reason: str, seen: Observation) -> KnownUpdate:
    """From its state before tonight's plan, so that one that is blocked every day keeps the day on which that began."""
    before = seen.state.ledger.updates.get(name, row)
    return in_state(structs.replace(row, state=before.state, since=before.since), state, reason, seen.today)
