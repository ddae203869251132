"""Takes the published skills through the gates. A dropped candidate keeps its reason."""

from collections.abc import Sequence
from dataclasses import replace

from skillgap.answers.checks import why_no_help
from skillgap.answers.kinds import could_answer
from skillgap.answers.repository import Repository
from skillgap.catalogs import Found
from skillgap.formats.settings import OWN_CATALOG
from skillgap.judge.copies import (
    does_the_same,
    original_by_body,
    original_by_description,
    originals_only,
    without_repeats,
)
from skillgap.judge.decision import TOP, best_first, qualifies, top_three
from skillgap.judge.gates import SCRIPTS_UNREAD, caution_of, runtime_of, score_recency
from skillgap.judge.needs.runner import tells_of_needs
from skillgap.model.changes import Review
from skillgap.model.gaps import Gap
from skillgap.model.skills import LOWEST_USEFUL_FIT, Candidate, Drop, Fit, Skill, SkillFile, blocking, rules_of

MOST_JUDGED = 24
_BEST_COMPATIBILITY = 5
_A_COPY = "duplicate: it is a copy of {}, which is installed"
_NOT_JUDGED = "ranked too low to have its files read"


class Examiner:
    """A run reads every file and scans it. `find` installs nothing, and makes do with what gate 2 has read."""

    def __init__(self, repository: Repository, *, scans: bool) -> None:
        self._repository, self._scans, layout = repository, scans, repository.layout
        self._grants_secrets = layout.place_of_requires(layout.read) is not None
        self._faults: dict[Skill, tuple[Drop, str] | None] = {}
        self.files: dict[Skill, tuple[SkillFile, ...]] = {}
        self.reviews: dict[Skill, Review] = {}

    def listed(self, skill: Skill, fit: Fit, gap: Gap, covered_by: str | None) -> Candidate:
        """All that needs no download."""
        repository = self._repository
        recency, recency_reason = score_recency(skill.origin, repository.today)
        candidate = Candidate(skill, fit, skill.origin.name in repository.trust, recency, recency_reason)
        if fit.score < LOWEST_USEFUL_FIT:
            return candidate.dropping("fit", f"gate 1 (gap fit): {fit.reason}")
        if repository.installed.has(skill):
            return candidate.dropping("duplicate", "duplicate: a skill of that name is installed")
        if original := original_by_description(skill, repository.installed.skills):
            return candidate.dropping("duplicate", _A_COPY.format(original))
        # A person who asks for "github" beside one skill for it still wants to see those that do something else.
        covering = repository.installed.called(covered_by)
        if covering and (not gap.is_asked or does_the_same(covering.skill, skill)):
            return candidate.dropping("duplicate", f"duplicate: {covered_by} is switched on and does this job")
        if not recency:
            return candidate.dropping("recency", f"gate 3 (recency): {recency_reason}")
        if fit.score < gap.lowest_fit:
            return candidate.dropping("weak", f"a gap fit of {fit.score} is worth a message only when a person asks")
        return candidate

    def judged(self, listed: Sequence[Candidate], gap: Gap, found: Found) -> tuple[Candidate, ...]:
        """Reads the files of the best, and of whichever move up as others fall, until there are enough."""
        known, examined = {c.skill: c for c in listed}, set[Skill]()
        while True:
            candidates = without_repeats(originals_only(known.values(), found.size_of))
            strangers = {c.skill for c in candidates if found.is_from_index(c.skill) and not c.trusted}
            candidates = _behind_the_trusted(candidates, strangers)
            if batch := _next_to_judge(candidates, strangers):
                files = found.files([c.skill for c in batch], tells_of_needs)
                known |= {c.skill: self._by_files(c, files[c.skill], gap, found) for c in batch}
                continue
            judged = tuple(c if c.drop or c.runtime else c.dropping("rank", _NOT_JUDGED) for c in candidates)
            fresh = [c for c in could_answer(gap, judged, self._repository) if c.skill not in examined]
            if not fresh:
                return judged
            known |= {c.skill: self._examined(c, found) for c in fresh}
            examined.update(c.skill for c in fresh)

    def _by_files(self, candidate: Candidate, files: tuple[SkillFile, ...] | str, gap: Gap, found: Found) -> Candidate:
        skill, repository = candidate.skill, self._repository
        if isinstance(files, str):
            return candidate.dropping("unreadable", f"gate 2 (runtime): its files cannot be read: {files}")
        self.files.setdefault(skill, files)
        if original := original_by_body(files, repository.installed.skills):
            return candidate.dropping("duplicate", _A_COPY.format(original))
        runtime = runtime_of(files, repository.runner)
        if found.has_unread_code(skill) and runtime.runs:
            runtime = replace(runtime, reason=f"{runtime.reason} {SCRIPTS_UNREAD}")
        candidate = replace(candidate, runtime=runtime)
        if obstacle := why_no_help(gap, repository, skill, files, runtime):
            return candidate.dropping("obstacle", obstacle)
        if not runtime.runs:
            return candidate.dropping("runtime", f"gate 2 (runtime): {runtime.reason}")
        if skill.origin.name.lower() == OWN_CATALOG:
            return candidate.dropping("inventory", f"{OWN_CATALOG} is Aeon's own inventory, and no catalog")
        return candidate

    def _examined(self, candidate: Candidate, found: Found) -> Candidate:
        skill = candidate.skill
        if self._scans and skill not in self._faults:
            self._faults[skill] = self._scan(skill, found)
        if fault := self._faults.get(skill):
            return candidate.dropping(*fault)
        return replace(candidate, caution=caution_of(self.files[skill], skill.name, self._grants_secrets))

    def _scan(self, skill: Skill, found: Found) -> tuple[Drop, str] | None:
        # Imported here, so that `find` does not wait for the rules to compile.
        from skillgap.scan.scanner import scan_files

        bundle = found.bundle(skill)
        if isinstance(bundle, str):
            return "unreadable", f"its files cannot be read: {bundle}"
        lacks = [o for o in bundle.lacks if not o.skill or o.skill not in self._repository.installed]
        # Aeon's skills count on the rest of Aeon, which a fork has.
        if lacks and skill.origin.name.lower() != self._repository.layout.upstream:
            return "incomplete", f"it cannot work without {lacks[0].path}, which an install leaves out"
        findings = scan_files(bundle.files)
        if high := blocking(findings):
            return "scan", f"blocked by the security scan ({rules_of(high)})"
        self.files[skill], self.reviews[skill] = bundle.files, Review((), bundle.files, findings)
        return None


