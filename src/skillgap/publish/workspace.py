"""Where a run reads and writes. This is the local kind: the checkout itself, and branches that stay in it."""

import shutil
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.ledger import LEDGER_FILE, Ledger, dump_ledger, parse_ledger
from skillgap.formats.plaintext import TEXT_LIMIT, appended
from skillgap.formats.settings import Settings, read_settings
from skillgap.host.files import read_bytes, write_atomically
from skillgap.host.git import Git
from skillgap.host.github import PullRequests
from skillgap.model import BRANCH_PREFIX

LedgerChange = Callable[[Ledger], Ledger]


class Workspace:
    def __init__(self, checkout: Path, worktree: Path | None) -> None:
        """`worktree` is where the scratch copy may go; None for a folder that is no git repository."""
        self.git = Git(checkout)
        self.root = checkout
        self.base = self.git.commit_of("HEAD") if worktree else None
        self._worktree = worktree

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root)

    @property
    def pulls(self) -> PullRequests | None:
        """None where nothing is pushed."""
        return None

    def branches(self) -> dict[str, str]:
        """The commit of each install branch, by the skill's name."""
        prefix = f"refs/heads/{BRANCH_PREFIX}"
        rows = self.git.run("for-each-ref", "--format=%(objectname) %(refname)", prefix) if self.base else ""
        return {ref.removeprefix(prefix): commit for commit, ref in map(str.split, rows.splitlines())}

    def fetch_branch(self, name: str) -> None:
        """Make the commits of an install branch readable through `git`."""

    def put_branch(self, name: str, commit: str, replacing: str | None) -> None:
        """Create the branch, or move it only if it still stands at `replacing`."""
        self.git.run("update-ref", f"refs/heads/{BRANCH_PREFIX}{name}", commit, replacing or "")

    @cached_property
    def scratch(self) -> Git:
        """A worktree at the base commit. All of an install happens there, never in the checkout."""
        if self.base is None or self._worktree is None:
            raise InputError(f"{self.git.folder} has no commit to branch from. Make a first commit.")
        self.remove_scratch()
        # Forced twice: a killed run leaves its worktree registered, and locked if it died while adding it.
        self.git.run("worktree", "add", "--quiet", "--force", "--force", "--detach", str(self._worktree), self.base)
        return Git(self._worktree)

    def remove_scratch(self) -> None:
        if self._worktree and self._worktree.exists():
            self.git.attempt("worktree", "remove", "--force", "--force", str(self._worktree))
            shutil.rmtree(self._worktree, ignore_errors=True)

    def read_ledger(self) -> Ledger:
        return parse_ledger(read_bytes(self.root / LEDGER_FILE, TEXT_LIMIT, LEDGER_FILE))

    def save(self, change: LedgerChange | None, additions: Mapping[str, str], subject: str) -> None:
        """Apply `change` to the ledger, and append each text to its file."""
        if change and (changed := change(stored := self.read_ledger())) != stored:
            write_atomically(self.root / LEDGER_FILE, dump_ledger(changed))
        for name, text in additions.items():
            write_atomically(self.root / name, appended(read_bytes(self.root / name, TEXT_LIMIT, name), text))
