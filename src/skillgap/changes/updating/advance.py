"""A locked skill as it would be at a newer version, with the operator's edits merged in. Nothing is written here."""

from dataclasses import dataclass
from functools import cached_property

from skillgap.changes.edits import Files
from skillgap.changes.locked import Locked, Version
from skillgap.changes.updating.merge import Conflict, merge_files
from skillgap.changes.upstream import Upstream
from skillgap.errors import InputError
from skillgap.formats.lock import file_digests
from skillgap.model import Finding, SkillFile
from skillgap.scan import scan_files


@dataclass(frozen=True)
class Copy:
    """One folder that holds the skill."""

    folder: str
    before: Files
    after: Files
    edited: tuple[str, ...]
    """The files in which the operator's copy differs from what was installed."""
    conflicts: tuple[Conflict, ...]

    @property
    def writes(self) -> dict[str, SkillFile | None]:
        """By the path within the skill. None deletes."""
        old, new = ({file.path: file for file in files} for files in (self.before, self.after))
        return {path: new.get(path) for path in sorted(old | new) if old.get(path) != new.get(path)}


@dataclass(frozen=True)
class Advance:
    locked: Locked
    moved: Locked
    """Its record afterwards."""
    old: Version | None
    """None where the source has lost it, and the installed files are known to be unedited."""
    new: Version
    copies: tuple[Copy, ...]

    @property
    def conflicts(self) -> list[Conflict]:
        return list(dict.fromkeys(conflict for copy in self.copies for conflict in copy.conflicts))

    @cached_property
    def findings(self) -> list[Finding]:
        """Of the very bytes that would be in the repository."""
        results = dict.fromkeys(copy.after for copy in self.copies)
        return list(dict.fromkeys(finding for files in results for finding in scan_files(files)))

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "HIGH"]


def check_updatable(locked: Locked) -> None:
    locked.check_name()
    if not locked.folders:
        raise InputError(locked.absence)
    root = locked.view.layout.root.resolve()
    if outside := [folder for folder in locked.folders if not (root / folder).resolve().is_relative_to(root)]:
        raise InputError(f"{outside[0]} is a link that leads out of the repository")


def prepare_advance(locked: Locked, upstream: Upstream, new: Version, when: str) -> Advance:
    old = upstream.recorded(locked)
    # A record with no commit may name a version from another branch, so the newest could be a step back.
    can_do_without = (locked.commit or not new.tree.commit) and all(map(locked.is_unedited, locked.folders))
    if old is None and not can_do_without:
        raise InputError(
            "the version that was installed is nowhere in its source's history, so edits cannot be told from it. "
            "Remove it and add it again, or list it under `pinned`"
        )
    moved = locked.moved_to(new, when)
    was = locked.as_installed(old) if old else locked.installed(locked.folders[0])
    will_be = moved.as_installed(new)

    def merged(folder: str) -> Copy:
        before = locked.installed(folder, was)
        merge = merge_files(was, before, will_be)
        return Copy(folder, before, merge.files, edited_files(was, before), merge.conflicts)

    return Advance(locked, moved, old, new, tuple(map(merged, locked.folders)))


def edited_files(installed: Files, present: Files) -> tuple[str, ...]:
    old, new = file_digests(installed), file_digests(present)
    return tuple(path for path in sorted(old | new) if old.get(path) != new.get(path))
