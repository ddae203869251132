"""The operator's repository, as it is on disk or at a commit."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from skillgap.errors import InputError
from skillgap.host.files import read_bytes
from skillgap.host.git import Git
from skillgap.layouts.layout import FileReader, Layout
from skillgap.layouts.outline import OnDisk, Outline
from skillgap.layouts.places import Places, folders_above
from skillgap.model.skills import SKILL_FILE, Files, SkillFile
from skillgap.sources.bundle import read_files
from skillgap.sources.git_tree import GitTree
from skillgap.sources.tree import MAX_FILE_SIZE, MAX_FILES, MAX_SKILL_SIZE, Kind, check_bytes

_LITTER = frozenset({"__pycache__", ".DS_Store"})
_USUALLY_IGNORED = frozenset({*_LITTER, "node_modules", ".venv", "venv", ".pytest_cache", ".mypy_cache", ".ruff_cache"})


def is_litter(path: str) -> bool:
    """Programs leave these behind. They are no edit, even where they are committed."""
    return not _LITTER.isdisjoint(path.split("/"))


def is_ignore_file(path: str) -> bool:
    return posixpath.basename(path) == ".gitignore"


def is_repository(path: str) -> bool:
    return posixpath.basename(path) == ".git"


@dataclass(frozen=True)
class Contents:
    """The names in a skill's folder, at any depth."""

    files: list[str]
    links: list[str]
    ignored: list[str]
    """Files and whole folders that git ignores, and the `.git` of a repository within. None of it is looked into."""


class View(ABC):
    """It keeps what it has read, so make another after a change."""

    def __init__(self, layout: Layout, outline: Outline, read: FileReader) -> None:
        self.layout, self.read, self.places = layout, read, Places(outline, layout.name)
        self.contents, self._files = cache(self._contents), cache(self._read_files)

    @abstractmethod
    def _contents(self, folder: str) -> Contents: ...

    @abstractmethod
    def _read_files(self, folder: str, sources: tuple[tuple[str, str], ...]) -> Files:
        """`sources` gives each file's name, and the name under which its content lies."""

    def files_in(self, folder: str, expected: Collection[str] = ()) -> Files:
        """What git ignores is left out, unless it is `expected`. A link to another of these files stands for that."""
        contents, place, outline = self.contents(folder), self.places.at(folder), self.places.outline
        ignored = set(contents.ignored)
        hidden = (name for name in expected if ignored and not ignored.isdisjoint(folders_above(f"{name}/")))
        sources = {name: name for name in (*contents.files, *(n for n in hidden if self.is_file(f"{folder}/{n}")))}
        for link in contents.links:
            if (target := (outline.real(f"{folder}/{link}") or "").removeprefix(f"{folder}/")) in contents.files:
                sources[link] = target
        if (main_file := place.main_file if place else SKILL_FILE) not in sources:
            raise InputError(f"{folder} has no {SKILL_FILE} of its own")
        sources[SKILL_FILE] = sources.pop(main_file)
        return self._files(folder, tuple(sorted(sources.items())))

    def is_file(self, path: str) -> bool:
        """On disk, whether git ignores it or not. A commit has no file that `contents` does not list."""
        return False


