"""Carries a plan out: closes the pull requests that are obsolete, refreshes those that stay, and opens new ones."""

from dataclasses import replace
from typing import Any

from msgspec import structs

from skillgap.errors import ServiceError, SkillgapError
from skillgap.model.changes import Record, Review, UpdateState, skill_on
from skillgap.proposals.job import Job, cause_of
from skillgap.proposing import build, describe, ensure_labels, move_branch, publish, rules_for
from skillgap.updates.change import Update
from skillgap.updates.observe import Observation, as_reason
from skillgap.updates.plan import Plan

_UNWRITTEN = "its pull request could not be written. The next run tries again"


def apply(job: Job, seen: Observation, plan: Plan) -> "Work":
    """A dry run gives the text of each pull request, with nothing built."""
    job.ledger, work, room = plan.ledger, Work(job, seen), plan.room
    if job.facts.failure:
        work.errors.append(f"pull requests could not be read: {job.facts.failure}")
        return work
    for branch in () if job.dry_run else plan.withdraw:
        room -= not _withdraw(job, branch)
    for record in plan.refresh:
        work.attempt(record)
    for record in plan.queue:
        if room > 0:
            work.attempt(record)
            # An update that cannot be made takes no room from the next.
            room -= any(job.ledger.updates[name].state != "blocked" for name in record.offers)
    if not job.dry_run:
        job.warnings += ensure_labels(job)
    return work


def _withdraw(job: Job, branch: str) -> bool:
    """It is remembered as forgotten, since no person declined it."""
    try:
        if job.workspace.pulls and (pull := job.facts.pulls.get(branch)):
            job.workspace.pulls.withdraw(pull.number, pull.title)
    except ServiceError as error:
        job.warnings.append(f"The obsolete pull request of {skill_on(branch)} could not be closed: {error}.")
        return False
    job.ledger = job.ledger.with_proposal(branch, structs.replace(job.ledger.proposals[branch], state="forgotten"))
    return True


class Work:
    """Makes updates, and keeps what the report needs beyond the ledger."""

    def __init__(self, job: Job, seen: Observation) -> None:
        self._job, self._seen, self._rules = job, seen, rules_for(job)
        self.texts: dict[str, str] = {}
        """By skill: the text of each pull request that was written."""
        self.details: dict[str, tuple[str, ...]] = {}
        """By skill: why its update could not be made."""
        self.errors: list[str] = []

    def attempt(self, record: Record) -> None:
        """An update that cannot be made is blocked. A service that fails is an error. Both are tried again."""
        if (error := self._try(record)) is None:
            return
        faults = dict.fromkeys(record.offers, error)
        if isinstance(error, ServiceError):
            self.errors.append(f"could not propose {', '.join(faults)}: {error}")
        elif len(faults) > 1:
            alone = {name: self._try(replace(record, group={name: record.group[name]}), keep=False) for name in faults}
            faults = {name: fault for name, fault in alone.items() if fault} or faults
        for name, fault in faults.items():
            if isinstance(fault, ServiceError):
                self._move(name, self._job.ledger.updates[name].state, _UNWRITTEN)
            else:
                self._move(name, "blocked", f"its update could not be made: {as_reason(cause_of(fault))}")
                self.details[name] = fault.details if isinstance(fault, SkillgapError) else ()
        if others := {name: offer for name, offer in record.group.items() if name not in faults}:
            self.attempt(replace(record, group=others))

    def _try(self, record: Record, *, keep: bool = True) -> Exception | None:
        job, change = self._job, Update(record, self._rules, self._job.today, self._seen.upstreams)
        try:
            commit, review = ("", Review(())) if job.dry_run else build(job, change)
            text = describe(job, change, review)
            if keep and not job.dry_run:
                _publish(job, change, commit, text)
        # Whatever one skill's files provoke, the other skills are still seen to.
        except Exception as error:
            return error
        if keep:
            self._note(record, text)
        return None

    def _note(self, record: Record, text: str) -> None:
        """Those skills are on that branch, and no others."""
        for name, row in self._job.ledger.updates.items():
            if offer := record.offers.get(name):
                group, restless = record.branch if record.group else "", row.due and row.restless_since
                self._set(name, offered=offer.version, group=group, restless_since=restless)
                self.texts[name] = text
                if row.state == "queued" or (row.state == "pending" and offer.version != row.offered):
                    self._move(name, "proposed", "its pull request waits for your decision")
            elif row.group == record.branch:
                self._set(name, offered="", group="")

    def _move(self, name: str, state: UpdateState, reason: str) -> None:
        """One that is blocked every day keeps the day on which that began, whatever the plan hoped for it."""
        before = self._job.stored.updates.get(name)
        since = before.since if before and before.state == state else self._job.today
        self._set(name, state=state, reason=reason, since=since)

    def _set(self, name: str, **fields: Any) -> None:
        job, rows = self._job, self._job.ledger.updates
        job.ledger = structs.replace(job.ledger, updates=rows | {name: structs.replace(rows[name], **fields)})


def _publish(job: Job, change: Update, commit: str, text: str) -> None:
    earlier = job.ledger.proposals.get(change.record.branch)
    if earlier is None or earlier.state != "open":
        publish(job, change, commit, text)
        # At once, since the next update may take a while and auto-merge does not wait.
        ensure_labels(job)
        return
    # The text goes first. Should the push fail, it names abilities that the branch lacks, and never the reverse.
    if job.workspace.pulls and earlier.pr:
        job.workspace.pulls.edit(earlier.pr, change.title, text)
    move_branch(job, change.record.branch, commit)
