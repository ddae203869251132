"""The skills that Vercel's `skills` command installed."""

import os
import posixpath
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from msgspec import structs

from skillgap.changes.edits import Files
from skillgap.changes.locked.locked import Locked, Version
from skillgap.changes.locked.own import OwnEntry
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
    was_once_not_copied,
    with_crlf,
    with_vercel_entry,
)
from skillgap.host.git import Git
from skillgap.layouts.layout import FileReader
from skillgap.model.skills import REPOSITORY_NAME, SKILL_FILE
from skillgap.sources.bundle import read_files
from skillgap.sources.limits import MAX_SKILL_FILE_SIZE
from skillgap.sources.skill_folder import list_skill_folder
from skillgap.sources.source import FULL_COMMIT
from skillgap.sources.tree import Kind, Tree

_IN_GIT_OR_A_FOLDER = ("github", "gitlab", "git", "local")


def read(view: View, package: str = "") -> list[Locked]:
    rows = parse_vercel_lock(view.read(posixpath.join(package, VERCEL_LOCK_FILE)))
    return [
        OwnEntry(view, LockEntry(folder_name(key)), package=package, fault=row)
        if isinstance(row, str)
        else VercelSkill(view, _as_lock_entry(key, row), key, row, package=package)
        for key, row in rows.items()
    ]


def _as_lock_entry(key: str, row: VercelEntry) -> LockEntry:
    ref = row.ref or ""
    branch, commit = (None, ref) if FULL_COMMIT.fullmatch(ref) else (row.ref, None)
    source = row.source if row.source_type == "github" else row.source_url or row.source
    return LockEntry(folder_name(key), source, row.skill_path, branch, commit, default_branch=False)


@dataclass(frozen=True)
class VercelSkill(Locked):
    key: str
    row: VercelEntry
    is_moved: bool = field(default=False, compare=False, kw_only=True)
    """The record is of an update, which brings the whole skill, whatever the command once left out."""

    kept_in = VERCEL_LOCK_FILE

    @property
    def pin(self) -> str | None:
        return f"its `ref` in {VERCEL_LOCK_FILE} is a commit" if self.commit else None

    @property
    def unfollowable(self) -> str | None:
        if self.row.source_type not in _IN_GIT_OR_A_FOLDER:
            return "its source is no git repository or folder"
        if self.row.source_type in ("git", "gitlab") and REPOSITORY_NAME.fullmatch(self.entry.source_repo or ""):
            return f"{VERCEL_LOCK_FILE} does not say which host has {self.row.source}. Give its address as `sourceUrl`"
        return None

    def _is_copy(self, folder: str) -> bool:
        """Agents may load a local source where it lies, through a link to its whole folder."""
        is_hidden = folder.removeprefix(f"{self.package}/").startswith(".")
        return super()._is_copy(folder) and (is_hidden or self.row.source_type != "local")

    def is_unedited(self, folder: str) -> bool:
        return is_hash_of(self.row.computed_hash, {file.path: file.data for file in self.installed(folder)})

    def is_at(self, version: Version) -> bool:
        return bool(self._main_file_alone(version)) or is_hash_of(self.row.computed_hash, _hashed_files(version))

    def _main_file_alone(self, version: Version) -> Files:
        """Of a skill at its repository's root, some releases copied and hashed nothing else."""
        if version.folder or self.is_moved:
            return ()
        (main,) = files = read_files(version.tree, version.path, {SKILL_FILE: version.path})
        return files if is_hash_of(self.row.computed_hash, {SKILL_FILE: main.data}) else ()

    def as_installed(self, version: Version) -> Files:
        files = self._main_file_alone(version) or tuple(file for file in version.bundle.files if is_copied(file.path))
        if self.is_moved or not self.folders or not any(was_once_not_copied(file.path) for file in files):
            return files
        present = {file.path for folder in self.folders for file in self.installed(folder, files)}
        return tuple(file for file in files if file.path in present or not was_once_not_copied(file.path))

    def moved_to(self, version: Version, when: str) -> Self:
        row = structs.replace(
            self.row,
            source=self.row.source if version.source == self.entry.source_repo else version.source,
            ref=(self.entry.branch and (version.branch or version.tree.branch())) or self.row.ref,
            skill_path=self.row.skill_path and version.path,
            computed_hash=folder_hash(_hashed_files(version)),
        )
        return replace(self, entry=_as_lock_entry(self.key, row), row=row, is_moved=True)

    @property
    def _lock(self) -> str:
        return posixpath.join(self.package, VERCEL_LOCK_FILE)

    def written(self, read: FileReader) -> dict[str, bytes]:
        return {self._lock: with_vercel_entry(read(self._lock), self.key, self.row)}

    def erased(self, read: FileReader) -> dict[str, bytes]:
        return {self._lock: with_vercel_entry(read(self._lock), self.key, None)}


def _hashed_files(version: Version) -> dict[str, bytes]:
    """Every regular file of the source's folder, also those that we do not install, and nothing behind a link."""
    tree, prefix = version.tree, f"{version.folder}/" if version.folder else ""
    # This refuses a folder of too many files before any is downloaded.
    list_skill_folder(tree, version.path)
    regular = (path for path in tree.under(version.folder) if tree.entries[path] in (Kind.FILE, Kind.EXECUTABLE))
    files = read_files(tree, version.path, {path.removeprefix(prefix): path for path in regular})
    converted = _checked_out_with_crlf(tree, [prefix + file.path for file in files if b"\0" not in file.data])
    return {file.path: with_crlf(file.data) if prefix + file.path in converted else file.data for file in files}


def _checked_out_with_crlf(tree: Tree, paths: Collection[str]) -> set[str]:
    """The command hashes a checkout, so the source's `eol` attributes count. Git says which paths they cover."""
    above = {path[: index + 1] for path in paths for index, character in enumerate(path) if character == "/"}
    names = [name for folder in {"", *above} if tree.entries.get(name := f"{folder}.gitattributes") is Kind.FILE]
    rules = tree.read([name for name, size in tree.sizes(names).items() if size <= MAX_SKILL_FILE_SIZE])
    if not tree.commit or not any(b"eol=crlf" in text for text in rules.values()):
        return set()
    with tempfile.TemporaryDirectory(prefix="skillgap-") as scratch:
        git = Git(Path(scratch), config=(("core.attributesFile", os.devnull),))
        git.run("init", "--quiet", "--template=")
        git.run("read-tree", git.commit_files(None, rules, "Attributes"))
        asked = b"\0".join(map(os.fsencode, paths))
        fields = git.run("check-attr", "--cached", "-z", "--stdin", "eol", "text", stdin=asked).split("\0")
    rows = zip(fields[0::6], fields[2::6], fields[5::6], strict=False)
    return {path for path, eol, text in rows if eol == "crlf" and text != "unset"}
