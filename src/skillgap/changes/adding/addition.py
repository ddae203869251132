"""What the records of a change say of its time and its findings."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from skillgap.model.skills import Finding


def timestamp(today: date) -> str:
    return datetime.combine(today, datetime.now(UTC).time()).strftime("%Y-%m-%dT%H:%M:%SZ")


def rules_of(findings: Sequence[Finding]) -> str:
    return ", ".join(sorted({finding.rule for finding in findings}))
