"""What `memory/` says of the skills that the agent has, and of its secrets."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from skillgap.formats.settings import Settings
from skillgap.gaps.memory.run_records import FEWEST_RUNS, RunRecord
from skillgap.gaps.memory.snapshot import LOG_DAYS, Snapshot
from skillgap.gaps.secrets import is_in_use, secrets_reported


@dataclass(frozen=True)
class Activity:
    """Skills are named in lower case."""

    switched_on: frozenset[str]
    familiar: frozenset[str]
    """The operator knows these, on or off: they are steps of a chain, ran lately, or have run several times."""
    failing: frozenset[str]
    secrets_noted: frozenset[str]
    """Those that the notes call unset, rightly or not."""
    missing_secrets: frozenset[str]


def read_activity(root: Path, today: date, settings: Settings) -> Activity:
    snapshot = Snapshot(root, today, settings)
    records, noted = snapshot.run_records, secrets_reported(snapshot)
    return Activity(
        switched_on=frozenset(filter(snapshot.is_switched_on, snapshot.schedule)),
        familiar=frozenset([*snapshot.layout.started_by_others(), *(r.name for r in records if _has_run(r, today))]),
        failing=frozenset(record.name for record in records if record.is_failing),
        secrets_noted=noted,
        missing_secrets=frozenset(secret for secret in noted if not is_in_use(secret, snapshot)),
    )


def _has_run(record: RunRecord, today: date) -> bool:
    is_recent = record.last_success is not None and (today - record.last_success.date()).days <= LOG_DAYS
    return is_recent or record.runs >= FEWEST_RUNS
