"""The entries of skills.lock: ours, and those that Aeon's own script wrote."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from msgspec import structs

from skillgap.changes.edits import Files, main_file, replay_edits
from skillgap.changes.locked.locked import Locked, Version
from skillgap.changes.locked.view import View, is_litter
from skillgap.formats.aeon_fields import declared_secrets
from skillgap.formats.lock import (
    LOCK_FILE,
    LockEntry,
    content_digest,
    entry_or_fault,
    file_digests,
    lock_file,
    lock_rows,
    with_entries,
    without_entries,
)
from skillgap.layouts.agent_folders import BARE_FOLDER
from skillgap.layouts.layout import FileReader
from skillgap.sources.catalog import Catalog
from skillgap.sources.skill_folder import steers_git
from skillgap.sources.source import FULL_COMMIT


def read(view: View, package: str = "") -> list[Locked]:
    name = lock_file(lambda path: view.read(posixpath.join(package, path)))
    path = posixpath.join(package, name)
    rows = (entry_or_fault(row, number, path) for number, row in enumerate(lock_rows(view.read(path), path), 1))
    return [OwnEntry(view, entry, path, package=package, fault=fault) for entry, fault in rows]


@dataclass(frozen=True)
class OwnEntry(Locked):
    """Aeon's script records no digests, and a commit that it never checked. There the installed files stand in."""

    lock: str = LOCK_FILE

    kept_in = LOCK_FILE

    @property
    def commit(self) -> str | None:
        is_usable = not self.is_provisional or (not self.folders and FULL_COMMIT.fullmatch(self.entry.commit_sha or ""))
        return super().commit if is_usable else None

    @property
    def is_provisional(self) -> bool:
        return not self.entry.files

    def _is_copy(self, folder: str) -> bool:
        """We install into a bare `skills/` only where the project uses no other folder, and never make two copies."""
        layout, parent = self.view.layout, posixpath.dirname(folder)
        if layout.name == "aeon":
            return parent == self.view.places.outline.real(layout.skills_folder)
        is_alone_in_bare = len(self.places) == 1 and parent == posixpath.join(self.package, BARE_FOLDER)
        if is_alone_in_bare and (parent == layout.skills_folder or any(self.evidence(self.places[0])[:2])):
            return True
        return super()._is_copy(folder)

    def branch_to_follow(self, catalog: Catalog) -> str | None:
        # Aeon's script records `main` even where it fell back to the default branch.
        return None if self.is_provisional and self.entry.branch == "main" else super().branch_to_follow(catalog)

    def is_unedited(self, folder: str) -> bool:
        return self.digests_in(folder) == self.entry.files

    def is_at(self, version: Version) -> bool:
        if self.is_provisional and not self.folders:
            return self.commit is not None and version.tree.commit == self.commit
        recorded = self.entry.files or self.digests_in(self.folders[0])
        return _compared(recorded) == _compared(file_digests(self.as_installed(version)))

    def as_installed(self, version: Version) -> Files:
        return replay_edits(self.entry, version.bundle.files)

    def moved_to(self, version: Version, when: str) -> Self:
        entry = self._with_no_more_secrets(version)
        copied_earlier = {path: digest for path, digest in (entry.files or {}).items() if steers_git(path)}
        digests = file_digests(replay_edits(entry, version.bundle.files)) | copied_earlier
        moved = structs.replace(
            entry,
            source_repo=version.source,
            source_path=version.path,
            branch=version.branch or version.tree.branch(),
            commit_sha=version.tree.commit or "",
            imported_at=when,
            digest=content_digest(digests),
            files=digests,
        )
        return replace(self, entry=moved)

    def _with_no_more_secrets(self, version: Version) -> LockEntry:
        """An entry that lists no secrets leaves them to the skill, which must not then give itself another."""
        place = self.view.layout.place_of_requires(self.view.read)
        if place is None or self.entry.requires is not None or not self.folders:
            return self.entry
        granted = declared_secrets(main_file(self.view.files_in(self.folders[0])), place)
        if set(declared_secrets(main_file(version.bundle.files), place)) <= set(granted):
            return self.entry
        return structs.replace(self.entry, requires=granted, under_metadata=place == "metadata" or None)

    def written(self, read: FileReader) -> dict[str, bytes]:
        return {self.lock: with_entries(read(self.lock), [self.entry])}

    def erased(self, read: FileReader) -> dict[str, bytes]:
        return self.erased_with([])

    def erased_with(self, others: Sequence[Locked]) -> dict[str, bytes]:
        return {self.lock: without_entries(self.view.read(self.lock), [each.entry for each in (self, *others)])}


def _compared(digests: dict[str, str]) -> dict[str, str]:
    """Other installers, and our first release, copied files that we leave out. They make no other version."""
    return {path: digest for path, digest in digests.items() if not steers_git(path) and not is_litter(path)}
