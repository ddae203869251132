"""The folders and links of a repository, on disk or at a commit. No file's content is read here."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from skillgap.host.files import follow_links

if TYPE_CHECKING:
    from skillgap.host.git import Git

_LINK_MODE = "120000"
_MOST_FOLDERS_WITHOUT_GIT = 5000


class Outline(ABC):
    @abstractmethod
    def names_in(self, folder: str) -> list[str]:
        """Sorted. `folder` has no link in it, and the root is `""`."""

    @abstractmethod
    def link_at(self, path: str) -> str | None:
        """Where the link leads, from its own folder. None for anything but a link."""

    @property
    @abstractmethod
    def paths(self) -> Mapping[str, bool]:
        """Every file and link that git has or would add, and whether it is a link."""

    def is_text(self, link: str) -> bool:
        """With `core.symlinks=false`, git checks a link out as a small file, which no agent follows."""
        return False

    def real(self, path: str) -> str | None:
        """The path with its links followed, present or not. None if it leads out of the repository or in a circle."""
        return follow_links(path, self.link_at)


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
        if os.path.islink(link):  # noqa: PTH114 - Path's may raise
            target = link.readlink()
            return Path(os.path.relpath(target, link.parent) if target.is_absolute() else target).as_posix()
        return os.fsdecode(link.read_bytes()).strip() if self.is_text(path) else None

    def is_text(self, link: str) -> bool:
        file = self._root / link
        return os.path.isfile(file) and not file.is_symlink() and link in self._links_in_git  # noqa: PTH113

    @cached_property
    def _git(self) -> "Git":
        # Imported here, since reading the gaps of an Aeon fork starts no program.
        from skillgap.host.git import Git

        return Git(self._root)

    @cached_property
    def _links_in_git(self) -> set[str]:
        git = self._git
        if git.ask("config", "--type=bool", "core.symlinks") != "false":
            return set()
        rows = os.fsdecode(git.output("ls-files", "-z", "--stage")).split("\0")
        return {row.partition("\t")[2] for row in rows if row.startswith(_LINK_MODE)}

    @cached_property
    def paths(self) -> dict[str, bool]:
        listing = self._git.attempt("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths = os.fsdecode(listing.stdout).split("\0")[:-1] or self._walk()
        return {path: os.path.islink(f"{self._root}/{path}") or path in self._links_in_git for path in paths}  # noqa: PTH114

    def _walk(self) -> Iterator[str]:
        """Outside a repository, the root may be someone's home."""
        for parent, folders, files in islice(os.walk(self._root), _MOST_FOLDERS_WITHOUT_GIT):
            links = [name for name in folders if Path(parent, name).is_symlink()]
            folders[:] = sorted(set(folders) - {".git", "node_modules"})
            yield from (Path(parent, name).relative_to(self._root).as_posix() for name in (*files, *links))
