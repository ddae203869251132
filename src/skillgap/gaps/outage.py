"""Outages, in which the whole agent fails: the one that lasts now, and those that a skill's failure was part of."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.settings import Settings
from skillgap.gaps.memory.run_records import RunRecord
from skillgap.gaps.memory.snapshot import LOG_DAYS, Snapshot
from skillgap.model.gaps import Outage, OutageCause

_SAME_TIME = timedelta(hours=3)
_MOST_OF_THE_FLEET = 0.6
_FEWEST_IN_AN_OUTAGE = 3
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
    worked = max((record.last_success for record in records if record.last_success), default=None)
    failures = {
        record: record.last_failure
        for record in records
        if record.is_failing and record.last_failure and (worked is None or record.last_failure > worked)
    }
    if sum(max(1, record.streak) for record in failures) < _FEWEST_IN_AN_OUTAGE:
        return None
    newest = max(failures, key=failures.__getitem__)
    is_young = worked and failures[newest] - worked <= timedelta(days=1) and (snapshot.today - worked.date()).days < 3
    if is_young or _is_stale(failures[newest].date(), snapshot):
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


def _are_their_own(failing: list[RunRecord], worked: datetime | None, snapshot: Snapshot) -> bool:
    """No error is the agent's, and there is one such skill, or all of them failed long before the last success."""
    # Imported here, as most nights do without it.
    from skillgap.gaps.namer import Namer

    namer = Namer(snapshot)
    # "Reddit OAuth token expired" is about Reddit.
    causes = ((cause_of(record.error), record.error) for record in failing)
    if any(cause == "model" or (cause != "unknown" and not namer.mentions(error)) for cause, error in causes):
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


def _is_stale(last_failure: date, snapshot: Snapshot) -> bool:
    """An agent that keeps its state in issues leaves the file as it was, and goes on writing logs."""
    is_old = (snapshot.today - last_failure).days > LOG_DAYS
    return is_old or any(block.day > last_failure for block in snapshot.log_blocks)


def cause_of(error: str) -> OutageCause:
    return next((cause for cause, words in _AGENTS_OWN_ERRORS.items() if re.search(words, error.lower())), "unknown")


def _ends_of_outages(records: Sequence[RunRecord]) -> dict[OutageCause, datetime]:
    """By cause: until when it stopped the heartbeat, or several skills, that have since recovered."""
    recovered = [(r.last_failure, r.name, cause_of(r.error)) for r in records if r.last_failure and not r.is_failing]
    ends: dict[OutageCause, datetime] = {}
    seen = Counter[OutageCause]()
    for failed_at, name, cause in sorted(recovered, reverse=True):
        seen[cause] += 1
        if cause != "unknown" and (name == "heartbeat" or seen[cause] > 1):
            ends.setdefault(cause, failed_at)
    return ends


class Fleet:
    """All run records, with their times sorted once so that judging every skill stays quick."""

    def __init__(self, snapshot: Snapshot) -> None:
        records = snapshot.run_records
        failing = [record for record in records if record.runs and record.is_failing]
        most_fail = len(failing) > 1 and len(failing) >= _MOST_OF_THE_FLEET * len(snapshot.skills_that_ran)
        self._is_down = most_fail or outage_in(snapshot) is not None
        self._heartbeat = next((record.last_failure for record in failing if record.name == "heartbeat"), None)
        self._ends = _ends_of_outages(records)
        self._failures = sorted(record.last_failure for record in records if record.last_failure)
        self._successes = sorted(r.last_success for r in records if r.last_success and not r.is_failing)

    def failed_with(self, record: RunRecord) -> bool:
        """Heartbeat, which needs nothing from outside, failed at about that time. Or more failed than kept working."""
        if self._is_down or (failed_at := record.last_failure) is None:
            return self._is_down
        if self._heartbeat and abs(self._heartbeat - failed_at) <= _SAME_TIME:
            return True
        # Only the last failure is on record, so the others' lie at the outage's end, days after a weekly skill's.
        if (ended := self._ends.get(cause_of(record.error))) and failed_at <= ended:
            return True
        failed = bisect(self._failures, failed_at + _SAME_TIME) - bisect(self._failures, failed_at - _SAME_TIME)
        # An hour is allowed for the round of runs in which this skill last worked.
        began = record.last_success + timedelta(hours=1) if record.last_success else failed_at - timedelta(days=1)
        return failed >= max(_FEWEST_IN_AN_OUTAGE, len(self._successes) - bisect(self._successes, began))
