"""Which skills a branch touches. Most touch none, so this imports no parser."""

import os
import posixpath
import re
from functools import cached_property
from typing import TYPE_CHECKING

from skillgap.errors import InputError
from skillgap.host.git import Git

if TYPE_CHECKING:
    from skillgap.sources.git_tree import GitTree

_LINK, _SUBMODULE = b"120000", b"160000"
# Many a page is called skill.md, so another spelling counts only where skills are kept.
_MAIN_FILE = re.compile(r"(?:.*/)?SKILL\.md|(?:.*/)?skills/.+/(?i:skill\.md)", re.DOTALL)
_MAIN_FILE_OR_LINK = re.compile(rb"\0(?:120000 [^\t]+\t([^\0]+)|[^\t]+\t([^\0]*+(?<=(?i:skill\.md))))")
_AGENTS_LOOK = re.compile(r"(?:.*/)?skills(?:/[^/]+)?")
_LOCK = re.compile(r"(?:.*/)?(?:skills\.lock|skills-lock\.json|\.github/skillgap\.lock)")
_RULES = re.compile(r"\.github/skillgap\.ya?ml|(?:\.github|skills/security)/trusted-sources\.txt")


class Diff:
    """A branch, from where it left its base."""

    def __init__(self, git: Git, base: str, head: str) -> None:
        start = git.ask("merge-base", base, head)
        if start is None:
            raise InputError("the base and the branch share no history here. Fetch more of it (fetch-depth: 0).")
        self.git, self.base, self.start, self.head = git, base, start, head
        listing = git.output("diff-tree", "-r", "-z", "--no-renames", start, head).split(b"\0")
        self._modes = {
            os.fsdecode(path): row.split()[1] for row, path in zip(listing[::2], listing[1::2], strict=False)
        }
        self.paths = list(self._modes)

    @cached_property
    def skills(self) -> list[str]:
        """The folder of each skill that has a file that changes, be it behind a link. The root is `""`."""
        listing = b"\0" + self.git.output("ls-tree", "-r", "-z", "--full-tree", self.head)
        found = [(os.fsdecode(link), os.fsdecode(file)) for link, file in _MAIN_FILE_OR_LINK.findall(listing)]
        named = (*self.paths, *(link or file for link, file in found))
        folders = {posixpath.dirname(path) for path in named if is_main_file(path)}
        links = [link for link, _ in found if link and _nearest(link, folders) is not None]
        touched = (_nearest(path, folders) for path in (*self.paths, *self._leading_to_a_change(links)))
        linked = folders.intersection(filter(None, self._shown.values()))
        return sorted({folder for folder in touched if folder is not None} | linked)

    @cached_property
    def submodules(self) -> list[str]:
        """Those that come or change."""
        return [path for path, mode in self._modes.items() if mode == _SUBMODULE]

    @cached_property
    def unread(self) -> list[str]:
        """Each entry in a folder of skills whose content is not in this repository."""
        return [path for path, target in self._shown.items() if path in self.submodules or target is None]

    @cached_property
    def _shown(self) -> dict[str, str | None]:
        """Where each link or submodule leads that comes or changes in a folder of skills."""
        pointers = (path for path, mode in self._modes.items() if mode in (_LINK, _SUBMODULE))
        return {path: self._tree.resolve(path) for path in pointers if _AGENTS_LOOK.fullmatch(path)}

    @cached_property
    def _tree(self) -> "GitTree":
        # Imported here, since only a link needs it.
        from skillgap.sources.git_tree import GitTree

        return GitTree(self.git, self.head)

    def _leading_to_a_change(self, links: list[str]) -> list[str]:
        targets = {link: self._tree.resolve(link) for link in links}
        return [link for link, target in targets.items() if target and any(_nearest(p, {target}) for p in self.paths)]

    @property
    def locks(self) -> list[str]:
        return list(filter(_LOCK.fullmatch, self.paths))

    @property
    def rule_lines(self) -> dict[str, list[str]]:
        """The lines that come (+) and go (-) in the trust list and the settings, by file. Comments are left out."""
        changes = {}
        for path in filter(_RULES.fullmatch, self.paths):
            old, new = (self._lines(commit, path) for commit in (self.start, self.head))
            gone, come = [f"- {x}" for x in old if x not in new], [f"+ {x}" for x in new if x not in old]
            if list(old) != list(new):
                changes[path] = [*gone, *come] or ["the order of its lines"]
        return changes

    def _lines(self, commit: str, path: str) -> dict[str, None]:
        from skillgap.formats.plaintext import decode

        lines = (line.strip() for line in decode(self.git.file_at(commit, path) or b"").split("\n"))
        return dict.fromkeys(line for line in lines if line and not line.startswith("#"))


def is_main_file(path: str) -> bool:
    return bool(_MAIN_FILE.fullmatch(path))


def commit_named(git: Git, ref: str) -> str:
    if (commit := git.commit_of(ref)) is None:
        raise InputError(f"{git.folder} has no branch or commit {ref!r}. Fetch it first.")
    return commit


def _nearest(path: str, folders: set[str]) -> str | None:
    """The innermost of `folders` that is the path or holds it."""
    while path and path not in folders:
        path = posixpath.dirname(path)
    return path if path in folders else None
