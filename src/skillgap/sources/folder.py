"""A plain folder as a source."""

import hashlib
import os
import time
from collections.abc import Collection
from datetime import date
from pathlib import Path

from skillgap.errors import InputError
from skillgap.sources.limits import check_count
from skillgap.sources.tree import Kind, Tree, day_of

_SECOND = 10**9


class FolderTree(Tree):
    """Follows no link, and leaves out `.git` at any depth."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self.root = root.resolve()

    def _list_entries(self) -> dict[str, Kind]:
        entries: dict[str, Kind] = {}
        pending = [""]
        while pending:
            prefix = pending.pop()
            try:
                children = list(os.scandir(f"{self.root}/{prefix}"))
            except OSError as error:
                raise InputError(f"{self.root / prefix}: {error.strerror}") from error
            for child in children:
                if child.name.lower() == ".git":
                    continue
                if child.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{child.name}/")
                elif child.is_symlink():
                    entries[prefix + child.name] = Kind.LINK
                else:
                    entries[prefix + child.name] = Kind.FILE if child.is_file() else Kind.SPECIAL
            check_count(len(entries), self.limits.entries, "files")
        return entries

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
        return None if newest is None else day_of(newest)

    def fingerprint(self) -> str | None:
        """As git's index does, it relies on the time of the last change, which no program can set back."""
        digest, now = hashlib.sha256(), time.time_ns()
        for path in self.entries:
            status = self._status(path)
            # A file that changes twice within one tick of the file system's clock keeps its time.
            tick = _SECOND // 20 if status.st_ctime_ns % _SECOND else 2 * _SECOND
            if now - status.st_ctime_ns < tick:
                return None
            stamp = f"{path}\0{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}\0"
            digest.update(os.fsencode(stamp))
        return digest.hexdigest()
