"""A skill as a commit of the operator's repository has it, and how that compares with its source."""

import hashlib
import os
import tempfile
from dataclasses import replace

from skillgap.changes.edits import Files
from skillgap.changes.locked.view import is_ignore_file
from skillgap.errors import InputError
from skillgap.formats.lfs import pointer_target
from skillgap.host.git import Git
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.sources.bundle import read_every_file
from skillgap.sources.git_tree import GitTree
from skillgap.sources.skill_folder import STEERS_GIT, steers_git
from skillgap.sources.tree import Kind


def committed_skill(git: Git, commit: str, folder: str) -> Files:
    """Every file. Anything that an install never writes is an InputError."""
    tree = GitTree(git, commit)
    if f"{folder}/{SKILL_FILE}" not in tree.entries:
        raise InputError(f"{folder} has no {SKILL_FILE}")
    for path in tree.under(folder):
        if tree.entries[path] is Kind.LINK:
            raise InputError(f"{path} is a link")
        if steers_git(path) and not is_ignore_file(path):
            raise InputError(f"{path} may not come with a skill: {STEERS_GIT}")
    return read_every_file(tree, f"{folder}/{SKILL_FILE}")


def with_lfs_content(git: Git, base: str, folder: str, committed: Files, expected: Files) -> Files:
    """Each pointer to an expected file gives way to that file, where the attributes at `base` send it to Git LFS."""
    by_path = {file.path: file.data for file in expected}
    pointers = [
        f"{folder}/{file.path}"
        for file in committed
        if (target := pointer_target(file.data)) and target == hashlib.sha256(by_path.get(file.path, b"")).hexdigest()
    ]
    in_lfs = _kept_in_lfs(git, base, pointers) if pointers else set()
    return tuple(replace(f, data=by_path.get(f.path, b"")) if f"{folder}/{f.path}" in in_lfs else f for f in committed)


def _kept_in_lfs(git: Git, commit: str, paths: list[str]) -> set[str]:
    with tempfile.TemporaryDirectory(prefix="skillgap-") as scratch:
        index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git.run("read-tree", commit, env=index)
        listing = os.fsencode("\0".join(paths))
        fields = git.run("check-attr", "--cached", "-z", "--stdin", "filter", stdin=listing, env=index).split("\0")
    return {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value == "lfs"}


def differing_files(committed: Files, expected: Files) -> list[str]:
    """The paths that differ in their bytes or their mode, or that only one side has."""
    ours, theirs = ({file.path: file for file in files} for files in (committed, expected))
    return [path for path in sorted(ours | theirs) if ours.get(path) not in _as_git_may_store(theirs.get(path))]


def _as_git_may_store(file: SkillFile | None) -> tuple[SkillFile, ...]:
    """Many repositories have git turn CRLF in text into LF."""
    if file is None:
        return ()
    return (file,) if b"\0" in file.data else (file, replace(file, data=file.data.replace(b"\r\n", b"\n")))
