"""Where a job reads and writes: the checkout itself, or the tip of its remote."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.ledger import Ledger, dump_ledger, parse_ledger, replay, substance
from skillgap.formats.plaintext import TEXT_LIMIT, appended
from skillgap.formats.settings import Settings, read_settings
from skillgap.host.files import read_bytes, write_atomically
from skillgap.host.git import Git
from skillgap.host.github import PullRequests
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout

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
    def branches(self) -> dict[str, str]:
        """The commit of each branch."""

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
        if blocked := why_blocked(name, self.branches()):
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


def why_blocked(wanted: str, existing: Iterable[str]) -> str | None:
    """Why the branch `wanted` cannot be created, with the fix. Git cannot have both `a` and `a/b`."""
    for name in existing:
        if wanted.startswith(f"{name}/") or name.startswith(f"{wanted}/"):
            return f"git cannot create {wanted} while there is a branch called {name}. Rename or delete that branch"
    return None


class LocalWorkspace(Workspace):
    """The checkout itself, with branches that stay in it."""

    pulls = None

    def __init__(self, checkout: Path, worktree: Path | None = None) -> None:
        self.git, self.root, self.worktree = Git(checkout), checkout, worktree
        self.base = self.git.commit_of("HEAD") if worktree else None

    def branches(self) -> dict[str, str]:
        listing = ("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads/")
        return dict(map(str.split, self.git.run(*listing).splitlines())) if self.base else {}

    def fetch_branch(self, name: str) -> None:
        """It is here already."""

    def _put_branch(self, name: str, commit: str, replacing: str | None) -> None:
        self.git.run("update-ref", f"refs/heads/{name}", commit, replacing or "")

    @cached_property
    def ledger_branch(self) -> str | None:
        """None where the log and the ledger are files of the checkout."""
        if not self.layout.log_branch or not (self.root / ".git").exists():
            return None
        is_checked_out = self.git.ask("symbolic-ref", "--short", "--quiet", "HEAD") == self.log_branch
        return None if is_checked_out else self.log_branch

    def _log_tips(self) -> list[str]:
        """Ours, and then the remotes' as of the last fetch."""
        refs = (f"refs/heads/{self.ledger_branch}", f"refs/remotes/*/{self.ledger_branch}")
        return self.git.run("for-each-ref", "--format=%(objectname)", *refs).split()

    def read_ledger(self) -> Ledger:
        if self.ledger_branch:
            return max(map(self._ledger_at, self._log_tips()), key=lambda ledger: ledger.revision, default=Ledger())
        return parse_ledger(self._read(self.layout.ledger_file), self.layout.ledger_file)

    def save(self, change: LedgerChange | None, additions: Mapping[str, str], subject: str) -> None:
        if branch := self.ledger_branch:
            tip = next(iter(self._log_tips()), None)
            commit = self.git.commit_files(tip, self._files_after(tip, change, additions), f"{subject}\n")
            self.put_branch(branch, commit, replacing=self.git.commit_of(f"refs/heads/{branch}"))
            return
        if change and (changed := replay(*change, stored := self.read_ledger())) != stored:
            write_atomically(self.root / self.layout.ledger_file, dump_ledger(changed))
        for name, text in additions.items():
            write_atomically(self.root / name, appended(self._read(name), text))

    def _read(self, name: str) -> bytes | None:
        return read_bytes(self.root / name, TEXT_LIMIT, name)
