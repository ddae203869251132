"""One commit of a git repository on this machine."""

import copy
import os
from collections.abc import Collection
from datetime import date
from typing import Self

from skillgap.errors import InputError, ServiceError
from skillgap.host.files import MEGABYTE
from skillgap.host.git import Git
from skillgap.host.process import TooMuchOutputError
from skillgap.sources.limits import check_count
from skillgap.sources.tree import Kind, Tree, day_of

_KINDS = {b"100644": Kind.FILE, b"100755": Kind.EXECUTABLE, b"120000": Kind.LINK}


class NoSuchRefError(InputError):
    """The repository has no such branch, tag or commit."""


class GitTree(Tree):
    commit: str

    def __init__(self, git: Git, commit: str, branch: str | None = None) -> None:
        super().__init__()
        self.git, self.commit, self.asked_branch = git, commit, branch
        self._objects: dict[str, str] = {}
        self._sizes: dict[str, int] = {}

    def with_history(self) -> "GitTree":
        """The same commit, in a repository that has the commits before it too."""
        return self

    def at(self, commit: str) -> Self:
        """Another commit that this repository has."""
        other = copy.copy(self)
        GitTree.__init__(other, self.git, commit, self.asked_branch)
        return other

    def _list_entries(self) -> dict[str, Kind]:
        limit = self.limits.tree_bytes
        try:
            # A few folders that each hold the next one many times can stand for billions of paths. With `-t` folders
            # are printed too, so the limit ends such a list even if there is no file in it.
            listing = self.git.output("ls-tree", "-r", "-t", "-z", "--full-tree", self.commit, limit=limit)
        except TooMuchOutputError:
            raise InputError(f"the list of its files is longer than the limit of {limit / MEGABYTE:.3g} MB") from None
        entries = {}
        for row in listing.split(b"\0")[:-1]:
            about, _, name = row.partition(b"\t")
            mode, kind, object_id = about.split()
            if kind != b"tree":
                path = os.fsdecode(name)
                entries[path], self._objects[path] = _KINDS.get(mode, Kind.SPECIAL), object_id.decode()
        check_count(len(entries), self.limits.entries, "files")
        return entries

    def object_id(self, path: str) -> str:
        """Git's id of an entry, or "" if there is none. It takes no download."""
        return self._objects[path] if path in self.entries else ""

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        unknown = [path for path in paths if path not in self._sizes]
        rows = self._batch("--batch-check", unknown).splitlines()
        self._sizes.update((path, _size(row, path)) for path, row in zip(unknown, rows, strict=True))
        return {path: self._sizes[path] for path in paths}

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return _contents(self._batch("--batch", paths), paths)

    def blobs(self, ids: Collection[str], largest: int) -> dict[str, bytes]:
        """Contents by git's id, from any commit that this repository has. Larger ones are left out."""
        ids = list(ids)
        rows = self._cat_file("--batch-check", ids).splitlines() if ids else []
        small = [name for name, row in zip(ids, rows, strict=True) if _size(row, name) <= largest]
        return _contents(self._cat_file("--batch", small), small) if small else {}

    def download(self, ids: Collection[str]) -> None:
        """Have these contents at hand, for one request."""

    def _batch(self, mode: str, paths: Collection[str]) -> bytes:
        objects = [self._objects[path] for path in paths if path in self.entries]
        return self._cat_file(mode, objects) if objects else b""

    def _cat_file(self, mode: str, objects: list[str]) -> bytes:
        return self.git.output("cat-file", mode, stdin="".join(f"{name}\n" for name in objects).encode())

    def updated(self) -> date | None:
        return day_of(self.git.run("log", "-1", "--format=%ct", self.commit))

    def branch(self) -> str:
        return self.asked_branch or self.default_branch()

    def default_branch(self) -> str:
        return self.git.ask("symbolic-ref", "--short", "--quiet", "HEAD") or ""

    def tags(self) -> list[str]:
        return self.git.run("tag", "--list").split()

    def is_on(self, branch: str) -> bool:
        return any(self.git.is_ancestor(self.commit, ref) for ref in refs_named(branch))


def refs_named(branch: str | None) -> tuple[str, ...]:
    """Where to look for a branch or tag. Never under refs/pull, which strangers write."""
    return (f"refs/heads/{branch}", f"refs/tags/{branch}") if branch else ("HEAD",)


def open_local(git: Git, branch: str | None, ref: str | None) -> GitTree:
    commit = next(filter(None, map(git.commit_of, [ref] if ref else refs_named(branch))), None)
    if commit is None:
        raise NoSuchRefError(f"it has no commit {ref}" if ref else f"it has no branch or tag {branch or 'HEAD'}")
    return GitTree(git, commit, branch)


def _contents(stream: bytes, names: Collection[str]) -> dict[str, bytes]:
    position, contents = 0, {}
    for name in names:
        start = stream.index(b"\n", position) + 1
        end = start + _size(stream[position:start], name)
        contents[name], position = stream[start:end], end + 1
    return contents


def _size(row: bytes, path: str) -> int:
    fields = row.split()
    if len(fields) != 3:
        raise ServiceError(f"git does not have the content of {path}")
    return int(fields[2])
