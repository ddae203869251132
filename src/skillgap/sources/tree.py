"""A source as a list of entries that can be read within limits, and the plainest such source: a folder."""

import hashlib
import os
import time
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime
from enum import Enum
from pathlib import Path

from skillgap.errors import InputError
from skillgap.host.files import MEGABYTE, follow_links

# docs/security.md states these limits.
MAX_SKILL_FILE_SIZE = MEGABYTE
MAX_FILE_SIZE = 10 * MEGABYTE
MAX_SKILL_SIZE = 50 * MEGABYTE
MAX_FILES = 2000
# Of all the skills that match one query.
MAX_MATCHING_BYTES = 100 * MEGABYTE
MAX_LINK_SIZE = 512
# GitHub takes no file above 100 MB.
MAX_GIT_OBJECT = 110 * MEGABYTE
_SECOND = 10**9


@dataclass(frozen=True)
class CatalogLimits:
    entries: int
    tree_bytes: int
    """Of git's list of all files and folders."""
    skills: int
    skill_file_bytes: int
    description_bytes: int
    bytes_at_once: int = 4 * MEGABYTE

    def times(self, share: float) -> "CatalogLimits":
        return CatalogLimits(*(int(limit * share) for limit in astuple(self)))


REMOTE_LIMITS = CatalogLimits(100_000, 20 * MEGABYTE, 10_000, 150 * MEGABYTE, 5 * MEGABYTE)
LOCAL_LIMITS = CatalogLimits(500_000, 100 * MEGABYTE, 50_000, 750 * MEGABYTE, 25 * MEGABYTE)


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"it has more than the limit of {limit:,} {what}")


def check_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"{what} come to more than the limit of {limit / MEGABYTE:.3g} MB")


class Kind(Enum):
    FILE = "file"
    EXECUTABLE = "executable"
    LINK = "link"
    SPECIAL = "submodule or special file"


class Tree(ABC):
    commit: str | None = None
    asked_branch: str | None = None
    """The branch or tag that it was opened at. None for the default branch."""
    limits = LOCAL_LIMITS

    def __init__(self) -> None:
        # Filled at first use. Python 3.11's `cached_property` has one lock for all trees, so a slow one holds up all.
        self._entries: Mapping[str, Kind] | None = None
        self._sorted_paths: list[str] | None = None
        self._link_targets: dict[str, str] | None = None

    @abstractmethod
    def _list_entries(self) -> Mapping[str, Kind]: ...

    @abstractmethod
    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        """The size of each entry. This downloads what is not here yet, in one batch."""

    @abstractmethod
    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """The content of each entry; for a link, its target."""

    @abstractmethod
    def updated(self) -> date | None:
        """The day of the commit, or of the newest file."""

    def fingerprint(self) -> str | None:
        """Text that differs whenever the content does. None if that cannot be promised."""
        return self.commit

    def branch(self) -> str:
        return ""

    def is_on(self, branch: str) -> bool:
        """Whether the commit is in the history of a branch or tag. GitHub also serves commits that only a fork has."""
        return True

    def is_executable(self, path: str) -> bool:
        return self.entries[path] is Kind.EXECUTABLE

    @property
    def entries(self) -> Mapping[str, Kind]:
        """Every path but folders, relative to the root."""
        if self._entries is None:
            self._entries = self._list_entries()
        return self._entries

    def under(self, folder: str) -> list[str]:
        """The entries at any depth below a folder, sorted, without a pass over the others. The root is `""`."""
        paths, start, end = self._span(folder)
        return paths[start:end]

    def count_under(self, folder: str) -> int:
        _, start, end = self._span(folder)
        return end - start

    def _span(self, folder: str) -> tuple[list[str], int, int]:
        if self._sorted_paths is None:
            self._sorted_paths = sorted(self.entries)
        paths = self._sorted_paths
        if not folder:
            return paths, 0, len(paths)
        # `0` is the character after `/`.
        return paths, bisect_left(paths, f"{folder}/"), bisect_left(paths, f"{folder}0")

    def read_each(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes | InputError]]:
        """The entries in `sizes`, a few megabytes at a time. One that cannot be read spoils no other."""
        batch: list[str] = []
        total = 0
        for path, size in sizes.items():
            if total + size > self.limits.bytes_at_once:
                yield from self._read_batch(batch)
                batch, total = [], 0
            batch.append(path)
            total += size
        yield from self._read_batch(batch)

    def _read_batch(self, paths: list[str]) -> Iterator[tuple[str, bytes | InputError]]:
        try:
            yield from self.read(paths).items()
        except InputError as error:
            for path in paths:
                yield from self._read_batch([path]) if len(paths) > 1 else [(path, error)]

    def resolve(self, path: str) -> str | None:
        """The entry or folder that a path stands for, once every link in it is followed.

        None if it leads nowhere, out of the tree or in a circle.
        """
        if self.entries.get(path, Kind.LINK) is not Kind.LINK:
            return path
        reached = follow_links(path, self.link_target)
        return reached if reached is not None and (reached in self.entries or self.count_under(reached)) else None

    def link_target(self, path: str) -> str | None:
        """None for anything but a link. All are read together, since each read may be a download."""
        if self.entries.get(path) is not Kind.LINK:
            return None
        if self._link_targets is None:
            sizes = self.sizes([link for link, kind in self.entries.items() if kind is Kind.LINK])
            targets = self.read_each({link: size for link, size in sizes.items() if size <= MAX_LINK_SIZE})
            self._link_targets = {p: data.decode(errors="replace") for p, data in targets if isinstance(data, bytes)}
        return self._link_targets.get(path, "")


def day_of(timestamp: float | str) -> date | None:
    """None for a time that no calendar has: commits and files can carry any number."""
    try:
        return datetime.fromtimestamp(float(timestamp), UTC).date()
    except (ValueError, OverflowError, OSError):
        return None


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
