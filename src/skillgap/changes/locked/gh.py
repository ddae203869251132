"""The skills that `gh skill` installed. Each carries its own record, so one that is missing has none."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from msgspec import structs

from skillgap.changes.edits import Files
from skillgap.changes.locked.locked import Locked, Version
from skillgap.changes.locked.view import View
from skillgap.errors import InputError
from skillgap.formats.gh_marks import Marks, in_one_spelling, read_marks, with_marks
from skillgap.formats.lock import LockEntry
from skillgap.host.environment import github_server_url
from skillgap.layouts.layout import FileReader
from skillgap.layouts.places import Place
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.sources.catalog import Catalog
from skillgap.sources.git_tree import GitTree
from skillgap.sources.source import FULL_COMMIT

_TAGS = "refs/tags/"


def read(view: View, package: str = "") -> list[Locked]:
    found: list[Locked] = []
    for place in view.places.skills:
        is_installed = place.routes or place in view.places.called(place.name, package)
        if place.package == package and is_installed and (marks := _marks_in(view, place)):
            entry = structs.replace(_as_lock_entry(place.name, marks), folder=place.folder[len(package) :].lstrip("/"))
            found.append(GhSkill(view, entry, marks, package=package))
    return found


def _marks_in(view: View, place: Place) -> Marks | None:
    with suppress(InputError):
        data = view.read(f"{place.folder}/{place.main_file}") or b""
        return read_marks(data) if b"github-repo" in data else None
    return None


def _as_lock_entry(name: str, marks: Marks) -> LockEntry:
    source = marks.repo
    for server in ("https://github.com", github_server_url()):
        source = source.removeprefix(f"{server}/")
    ref = marks.ref.removeprefix("refs/heads/").removeprefix(_TAGS)
    branch, commit = (None, ref) if FULL_COMMIT.fullmatch(ref) else (ref, None)
    return LockEntry(name, source, posixpath.normpath(posixpath.join(marks.path, SKILL_FILE)), branch, commit)


@dataclass(frozen=True)
class GhSkill(Locked):
    marks: Marks

    kept_in = f"its {SKILL_FILE}"
    hashes_its_files = False

    @property
    def pin(self) -> str | None:
        return "`gh skill` pinned it" if self.marks.pinned or self.commit else None

    def branch_to_follow(self, catalog: Catalog) -> str | None:
        """One that came from a release follows the releases, as it does under `gh skill update`."""
        from skillgap.host.github import latest_release

        is_released = self.marks.ref.startswith(_TAGS) and catalog.on_github and not self.pin
        return (latest_release(catalog.name) if is_released else None) or super().branch_to_follow(catalog)

    def _is_copy(self, folder: str) -> bool:
        return any(_marks_in(self.view, place) == self.marks for place in self.places if place.folder == folder)

    def installed(self, folder: str, expected: Files = ()) -> Files:
        files = super().installed(folder, expected)
        return tuple(replace(file, data=in_one_spelling(file.data)) if _is_marked(file) else file for file in files)

    def is_unedited(self, folder: str) -> bool:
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
        entry = structs.replace(_as_lock_entry(self.entry.skill_name, marks), folder=self.entry.folder)
        return replace(self, entry=entry, marks=marks)

    def written(self, read: FileReader) -> dict[str, bytes]:
        return {}

    def erased(self, read: FileReader) -> dict[str, bytes]:
        return {}


def _is_marked(file: SkillFile) -> bool:
    """So is the file of a skill that lies within this one."""
    return posixpath.basename(file.path) == SKILL_FILE


def _tree_id(version: Version) -> str | None:
    tree = version.tree
    return tree.git.ask("rev-parse", f"{tree.commit}:{version.folder}") if isinstance(tree, GitTree) else None
