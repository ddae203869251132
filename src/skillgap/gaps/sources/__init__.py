"""The places in which a gap can show, one file each."""

from collections.abc import Iterable
from typing import Protocol

from skillgap.gaps.judgement import Signal
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.sources.cron_state import judge_failing_skills
from skillgap.gaps.sources.issues import judge_issues
from skillgap.gaps.sources.labelled_issues import judge_labelled_issues
from skillgap.gaps.sources.logs import judge_logs
from skillgap.gaps.sources.priorities import judge_priorities
from skillgap.gaps.sources.wishes import judge_wishes
from skillgap.model.gaps import GapSource


class GapReader(Protocol):
    def __call__(self, snapshot: Snapshot, namer: Namer) -> Iterable[Signal]:
        """Every signal that the source shows today, the best gap first. A gap keeps its query while it lasts."""


READERS: dict[GapSource, GapReader] = {
    "cron-state": judge_failing_skills,
    "issues": judge_issues,
    "priorities": judge_priorities,
    "logs": judge_logs,
    "github-issue": judge_labelled_issues,
    "wishes": judge_wishes,
}
