"""All that the week's runs said, sorted by the need that it is about."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.logs.runs import read_run
from skillgap.gaps.logs.weighing import standing
from skillgap.gaps.memory.log_blocks import LogBlock
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.naming.namer import Namer


class Week:
    def __init__(self, snapshot: Snapshot, namer: Namer) -> None:
        self.remarks = [remark for block in snapshot.log_blocks for remark in read_run(block, snapshot, namer)]
        self.runs: dict[str, list[LogBlock]] = defaultdict(list)
        """By their writer, oldest first."""
        for block in snapshot.log_blocks:
            self.runs[block.writer].append(block)
        self.by_query = _by_query(self.remarks)

    def shows_working(self, query: str, skill: str | None, after: str = "") -> Remark | None:
        """The newest report that a service worked for the skill, if no trouble with it stands. `after` is a day."""
        remarks = self.by_query.get(query, [])
        if standing(remarks, self.runs, ""):
            return None
        worked = (r for r in reversed(remarks) if r.harm is Harm.NONE and str(r.block.day) > after)
        return next((remark for remark in worked if None in (skill, remark.skill) or skill == remark.skill), None)

    def clean_days(self, skill: str, mark: str) -> int:
        """On how many days the skill ran. 0 if a run had any trouble, or named `mark`."""
        runs = [run for run in self.runs.get(skill, []) if run.is_full_run]
        had_trouble = any(remark.block.skill == skill and remark.harm is not Harm.NONE for remark in self.remarks)
        if had_trouble or any(mark in entry.text for run in runs for entry in run.entries):
            return 0
        return len({run.day for run in runs})


@lru_cache(maxsize=1)
def read_week(snapshot: Snapshot, namer: Namer) -> Week:
    """Several sources ask, and the logs are read once."""
    return Week(snapshot, namer)


def _by_query(remarks: list[Remark]) -> dict[str, list[Remark]]:
    """A bad status goes with the failed source of the same run, if there is one."""
    causes = {remark.block: remark.query for remark in reversed(remarks) if remark.is_a_cause}
    groups: dict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        query = causes.get(remark.block, remark.query) if remark.symptom == "empty" else remark.query
        groups[query].append(replace(remark, query=query))
    return dict(groups)
