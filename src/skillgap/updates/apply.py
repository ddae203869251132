"""Carries a plan out: closes the pull requests that are obsolete, refreshes those that stay, and opens new ones."""

import logging
from dataclasses import replace

from msgspec import structs

from skillgap.errors import ServiceError, SkillgapError, explain
from skillgap.formats.ledger import Ledger
from skillgap.model.changes import Record, Review, UpdateState, skill_on
from skillgap.proposals.pull_request import ensure_labels
from skillgap.proposals.workspace import Workspace
from skillgap.proposing import build, describe, publish, push
from skillgap.updates.change import Update
from skillgap.updates.values import Observation, Outcome, Plan, as_reason

_UNWRITTEN = "its pull request could not be written. The next run tries again"

_log = logging.getLogger(__name__)


def apply(plan: Plan, seen: Observation, workspace: Workspace, *, dry_run: bool) -> Outcome:
    """A dry run gives the text of each pull request, with nothing built."""
    work, room = _Work(seen, workspace, dry_run, plan.ledger), plan.room
    for branch in () if dry_run else plan.withdraw:
        room -= not work.withdraw(branch)
    for record in plan.refresh:
        work.attempt(record)
    for record in plan.queue:
        if room > 0:
            work.attempt(record)
            # An update that cannot be made takes no room from the next.
            room -= any(work.rows[name].state != "blocked" for name in record.offers)
    if not dry_run and not seen.state.facts.failure:
        work.ledger, notes = ensure_labels(workspace.pulls, work.ledger)
        work.warnings += notes
    ledger = structs.replace(work.ledger, updates=work.rows)
    return Outcome(ledger, work.texts, work.details, work.errors, work.warnings)


class _Work:
    def __init__(self, seen: Observation, workspace: Workspace, dry_run: bool, ledger: Ledger) -> None:
        self._seen, self._facts, self._workspace, self._dry_run = seen, seen.state.facts, workspace, dry_run
        self.ledger, self.rows = ledger, dict(ledger.updates)
        self.texts: dict[str, str] = {}
        self.details: dict[str, tuple[str, ...]] = {}
        self.errors: list[str] = []
        self.warnings: list[str] = []

    def withdraw(self, branch: str) -> bool:
        """It is remembered as forgotten, since no person declined it."""
        try:
            if self._workspace.pulls and (pull := self._facts.pulls.get(branch)):
                self._workspace.pulls.withdraw(pull.number, pull.title)
        except ServiceError as error:
            self.warnings.append(f"The obsolete pull request of {skill_on(branch)} could not be closed: {error}.")
            return False
        forgotten = structs.replace(self.ledger.proposals[branch], state="forgotten")
        self.ledger = self.ledger.with_proposal(branch, forgotten)
        return True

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
                self._move(name, self.rows[name].state, _UNWRITTEN)
            else:
                self._move(name, "blocked", f"its update could not be made: {as_reason(explain(fault))}")
                self.details[name] = fault.details if isinstance(fault, SkillgapError) else ()
        if others := {name: offer for name, offer in record.group.items() if name not in faults}:
            self.attempt(replace(record, group=others))

    def _try(self, record: Record, *, keep: bool = True) -> Exception | None:
        assert self._seen.rules
        change = Update(record, self._seen.rules, self._seen.today, self._seen.upstreams)
        try:
            commit, review = ("", Review(())) if self._dry_run else build(self._workspace, change)
            text = describe(self._workspace, change, review)
            if keep and not self._dry_run:
                self._publish(change, commit, text)
        # Whatever one skill's files provoke, the other skills are still seen to.
        except Exception as error:
            _log.debug("could not propose %s", record.branch, exc_info=error)
            return error
        if keep:
            self._note(record, text)
        return None

    def _publish(self, change: Update, commit: str, text: str) -> None:
        workspace, branch = self._workspace, change.record.branch
        earlier = self.ledger.proposals.get(branch)
        if earlier is None or earlier.state != "open":
            proposal = publish(workspace, self._facts, change, commit, text, self._seen.today)
            # At once, since the next update may take a while and auto-merge does not wait.
            self.ledger, _ = ensure_labels(workspace.pulls, self.ledger.with_proposal(branch, proposal))
            return
        # The text goes first. Should the push fail, it names abilities that the branch lacks, and never the reverse.
        if workspace.pulls and earlier.pr:
            workspace.pulls.edit(earlier.pr, change.title, text)
        push(workspace, self._facts, branch, commit)
        self.ledger = self.ledger.with_proposal(branch, structs.replace(earlier, commit=commit))

    def _note(self, record: Record, text: str) -> None:
        """Those skills are on that branch, and no others."""
        for name, row in self.rows.items():
            if offer := record.offers.get(name):
                group, restless = record.branch if record.group else "", row.due and row.restless_since
                self.rows[name] = structs.replace(row, offered=offer.version, group=group, restless_since=restless)
                self.texts[name] = text
                if row.state == "queued" or (row.state == "pending" and offer.version != row.offered):
                    self._move(name, "proposed", "its pull request waits for your decision")
            elif row.group == record.branch:
                self.rows[name] = structs.replace(row, offered="", group="")

    def _move(self, name: str, state: UpdateState, reason: str) -> None:
        """One that is blocked every day keeps the day on which that began, whatever the plan hoped for it."""
        before = self._seen.state.ledger.updates.get(name)
        since = before.since if before and before.state == state else self._seen.today
        self.rows[name] = structs.replace(self.rows[name], state=state, reason=reason, since=since)
