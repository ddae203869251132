"""cron-state.json: an outage, in which the whole agent fails, or a skill that keeps failing while the rest work."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.markdown import plain_words
from skillgap.formats.settings import Settings
from skillgap.gaps.judgement import Judgement, Signal
from skillgap.gaps.memory import FEWEST_RUNS, RunRecord
from skillgap.gaps.snapshot import LOG_DAYS, Snapshot
from skillgap.model.gaps import Outage, OutageCause

FEWEST_IN_AN_OUTAGE = 3
_AGENTS_OWN_ERRORS: dict[OutageCause, str] = {
    "credit": r"credit balance|insufficient.(?:credit|funds|quota)|billing|(?:usage|session|weekly|spend|your) limit",
    "login": r"not logged in|/login|oauth token|invalid x-api-key|authentication_error|claude_code_oauth|anthropic_api",
    "runner": r"no space left|runner (?:has|lost)",
    "model": r'"(?:input_tokens|total_cost_usd)\\?": ?0(?![.\d])',
}
_FAILURES_IN_A_ROW = 2
_LOW_SUCCESS_RATE = 0.6
_STALE_DAYS = 35
_SAME_TIME = timedelta(hours=3)
_MOST_OF_THE_FLEET = 0.6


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
