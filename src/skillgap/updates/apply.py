"""Carries a plan out: closes the pull requests that are obsolete, refreshes those that stay, and opens new ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from msgspec import structs

from skillgap.changes.updating.update import Update
from skillgap.errors import InputError, ServiceError
from skillgap.formats.ledger import Ledger
from skillgap.model import Record, Review, UpdateState, skill_on
from skillgap.proposals.pull_request import ensure_labels
from skillgap.proposals.workspace import Workspace
from skillgap.proposing import build, describe, publish, push
from skillgap.updates.plan import in_state
from skillgap.updates.values import Observation, Outcome, Plan, as_reason

_Step = Callable[[Update, Ledger], tuple[str, Ledger]]
"""Takes an update to its pull request. Returns the text, and the ledger with the proposal."""


def preview(plan: Plan, seen: Observation, workspace: Workspace) -> Outcome:
    """What a dry run has in place of `apply`: the text of each pull request, with nothing built."""
    return _through(plan, seen, Outcome(plan.ledger), lambda up, ledger: (describe(workspace, up, Review(())), ledger))


def apply(plan: Plan, seen: Observation, workspace: Workspace) -> Outcome:
    outcome = Outcome(plan.ledger)
    for branch in plan.withdraw:
        outcome = _withdraw(branch, outcome, workspace)
    still_open = sum(outcome.ledger.proposals[branch].state == "open" for branch in plan.withdraw)
    outcome = _through(replace(plan, room=plan.room - still_open), seen, outcome, partial(_propose, seen, workspace))
    if seen.state.facts.failure:
        return outcome
    ledger, notes = ensure_labels(workspace.pulls, outcome.ledger)
    return replace(outcome, ledger=ledger, warnings=(*outcome.warnings, *notes))


def _withdraw(branch: str, outcome: Outcome, workspace: Workspace) -> Outcome:
    """It is remembered as forgotten, since no person declined it."""
    proposal = outcome.ledger.proposals[branch]
    try:
        if workspace.pulls and proposal.pr:
            workspace.pulls.withdraw(proposal.pr, branch)
    except ServiceError as error:
        warning = f"The pull request of {skill_on(branch)} is obsolete, and could not be closed: {error}."
        return replace(outcome, warnings=(*outcome.warnings, warning))
    return replace(outcome, ledger=outcome.ledger.with_proposal(branch, structs.replace(proposal, state="forgotten")))


def _through(plan: Plan, seen: Observation, outcome: Outcome, step: _Step) -> Outcome:
    """An update that cannot be made takes no room from the next."""
    for record in plan.refresh:
        outcome = _attempt(record, seen, outcome, step)
    room = plan.room
    for record in plan.queue:
        if room > 0:
            outcome = _attempt(record, seen, outcome, step)
            room -= outcome.ledger.updates[record.name].state != "blocked"
    return outcome


def _attempt(record: Record, seen: Observation, outcome: Outcome, step: _Step) -> Outcome:
    """An update that cannot be made is blocked. A service that fails is an error. Both are tried again next time."""
    assert seen.rules and record.offer
    name, row = record.name, outcome.ledger.updates[record.name]
    state: UpdateState
    try:
        text, ledger = step(Update(record, seen.rules, seen.today, seen.upstreams.get(name)), outcome.ledger)
    except ServiceError as error:
        state, reason = row.state, "its pull request could not be written. The next run tries again"
        outcome = replace(outcome, errors=(*outcome.errors, f"could not propose {name}: {error}"))
    except InputError as error:
        state, reason = "blocked", f"its update could not be made: {as_reason(error)}"
        outcome = replace(outcome, details={**outcome.details, name: error.details})
    else:
        is_news = record.offer.version != row.offered or row.state == "queued"
        state, reason = ("proposed", "its pull request waits for your decision") if is_news else (row.state, row.reason)
        row = structs.replace(row, offered=record.offer.version, restless_since=row.due and row.restless_since)
        outcome = replace(outcome, ledger=ledger, texts={**outcome.texts, name: text})
    # Its state before tonight's plan, so that one that is blocked every day keeps the day on which that began.
    before = seen.state.ledger.updates.get(name, row)
    row = in_state(structs.replace(row, state=before.state, since=before.since), state, reason, seen.today)
    return replace(outcome, ledger=structs.replace(outcome.ledger, updates=outcome.ledger.updates | {name: row}))


def _propose(seen: Observation, workspace: Workspace, change: Update, ledger: Ledger) -> tuple[str, Ledger]:
    branch, facts = change.record.branch, seen.state.facts
    commit, review = build(workspace, change)
    text = describe(workspace, change, review)
    earlier = ledger.proposals.get(branch)
    if earlier is None or earlier.state != "open":
        ledger = ledger.with_proposal(branch, publish(workspace, facts, change, commit, text, seen.today))
        # At once, since the next update may take a while and auto-merge does not wait.
        return text, ensure_labels(workspace.pulls, ledger)[0]
    # The text goes first. Should the push fail, it names abilities that the branch lacks, and never the reverse.
    if workspace.pulls and earlier.pr:
        workspace.pulls.edit(earlier.pr, change.title, text)
    push(workspace, facts, branch, commit)
    return text, ledger.with_proposal(branch, structs.replace(earlier, commit=commit))
