"""Carries a plan out: the night's one install, and the care of the pull requests that are open."""

from dataclasses import replace

from msgspec import structs

from skillgap.errors import DeadlineError, InputError, ServiceError, SkillgapError, TransientError
from skillgap.formats.ledger import KnownGap, Ledger
from skillgap.model.changes import Record
from skillgap.night.observe import install_of
from skillgap.night.policy import PATIENCE
from skillgap.night.values import Observation, Outcome, Plan, Request
from skillgap.proposals.pull_request import ensure_labels
from skillgap.proposals.workspace import Workspace


def preview(plan: Plan, seen: Observation, request: Request, workspace: Workspace) -> Outcome:
    """What a dry run has in place of `apply`: the pull request's text, from the files that were scanned."""
    if not (record := plan.install):
        return Outcome(plan.ledger)
    from skillgap.proposing import describe

    review = seen.resumable.get(record.branch) or seen.scanned[record.top[0].skill]
    change = install_of(record, request, workspace, seen.sources.get(record.source))
    return Outcome(plan.ledger, pr_text=describe(workspace, change, review) if review.files else None)


def apply(plan: Plan, seen: Observation, request: Request, workspace: Workspace) -> Outcome:
    ledger = plan.ledger or seen.state.ledger
    outcome = _install(plan.install, ledger, seen, request, workspace) if plan.install else Outcome(ledger)
    ledger = outcome.ledger or ledger
    if plan.install and outcome.error:
        ledger = ledger.without_rest({plan.install.query, *(answer.query for answer in plan.answers)})
    notes: list[str] = []
    if not seen.state.facts.failure:
        ledger, notes = ensure_labels(workspace.pulls, ledger)
    for record in plan.rebuild:
        from skillgap.proposing import build, push

        try:
            commit, _ = build(workspace, install_of(record, request, workspace))
            push(workspace, seen.state.facts, record.branch, commit)
            rebuilt = structs.replace(ledger.proposals[record.branch], commit=commit)
            ledger = ledger.with_proposal(record.branch, rebuilt)
            notes.append(f"Rebuilt the branch of {record.name}, which had come into conflict.")
        except SkillgapError as error:
            notes.append(f"The branch of {record.name} has a conflict, and could not be rebuilt: {error}.")
    return replace(outcome, ledger=ledger, notes=tuple(notes))


def _install(record: Record, ledger: Ledger, seen: Observation, request: Request, workspace: Workspace) -> Outcome:
    """A skill that cannot be installed stays a candidate. A service that fails is an error, and is tried again."""
    from skillgap.proposing import build, describe, publish

    facts = seen.state.facts
    change = install_of(record, request, workspace, seen.sources.get(record.source))
    try:
        if record.branch in seen.resumable:
            commit, review = facts.branches[record.branch].commit, seen.resumable[record.branch]
        else:
            commit, review = build(workspace, change)
        text = describe(workspace, change, review) if review.files else ""
        proposal = publish(workspace, facts, change, commit, text, request.today)
    except InputError as error:
        return Outcome(ledger, held_back=str(error), warnings=error.details)
    except ServiceError as error:
        return Outcome(_after_failure(ledger, record, error, seen), error=str(error), warnings=error.details)
    ledger = ledger.with_proposal(record.branch, proposal)
    if record.gap and record.gap.source != "var":
        ledger = ledger.with_rest(record.query, request.today, seen.settings.rest_days)
    return Outcome(_with_failures(ledger, record, 0, seen), proposed=True, pr_url=proposal.url, pr_text=text or None)


def _after_failure(ledger: Ledger, record: Record, error: ServiceError, seen: Observation) -> Ledger:
    may_pass = any(isinstance(cause, TransientError | DeadlineError) for cause in (error, error.__cause__))
    earlier = ledger.gaps[record.query].failures if record.query in ledger.gaps else 0
    return _with_failures(ledger, record, earlier + 1 if may_pass else PATIENCE, seen)


def _with_failures(ledger: Ledger, record: Record, failures: int, seen: Observation) -> Ledger:
    if not failures and record.query not in ledger.gaps:
        return ledger
    known = ledger.gaps.get(record.query) or KnownGap("var", seen.today, seen.today)
    return structs.replace(ledger, gaps=ledger.gaps | {record.query: structs.replace(known, failures=failures)})
