"""The checkout itself, with branches that stay in it."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from skillgap.formats.ledger import Ledger, dump_ledger, parse_ledger, replay
from skillgap.formats.plaintext import TEXT_LIMIT, appended
from skillgap.host.files import read_bytes, write_atomically
from skillgap.host.git import Git
from skillgap.proposals.workspace import LedgerChange, Workspace


class LocalWorkspace(Workspace):
    pulls = None

    def __init__(self, checkout: Path, worktree: Path | None = None) -> None:
        self.git, self.root, self.worktree = Git(checkout), checkout, worktree
        self.base = self.git.commit_of("HEAD") if worktree else None

    def branches(self, prefix: str) -> dict[str, str]:
        listing = ("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", f"refs/heads/{prefix}")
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
