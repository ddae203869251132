"""What every kind of record can tell of its skill, and how it moves to another version."""

import hashlib
import posixpath
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

from skillgap.changes.edits import Files
from skillgap.changes.locked.view import View, is_litter
from skillgap.errors import InputError
from skillgap.formats.lfs import pointer_target
from skillgap.formats.lock import LockEntry, content_digest, file_digests
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.layouts.layout import FileReader
from skillgap.sources.bundle import Bundle, read_bundle
from skillgap.sources.catalog import Catalog
from skillgap.sources.listing import SKILL_NAME
from skillgap.sources.tree import Tree


@dataclass(frozen=True)
class Version:
    """A skill at one commit of its source. Its files are read when they are first asked for."""

    tree: Tree
    path: str
    """Its SKILL.md."""
    source: str
    """As the source is called today."""
    branch: str | None = None
    """The branch or tag that led here; None for the default branch."""

    @cached_property
    def bundle(self) -> Bundle:
        return read_bundle(self.tree, self.path)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @cached_property
    def id(self) -> str:
        """The same for as long as the skill's files and their modes are."""
        files = self.bundle.files
        executables = sorted(file.path for file in files if file.executable)
        return hashlib.sha256(ascii((content_digest(file_digests(files)), executables)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Locked(ABC):
    view: View
    entry: LockEntry
    """The record, in the terms of skills.lock. Other tools' records fill only the fields that they have."""

    kept_in: ClassVar[str]
    """Where the record is, for messages."""
    hashes_its_files: ClassVar[bool] = True
    """If so, files that do not match the record are edited, unless their source shows otherwise."""

    @property
    def name(self) -> str:
        return self.entry.skill_name

    @property
    def folders(self) -> tuple[str, ...]:
        """Each copy of the skill. There is none if it is missing."""
        return tuple(filter(self._is_copy, self.view.folders.get(self.name, ())))

    @property
    def namesakes(self) -> list[str]:
        """The folders of the same name that the record is not about. They are never touched."""
        return [folder for folder in self.view.folders.get(self.name, ()) if not self._is_copy(folder)]

    def _is_copy(self, folder: str) -> bool:
        """A project may lock a skill that it also makes, and its source is not ours to change."""
        return self.view.layout.is_only_for_agents(folder)

    @property
    def absence(self) -> str:
        """What to say if it has no folder."""
        if self.namesakes:
            return f"it is not installed: {self.namesakes[0]} is taken for the project's own source"
        return "its folder is missing. `skillgap restore` brings it back"

    @property
    def commit(self) -> str | None:
        """The commit that was installed, if the record can be trusted to know it."""
        return self.entry.commit_sha or None

    @property
    def pin(self) -> str | None:
        """Why the record holds the skill at its version, if it does."""
        return None

    def why_pinned(self, settings: Settings) -> str | None:
        is_listed = self.name.lower() in map(str.lower, settings.pinned)
        return f"it is listed under `pinned` in {SETTINGS_FILE}" if is_listed else self.pin

    @property
    def is_provisional(self) -> bool:
        """The record does not say which version was installed, so only the files can."""
        return False

    @property
    def unfollowable(self) -> str | None:
        """Why the skill's source is of a kind that cannot be read, if it is."""
        return None

    def branch_to_follow(self, catalog: Catalog) -> str | None:
        """Where newer versions appear. None for the default branch."""
        return self.entry.branch or None

    def check_name(self) -> None:
        """Anyone who can write a record chooses this name, and it becomes a path and a branch."""
        layout = self.view.layout
        if not SKILL_NAME.fullmatch(self.name) or layout.trust_file.startswith(f"{layout.folder_of(self.name)}/"):
            raise InputError(f"{self.name!r} is not a name that a skill can have")

    def installed(self, folder: str, expected: Files = ()) -> Files:
        """One copy's files, as they compare with `expected`. A Git LFS pointer stands for the file that it names."""
        by_path = {file.path: file.data for file in expected}
        return tuple(
            replace(file, data=by_path[file.path]) if _points_to(file.data, by_path.get(file.path)) else file
            for file in self.view.files_in(folder)
            if file.path in by_path or not is_litter(file.path)
        )

    def digests_in(self, folder: str) -> dict[str, str]:
        """Of the installed files. A Git LFS pointer names its content by the same hash."""
        recorded = self.entry.files or {}
        files = [file for file in self.view.files_in(folder) if file.path in recorded or not is_litter(file.path)]
        targets = {file.path: pointer_target(file.data) for file in files}
        return file_digests(files) | {path: digest for path, digest in recorded.items() if targets.get(path) == digest}

    @abstractmethod
    def is_unedited(self, folder: str) -> bool:
        """True if the record alone proves that this copy is as it was installed."""

    @abstractmethod
    def is_at(self, version: Version) -> bool:
        """Whether this is the version that the record describes."""

    @abstractmethod
    def as_installed(self, version: Version) -> Files:
        """That version's files, as the tool that keeps this record would write them."""

    @abstractmethod
    def moved_to(self, version: Version, when: str) -> Self:
        """The record of that version. Nothing is written."""

    @abstractmethod
    def written(self, read: FileReader) -> dict[str, bytes]:
        """The new content of each file outside the skill's folder, once it holds this record."""

    @abstractmethod
    def erased(self, read: FileReader) -> dict[str, bytes]:
        """The same, once it no longer does."""


def _points_to(pointer: bytes, content: bytes | None) -> bool:
    target = pointer_target(pointer)
    return bool(target) and content is not None and target == hashlib.sha256(content).hexdigest()
