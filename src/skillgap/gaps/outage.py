"""Outages, in which the whole agent fails: whether one lasts now, and what caused it."""

import re
from datetime import date, datetime, timedelta
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.settings import Settings
from skillgap.gaps.memory import RunRecord
from skillgap.gaps.snapshot import LOG_DAYS, Snapshot
from skillgap.model.gaps import Outage, OutageCause

FEWEST_IN_AN_OUTAGE = 3
_AGENTS_OWN_ERRORS: dict[OutageCause, str] = {
    "credit": r"credit balance|insufficient.(?:credit|funds|quota)|billing|(?:usage|session|weekly|spend|your) limit",
    "login": r"not logged in|/login|oauth token|invalid x-api-key|authentication_error|claude_code_oauth|anthropic_api",
    "runner": r"no space left|runner (?:has|lost)",
    "model": r'"(?:input_tokens|total_cost_usd)\\?": ?0(?![.\d])',
}


def read_outage(root: Path, today: date, settings: Settings) -> Outage | None:
    return outage_in(Snapshot(root, today, settings))


def outage_in(snapshot: Snapshot) -> Outage | None:
    """No success for over a day, and three failures or more since."""
    records = snapshot.run_records
    worked, failures = _since_the_last_success(snapshot)
    if sum(max(1, record.streak) for record in failures) < FEWEST_IN_AN_OUTAGE:
        return None
    newest = max(failures, key=failures.__getitem__)
    is_young = worked and failures[newest] - worked <= timedelta(days=1) and (snapshot.today - worked.date()).days < 3
    # An agent that keeps its state in issues leaves the file as it was, and goes on writing logs.
    has_logged_since = any(block.day > failures[newest].date() for block in snapshot.log_blocks)
    if is_young or has_logged_since or silence_of(snapshot):
        return None
    cause, failing = cause_of(newest.error), {record.name for record in failures}
    started = _started(snapshot)
    if started.isdisjoint(failing):
        return None
    # Between two runs of a weekly skill that works, a daily one may well fail by itself.
    others_work = any(r.last_success and not r.is_failing and r.name in started for r in records)
    if others_work and "heartbeat" not in failing and _are_their_own(list(failures), worked, snapshot):
        return None
    # Of a skill that was failing long before, only the last run is known to belong to the outage.
    failed_runs = sum(1 if _failed_long_before(worked, record) else max(1, record.streak) for record in failures)
    return Outage((worked or min(failures.values())).date(), failed_runs, cause, has_worked=worked is not None)


def silence_of(snapshot: Snapshot) -> str | None:
    """Old failures with no log since may be an agent that has given up, or a file that came with the fork."""
    _, failures = _since_the_last_success(snapshot)
    day = max(failures.values()).date() if failures else snapshot.today
    if (snapshot.today - day).days <= LOG_DAYS or snapshot.log_blocks:
        return None
    return f"the last run on record failed on {day} and there is no recent log, so the agent may be down"


def _since_the_last_success(snapshot: Snapshot) -> tuple[datetime | None, dict[RunRecord, datetime]]:
    """The last success of any skill, and when each skill that has failed since then last did."""
    worked = max((record.last_success for record in snapshot.run_records if record.last_success), default=None)
    failures = {r: r.last_failure for r in snapshot.run_records if r.is_failing and r.last_failure}
    return worked, {record: when for record, when in failures.items() if worked is None or when > worked}


def _are_their_own(failing: list[RunRecord], worked: datetime | None, snapshot: Snapshot) -> bool:
    """No error is the agent's, and there is one such skill, or all of them failed long before the last success."""
    if any(cause_of(record.error) == "model" or is_the_agents(record.error, snapshot) for record in failing):
        return False
    return len(failing) == 1 or all(_failed_long_before(worked, record) for record in failing)


def _failed_long_before(worked: datetime | None, record: RunRecord) -> bool:
    return bool(worked and record.last_success and (worked - record.last_success).days > LOG_DAYS)


def _started(snapshot: Snapshot) -> set[str]:
    """The records of what is switched on, or is a chain or a step of one. All of them if the schedule is corrupt."""
    names, layout = {record.name for record in snapshot.run_records}, snapshot.layout
    try:
        scheduled = {name.lower() for name, is_on in layout.switched_on().items() if is_on} | layout.started_by_others()
    except InputError:
        return names
    return {name for name in names if name.removeprefix("chain:") in scheduled}


def cause_of(error: str) -> OutageCause:
    return next((cause for cause, words in _AGENTS_OWN_ERRORS.items() if re.search(words, error.lower())), "unknown")


def is_the_agents(error: str, snapshot: Snapshot) -> bool:
    """Whether it speaks of billing, login or the runner. "Reddit OAuth token expired" is about Reddit."""
    return cause_of(error) in ("credit", "login", "runner") and not snapshot.namer.mentions(error)
