"""The records of other installers: Vercel's `skills` command, and `gh skill`."""

import os
import posixpath
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from msgspec import structs

from skillgap.changes.git_setup import attributes
from skillgap.changes.locked.locked import Locked, Version
from skillgap.changes.locked.view import View
from skillgap.errors import InputError
from skillgap.formats.gh_marks import Marks, in_one_spelling, read_marks, with_marks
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
from skillgap.host.environment import github_server_url
from skillgap.host.git import Git
from skillgap.layouts.places import Place, folders_above
from skillgap.model.skills import REPOSITORY_NAME, SKILL_FILE, Files, SkillFile
from skillgap.sources.bundle import read_files
from skillgap.sources.catalog import Catalog
from skillgap.sources.git_tree import GitTree
from skillgap.sources.skill_folder import list_skill_folder
from skillgap.sources.source import FULL_COMMIT
from skillgap.sources.tree import MAX_SKILL_FILE_SIZE, Kind, Tree

_IN_GIT_OR_A_FOLDER = ("github", "gitlab", "git", "local")
_TAGS = "refs/tags/"


def in_vercels_lock(view: View, package: str) -> list[Locked]:
    lock = posixpath.join(package, VERCEL_LOCK_FILE)
    return [
        Locked(view, LockEntry(folder_name(key)), lock=lock, package=package, fault=row)
        if isinstance(row, str)
        else VercelSkill(view, _entry_of_row(key, row), key, row, lock=lock, package=package)
        for key, row in parse_vercel_lock(view.read(lock)).items()
    ]


def _entry_of_row(key: str, row: VercelEntry) -> LockEntry:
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
    is_provisional = False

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

    def _is_copy(self, place: Place) -> bool:
        """Agents may load a local source where it lies, through a link to its whole folder."""
        is_hidden = place.folder.removeprefix(f"{self.package}/").startswith(".")
        return place.is_for_agents and (is_hidden or self.row.source_type != "local")

    def _has_recorded_hash(self, folder: str) -> bool:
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
        return replace(self, entry=_entry_of_row(self.key, row), row=row, is_moved=True)

    def _lock_with(self, skills: Sequence[Self], keep: bool) -> bytes:
        data = self.view.read(self.lock) or b""
        for each in skills:
            data = with_vercel_entry(data, each.key, each.row if keep else None)
        return data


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
    above = {f"{folder}/" for path in paths for folder in folders_above(path)}
    names = [name for folder in {"", *above} if tree.entries.get(name := f"{folder}.gitattributes") is Kind.FILE]
    rules = tree.read([name for name, size in tree.sizes(names).items() if size <= MAX_SKILL_FILE_SIZE])
    if not tree.commit or not any(b"eol=crlf" in text for text in rules.values()):
        return set()
    with tempfile.TemporaryDirectory(prefix="skillgap-") as scratch:
        git = Git(Path(scratch), config=(("core.attributesFile", os.devnull),))
        git.run("init", "--quiet", "--template=")
        commit = git.commit_files(None, rules, "Attributes")
        eol, text = (attributes(git, commit, name, paths) for name in ("eol", "text"))
    return {path for path in paths if eol[path] == "crlf" and text[path] != "unset"}


def marked_by_gh(view: View, package: str) -> list[Locked]:
    """Each carries its own record, so one that is missing has none."""
    found: list[Locked] = []
    for place in view.places.skills:
        is_installed = place.routes or place in view.places.called(place.name, package)
        if place.package == package and is_installed and (marks := _marks_in(view, place)):
            entry = _entry_of_marks(place.name, marks, place.folder[len(package) :].lstrip("/"))
            found.append(GhSkill(view, entry, marks, lock="", package=package))
    return found


def _marks_in(view: View, place: Place) -> Marks | None:
    with suppress(InputError):
        data = view.read(f"{place.folder}/{place.main_file}") or b""
        return read_marks(data) if b"github-repo" in data else None
    return None


def _entry_of_marks(name: str, marks: Marks, folder: str | None) -> LockEntry:
    source = marks.repo
    for server in ("https://github.com", github_server_url()):
        source = source.removeprefix(f"{server}/")
    ref = marks.ref.removeprefix("refs/heads/").removeprefix(_TAGS)
    branch, commit = (None, ref) if FULL_COMMIT.fullmatch(ref) else (ref, None)
    path = posixpath.normpath(posixpath.join(marks.path, SKILL_FILE))
    return LockEntry(name, source, path, branch, commit, folder=folder)


@dataclass(frozen=True)
class GhSkill(Locked):
    marks: Marks

    kept_in = f"its {SKILL_FILE}"
    hashes_its_files = False
    is_provisional = False

    @property
    def pin(self) -> str | None:
        return "`gh skill` pinned it" if self.marks.pinned or self.commit else None

    def branch_to_follow(self, catalog: Catalog) -> str | None:
        """One that came from a release follows the releases, as it does under `gh skill update`."""
        from skillgap.host.github import latest_release

        is_released = self.marks.ref.startswith(_TAGS) and catalog.on_github and not self.pin
        return (latest_release(catalog.name) if is_released else None) or super().branch_to_follow(catalog)

    def _is_copy(self, place: Place) -> bool:
        return _marks_in(self.view, place) == self.marks

    def installed(self, folder: str, expected: Files = ()) -> Files:
        files = super().installed(folder, expected)
        return tuple(replace(file, data=in_one_spelling(file.data)) if _is_marked(file) else file for file in files)

    def _has_recorded_hash(self, folder: str) -> bool:
        return False

    def is_at(self, version: Version) -> bool:
        return _tree_id(version) == self.marks.tree_sha

    def as_installed(self, version: Version) -> Files:
        files = version.bundle.files
        return tuple(
            replace(file, data=with_marks(file.data, self.marks)) if _is_marked(file) else file for file in files
        )

    def moved_to(self, version: Version, when: str) -> Self:
        marks = structs.replace(
            self.marks,
            repo=self.marks.repo.removesuffix(self.entry.source_repo or "") + version.source,
            ref=self.marks.ref if version.branch in (None, self.entry.branch) else f"{_TAGS}{version.branch}",
            tree_sha=_tree_id(version) or "",
            path=version.folder or self.marks.path,
        )
        return replace(self, entry=_entry_of_marks(self.entry.skill_name, marks, self.entry.folder), marks=marks)


def _is_marked(file: SkillFile) -> bool:
    """So is the file of a skill that lies within this one."""
    return posixpath.basename(file.path) == SKILL_FILE


def _tree_id(version: Version) -> str | None:
    tree = version.tree
    return tree.git.ask("rev-parse", f"{tree.commit}:{version.folder}") if isinstance(tree, GitTree) else None
