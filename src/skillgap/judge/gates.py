"""The four gates and the three scores. A dropped candidate keeps its reason."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from skillgap.formats.settings import OWN_CATALOG
from skillgap.formats.trust import TrustList
from skillgap.judge.needs import Runner, assess_runtime, tells_of_needs
from skillgap.layouts.installed import Installed
from skillgap.model import LOWEST_USEFUL_FIT, Candidate, Drop, Fit, Origin, Skill, SkillFile

RECENCY_BY_AGE = ((30, 5), (60, 4), (90, 3), (135, 2), (180, 1))

SkillReader = Callable[[Sequence[Skill], Callable[[str], bool]], Mapping[Skill, tuple[SkillFile, ...] | str]]


@dataclass(frozen=True)
class Operator:
    """What the operator's repository has, trusts and can run."""

    installed: Installed
    trust: TrustList
    runner: Runner


def pass_gates(
    fits: Sequence[tuple[Skill, Fit]], operator: Operator, today: date, read_files: SkillReader
) -> list[Candidate]:
    """Gate 2 goes last, as only it needs a download."""
    candidates = [_without_download(skill, fit, operator, today) for skill, fit in fits]
    files = read_files([candidate.skill for candidate in candidates if not candidate.dropped], tells_of_needs)
    return [c if c.dropped else _with_runtime(c, files[c.skill], operator.runner) for c in candidates]


def _without_download(skill: Skill, fit: Fit, operator: Operator, today: date) -> Candidate:
    recency, recency_reason = score_recency(skill.origin, today)
    candidate = Candidate(skill, fit, skill.origin.name in operator.trust, recency, recency_reason)
    drops: tuple[tuple[bool, Drop, str], ...] = (
        (fit.score < LOWEST_USEFUL_FIT, "fit", f"gate 1 (gap fit): {fit.reason}"),
        (
            skill.origin.name.lower() == OWN_CATALOG,
            "inventory",
            f"{OWN_CATALOG} is Aeon's own inventory, and no catalog",
        ),
        (operator.installed.has(skill), "duplicate", "duplicate: a skill of that name is installed"),
        (not recency, "recency", f"gate 3 (recency): {recency_reason}"),
    )
    return next((candidate.dropping(drop, reason) for applies, drop, reason in drops if applies), candidate)


def _with_runtime(candidate: Candidate, files: tuple[SkillFile, ...] | str, runner: Runner) -> Candidate:
    if isinstance(files, str):
        return candidate.dropping("unreadable", f"gate 2 (runtime): its files cannot be read: {files}")
    runtime = assess_runtime(files, runner)
    candidate = replace(candidate, runtime=runtime)
    return candidate if runtime.runs else candidate.dropping("runtime", f"gate 2 (runtime): {runtime.reason}")


def score_recency(origin: Origin, today: date) -> tuple[int, str]:
    """The score and its reason; 0 fails gate 3."""
    if origin.unreachable:
        return 0, f"Its source is unreachable: {origin.unreachable}."
    if origin.archived:
        return 0, "Its source is archived."
    if origin.updated is None:
        return 0, "Its source has no date of a last change."
    age = max(0, (today - origin.updated).days)
    when = {0: "today", 1: "yesterday"}.get(age, f"{age} days ago")
    return next((score for days, score in RECENCY_BY_AGE if age <= days), 0), f"Its source last changed {when}."
