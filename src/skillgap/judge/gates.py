"""The four gates and the three scores. A dropped candidate keeps its reason."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import msgspec

from skillgap.formats.settings import OWN_CATALOG
from skillgap.formats.trust import TrustList
from skillgap.host.cache import kept
from skillgap.judge.copies import Originals
from skillgap.judge.needs.assess import assess_runtime
from skillgap.judge.needs.runner import Runner
from skillgap.layouts.installed import Installed
from skillgap.model.gaps import Gap
from skillgap.model.skills import LOWEST_USEFUL_FIT, Candidate, Fit, Origin, Runtime, Skill, SkillFile

RECENCY_BY_AGE = ((30, 5), (60, 4), (90, 3), (135, 2), (180, 1))

SCRIPTS_UNREAD = "Its scripts were not read, and may need more."

Check = Callable[[Skill, Sequence[SkillFile], Runtime], str | None]


@dataclass(frozen=True)
class Operator:
    """What the operator's repository has, trusts and can run."""

    installed: Installed
    trust: TrustList
    runner: Runner

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.installed.skills)


@dataclass(frozen=True)
class Gates:
    """The gates as they stand for one gap."""

    gap: Gap
    operator: Operator
    today: date
    covered_by: str | None = None

    def by_listing(self, skill: Skill, fit: Fit) -> Candidate:
        """All that needs no download."""
        recency, recency_reason = score_recency(skill.origin, self.today)
        candidate = Candidate(skill, fit, skill.origin.name in self.operator.trust, recency, recency_reason)
        if fit.score < LOWEST_USEFUL_FIT:
            return candidate.dropping("fit", f"gate 1 (gap fit): {fit.reason}")
        if self.operator.installed.has(skill):
            return candidate.dropping("duplicate", "duplicate: a skill of that name is installed")
        if original := self.operator.originals.by_description(skill):
            return _copy_of(candidate, original)
        # A person who asks for "github" beside one skill for it still wants to see those that do something else.
        if self.covered_by and (not self.gap.is_asked or self.operator.originals.does_the_same(self.covered_by, skill)):
            return candidate.dropping("duplicate", f"duplicate: {self.covered_by} is switched on and does this job")
        if not recency:
            return candidate.dropping("recency", f"gate 3 (recency): {recency_reason}")
        if fit.score < self.gap.lowest_fit:
            return candidate.dropping("weak", f"a gap fit of {fit.score} is worth a message only when a person asks")
        return candidate

    def by_files(
        self, candidate: Candidate, files: tuple[SkillFile, ...] | str, why_no_help: Check, has_unread_code: bool
    ) -> Candidate:
        if isinstance(files, str):
            return candidate.dropping("unreadable", f"gate 2 (runtime): its files cannot be read: {files}")
        if original := self.operator.originals.by_body(files):
            return _copy_of(candidate, original)
        runtime = _runtime_of(files, self.operator.runner)
        if has_unread_code and runtime.runs:
            runtime = replace(runtime, reason=f"{runtime.reason} {SCRIPTS_UNREAD}")
        candidate = replace(candidate, runtime=runtime)
        if obstacle := why_no_help(candidate.skill, files, runtime):
            return candidate.dropping("obstacle", obstacle)
        if not runtime.runs:
            return candidate.dropping("runtime", f"gate 2 (runtime): {runtime.reason}")
        if candidate.skill.origin.name.lower() == OWN_CATALOG:
            return candidate.dropping("inventory", f"{OWN_CATALOG} is Aeon's own inventory, and no catalog")
        return candidate


def _runtime_of(files: tuple[SkillFile, ...], runner: Runner) -> Runtime:
    """Parsing a skill takes longer than finding it, and the same few come up again and again."""
    digest = hashlib.sha256(msgspec.msgpack.encode([(ascii(file.path), file.data, file.executable) for file in files]))
    version = msgspec.json.encode(runner, order="sorted").decode()
    runtime = kept(
        f"needs of {digest.hexdigest()}", version, lambda: msgspec.to_builtins(assess_runtime(files, runner))
    )
    return msgspec.convert(runtime, Runtime)


def _copy_of(candidate: Candidate, original: str) -> Candidate:
    return candidate.dropping("duplicate", f"duplicate: it is a copy of {original}, which is installed")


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
