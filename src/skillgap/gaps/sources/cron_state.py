"""cron-state.json: a skill that keeps failing while the rest of the fleet works."""

import re
from collections.abc import Iterator
from datetime import date

from skillgap.formats.frontmatter import Document
from skillgap.formats.markdown import plain_words
from skillgap.gaps.judgement import Judgement, Signal
from skillgap.gaps.memory.run_records import FEWEST_RUNS, RunRecord
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.outage import Fleet, cause_of

_FAILURES_IN_A_ROW = 2
_LOW_SUCCESS_RATE = 0.6
_STALE_DAYS = 35

_PLAIN_NAME = re.compile(r"[\w-]+")


def judge_failing_skills(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    """The longest streak first."""
    records = snapshot.run_records
    fleet = Fleet(snapshot)
    suspects = [r for r in records if r.streak >= _FAILURES_IN_A_ROW or r.success_rate < _LOW_SUCCESS_RATE]
    for record in sorted(suspects, key=lambda record: -record.streak):
        judgement = _judge(record, fleet, snapshot, namer)
        # Aeon often stores only the tail of the model's JSON reply, which says nothing.
        quotes = (record.error,) if record.error and '":' not in record.error else ()
        yield judgement.on("cron-state", _summary(record), record.evidence, skill=record.name, quotes=quotes)


def _summary(record: RunRecord) -> str:
    rate = f"{record.success_rate:.0%} of {record.runs} runs succeeded"
    return f"{record.name}: {record.streak} failed in a row, {rate}" if record.streak else f"{record.name}: only {rate}"


def _judge(record: RunRecord, fleet: Fleet, snapshot: Snapshot, namer: Namer) -> Judgement:
    excuse = _why_no_skill_to_mend(record.name, snapshot, namer) or _why_no_fault(record, fleet, snapshot.today, namer)
    if excuse:
        return Judgement(excuse)
    # Last, so that a broken aeon.yml never fails a night that has no gap anyway.
    if not snapshot.schedule.get(record.name, True):
        return Judgement("it is disabled")
    query = namer.name_skill(record.name, snapshot.skill_file(record.name).text("description"))
    if query is None:
        return Judgement("neither its name nor its description names a capability")
    return Judgement("it keeps failing, and the rest of the fleet does not", query, "failing")


def _why_no_skill_to_mend(name: str, snapshot: Snapshot, namer: Namer) -> str | None:
    if namer.keeps_house(name):
        return "it only keeps house"
    # Without any skill folder to go by, every name but a chain's is taken for a skill.
    if name not in snapshot.skills and (snapshot.skills or not _PLAIN_NAME.fullmatch(name)):
        return "no such skill is installed"
    if "meta" in _tags(snapshot.skill_file(name)) and not namer.name_slug(name):
        return "it is tagged `meta`, so it only keeps house"
    return None


def _tags(skill: Document) -> list[str]:
    metadata = skill.get("metadata")
    nested = metadata.get("tags", "") if isinstance(metadata, dict) else ""
    return plain_words(f"{skill.text('tags')} {nested}").split()


def _why_no_fault(record: RunRecord, fleet: Fleet, today: date, namer: Namer) -> str | None:
    if record.runs < FEWEST_RUNS:
        return f"it has run fewer than {FEWEST_RUNS} times"
    if not record.is_failing:
        return "it has recovered; the low rate is a lifetime figure"
    # "Reddit OAuth token expired" is about Reddit.
    if cause_of(record.error) in ("credit", "login", "runner") and not namer.mentions(record.error):
        return "the error is the agent's own: billing, login or the runner"
    if fleet.failed_with(record):
        return "the rest of the fleet failed with it: an outage"
    if record.last_failure and (today - record.last_failure.date()).days > _STALE_DAYS:
        return f"it has not run for over {_STALE_DAYS} days"
    return None