class _OnDisk(View):
    def is_file(self, path: str) -> bool:
        return self.places.outline.real(path) == path and (self.layout.root / path).is_file()

    def _contents(self, folder: str) -> Contents:
        is_ignored, found = self._ignored_in(folder), Contents([], [], [])

        def walk(prefix: str) -> None:
            for child in sorted((self.layout.root / folder / prefix).iterdir()):
                name = prefix + child.name
                if is_ignored(name) or is_repository(name):
                    found.ignored.append(name)
                elif child.is_symlink():
                    found.links.append(name)
                elif child.is_dir():
                    walk(f"{name}/")
                else:
                    found.files.append(name)
                if len(found.files) > MAX_FILES:
                    raise InputError(f"{folder}: it has more than the limit of {MAX_FILES:,} files")

        try:
            walk("")
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}") from error
        return found

    def _ignored_in(self, folder: str) -> Callable[[str], bool]:
        place, root, ignored = self.places.at(folder), self.layout.root, self._ignored
        main_file = f"{folder}/{place.main_file if place else SKILL_FILE}"
        if ignored is not None and ignored.isdisjoint(folders_above(f"{main_file}/")):
            return lambda name: f"{folder}/{name}" in ignored
        # Git ignores the whole skill, or there is no git. Then the skill's own rules count, and the usual names.
        alone = {"GIT_DIR": str(root / ".git"), "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": str(root / ".git-no-index")}
        own: set[str] = set()
        if (root / folder / ".gitignore").exists():
            own |= _ignored_by_git(root / folder, "--exclude-per-directory=.gitignore", alone) or set()
        if (root / ".gitignore").exists():
            # The project's rules for single files, such as `.env`, hold here too. Not one that hides everything.
            theirs = _ignored_by_git(root / folder, f"--exclude-from={root / '.gitignore'}", alone) or set()
            own |= set() if posixpath.basename(main_file) in theirs else theirs
        return lambda name: name in own or posixpath.basename(name) in _USUALLY_IGNORED

    @cached_property
    def _ignored(self) -> set[str] | None:
        return _ignored_by_git(self.layout.root, "--exclude-standard")

    def _read_files(self, folder: str, sources: tuple[tuple[str, str], ...]) -> Files:
        files, size = [], 0
        for name, source in sources:
            path = self.layout.root / folder / source
            data = read_bytes(path, MAX_FILE_SIZE, f"{folder}/{source}") or b""
            check_bytes(size := size + len(data), MAX_SKILL_SIZE, f"the files of {folder}")
            files.append(SkillFile(name, data, bool(path.stat().st_mode & 0o100)))
        return tuple(files)


def _ignored_by_git(folder: Path, rules: str, env: dict[str, str] | None = None) -> set[str] | None:
    listing = Git(folder).attempt("ls-files", "-z", "--others", "--ignored", "--directory", rules, env=env)
    return None if listing.code else {path.rstrip("/") for path in os.fsdecode(listing.stdout).split("\0")}


class AtCommit(Outline):
    def __init__(self, git: Git, commit: str) -> None:
        self.tree = GitTree(git, commit)
        self._names: dict[str, list[str]] = {}
        self._links: dict[str, str] = {}

    def names_in(self, folder: str) -> list[str]:
        if folder not in self._names:
            below = (path.removeprefix(f"{folder}/") for path in self.tree.under(folder))
            self._names[folder] = sorted({path.partition("/")[0] for path in below})
        return self._names[folder]

    def link_at(self, path: str) -> str | None:
        """Only this link is read, since a partial clone would have to fetch the others."""
        if path not in self._links and self.tree.entries.get(path) is Kind.LINK:
            self._links[path] = os.fsdecode(self.tree.read([path])[path])
        return self._links.get(path)

    @cached_property
    def paths(self) -> dict[str, bool]:
        return {path: kind is Kind.LINK for path, kind in self.tree.entries.items()}


class CommitView(View):
    def __init__(self, layout: Layout, git: Git, commit: str) -> None:
        outline = AtCommit(git, commit)
        super().__init__(layout, outline, partial(git.file_at, commit))
        self.tree = outline.tree

    def _contents(self, folder: str) -> Contents:
        if self.tree.count_under(folder) > MAX_FILES:
            raise InputError(f"{folder}: it has more than the limit of {MAX_FILES:,} files")
        kinds = {path[len(folder) + 1 :]: self.tree.entries[path] for path in self.tree.under(folder)}
        if special := [name for name, kind in kinds.items() if kind is Kind.SPECIAL]:
            raise InputError(f"{folder}/{special[0]} is a submodule")
        links = [name for name, kind in kinds.items() if kind is Kind.LINK]
        return Contents([name for name, kind in kinds.items() if kind is not Kind.LINK], links, [])

    def _read_files(self, folder: str, sources: tuple[tuple[str, str], ...]) -> Files:
        return read_files(self.tree, f"{folder}/{SKILL_FILE}", {name: f"{folder}/{at}" for name, at in sources})


def view_of_files(layout: Layout, read: FileReader | None = None) -> View:
    return _OnDisk(layout, OnDisk(layout.root), read or layout.read)
