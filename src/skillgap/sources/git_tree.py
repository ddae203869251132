"""One commit of a git repository on this machine."""

import os
from collections.abc import Collection
from datetime import UTC, date, datetime

from skillgap.errors import InputError, ServiceError
from skillgap.host.git import Git
from skillgap.sources.tree import Kind, Tree

_KINDS = {b"100644": Kind.FILE, b"100755": Kind.EXECUTABLE, b"120000": Kind.LINK}


class GitTree(Tree):
    commit: str

    def __init__(self, git: Git, commit: str, branch: str | None = None) -> None:
        self.git, self.commit, self._branch = git, commit, branch
        self._objects: dict[str, str] = {}
        entries = {}
        for row in git.output("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            about, _, name = row.partition(b"\t")
            mode, _, object_id = about.split()
            path = os.fsdecode(name)
            entries[path], self._objects[path] = _KINDS.get(mode, Kind.SPECIAL), object_id.decode()
        self.entries = entries

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        rows = self._batch("--batch-check", paths).splitlines()
        return {path: _size(row, path) for path, row in zip(paths, rows, strict=True)}

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        stream, position, contents = self._batch("--batch", paths), 0, {}
        for path in paths:
            start = stream.index(b"\n", position) + 1
            end = start + _size(stream[position:start], path)
            contents[path], position = stream[start:end], end + 1
        return contents

    def _batch(self, mode: str, paths: Collection[str]) -> bytes:
        wanted = "".join(f"{self._objects[path]}\n" for path in paths)
        return self.git.output("cat-file", mode, stdin=wanted.encode()) if paths else b""

    def updated(self) -> date:
        return datetime.fromtimestamp(int(self.git.run("log", "-1", "--format=%ct", self.commit)), UTC).date()

    def branch(self) -> str:
        return self._branch or self.git.ask("symbolic-ref", "--short", "--quiet", "HEAD") or ""

    def is_on(self, branch: str) -> bool:
        return any(self.git.is_ancestor(self.commit, ref) for ref in refs_named(branch))


def refs_named(branch: str | None) -> tuple[str, ...]:
    """Where to look for a branch or tag. Never under refs/pull, which strangers write."""
    return (f"refs/heads/{branch}", f"refs/tags/{branch}") if branch else ("HEAD",)


def open_local(git: Git, branch: str | None, ref: str | None) -> GitTree:
    commit = next(filter(None, map(git.commit_of, [ref] if ref else refs_named(branch))), None)
    if commit is None:
        raise InputError(f"it has no commit {ref}" if ref else f"it has no branch or tag {branch or 'HEAD'}")
    return GitTree(git, commit, branch)


def _size(row: bytes, path: str) -> int:
    fields = row.split()
    if len(fields) != 3:
        raise ServiceError(f"git does not have the content of {path}")
    return int(fields[2])
