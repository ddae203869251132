"""What `memory/` says of the skills that the agent has, and of its secrets."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from skillgap.formats.settings import Settings
from skillgap.gaps.memory.snapshot import LOG_DAYS, Snapshot
from skillgap.gaps.secrets import is_in_use, secrets_reported


@dataclass(frozen=True)
class Activity:
    """Skills are named in lower case."""

    switched_on: frozenset[str]
    ran_lately: frozenset[str]
    """Also by hand or as a step of a chain, for which a skill need not be switched on."""
    failing: frozenset[str]
    secrets_noted: frozenset[str]
    """Those that the notes call unset, rightly or not."""
    missing_secrets: frozenset[str]


def read_activity(root: Path, today: date, settings: Settings) -> Activity:
    snapshot = Snapshot(root, today, settings)
    records, noted = snapshot.run_records, secrets_reported(snapshot)
    return Activity(
        switched_on=frozenset(filter(snapshot.is_switched_on, snapshot.schedule)),
        ran_lately=frozenset(
            r.name for r in records if r.last_success and (today - r.last_success.date()).days <= LOG_DAYS
        ),
        failing=frozenset(record.name for record in records if record.is_failing),
        secrets_noted=noted,
        missing_secrets=frozenset(secret for secret in noted if not is_in_use(secret, snapshot)),
    )
