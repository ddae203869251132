"""Where a job reads and writes: the checkout itself, or the tip of its remote."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import date
from functools import cached_property
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.ledger import Ledger, dump_ledger, parse_ledger, replay, substance
from skillgap.formats.plaintext import appended
from skillgap.formats.settings import Settings, read_settings
from skillgap.host.git import Git
from skillgap.host.github import PullRequests
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout
from skillgap.proposals.blocking import why_blocked

LedgerChange = tuple[Ledger, Ledger]
"""The ledger as it was read, and as it should be."""

# We run no hook, so nothing would upload the file behind a pointer.
_WITHOUT_LFS = (
    ("filter.lfs.required", "false"),
    *((f"filter.lfs.{key}", "") for key in ("process", "clean", "smudge")),
)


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
    def _put_branch(self, name: str, commit: str, replacing: str | None) -> None: ...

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

    @property
    def log_branch(self) -> str | None:
        return self.settings.log_branch or self.layout.log_branch

    def is_worth_saving(self, stored: Ledger, ledger: Ledger, today: date) -> bool:
        """Where the log has a branch of its own, a day that only moved dates commits nothing."""
        return substance(stored, today) != substance(ledger, today) if self.layout.log_branch else stored != ledger

    def _ledger_at(self, commit: str | None) -> Ledger:
        return parse_ledger(self._file_at(commit, self.layout.ledger_file), self.layout.ledger_file)

    def _file_at(self, commit: str | None, path: str) -> bytes | None:
        return self.git.file_at(commit, path) if commit else None

    def _files_after(
        self, tip: str | None, change: LedgerChange | None, additions: Mapping[str, str]
    ) -> dict[str, bytes]:
        """What `save` commits on `tip`."""
        files = {name: appended(self._file_at(tip, name), text) for name, text in additions.items()}
        if change and (ledger := replay(*change, self.read_ledger())) != self._ledger_at(tip):
            files[self.layout.ledger_file] = dump_ledger(ledger)
        return files

    def put_branch(self, name: str, commit: str, replacing: str | None) -> None:
        """Create the branch, or move it only if it still stands at `replacing`."""
        if blocked := why_blocked(name, self.branches("")):
            raise InputError(blocked)
        self._put_branch(name, commit, replacing)

    def clean_scratch(self) -> Git:
        """A worktree at the base commit. Every change is made there, never in the checkout."""
        if self.base is None or self.worktree is None:
            raise InputError(f"{self.git.folder} has no commit to branch from. Make a first commit.")
        scratch = Git(self.worktree, config=_WITHOUT_LFS)
        if self.root == self.worktree:
            scratch.run("reset", "--quiet", "--hard", self.base)
            scratch.run("clean", "--quiet", "-ffdx")
        else:
            self.remove_scratch()
            # Forced twice: a killed run leaves its worktree registered, and locked if it died while adding it.
            add = ("worktree", "add", "--quiet", "--force", "--force", "--detach", str(self.worktree), self.base)
            Git(self.git.folder, config=_WITHOUT_LFS).run(*add)
        return scratch

    def pristine_root(self) -> Path:
        """`root`, without what a change that was built there has left in it."""
        return self.clean_scratch().folder if self.root == self.worktree else self.root

    def remove_scratch(self) -> None:
        if self.worktree and self.worktree.exists():
            self.git.attempt("worktree", "remove", "--force", "--force", str(self.worktree))
            shutil.rmtree(self.worktree, ignore_errors=True)
