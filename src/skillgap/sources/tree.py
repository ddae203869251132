"""What a git repository and a folder have in common: a list of entries that can be read."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, date, datetime
from enum import Enum

from skillgap.errors import InputError
from skillgap.host.files import follow_links
from skillgap.sources.limits import LOCAL_LIMITS, MAX_LINK_SIZE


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
