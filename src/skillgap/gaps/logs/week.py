"""All that the week's runs said of each need: what still stands, and how much it weighs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache

from skillgap.gaps.judgement import Judgement
from skillgap.gaps.logs.remarks import Harm, Remark, status_of
from skillgap.gaps.logs.runs import read_run
from skillgap.gaps.memory.log_blocks import LogBlock
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.wording.signs import streak_in
from skillgap.model.gaps import Symptom

ENDINGS = ("empty", "unconfigured")
_OFTEN = 3
_SILENT_DAYS = 2
_LONGEST_RUN = timedelta(hours=1)


class Week:
    def __init__(self, snapshot: Snapshot, namer: Namer) -> None:
        self.remarks = [remark for block in snapshot.log_blocks for remark in read_run(block, snapshot, namer)]
        self.runs: dict[str, list[LogBlock]] = defaultdict(list)
        """By their writer, oldest first."""
        for block in snapshot.log_blocks:
            self.runs[block.writer].append(block)
        self._records = {record.name: record for record in snapshot.run_records}
        # A bad status goes with the failed source of the same run, if there is one.
        causes = {remark.block: remark.query for remark in reversed(self.remarks) if remark.is_a_cause}
        self.by_query: dict[str, list[Remark]] = defaultdict(list)
        for remark in self.remarks:
            query = causes.get(remark.block, remark.query) if remark.symptom in ENDINGS else remark.query
            self.by_query[query].append(replace(remark, query=query))

    def standing(self, query: str, resolved_on: str = "") -> list[Remark]:
        """The remarks of trouble that nothing later has ended, oldest first."""
        remarks = self.by_query.get(query, [])
        worked = {remark.skill: remark.block.position for remark in remarks if remark.harm is Harm.NONE}
        by_subject: dict[str, list[Remark]] = defaultdict(list)
        for remark in remarks:
            # A report that names no skill speaks for all of them.
            ends = [when for skill, when in worked.items() if None in (skill, remark.skill) or skill == remark.skill]
            is_over = any(when >= remark.block.position for when in ends) or str(remark.block.day) <= resolved_on
            if remark.harm is not Harm.NONE and not is_over:
                by_subject[remark.skill or remark.block.writer].append(remark)
        current = [remark for own in by_subject.values() if not self._has_passed(own[-1]) for remark in own]
        return sorted(current, key=lambda remark: (remark.block.position, remark.entry.line))

    def _has_passed(self, last: Remark) -> bool:
        if last.skill and last.symptom != "postponed":
            return self._has_succeeded(last.skill, last.block)
        # Nobody repeats in every run what was left for later.
        if last.symptom == "postponed" and last.skill is None:
            return False
        later = {run.day for run in self.runs[last.block.writer] if run.is_full_run and run.day > last.block.day}
        return len(later) >= _SILENT_DAYS

    def _has_succeeded(self, skill: str, since: LogBlock) -> bool:
        """On a later day, by its log or else by its record. On the same day its status must say so."""
        later = [run for run in self.runs.get(skill, ()) if run.position > since.position]
        if telling := [run for run in later if status_of(run) or (run.is_full_run and run.day > since.day)]:
            return self.went_well(telling[-1], despite=Harm.PLAIN)
        record = self._records.get(skill)
        worked = record.last_success if record and not record.is_failing else None
        return worked is not None and (worked - _LONGEST_RUN).date() > since.day

    def went_well(self, run: LogBlock, despite: Harm = Harm.MILD) -> bool:
        record, status = self._records.get(run.writer), status_of(run)
        if (record and record.is_failing) or any(r.block is run and r.harm > despite for r in self.remarks):
            return False
        return status.harm is Harm.NONE if status else run.is_full_run

    def shows_working(self, query: str, skill: str | None, after: str = "") -> Remark | None:
        """The newest report that a service worked for the skill, if no trouble with it stands. `after` is a day."""
        remarks = [] if self.standing(query) else self.by_query.get(query, [])
        worked = (r for r in reversed(remarks) if r.harm is Harm.NONE and str(r.block.day) > after)
        return next((remark for remark in worked if None in (skill, remark.skill) or skill == remark.skill), None)


@lru_cache(maxsize=1)
def read_week(snapshot: Snapshot, namer: Namer) -> Week:
    """Several sources ask, and the logs are read once."""
    return Week(snapshot, namer)


def weigh(remarks: Sequence[Remark], is_fresh: bool) -> Judgement:
    """`remarks` are those that stand. Where the newest is fresh, one report can be enough for a weak gap."""
    query, secret = remarks[-1].query, next((remark.secret for remark in reversed(remarks) if remark.secret), None)
    symptom: Symptom = next(
        (remark.symptom for remark in reversed(remarks) if remark.symptom not in ENDINGS), remarks[-1].symptom
    )
    symptom = "secret" if secret and symptom == "source" else symptom
    if reason := _why_strong([remark for remark in remarks if remark.harm > Harm.MILD]):
        return Judgement(reason, query, symptom, secret)
    if reason := _why_weak(remarks, is_fresh):
        return Judgement(reason, query, symptom, secret, is_strong=False)
    return Judgement(f"`{query}` has shown too seldom to be more than a passing fault")


def _why_strong(remarks: list[Remark]) -> str | None:
    if any(remark.is_lasting for remark in remarks):
        return "a means of access is missing, which will not pass by itself"
    if len(days_of(remarks)) >= _OFTEN:
        return f"it showed on {len(days_of(remarks))} days"
    if (measured := len({remark.block for remark in remarks if remark.is_measured})) >= _OFTEN:
        return f"{measured} runs reported it in their status or their list of sources"
    if len(days_of([remark for remark in remarks if remark.harm is Harm.FATAL])) > 1:
        return "it stopped a run on more than one day"
    in_a_row = max((streak_in(remark.sentence) for remark in remarks), default=0)
    return f"the log counts it {in_a_row} times in a row" if in_a_row >= _OFTEN else None


def _why_weak(remarks: Sequence[Remark], is_fresh: bool) -> str | None:
    days, last = days_of(remarks), remarks[-1]
    if last.symptom in ("unmerged", "postponed"):
        return f"it showed on {len(days)} days" if len(days) >= _OFTEN else None
    if len(days) > 1:
        return f"it showed on {len(days)} days"
    if any(remark.is_lasting for remark in remarks):
        return "every run will end so until the skill is set up"
    if len({remark.block for remark in remarks if remark.is_measured or remark.symptom == "issue"}) > 1:
        return "it showed in more than one run"
    if len({remark.block.skill for remark in remarks if remark.is_a_cause and remark.skill == remark.block.skill}) > 1:
        return "more than one skill met it"
    if not is_fresh:
        return None
    if any(remark.secret for remark in remarks):
        return "the latest run went without a key"
    has_stopped_a_run = any(remark.harm is Harm.FATAL and remark.is_a_cause for remark in remarks)
    return "it stopped the latest run" if has_stopped_a_run else None


def days_of(remarks: Sequence[Remark]) -> set[date]:
    return {remark.block.day for remark in remarks}
