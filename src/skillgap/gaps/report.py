"""Asks the four sources in order, and gathers their answers."""

from datetime import date
from pathlib import Path

from skillgap.formats.settings import Settings
from skillgap.gaps.cron_state import judge_failing_skills
from skillgap.gaps.issues import judge_issues
from skillgap.gaps.logs import judge_logs
from skillgap.gaps.naming import Namer
from skillgap.gaps.priorities import judge_priorities
from skillgap.gaps.snapshot import Snapshot
from skillgap.model import Gap, GapReport, PassedOver

_SOURCES = (judge_failing_skills, judge_issues, judge_priorities, judge_logs)


def find_gaps(root: Path, today: date, settings: Settings) -> GapReport:
    """Every gap in order, one for each distinct query, and why each other signal is none."""
    snapshot = Snapshot(root, today, settings)
    namer = Namer(settings, snapshot.skills)
    gaps: dict[str, Gap] = {}
    passed_over: list[PassedOver] = []
    for judge in _SOURCES:
        for signal in judge(snapshot, namer):
            if isinstance(signal, PassedOver):
                passed_over.append(signal)
            elif signal.query not in gaps:
                gaps[signal.query] = signal
            elif signal.evidence:
                reason = f"an earlier signal already names `{signal.query}`"
                passed_over.append(PassedOver(signal.source, signal.summary, signal.evidence, reason))
    return GapReport(tuple(gaps.values()), tuple(passed_over), tuple(snapshot.unreadable))
