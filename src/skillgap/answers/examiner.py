"""The last look at a skill before it is shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from skillgap.catalogs.search import Found
from skillgap.judge.needs import needed_secrets, secrets_to_grant, sensitive_credentials
from skillgap.layouts.layout import Layout, reader_of
from skillgap.model import Candidate, Drop, Review, Skill, SkillFile


class Examiner:
    """A run reads every file and scans it. `find` installs nothing, and makes do with what gate 2 has read."""

    def __init__(self, layout: Layout, *, scans: bool) -> None:
        self._scans = scans
        self._grants_secrets = layout.place_of_requires(reader_of(layout.root)) is not None
        self._faults: dict[Skill, tuple[Drop, str] | None] = {}
        self.files: dict[Skill, tuple[SkillFile, ...]] = {}
        self.reviews: dict[Skill, Review] = {}

    def read_for_the_gates(
        self, found: Found, skills: Sequence[Skill], wanted: Callable[[str], bool]
    ) -> Mapping[Skill, tuple[SkillFile, ...] | str]:
        read = found.files(skills, wanted)
        self.files |= {s: files for s, files in read.items() if s not in self.files and not isinstance(files, str)}
        return read

    def examined(self, candidate: Candidate, found: Found, *, is_upstream: bool) -> Candidate:
        skill = candidate.skill
        if self._scans and skill not in self._faults:
            self._faults[skill] = self._scan(skill, found, is_upstream)
        if fault := self._faults.get(skill):
            return candidate.dropping(*fault)
        return replace(candidate, caution=self._caution(skill))

    def _caution(self, skill: Skill) -> str | None:
        files = self.files[skill]
        if credentials := sensitive_credentials(files):
            return f"it asks for {credentials[0]}"
        needed = needed_secrets(files) if self._grants_secrets else ()
        withheld = [secret for secret in needed if secret not in secrets_to_grant(files, skill.name)]
        return f"it needs {withheld[0]}, which is not its own service's key and so is withheld" if withheld else None

    def _scan(self, skill: Skill, found: Found, is_upstream: bool) -> tuple[Drop, str] | None:
        # Imported here, so that `find` does not wait for the rules to compile.
        from skillgap.scan import scan_files

        bundle = found.bundle(skill)
        if isinstance(bundle, str):
            return "unreadable", f"its files cannot be read: {bundle}"
        # Aeon's skills count on the rest of Aeon, which a fork has.
        if bundle.lacks and not is_upstream:
            return "incomplete", f"it cannot work without {bundle.lacks[0].path}, which an install leaves out"
        findings = scan_files(bundle.files)
        if rules := sorted({finding.rule for finding in findings if finding.severity == "HIGH"}):
            return "scan", f"blocked by the security scan ({', '.join(rules)})"
        self.files[skill], self.reviews[skill] = bundle.files, Review((), bundle.files, findings)
        return None
