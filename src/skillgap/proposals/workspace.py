"""Where a job reads and writes: the checkout itself, or the tip of its remote."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.ledger import Ledger
from skillgap.formats.settings import Settings, read_settings
from skillgap.host.git import Git
from skillgap.host.github import PullRequests
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout

LedgerChange = tuple[Ledger, Ledger]
"""The ledger as it was read, and as it should be."""


class Workspace(ABC):
    git: Git
    root: Path
    """The repository's files, as the job sees them."""
    base: str | None
    """The commit that branches start from."""
    worktree: Path | None
    """Where the scratch copy may go; None for a folder that is no git repository."""
    default_branch = ""

    @property
    @abstractmethod
    def pulls(self) -> PullRequests | None:
        """None where nothing is pushed."""

    @abstractmethod
    def branches(self, prefix: str) -> dict[str, str]:
        """The commit of each branch whose name starts so."""

    @abstractmethod
    def fetch_branch(self, name: str) -> None:
        """Make the commits of a branch readable through `git`."""

    @abstractmethod
    def put_branch(self, name: str, commit: str, replacing: str | None) -> None:
        """Create the branch, or move it only if it still stands at `replacing`."""

    @abstractmethod
    def read_ledger(self) -> Ledger: ...

    @abstractmethod
    def save(self, change: LedgerChange | None, additions: Mapping[str, str], subject: str) -> None:
        """Replay `change` on the newest ledger, and append each text to its file."""

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root)

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.root, self.settings)

    def clean_scratch(self) -> Git:
        """A worktree at the base commit. Every change is made there, never in the checkout."""
        if self.base is None or self.worktree is None:
            raise InputError(f"{self.git.folder} has no commit to branch from. Make a first commit.")
        if self.root == self.worktree:
            Git(self.worktree).run("reset", "--quiet", "--hard", self.base)
            Git(self.worktree).run("clean", "--quiet", "-ffdx")
        else:
            self.remove_scratch()
            # Forced twice: a killed run leaves its worktree registered, and locked if it died while adding it.
            self.git.run("worktree", "add", "--quiet", "--force", "--force", "--detach", str(self.worktree), self.base)
        return Git(self.worktree)

    def remove_scratch(self) -> None:
        if self.worktree and self.worktree.exists():
            self.git.attempt("worktree", "remove", "--force", "--force", str(self.worktree))
            shutil.rmtree(self.worktree, ignore_errors=True)
