"""The folders and links of a repository, on disk or at a commit. A layout is chosen by these alone."""

import os
import posixpath
from abc import ABC, abstractmethod
from pathlib import Path

from skillgap.host.git import Git

_MOST_HOPS = 8


class Outline(ABC):
    @abstractmethod
    def names_in(self, folder: str) -> list[str]:
        """Sorted. `folder` has no link in it, and the root is `""`."""

    @abstractmethod
    def link_at(self, path: str) -> str | None:
        """Where the link leads, as it is written. None for anything but a link."""

    def real(self, path: str) -> str | None:
        """The path with its links followed, present or not. None if it leads out of the repository or in a circle."""
        reached, ahead, hops = "", path.split("/"), 0
        while ahead:
            step = posixpath.normpath(posixpath.join(reached, ahead.pop(0)))
            if step == "..":
                return None
            if (target := self.link_at(step)) is None:
                reached = step
            elif (hops := hops + 1) > _MOST_HOPS or target.startswith("/"):
                return None
            else:
                ahead = [*target.split("/"), *ahead]
        return reached


class OnDisk(Outline):
    def __init__(self, root: Path) -> None:
        self._root = root

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(path.name for path in (self._root / folder).iterdir())
        except OSError:
            return []

    def link_at(self, path: str) -> str | None:
        link = self._root / path
        return link.readlink().as_posix() if os.path.islink(link) else None  # noqa: PTH114 - Path's may raise


class AtCommit(Outline):
    def __init__(self, git: Git, commit: str) -> None:
        self._git, self._commit = git, commit
        self._folders: dict[str, dict[str, str | None]] = {}

    def names_in(self, folder: str) -> list[str]:
        return sorted(self._entries(folder))

    def link_at(self, path: str) -> str | None:
        folder, name = posixpath.split(path)
        blob = self._entries(folder).get(name)
        return blob and os.fsdecode(self._git.output("cat-file", "blob", blob))

    def _entries(self, folder: str) -> dict[str, str | None]:
        """Each name, with its blob if it is a link."""
        if folder not in self._folders:
            listing = self._git.output("ls-tree", "-z", "--full-tree", self._commit, f"{folder or '.'}/")
            rows = (os.fsdecode(row).partition("\t") for row in listing.split(b"\0")[:-1])
            self._folders[folder] = {
                posixpath.basename(path): about.split()[2] if about.startswith("120000") else None
                for about, _, path in rows
            }
        return self._folders[folder]
