"""Tells a skill's own fault from an outage, in which the whole agent fails."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import datetime

from skillgap.gaps.memory.run_records import RunRecord

_HOUR = 3600
_SAME_TIME = 3 * _HOUR
_ONE_DAY = 24 * _HOUR
_MOST_OF_THE_FLEET = 0.6
_FEWEST_IN_AN_OUTAGE = 3


class Fleet:
    """All run records, with their times sorted once so that judging every skill stays quick."""

    def __init__(self, records: list[RunRecord]) -> None:
        have_run = [record for record in records if record.runs]
        failing = sum(record.is_failing for record in have_run)
        self._is_down = failing > 1 and failing >= _MOST_OF_THE_FLEET * len(have_run)
        self.has_low_rates = 2 * sum(record.has_low_rate for record in records) > max(2, len(have_run))
        self._heartbeat = next((record for record in records if record.name == "heartbeat"), None)
        self._failures = _in_seconds(record.last_failure for record in records)
        self._successes = _in_seconds(record.last_success for record in records if not record.is_failing)

    def failed_with(self, record: RunRecord) -> bool:
        """Whether the skill's last failure was part of an outage."""
        if self._is_down:
            return True
        if record.last_failure is None:
            return False
        failed_at = record.last_failure.timestamp()
        return self._heartbeat_failed_too(record, failed_at) or self._many_failed_too(record, failed_at)

    def _heartbeat_failed_too(self, record: RunRecord, failed_at: float) -> bool:
        """Heartbeat needs nothing from outside, so when it fails the fault is the agent's."""
        heartbeat = self._heartbeat
        if heartbeat is None or heartbeat.last_failure is None:
            return False
        recovered_sooner = record.is_failing and not heartbeat.is_failing
        return abs(heartbeat.last_failure.timestamp() - failed_at) <= _SAME_TIME and not recovered_sooner

    def _many_failed_too(self, record: RunRecord, failed_at: float) -> bool:
        """Whether three or more skills failed at about that time, and no more than that many were working."""
        failed = _count_between(self._failures, failed_at - _SAME_TIME, failed_at + _SAME_TIME)
        # An hour is allowed for the round of runs in which this skill last worked.
        if record.is_failing and record.last_success:
            trouble_began = record.last_success.timestamp() + _HOUR
        else:
            trouble_began = failed_at - _ONE_DAY
        working = _count_between(self._successes, trouble_began, float("inf"))
        return failed >= max(_FEWEST_IN_AN_OUTAGE, working)


def _in_seconds(moments: Iterable[datetime | None]) -> list[float]:
    return sorted(moment.timestamp() for moment in moments if moment)


def _count_between(seconds: list[float], first: float, last: float) -> int:
    return bisect_right(seconds, last) - bisect_left(seconds, first)
