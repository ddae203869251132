"""Whether a gap that was met on an earlier day still shows."""

from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from skillgap.formats.settings import Settings
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.report import report_on
from skillgap.model.gaps import Evidence, Gap


class GapState(NamedTuple):
    state: Literal["shows", "closed", "unknown"]
    reason: str
    """It may quote the agent's notes."""
    evidence: Evidence | None = None


class FollowUp:
    """Reads every source once, and then answers for any number of gaps."""

    def __init__(self, root: Path, today: date, settings: Settings) -> None:
        self._snapshot = Snapshot(root, today, settings)
        self._report = report_on(self._snapshot)

    def state_of(self, query: str, *, since: date, skill: str | None = None) -> GapState:
        """`since` is the day on which the gap should have ended, and `skill` the one that had the trouble."""
        if gap := next((gap for gap in self._report.gaps if _is_the_same(gap, query, skill)), None):
            if self._last_seen(gap) <= since:
                return GapState("unknown", f"no run has reported on it since {since}", gap.evidence)
            return GapState("shows", gap.summary, gap.evidence)
        if not self._report.is_whole:
            return GapState("unknown", (*self._report.unreadable, *self._report.not_asked)[0])
        return GapState("closed", f"nothing points to `{query}` any more")

    def _last_seen(self, gap: Gap) -> date:
        """Logs and run records are dated. Any other signal shows for as long as it stands."""
        file = gap.evidence.file if gap.evidence else None
        if gap.source == "logs":
            return next((block.day for block in self._snapshot.log_blocks if block.file == file), self._snapshot.today)
        failures = (record.last_failure for record in self._snapshot.run_records if record.evidence == gap.evidence)
        failed_at = next(failures, None)
        return failed_at.date() if failed_at else self._snapshot.today


def _is_the_same(gap: Gap, query: str, skill: str | None) -> bool:
    """A failing skill's gap changes its query once a log names the cause, and changes it back when that log is old."""
    return gap.query == query or (
        skill is not None and gap.skill == skill and gap.symptom in ("failing", "empty", "unconfigured")
    )
