"""memory/cron-state.json: how each scheduled skill has fared."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from skillgap.errors import InputError
from skillgap.formats.plaintext import parse_json, with_lines
from skillgap.gaps.memory import Page
from skillgap.model.gaps import Evidence

FEWEST_RUNS = 3

_KEY_OF_AN_OBJECT = re.compile(r'"([^"\n]{0,200})"\s{0,40}:\s{0,40}\{')


class RunRecord(NamedTuple):
    name: str
    runs: int
    streak: int
    """Failures in a row."""
    success_rate: float
    status: str
    last_success: datetime | None
    last_failure: datetime | None
    error: str
    evidence: Evidence

    @property
    def is_failing(self) -> bool:
        """Whether the last run that finished was a failure. A status such as `dispatched` does not say."""
        if self.status.startswith(("success", "fail")):
            return self.status.startswith("fail")
        if self.last_success and self.last_failure:
            return self.last_failure > self.last_success
        return self.streak > 0 or self.last_failure is not None


def parse_run_records(page: Page) -> list[RunRecord]:
    state = parse_json(page.text.encode(), page.file, empty={})
    if not isinstance(state, dict):
        raise InputError(f"{page.file}: expected a JSON object with one entry for each skill")
    lines: dict[str, int] = {}
    for line, key in with_lines(_KEY_OF_AN_OBJECT, page.text):
        lines.setdefault(key[1], line)
    entries = {name: entry for name, entry in state.items() if isinstance(entry, dict)}
    return [_record(name, entry, Evidence(page.file, lines.get(name, 1))) for name, entry in entries.items()]


def _record(name: str, entry: dict[str, Any], evidence: Evidence) -> RunRecord:
    fields = {key.lower(): value for key, value in entry.items() if value not in (None, "")}

    def number(key: str, default: float) -> float:
        with suppress(TypeError, ValueError, OverflowError):
            if 0 <= (value := float(fields.get(key, default))) < float("inf"):
                return value
        raise InputError(f"{evidence.file}: `{key}` of the entry at line {evidence.line} is not a number from 0 up")

    return RunRecord(
        name=name.strip().lower(),
        runs=int(number("total_runs", 0)),
        streak=int(number("consecutive_failures", 0)),
        success_rate=number("success_rate", 1),
        status=str(fields.get("last_status", "")).strip().lower(),
        last_success=_moment(fields.get("last_success")),
        last_failure=_moment(fields.get("last_failed")),
        error=str(fields.get("last_error", "")),
        evidence=evidence,
    )


def _moment(value: Any) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(value).strip())
    except ValueError:
        return None
    # Far from the ends of the calendar, hours can be added and taken away.
    if not 1970 <= moment.year < 9999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