def _behind_the_trusted(candidates: Sequence[Candidate], strangers: set[Skill]) -> list[Candidate]:
    """Among thousands, some stranger's skill is always fresher. That must not keep a trusted one from its install."""
    winner = next((c for c in best_first(candidates) if c.runtime and not c.drop and qualifies(c)), None)
    ahead = {c.skill for c in candidates if winner and c.sum > winner.sum and not c.drop} & strangers
    return [c.dropping("rank", "a trusted skill fits as well") if c.skill in ahead else c for c in candidates]


def _next_to_judge(candidates: Sequence[Candidate], strangers: set[Skill]) -> list[Candidate]:
    """Those that could still enter the top three, and upstream's, which do not compete for it.

    The index's strangers compete by their fit alone: with so many, the best sum would go to whichever needs least.
    """
    waiting = sorted((c for c in candidates if not c.drop and not c.runtime), key=_likelihood, reverse=True)
    passed = [c for c in candidates if c.runtime and not c.drop]
    top = top_three(passed)

    def is_wanted(c: Candidate) -> bool:
        return qualifies(c) and not any(map(qualifies, passed))

    def could_enter(at: int, c: Candidate) -> bool:
        if c.skill in strangers:
            return at + sum(_likelihood(other) >= _likelihood(c) for other in passed) < TOP
        best = c.sum + _BEST_COMPATIBILITY, c.fit.score, c.trusted
        return len(top) < TOP or best > (top[-1].sum, top[-1].fit.score, top[-1].trusted) or is_wanted(c)

    room = min(TOP, max(0, MOST_JUDGED - sum(bool(c.runtime) for c in candidates)))
    upstream = [c for c in waiting if c.skill.origin.name.lower() == OWN_CATALOG]
    others = [c for c in waiting if c not in upstream]
    return [*upstream, *[c for at, c in enumerate(others) if could_enter(at, c)][:room]]


def _likelihood(candidate: Candidate) -> tuple[int, float]:
    return candidate.fit.score, candidate.fit.relevance
