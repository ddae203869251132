"""What a record can tell of its skill, and how it moves to another version."""

import hashlib
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

from msgspec import structs

from skillgap.changes.git_setup import ignore_rules
from skillgap.changes.locked.view import View, is_ignore_file, is_litter
from skillgap.errors import InputError
from skillgap.formats.aeon_fields import FieldPlace, declared_secrets, with_fields
from skillgap.formats.lock import LOCK_FILE, LockEntry, content_digest, file_digests, with_entries, without_entries
from skillgap.formats.plaintext import decode
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.host.cache import fingerprint
from skillgap.layouts.layout import Layout
from skillgap.layouts.places import Place, package_of
from skillgap.layouts.plain import BARE_FOLDER, Plain
from skillgap.model.skills import SKILL_FILE, Files, main_file
from skillgap.sources.bundle import Bundle, pointer_target, read_bundle
from skillgap.sources.catalog import Catalog
from skillgap.sources.history import phrases_of
from skillgap.sources.listing import SKILL_NAME
from skillgap.sources.skill_folder import steers_git
from skillgap.sources.source import FULL_COMMIT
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
        return fingerprint((content_digest(file_digests(files)), executables))


@dataclass(frozen=True)
class Locked:
    """An entry of skills.lock. Another installer's record is put in its terms, and overrides what differs."""

    view: View = field(compare=False)
    entry: LockEntry

    _: KW_ONLY
    lock: str = LOCK_FILE
    """The file that holds the record. Empty if the skill's own files do."""
    package: str = ""
    """The folder of its lock. The root is `""`."""
    alias: str | None = None
    """Set where several locked skills have one name."""
    fault: str | None = None
    """Why the record cannot be used."""
    is_listed_twice: bool = False

    kept_in: ClassVar[str] = LOCK_FILE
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
        possible = [place for place in present if place.folder == self.recorded_folder or self._is_copy(place)]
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

    def _is_copy(self, place: Place) -> bool:
        """Whether it can be one. A project may lock a skill that it also makes, and its source is not ours."""
        layout, parent = self.view.layout, posixpath.dirname(place.folder)
        if layout.name == "aeon":
            return parent == self.view.places.outline.real(layout.skills_folder)
        # We install into a bare `skills/` only where the project uses no other folder, and never make two copies.
        is_alone_in_bare = len(self.places) == 1 and parent == posixpath.join(self.package, BARE_FOLDER)
        if is_alone_in_bare and (parent == layout.skills_folder or any(self.evidence(place)[:2])):
            return True
        return place.is_for_agents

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
        commit = self.entry.commit_sha or ""
        is_usable = not self.is_provisional or (not self.folders and FULL_COMMIT.fullmatch(commit))
        return commit if commit and is_usable else None

    @property
    def pin(self) -> str | None:
        """Why the record holds the skill at its version, if it does."""
        return None

    def why_pinned(self, settings: Settings) -> str | None:
        is_listed = not {self.name.lower(), self.entry.skill_name.lower()}.isdisjoint(map(str.lower, settings.pinned))
        return f"it is listed under `pinned` in {SETTINGS_FILE}" if is_listed else self.pin

    @property
    def is_provisional(self) -> bool:
        """Aeon's script records no digests, and a commit that it never checked. Only the files tell the version."""
        return not self.entry.files

    @property
    def is_only_locked(self) -> bool:
        """Some projects commit the lock and have git ignore the skills, as they do with packages."""
        if self.namesakes or self.is_provisional:
            return False
        folder = self.folders[0] if self.folders else self.usual_folder
        return bool(ignore_rules(self.view.layout.root, [f"{folder}/{SKILL_FILE}"]))

    @property
    def unfollowable(self) -> str | None:
        """Why the skill's source is of a kind that cannot be read, if it is."""
        return self.fault

    def branch_to_follow(self, catalog: Catalog) -> str | None:
        """Where newer versions appear. None for the default branch."""
        # Aeon's script records `main` even where it fell back to the default branch.
        return None if self.is_provisional and self.entry.branch == "main" else self.entry.branch or None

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
            replace(file, data=by_path[file.path]) if points_to(file.data, by_path.get(file.path)) else file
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

    @property
    def differs(self) -> bool:
        return not all(map(self.is_unedited, self.folders))

    def is_unedited(self, folder: str) -> bool:
        """True if the record alone proves that this copy is as it was installed."""
        with suppress(InputError):
            return self._has_recorded_hash(folder)
        return False

    def _has_recorded_hash(self, folder: str) -> bool:
        return self.digests_in(folder) == self.entry.files

    def is_at(self, version: Version) -> bool:
        """Whether this is the version that the record describes."""
        if self.is_provisional and not self.folders:
            return self.commit is not None and version.tree.commit == self.commit
        recorded = self.entry.files or self.digests_in(self.folders[0])
        return comparable(recorded) == comparable(file_digests(self.as_installed(version)))

    def as_installed(self, version: Version) -> Files:
        """That version's files, as the tool that keeps this record would write them."""
        return replay_edits(self.entry, version.bundle.files)

    def moved_to(self, version: Version, when: str) -> Self:
        """The record of that version. Nothing is written."""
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
        place = self.view.layout.place_of_requires(self.view.read) if self.entry.requires is None else None
        if place is None or not self.folders:
            return self.entry
        granted = declared_secrets(main_file(self.view.files_in(self.folders[0])), place)
        if set(declared_secrets(main_file(version.bundle.files), place)) <= set(granted):
            return self.entry
        return structs.replace(self.entry, requires=granted, under_metadata=place == "metadata" or None)

    def _lock_with(self, skills: Sequence[Self], keep: bool) -> bytes:
        edit = with_entries if keep else without_entries
        return edit(self.view.read(self.lock), [each.entry for each in skills])


def replay_edits(entry: LockEntry, upstream: Files) -> Files:
    """Any version of a skill with the edits that its entry records. A newer one receives no more secrets."""
    place: FieldPlace = "metadata" if entry.under_metadata else "top"
    edited = with_fields(main_file(upstream), place, entry.category, entry.requires)
    wanted = (file for file in upstream if file.path == SKILL_FILE or file.path not in (entry.left_out or ()))
    return tuple(replace(file, data=edited) if file.path == SKILL_FILE else file for file in wanted)


def new_locks(skills: Sequence[Locked], *, keep: bool = True) -> dict[str, bytes]:
    """The content of each lock once it holds these records, or without `keep` once it no longer does."""
    by_lock: dict[str, list[Locked]] = {}
    for locked in skills:
        by_lock.setdefault(locked.lock, []).append(locked)
    return {lock: together[0]._lock_with(together, keep) for lock, together in by_lock.items() if lock}


def are_alike(*copies: Files) -> bool:
    """Two copies drift apart, but keep at least half of their runs of three words."""
    first, second = (phrases_of(re.sub(r"(?m)^name:.*", "", decode(main_file(files)))) for files in copies)
    return 2 * len(first & second) >= min(len(first), len(second))


def points_to(pointer: bytes, content: bytes | None) -> bool:
    target = pointer_target(pointer)
    return bool(target) and content is not None and target == hashlib.sha256(content).hexdigest()


def comparable(digests: dict[str, str]) -> dict[str, str]:
    """Other installers, and our first release, copied files that we leave out. They make no other version."""
    return {path: digest for path, digest in digests.items() if not steers_git(path) and not is_litter(path)}
