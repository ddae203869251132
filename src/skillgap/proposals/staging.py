"""Puts a change into git's index so that the bytes which were judged are the bytes committed."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from skillgap.host.git import Git

# These rewrite content. Line endings are left to git: digests ignore them, and a checkout would show them as edits.
_CONVERSIONS = ("filter", "ident", "working-tree-encoding")


def stage(worktree: Git, paths: Iterable[str]) -> None:
    """Stage `paths`, ignored or not, present or deleted. A folder is a skill, so its bytes and modes are kept."""
    for path in dict.fromkeys(paths):
        if (worktree.folder / path).is_dir() and not (worktree.folder / path).is_symlink():
            _stage_folder(worktree, path)
        elif os.path.lexists(worktree.folder / path):
            worktree.run("add", "--force", "--", path)
        else:
            _unstage(worktree, path)


def _stage_folder(worktree: Git, folder: str) -> None:
    _unstage(worktree, folder)
    names = worktree.output("ls-files", "-z", "--others", "--", folder).split(b"\0")[:-1]
    attributes = worktree.output("check-attr", "-z", "--stdin", *_CONVERSIONS, stdin=b"\0".join(names)).split(b"\0")
    values = zip(attributes[::3], attributes[2::3], strict=False)
    converted = {name for name, value in values if value not in (b"unspecified", b"unset")}
    # Some file systems call every file executable, even the one that git wrote.
    has_modes = not _is_executable(worktree.folder / ".git")
    entries = []
    for name in map(os.fsdecode, names):
        file = worktree.folder / name
        if file.is_symlink():
            mode, blob = "120000", worktree.run("hash-object", "-w", "--stdin", stdin=bytes(file.readlink()))
        else:
            mode = "100755" if has_modes and _is_executable(file) else "100644"
            as_it_is = ["--no-filters"] if os.fsencode(name) in converted else []
            blob = worktree.run("hash-object", "-w", *as_it_is, "--", name)
        entries.append(f"{mode} {blob}\t{name}\0")
    worktree.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(entries)))


def _unstage(worktree: Git, path: str) -> None:
    worktree.run("update-index", "-z", "--force-remove", "--stdin", stdin=worktree.output("ls-files", "-z", "--", path))


def _is_executable(file: Path) -> bool:
    return bool(file.stat().st_mode & stat.S_IXUSR)
