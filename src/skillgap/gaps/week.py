"""All that the week's runs said of each need, and which of it still stands."""

from collections import defaultdict
from datetime import timedelta
from functools import lru_cache

from skillgap.gaps.judgement import Judgement
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.runs import Remark, Run
from skillgap.gaps.status import Harm

ENDINGS = ("empty", "unconfigured")
_SILENT_DAYS = 2
_LONGEST_RUN = timedelta(hours=1)


class Week:
    def __init__(self, snapshot: Snapshot) -> None:
        self._records = {record.name: record for record in snapshot.run_records}
        self.runs = [Run(block, snapshot) for block in snapshot.log_blocks]
        self.by_writer: dict[str, list[Run]] = defaultdict(list)
        self.by_query: dict[str, list[Remark]] = defaultdict(list)
        """Like the runs, oldest first."""
        for run in self.runs:
            self.by_writer[run.block.writer].append(run)
            # A bad status goes with the failed source of the same run, if there is one.
            cause = next((remark.query for remark in run.remarks if remark.is_a_cause), None)
            for remark in run.remarks:
                query = cause if cause and remark.symptom in ENDINGS else remark.query
                self.by_query[query].append(remark._replace(query=query))

    def standing(self, query: str, resolved_on: str = "") -> list[Remark]:
        """The remarks of trouble that nothing later has ended, oldest first."""
        remarks = self.by_query.get(query, [])
        worked = {remark.skill: remark.block.position for remark in remarks if remark.harm is Harm.NONE}
        by_subject: dict[str, list[Remark]] = defaultdict(list)
        for remark in remarks:
            ends = [when for skill, when in worked.items() if _speaks_for(skill, remark.skill)]
            is_over = any(when >= remark.block.position for when in ends) or str(remark.block.day) <= resolved_on
            if not is_over:
                by_subject[remark.skill or remark.block.writer].append(remark)
        current = [remark for own in by_subject.values() if not self._has_passed(own[-1]) for remark in own]
        return sorted(current, key=lambda remark: (remark.block.position, remark.entry.line))

    def _has_passed(self, last: Remark) -> bool:
        if last.skill and last.symptom != "postponed":
            return self._has_succeeded(last.skill, last)
        # Nobody repeats in every run what was left for later.
        if last.symptom == "postponed" and last.skill is None:
            return False
        days = {run.block.day for run in self.by_writer[last.block.writer] if run.block.is_full_run}
        return sum(day > last.block.day for day in days) >= _SILENT_DAYS

    def _has_succeeded(self, skill: str, since: Remark) -> bool:
        """On a later day, by its log or else by its record. On the same day its status must say so."""
        day = since.block.day
        later = [run for run in self.by_writer[skill] if run.block.position > since.block.position]
        if telling := [run for run in later if run.status or (run.block.is_full_run and run.block.day > day)]:
            return self.went_well(telling[-1], despite=Harm.PLAIN)
        record = self._records.get(skill)
        worked = record.last_success if record and not record.is_failing else None
        return worked is not None and (worked - _LONGEST_RUN).date() > day

    def went_well(self, run: Run, despite: Harm = Harm.MILD) -> bool:
        record = self._records.get(run.block.writer)
        if (record and record.is_failing) or any(remark.harm > despite for remark in run.remarks):
            return False
        return run.status.harm is Harm.NONE if run.status else run.block.is_full_run

    def judge_working(self, query: str, skill: str | None, after: str = "") -> Judgement | None:
        """Set if the service worked for the skill after that day, and no trouble with it stands."""
        worked = (r for r in self.by_query.get(query, []) if r.harm is Harm.NONE and _speaks_for(skill, r.skill))
        day = max((str(remark.block.day) for remark in worked), default="")
        return Judgement(f"`{query}` worked on {day}") if day > after and not self.standing(query) else None


@lru_cache(maxsize=1)
def read_week(snapshot: Snapshot) -> Week:
    """Several sources ask, and the logs are read once."""
    return Week(snapshot)


def _speaks_for(one: str | None, other: str | None) -> bool:
    """A report that names no skill speaks for all of them."""
    return None in (one, other) or one == other
