"""A plain folder as a source."""

import os
from collections.abc import Collection
from datetime import UTC, date, datetime
from pathlib import Path

from skillgap.errors import InputError
from skillgap.sources.tree import Kind, Tree

MAX_ENTRIES = 500_000


class FolderTree(Tree):
    """Follows no link, and leaves out `.git` at any depth."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        entries: dict[str, Kind] = {}
        pending = [""]
        while pending:
            prefix = pending.pop()
            for child in self._children(prefix):
                if child.name.lower() == ".git":
                    continue
                if child.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{child.name}/")
                elif child.is_symlink():
                    entries[prefix + child.name] = Kind.LINK
                else:
                    entries[prefix + child.name] = Kind.FILE if child.is_file() else Kind.SPECIAL
            if len(entries) > MAX_ENTRIES:
                raise InputError(f"{root}: more than the limit of {MAX_ENTRIES:,} files")
        self.entries = entries

    def _children(self, prefix: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(f"{self.root}/{prefix}") as children:
                return list(children)
        except OSError as error:
            raise InputError(f"{self.root / prefix}: {error.strerror}") from error

    def _status(self, path: str) -> os.stat_result:
        return os.lstat(f"{self.root}/{path}")

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        return {path: self._status(path).st_size for path in paths}

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return {path: self._read_one(path) for path in paths}

    def _read_one(self, path: str) -> bytes:
        file = self.root / path
        try:
            if self.entries[path] is not Kind.LINK:
                return file.read_bytes()
            return os.fsencode(os.path.relpath(file.parent / file.readlink(), file.parent))
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from error

    def is_executable(self, path: str) -> bool:
        return bool(self._status(path).st_mode & 0o100)

    def updated(self) -> date | None:
        newest = max((self._status(path).st_mtime for path in self.entries), default=None)
        return None if newest is None else datetime.fromtimestamp(newest, UTC).date()
