"""What every kind of record can tell of its skill, and how it moves to another version."""

import hashlib
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

from skillgap.changes.edits import Files, main_file
from skillgap.changes.locked.view import View, is_ignore_file, is_litter
from skillgap.errors import InputError
from skillgap.formats.lfs import pointer_target
from skillgap.formats.lock import LockEntry, content_digest, file_digests
from skillgap.formats.plaintext import decode
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.layouts.layout import FileReader, Layout, reader_of
from skillgap.layouts.places import Place, package_of
from skillgap.layouts.plain import Plain
from skillgap.sources.bundle import Bundle, read_bundle
from skillgap.sources.catalog import Catalog
from skillgap.sources.listing import SKILL_NAME
from skillgap.sources.skill_folder import steers_git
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

    _: KW_ONLY
    package: str = ""
    """The folder of its lock. The root is `""`."""
    alias: str | None = None
    """Set where several locked skills have one name."""
    fault: str | None = None
    """Why the record cannot be used."""
    is_listed_twice: bool = False

    kept_in: ClassVar[str]
    """Where the record is, for messages."""
    hashes_its_files: ClassVar[bool] = True
    """If so, files that do not match the record are edited, unless their source shows otherwise."""

    @property
    def name(self) -> str:
        """No other locked skill of the repository has it. The skill's own name is `entry.skill_name`."""
        return self.alias or self.entry.skill_name

    @property
    def recorded_folder(self) -> str | None:
        folder = self.entry.folder and posixpath.join(self.package, self.entry.folder)
        return self.view.places.outline.real(folder) if folder else None

    @property
    def home(self) -> str:
        """The package whose agents load it."""
        return package_of(self.recorded_folder) if self.recorded_folder else self.package

    @property
    def layout(self) -> Layout:
        """That of its package."""
        layout = self.view.layout
        return Plain(layout.root, self.view.places.outline, self.home) if self.home else layout

    @property
    def usual_folder(self) -> str:
        """Where it would be, if it is missing."""
        folder = self.recorded_folder or self.layout.folder_of(self.entry.skill_name)
        return self.view.places.outline.real(folder) or folder

    @cached_property
    def places(self) -> list[Place]:
        """All that go by its name: copies, namesakes, and what is left where a copy is missing."""
        recorded = self.view.places.at(self.recorded_folder or "")
        called = self.view.places.called(recorded.name if recorded else self.entry.skill_name, self.home)
        return list(dict.fromkeys(filter(None, (recorded, *called))))

    @cached_property
    def copies(self) -> list[Place]:
        """Each that holds the skill, the surest first. There is none if it is missing."""
        present = (place for place in self.places if place.main_file)
        possible = [place for place in present if place.folder == self.recorded_folder or self._is_copy(place.folder)]
        if len(possible) > 1:
            possible.sort(key=self.evidence, reverse=True)
        if not possible or (self.entry.folder and not any(self.evidence(possible[0]))):
            return []
        first, *others = possible
        return [first, *(place for place in others if self._are_alike(first, place))]

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(place.folder for place in self.copies)

    @property
    def namesakes(self) -> list[str]:
        """The folders of the same name that the record is not about. They are never touched."""
        return [place.folder for place in self.places if place.main_file and place not in self.copies]

    def _is_copy(self, folder: str) -> bool:
        """Whether it can be one. A project may lock a skill that it also makes, and its source is not ours."""
        return any(place.is_for_agents for place in self.places if place.folder == folder)

    def evidence(self, place: Place) -> tuple[int, ...]:
        """What shows that the record is about this place, the strongest first. Installers link to their own."""
        if place.folder == self.recorded_folder:
            return (True,)
        with suppress(InputError):
            shared = (self.entry.files or {}).items() & file_digests(self.installed(place.folder)).items()
            return False, self.is_unedited(place.folder), len(shared), bool(place.links and not self.entry.folder)
        return ()

    def _are_alike(self, one: Place, other: Place) -> bool:
        with suppress(InputError):
            return are_alike(self.view.files_in(one.folder), self.view.files_in(other.folder))
        return False

    @property
    def absence(self) -> str:
        """What to say if it has no folder."""
        if self.namesakes:
            moved = f". If it moved there, say so under `folder` in {self.kept_in}" if self.entry.folder else ""
            return f"it is not installed: {self.namesakes[0]} is taken for the project's own source{moved}"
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
        is_listed = not {self.name.lower(), self.entry.skill_name.lower()}.isdisjoint(map(str.lower, settings.pinned))
        return f"it is listed under `pinned` in {SETTINGS_FILE}" if is_listed else self.pin

    @property
    def is_provisional(self) -> bool:
        """The record does not say which version was installed, so only the files can."""
        return False

    @property
    def unfollowable(self) -> str | None:
        """Why the skill's source is of a kind that cannot be read, if it is."""
        return self.fault

    def branch_to_follow(self, catalog: Catalog) -> str | None:
        """Where newer versions appear. None for the default branch."""
        return self.entry.branch or None

    def check_name(self) -> None:
        """Anyone who can write a record chooses this name, and it becomes a path and a branch."""
        if self.fault:
            raise InputError(self.fault)
        for name in (self.entry.skill_name, self.name):
            if not SKILL_NAME.fullmatch(name) or any(f"/{name}/" in path for path in self.view.layout.trust_files):
                raise InputError(f"{name!r} is not a name that a skill can have")

    def installed(self, folder: str, expected: Files = ()) -> Files:
        """One copy's files, as they compare with `expected`. A Git LFS pointer stands for the file that it names."""
        by_path = {file.path: file.data for file in expected}
        known = {*by_path, *(self.entry.files or ())}
        return tuple(
            replace(file, data=by_path[file.path]) if _points_to(file.data, by_path.get(file.path)) else file
            for file in self.view.files_in(folder, known)
            if file.path in known or not is_litter(file.path)
        )

    def digests_in(self, folder: str) -> dict[str, str]:
        """Of the installed files. A Git LFS pointer names its content by the same hash."""
        recorded = self.entry.files or {}
        files = [file for file in self.installed(folder) if not is_ignore_file(file.path)]
        targets = {file.path: pointer_target(file.data) for file in files}
        # Our first release copied the files that steer git. One that is gone, or only says what to ignore, is no edit.
        return file_digests(files) | {
            path: digest
            for path, digest in recorded.items()
            if targets.get(path) == digest or (steers_git(path) and path not in targets)
        }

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

    def erased_with(self, others: Sequence["Locked"]) -> dict[str, bytes]:
        """The same for several of one lock."""
        records: dict[str, bytes] = {}
        for locked in (self, *others):
            records |= locked.erased(reader_of(self.view.layout.root, records))
        return records


def are_alike(*copies: Files) -> bool:
    """Two copies drift apart, but keep at least half of their runs of three words."""
    pages = (re.findall(r"[^\W_]+", re.sub(r"(?m)^name:.*", "", decode(main_file(files)))) for files in copies)
    first, second = (set(zip(words, words[1:], words[2:], strict=False)) for words in pages)
    return 2 * len(first & second) >= min(len(first), len(second))


def _points_to(pointer: bytes, content: bytes | None) -> bool:
    target = pointer_target(pointer)
    return bool(target) and content is not None and target == hashlib.sha256(content).hexdigest()
