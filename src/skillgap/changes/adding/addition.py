"""A source's skill as it would be installed. Nothing is written here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from skillgap.changes.edits import Edits, Files, main_file, with_edits
from skillgap.changes.git_setup import guards
from skillgap.formats.aeon_fields import declared_secrets
from skillgap.formats.lock import LockEntry, content_digest, file_digests
from skillgap.judge.needs.grants import needed_secrets
from skillgap.layouts.layout import Layout
from skillgap.model.skills import Finding, Skill
from skillgap.scan.scanner import scan_files
from skillgap.skill.loading import LoadProblem, load_problems
from skillgap.sources.bundle import Omission, read_bundle
from skillgap.sources.catalog import Catalog, name_to_record
from skillgap.sources.source import Source


@dataclass(frozen=True)
class Addition:
    skill: Skill
    files: Files
    """With our edits."""
    findings: tuple[Finding, ...]
    left_out: tuple[Omission, ...]
    withheld: tuple[str, ...]
    """The secrets that the skill declares or needs, and does not receive."""
    entry: LockEntry
    guards: Files
    """The .gitignore files that it gets. No digest covers them."""
    load_problems: tuple[LoadProblem, ...]

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "HIGH"]

    @property
    def lacks(self) -> list[Omission]:
        """What it cannot work without."""
        return [omission for omission in self.left_out if omission.essential]

    @property
    def warnings(self) -> list[str]:
        withheld = [f"it asks for {name}, which is not granted: see `add --grant`" for name in self.withheld]
        return [*map(str, self.load_problems), *map(str, self.findings), *map(str, self.left_out), *withheld]


def prepare_addition(
    layout: Layout, source: Source, skill: Skill, edits: Edits | Callable[[Files], Edits], imported_at: str
) -> Addition:
    """`edits` are those of a lock entry, or else a function that chooses them from the source's files."""
    bundle = read_bundle(source.tree, skill.path)
    edits = edits if isinstance(edits, Edits) else edits(bundle.files)
    files = with_edits(bundle.files, edits)
    digests = file_digests(files)
    entry = LockEntry(
        skill_name=skill.name,
        source_repo=name_to_record(Catalog(skill.origin.name, Path(skill.origin.name)), layout.root),
        source_path=skill.path,
        branch=source.tree.branch(),
        commit_sha=skill.origin.commit or "",
        imported_at=imported_at,
        digest=content_digest(digests),
        files=digests,
        category=edits.category,
        requires=edits.requires,
        under_metadata=True if edits.place == "metadata" else None,
        folder=layout.folder_of(skill.name) if layout.shared_with_other_installers else None,
        default_branch=source.tree.asked_branch is None,
    )
    problems = load_problems(files, [layout.folder_of(skill.name), *layout.links_to(skill.name)])
    findings, withheld = scan_files(files + guards(bundle)), _withheld(bundle.files, edits)
    return Addition(skill, files, findings, bundle.left_out, withheld, entry, guards(bundle), tuple(problems))


def _withheld(upstream: Files, edits: Edits) -> tuple[str, ...]:
    if edits.requires is None:
        return ()
    asked_for = dict.fromkeys((*declared_secrets(main_file(upstream), "metadata"), *needed_secrets(upstream)))
    return tuple(name for name in asked_for if name not in edits.requires)


def timestamp(today: date) -> str:
    return datetime.combine(today, datetime.now(UTC).time()).strftime("%Y-%m-%dT%H:%M:%SZ")


def rules_of(findings: Sequence[Finding]) -> str:
    return ", ".join(sorted({finding.rule for finding in findings}))
