"""cron-state.json: a skill that keeps failing while the rest of the fleet works."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from skillgap.formats.markdown import plain_words
from skillgap.gaps.judgement import Judgement, Signal
from skillgap.gaps.memory import FEWEST_RUNS, RunRecord
from skillgap.gaps.outage import FEWEST_IN_AN_OUTAGE, cause_of, is_the_agents, outage_in
from skillgap.gaps.snapshot import Snapshot

_FAILURES_IN_A_ROW = 2
_LOW_SUCCESS_RATE = 0.6
_STALE_DAYS = 35
_SAME_TIME = timedelta(hours=3)
_MOST_OF_THE_FLEET = 0.6


class _Fleet:
    """All run records, with their times sorted once so that judging every skill stays quick."""

    def __init__(self, snapshot: Snapshot) -> None:
        records = snapshot.run_records
        failing = [record for record in records if record.runs and record.is_failing]
        most_fail = len(failing) > 1 and len(failing) >= _MOST_OF_THE_FLEET * len(snapshot.skills_that_ran)
        self._is_down = most_fail or outage_in(snapshot) is not None
        self._heartbeat = next((record.last_failure for record in failing if record.name == "heartbeat"), None)
        self._failures = sorted(record.last_failure for record in records if record.last_failure)
        self._successes = sorted(r.last_success for r in records if r.last_success and not r.is_failing)
        self._ends: dict[str, datetime] = {}
        """By cause: until when it stopped the heartbeat, or several skills, that have since recovered."""
        recovered = [
            (r.last_failure, r.name, cause_of(r.error)) for r in records if r.last_failure and not r.is_failing
        ]
        seen = Counter[str]()
        for failed_at, name, cause in sorted(recovered, reverse=True):
            seen[cause] += 1
            if cause != "unknown" and (name == "heartbeat" or seen[cause] > 1):
                self._ends.setdefault(cause, failed_at)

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
        return failed >= max(FEWEST_IN_AN_OUTAGE, len(self._successes) - bisect(self._successes, began))


def judge_failing_skills(snapshot: Snapshot) -> Iterator[Signal]:
    """The longest streak first."""
    records, fleet = snapshot.run_records, _Fleet(snapshot)
    suspects = [r for r in records if r.streak >= _FAILURES_IN_A_ROW or r.success_rate < _LOW_SUCCESS_RATE]
    for record in sorted(suspects, key=lambda record: -record.streak):
        lead = f"{record.streak} failed in a row," if record.streak else "only"
        summary = f"{record.name}: {lead} {record.success_rate:.0%} of {record.runs} runs succeeded"
        # Aeon often stores only the tail of the model's JSON reply, which says nothing.
        quotes = (record.error,) if record.error and '":' not in record.error else ()
        judgement = _judge(record, fleet, snapshot)
        yield judgement.on("cron-state", summary, record.evidence, skill=record.name, quotes=quotes)


def _judge(record: RunRecord, fleet: _Fleet, snapshot: Snapshot) -> Judgement:
    if excuse := _why_no_skill_to_mend(record.name, snapshot) or _why_no_fault(record, fleet, snapshot):
        return Judgement(excuse)
    # Last, so that a broken aeon.yml never fails a night that has no gap anyway.
    if not snapshot.schedule.get(record.name, True):
        return Judgement("it is disabled")
    if query := snapshot.job_of(record.name):
        return Judgement("it keeps failing, and the rest of the fleet does not", query, "failing")
    return Judgement("neither its name nor its description names a capability")


def _why_no_skill_to_mend(name: str, snapshot: Snapshot) -> str | None:
    if snapshot.namer.keeps_house(name):
        return "it only keeps house"
    # Without any skill folder to go by, every name but a chain's is taken for a skill.
    if name not in snapshot.skills and (snapshot.skills or not re.fullmatch(r"[\w-]+", name)):
        return "no such skill is installed"
    skill = snapshot.skill_file(name)
    metadata = skill.get("metadata")
    nested = metadata.get("tags", "") if isinstance(metadata, dict) else ""
    if "meta" in plain_words(f"{skill.text('tags')} {nested}").split() and not snapshot.namer.name_slug(name):
        return "it is tagged `meta`, so it only keeps house"
    return None


def _why_no_fault(record: RunRecord, fleet: _Fleet, snapshot: Snapshot) -> str | None:
    if record.runs < FEWEST_RUNS:
        return f"it has run fewer than {FEWEST_RUNS} times"
    if not record.is_failing:
        return "it has recovered; the low rate is a lifetime figure"
    if is_the_agents(record.error, snapshot):
        return "the error is the agent's own: billing, login or the runner"
    if fleet.failed_with(record):
        return "the rest of the fleet failed with it: an outage"
    if record.last_failure and (snapshot.today - record.last_failure.date()).days > _STALE_DAYS:
        return f"it has not run for over {_STALE_DAYS} days"
    return None
