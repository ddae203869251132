"""A branch of ours: one commit, whose trailer lets a later run finish what a killed one began."""

import hashlib
import os
import re
import stat
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from skillgap.formats.record import pack_record, unpack_record
from skillgap.host.git import COMMITTER_EMAIL, Git
from skillgap.model.changes import Record

_TRAILER = re.compile(r"^Skillgap-Record: (\S+(?:\n \S+)*)$", re.MULTILINE)
_COMMITS_TO_READ = 50
_LONGEST_LINE = 100
"""What commitlint allows. Git reads an indented line as the rest of the trailer above it."""
# These rewrite content. Line endings are left to git: digests ignore them, and a checkout would show them as edits.
_CONVERSIONS = ("filter", "ident", "working-tree-encoding")


@dataclass(frozen=True)
class Branch:
    commit: str
    record: Record | None = None
    untouched: bool = False
    """Our change is all there is on it, even if its record cannot be read."""
    merged: bool = False
    conflicts: bool = False
    """It does not merge into the base, or its pull request aims at a branch that is no longer the default."""


def commit_change(worktree: Git, paths: Iterable[str], message: str, record: Record) -> str:
    """Commit `paths`, ignored or not. `message` ends in trailers, and the record becomes the last."""
    _stage(worktree, paths)
    tree = worktree.run("write-tree")
    whole = f"{message}Skillgap-Diff: {_fingerprint(worktree, 'HEAD', tree)}\nSkillgap-Record: {pack_record(record)}\n"
    lines = (textwrap.fill(line, _LONGEST_LINE, subsequent_indent=" ") for line in whole.split("\n"))
    return worktree.run("commit-tree", tree, "-p", "HEAD", stdin="\n".join(lines).encode())


def read_branch(git: Git, base: str, name: str, tip: str) -> Branch:
    log = git.run("log", f"--max-count={_COMMITS_TO_READ}", "--format=%P%x1f%ce%x1f%B%x00", tip, f"^{base}")
    commits = [commit.strip("\n").split("\x1f", 2) for commit in log.split("\0") if commit.strip()]
    if not commits:
        return Branch(tip, merged=True)
    trailers = (trailer.replace("\n ", "") for *_, message in commits for trailer in _TRAILER.findall(message))
    # An amend or a rebase keeps the message, but changes the committer.
    untouched = commits[0][1] == COMMITTER_EMAIL and bool(_TRAILER.search(commits[0][2]))
    own = [message for parents, _, message in commits if " " not in parents]
    if not untouched and len(own) == 1 and (start := git.ask("merge-base", base, tip)):
        # GitHub's "Update branch" merges or rebases, and adds no work of a person's.
        untouched = f"\nSkillgap-Diff: {_fingerprint(git, start, tip)}\n" in own[0]
    return Branch(
        tip,
        record=next((record for record in map(unpack_record, trailers) if record and record.branch == name), None),
        untouched=untouched,
        conflicts=git.attempt("merge-tree", "--write-tree", "--no-messages", base, tip).code == 1,
    )


def _fingerprint(git: Git, old: str, new: str) -> str:
    """Of what a diff adds and removes, wherever in their files those lines have come to stand."""
    lines = git.output("diff-tree", "-p", "--unified=0", "--binary", "--no-renames", old, new).split(b"\n")
    changed = (line for line in lines if not line.startswith((b"index ", b"@@")))
    return hashlib.sha256(b"\n".join(changed)).hexdigest()[:16]


def _stage(worktree: Git, paths: Iterable[str]) -> None:
    """Stage `paths`, ignored or not, present or deleted. A folder is a skill: the bytes that were judged are kept."""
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
