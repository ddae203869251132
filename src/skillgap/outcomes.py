"""Did it help? What became of each skill that a run installed, and of the gap that it was meant for."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from skillgap.formats.ledger import KnownOutcome, Ledger, OutcomeState, Proposal
from skillgap.formats.settings import Settings
from skillgap.gaps.memory import RunRecord
from skillgap.gaps.report import FollowUp
from skillgap.gaps.snapshot import Snapshot
from skillgap.model.changes import adds_a_skill, skill_on
from skillgap.model.gaps import Evidence
from skillgap.proposals.job import Job

DAYS_OF_NO_USE = 30
_FAILURES_IN_A_ROW = 2
_UNREADABLE = "The agent's files cannot be read."


@dataclass(frozen=True)
class SkillOutcome:
    state: OutcomeState
    reason: str
    """One sentence in our own words. It holds no count, so it stays the same from day to day."""
    detail: str = ""
    """Today's figures, or a quote from the agent's notes. It is never stored."""
    evidence: Evidence | None = None
    began: date | None = None
    """The day on which this state began, where the evidence tells."""


def installs_in(ledger: Ledger) -> dict[str, Proposal]:
    """By skill. An open one counts too: `upkeep` does not ask about these, and may see the merge first."""
    proposals = sorted(ledger.proposals.items())
    return {skill_on(b): p for b, p in proposals if adds_a_skill(b) and p.state in ("merged", "open")}


def note_outcomes(job: Job) -> dict[str, SkillOutcome]:
    ledger = job.ledger
    outcomes = read_outcomes(ledger, job.workspace.pristine_root(), job.today, job.settings) if ledger.proposals else {}
    job.ledger = with_outcomes(ledger, outcomes, job.today)
    return outcomes


def read_outcomes(ledger: Ledger, root: Path, today: date, settings: Settings) -> dict[str, SkillOutcome]:
    snapshot = Snapshot(root, today, settings)
    installs = {name: proposal for name, proposal in installs_in(ledger).items() if name.lower() in snapshot.skills}
    if not installs:
        return {}
    follow_up = FollowUp(root, today, settings)
    outcomes = {}
    for name, proposal in installs.items():
        known = ledger.outcomes.get(name)
        merged = proposal.merged or (known.first_seen if known else today)
        found = _of_the_skill(name.lower(), merged, snapshot)
        found = found or _of_the_gap(name.lower(), proposal, merged, ledger, follow_up, snapshot)
        if snapshot.unreadable:
            found = SkillOutcome("unknown", _UNREADABLE, snapshot.unreadable[0])
        outcomes[name] = found
    return outcomes


def _of_the_skill(name: str, merged: date, snapshot: Snapshot) -> SkillOutcome | None:
    """A gap that closes while the skill is off or failing did not close because of it."""
    record = next((record for record in snapshot.run_records if record.name == name), None)
    moments = filter(None, (record.last_success, record.last_failure)) if record else ()
    last_run = max((moment.date() for moment in moments), default=None)
    ran_lately = last_run is not None and (snapshot.today - last_run).days < DAYS_OF_NO_USE
    if not ran_lately and not _is_in_reach(name, snapshot):
        if record and (last_run or record.runs):
            reason = "It is switched off" + (f", and last ran on {last_run}." if last_run else ".")
            return SkillOutcome("off", reason, evidence=record.evidence, began=max(merged, last_run or snapshot.today))
        return SkillOutcome("off", "It was never switched on.", "It is off in the schedule, with no run.", began=merged)
    return _failure(record, merged) if record and record.is_failing and record.streak >= _FAILURES_IN_A_ROW else None


def _is_in_reach(name: str, snapshot: Snapshot) -> bool:
    """A reference is never scheduled. It is in use when a skill that runs points to it."""
    if not snapshot.layout.arrives_disabled or snapshot.is_switched_on(name):
        return True
    path = f"{snapshot.layout.folder_of(name)}/"
    return any(path in snapshot.skill_text(other).lower() for other, on in snapshot.schedule.items() if on)


def _failure(record: RunRecord, merged: date) -> SkillOutcome:
    worked = record.last_success.date() if record.last_success else None
    reason = f"It fails, and last worked on {worked}." if worked else "It fails, with no success on record."
    detail = f"{record.streak} runs in a row failed."
    return SkillOutcome("fails", reason, detail, record.evidence, max(worked, merged) if worked else None)


def _of_the_gap(
    name: str, proposal: Proposal, merged: date, ledger: Ledger, follow_up: FollowUp, snapshot: Snapshot
) -> SkillOutcome:
    has_run = name in snapshot.skills_that_ran
    use = "It is in use" if has_run else "No run of it is on record"
    if not proposal.query:
        return SkillOutcome("unknown", f"{use}. The gap that it was meant for is not known.")
    known = ledger.gaps.get(proposal.query)
    gap = follow_up.state_of(proposal.query, since=merged, skill=known.skill if known else None)
    if gap.state == "closed" and not has_run:
        # A plain project keeps no record of runs, so no later day would tell more.
        state: OutcomeState = "unknown" if snapshot.layout.arrives_disabled else "closed"
        return SkillOutcome(state, f"{use}, but nothing points to the gap any more.", gap.reason)
    news = {"shows": "the gap still shows", "closed": "the gap closed", "unknown": "there is no news of the gap yet"}
    return SkillOutcome(gap.state, f"{use}, and {news[gap.state]}.", gap.reason, gap.evidence)


def with_outcomes(ledger: Ledger, outcomes: dict[str, SkillOutcome], today: date) -> Ledger:
    rows = {}
    for name, outcome in outcomes.items():
        known = ledger.outcomes.get(name)
        if known is None:
            rows[name] = KnownOutcome(outcome.state, min(outcome.began or today, today), today, outcome.reason)
        elif outcome.reason == _UNREADABLE:
            rows[name] = known
        elif outcome.state == known.state:
            rows[name] = replace(known, reason=outcome.reason)
        else:
            rows[name] = replace(known, state=outcome.state, since=today, reason=outcome.reason)
    return replace(ledger, outcomes=rows)


def is_of_no_use(outcome: KnownOutcome, today: date) -> bool:
    return outcome.state in ("off", "fails") and (today - outcome.since).days >= DAYS_OF_NO_USE
