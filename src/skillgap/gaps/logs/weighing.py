"""Decides from a week's remarks on one need whether it still stands, and how strong it is."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from skillgap.gaps.judgement import Judgement
from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.logs.statuses import status_of
from skillgap.gaps.memory.log_blocks import LogBlock
from skillgap.gaps.wording.streaks import streak_in
from skillgap.model import Symptom

_OFTEN = 3
_SILENT_DAYS = 2


def standing(remarks: Sequence[Remark], runs: dict[str, list[LogBlock]], resolved_on: str) -> list[Remark]:
    """The remarks of trouble that nothing later has ended, oldest first. `runs` holds each writer's blocks."""
    worked = {remark.skill: remark.block.position for remark in remarks if remark.harm is Harm.NONE}
    by_writer: dict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        # A report that names no skill speaks for all of them.
        successes = [when for skill, when in worked.items() if None in (skill, remark.skill) or skill == remark.skill]
        is_over = any(when >= remark.block.position for when in successes) or str(remark.block.day) <= resolved_on
        if remark.harm is not Harm.NONE and not is_over:
            by_writer[remark.block.writer].append(remark)
    current = [remark for writer, own in by_writer.items() if not _moved_on(own[-1], runs[writer]) for remark in own]
    return sorted(current, key=lambda remark: (remark.block.position, remark.entry.line))


def _moved_on(last: Remark, runs: list[LogBlock]) -> bool:
    """Whether the writer's later runs show that the trouble has passed, though none says so."""
    later = [run for run in runs if run.position > last.block.position]
    if last.symptom == "empty" or (last.harm is Harm.FATAL and last.symptom != "no-pull-request"):
        statuses = filter(None, map(status_of, later))
        if any(status.harm is Harm.NONE for status in statuses):
            return True
    # Nobody repeats in every run what was left for later.
    if last.symptom == "postponed" and last.skill is None:
        return False
    return len({run.day for run in later if run.is_full_run and run.day > last.block.day}) >= _SILENT_DAYS


def weigh(remarks: Sequence[Remark], is_fresh: bool) -> Judgement:
    """`remarks` are those that stand. Where the newest is fresh, one report can be enough for a weak gap."""
    query, secret = remarks[-1].query, next((remark.secret for remark in reversed(remarks) if remark.secret), None)
    symptom: Symptom = next((remark.symptom for remark in reversed(remarks) if remark.symptom != "empty"), "empty")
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
    return _why_a_streak(remarks)


def _why_a_streak(remarks: Sequence[Remark]) -> str | None:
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
    if streak := _why_a_streak(remarks):
        return streak
    if not is_fresh:
        return None
    if any(remark.secret for remark in remarks):
        return "the latest run went without a key"
    has_stopped_a_run = any(remark.harm is Harm.FATAL and remark.is_a_cause for remark in remarks)
    return "it stopped the latest run" if has_stopped_a_run else None


def days_of(remarks: Sequence[Remark]) -> set[date]:
    return {remark.block.day for remark in remarks}
