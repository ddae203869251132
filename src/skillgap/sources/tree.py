"""What a git repository and a folder have in common: a list of entries that can be read."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from datetime import date
from enum import Enum

from skillgap.errors import InputError

MAX_LINK_HOPS = 8


class Kind(Enum):
    FILE = "file"
    EXECUTABLE = "executable"
    LINK = "link"
    SPECIAL = "submodule or special file"


class Tree(ABC):
    entries: Mapping[str, Kind]
    """Every path but folders, relative to the root."""
    commit: str | None = None

    @abstractmethod
    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        """The size of each entry. This downloads what is not here yet, in one batch."""

    @abstractmethod
    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """The content of each entry; for a link, its target."""

    @abstractmethod
    def updated(self) -> date | None:
        """The day of the commit, or of the newest file."""

    def branch(self) -> str:
        return ""

    def is_on(self, branch: str) -> bool:
        """Whether the commit is in the history of a branch or tag. GitHub also serves commits that only a fork has."""
        return True

    def is_executable(self, path: str) -> bool:
        return self.entries[path] is Kind.EXECUTABLE

    def resolve(self, path: str) -> str:
        """The regular file that an entry stands for. A link may only lead to a file of this tree."""
        target = path
        for _ in range(MAX_LINK_HOPS):
            kind = self.entries.get(target)
            if kind in (Kind.FILE, Kind.EXECUTABLE):
                return target
            if kind is Kind.SPECIAL:
                raise InputError(f"{path}: a {kind.value}, which cannot be copied")
            if kind is None:
                break
            link = self.read([target])[target].decode(errors="replace")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(target), link))
        raise InputError(f"{path}: a link that does not lead to a file inside the source")
