"""The skills that Vercel's `skills` command installed."""

from dataclasses import dataclass, replace
from typing import Self

from msgspec import structs

from skillgap.changes.edits import Files
from skillgap.changes.locked.locked import Locked, Version
from skillgap.changes.locked.view import View
from skillgap.formats.lock import LockEntry
from skillgap.formats.vercel_lock import (
    VERCEL_LOCK_FILE,
    VercelEntry,
    folder_hash,
    folder_name,
    is_copied,
    is_hash_of,
    parse_vercel_lock,
    with_vercel_entry,
)
from skillgap.layouts.layout import FileReader
from skillgap.sources.bundle import read_files
from skillgap.sources.skill_folder import list_skill_folder
from skillgap.sources.source import FULL_COMMIT
from skillgap.sources.tree import Kind

_IN_GIT_OR_A_FOLDER = ("github", "gitlab", "git", "local")


def read(view: View) -> list[Locked]:
    rows = parse_vercel_lock(view.read(VERCEL_LOCK_FILE))
    return [VercelSkill(view, _as_lock_entry(key, row), key, row) for key, row in rows.items()]


def _as_lock_entry(key: str, row: VercelEntry) -> LockEntry:
    ref = row.ref or ""
    branch, commit = (None, ref) if FULL_COMMIT.fullmatch(ref) else (row.ref, None)
    source = row.source if row.source_type == "github" else row.source_url or row.source
    return LockEntry(folder_name(key), source, row.skill_path, branch, commit)


@dataclass(frozen=True)
class VercelSkill(Locked):
    key: str
    row: VercelEntry

    kept_in = VERCEL_LOCK_FILE

    @property
    def pin(self) -> str | None:
        return f"its `ref` in {VERCEL_LOCK_FILE} is a commit" if self.commit else None

    @property
    def unfollowable(self) -> str | None:
        return None if self.row.source_type in _IN_GIT_OR_A_FOLDER else "its source is no git repository or folder"

    def _is_copy(self, folder: str) -> bool:
        """Agents may load a local source where it lies, through a link to its whole folder."""
        return super()._is_copy(folder) and (folder.startswith(".") or self.row.source_type != "local")

    def is_unedited(self, folder: str) -> bool:
        return is_hash_of(self.row.computed_hash, {file.path: file.data for file in self.installed(folder)})

    def is_at(self, version: Version) -> bool:
        return is_hash_of(self.row.computed_hash, _hashed_files(version))

    def as_installed(self, version: Version) -> Files:
        return tuple(file for file in version.bundle.files if is_copied(file.path))

    def moved_to(self, version: Version, when: str) -> Self:
        row = structs.replace(
            self.row,
            source=self.row.source if version.source == self.entry.source_repo else version.source,
            skill_path=self.row.skill_path and version.path,
            computed_hash=folder_hash(_hashed_files(version)),
        )
        return replace(self, entry=_as_lock_entry(self.key, row), row=row)

    def written(self, read: FileReader) -> dict[str, bytes]:
        return {VERCEL_LOCK_FILE: with_vercel_entry(read(VERCEL_LOCK_FILE), self.key, self.row)}

    def erased(self, read: FileReader) -> dict[str, bytes]:
        return {VERCEL_LOCK_FILE: with_vercel_entry(read(VERCEL_LOCK_FILE), self.key, None)}


def _hashed_files(version: Version) -> dict[str, bytes]:
    """Every regular file of the source's folder, also those that we do not install, and nothing behind a link."""
    tree, prefix = version.tree, f"{version.folder}/" if version.folder else ""
    # This refuses a folder of too many files before any is downloaded.
    list_skill_folder(tree, version.path)
    regular = (path for path in tree.under(version.folder) if tree.entries[path] in (Kind.FILE, Kind.EXECUTABLE))
    return {f.path: f.data for f in read_files(tree, version.path, {p.removeprefix(prefix): p for p in regular})}
