"""A branch of ours: one commit, whose trailer lets a later run finish what a killed one began."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from skillgap.formats.record import pack_record, unpack_record
from skillgap.host.git import COMMITTER_EMAIL, Git
from skillgap.model import Record
from skillgap.proposals.staging import stage

_TRAILER = re.compile(r"^Skillgap-Record: (\S+)$", re.MULTILINE)
_COMMITS_TO_READ = 50


@dataclass(frozen=True)
class Branch:
    commit: str
    record: Record | None = None
    untouched: bool = False
    """Our commit is all there is on it, even if its record cannot be read."""
    merged: bool = False
    conflicts: bool = False
    """It does not merge into the base."""


def commit_change(worktree: Git, paths: Iterable[str], message: str, record: Record) -> str:
    """Commit `paths`, ignored or not. `message` ends in trailers, and the record becomes the last."""
    stage(worktree, paths)
    whole = f"{message}Skillgap-Record: {pack_record(record)}\n"
    return worktree.run("commit-tree", worktree.run("write-tree"), "-p", "HEAD", stdin=whole.encode())


def read_branch(git: Git, base: str, name: str, tip: str) -> Branch:
    log = git.run("log", f"--max-count={_COMMITS_TO_READ}", "--format=%ce%n%B%x00", tip, f"^{base}")
    commits = [commit.strip() for commit in log.split("\0") if commit.strip()]
    if not commits:
        return Branch(tip, merged=True)
    records = (unpack_record(trailer) for commit in commits for trailer in _TRAILER.findall(commit))
    return Branch(
        tip,
        record=next((record for record in records if record and record.branch == name), None),
        # An amend or a rebase keeps the message, but changes the committer.
        untouched=commits[0].startswith(f"{COMMITTER_EMAIL}\n") and bool(_TRAILER.search(commits[0])),
        conflicts=git.attempt("merge-tree", "--write-tree", "--no-messages", base, tip).code == 1,
    )
