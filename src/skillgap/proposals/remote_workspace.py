"""A workspace at the remote's tip. The operator's checkout lends its objects and is otherwise untouched."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from skillgap.errors import InputError, ServiceError, TransientError
from skillgap.formats.ledger import Ledger
from skillgap.formats.settings import SETTINGS_FILE
from skillgap.host.environment import github_token
from skillgap.host.git import FETCH, Git
from skillgap.host.github import PullRequests, RefusedError, repository_facts
from skillgap.host.retry import retrying
from skillgap.proposals.workspace import LedgerChange, Workspace, why_blocked

SAVE_ATTEMPTS = 10
# No branch, so no protection applies. Without it, a refused log would mean the same message every night.
SPARE_LEDGER_REF = "refs/skillgap/ledger"

_REFUSAL = re.compile(
    r"hook declined|protected|GH006|GH013|rule violations|denying"
    r"|exists; cannot create|(?:refname|directory file) conflict",
    re.IGNORECASE,
)
_NO_RIGHTS = re.compile(r"error: 40[13]|Permission to \S+ denied|Authentication failed|could not read Username")
_FIX_RIGHTS = "Give the token write access to contents (`contents: write`)."


class PushRefusedError(ServiceError):
    """A rule of the remote turned the push down."""


def repository_name(git: Git, remote: str) -> str:
    if not (name := git.github_name(remote)):
        raise InputError(f"the remote {remote} names no GitHub repository. Set GITHUB_REPOSITORY, or use --no-push.")
    return name


class RemoteWorkspace(Workspace):
    base: str

    def __init__(self, checkout: Path, worktree: Path, remote: str) -> None:
        self.git = Git(checkout, config=((f"remote.{remote}.mirror", "false"),))
        self.root, self.worktree = checkout, worktree
        self._remote = remote
        self.repository = repository_name(self.git, remote)
        self._refs: dict[str, str] = {}
        head = self._list_refs()
        self.default_branch = head or repository_facts(self.repository).default_branch
        tip = self._fetch(f"refs/heads/{self.default_branch}")
        if tip is None:
            raise InputError(f"the remote {remote} has no branch {self.default_branch}. Push one first.")
        self.base = tip
        self.root = self.clean_scratch().folder

    @cached_property
    def pulls(self) -> PullRequests:
        if not github_token():
            raise InputError("there is no token. Pass GITHUB_TOKEN to this step, or its work is lost with the runner.")
        try:
            return PullRequests(repository_facts(self.repository).full_name)
        except RefusedError as error:
            raise RefusedError(f"the token could not read {self.repository}: {error}", error.status) from error

    def branches(self) -> dict[str, str]:
        return {ref.removeprefix("refs/heads/"): tip for ref, tip in self._refs.items() if ref != SPARE_LEDGER_REF}

    def fetch_branch(self, name: str) -> None:
        commit = self._fetch(f"refs/heads/{name}")
        # A runner's checkout is one commit deep, which hides where an earlier night's branch began.
        if commit and self.git.commit_of(f"{commit}~") != self.base:
            self.git.ensure_full_history()

    def _put_branch(self, name: str, commit: str, replacing: str | None) -> None:
        ref = f"refs/heads/{name}"
        # An empty lease means "create only". A repeat after a lost reply finds the branch up to date.
        retrying(lambda: self._push(commit, ref, f"--force-with-lease={ref}:{replacing or ''}"))

    def read_ledger(self) -> Ledger:
        copies = filter(None, (self._log_tip(), self.base, self._fetch(SPARE_LEDGER_REF)))
        return max(map(self._ledger_at, dict.fromkeys(copies)), key=lambda ledger: ledger.revision)

    def save(self, change: LedgerChange | None, additions: Mapping[str, str], subject: str) -> None:
        """One commit on the fresh tip, made again whenever the tip moves. A merge would lose or fold log blocks."""
        # The id keeps two jobs' commits apart even when they write the same thing in the same second.
        message = f"{subject}\n\nSkillgap-Run: {os.urandom(8).hex()}\n"
        sent: list[str] = []

        def replay_once() -> None:
            self._list_refs()
            tip = self._log_tip()
            if tip and any(self.git.is_ancestor(commit, tip) for commit in sent):
                return
            files = self._files_after(tip, change, additions)
            sent.append(self.git.commit_files(tip, files, message))
            try:
                self._push(sent[-1], f"refs/heads/{self._log_branch}")
            except PushRefusedError as error:
                if self.layout.ledger_file in files:
                    self._keep_spare_ledger(files[self.layout.ledger_file], message)
                if blocked := why_blocked(self._log_branch, self.branches()):
                    raise ServiceError(f"the log has no branch: {blocked}, or choose another log_branch.") from error
                fix = f"Set `log_branch: skillgap-log` in {SETTINGS_FILE} to give the log and ledger their own branch."
                if self.layout.log_branch:
                    fix = f"Let the job push to {self._log_branch}, or choose another `log_branch` in {SETTINGS_FILE}."
                raise ServiceError(f"{error} {fix}") from error

        retrying(replay_once, SAVE_ATTEMPTS)

    @property
    def _log_branch(self) -> str:
        return self.log_branch or self.default_branch

    def _log_tip(self) -> str | None:
        """None where a branch that holds nothing but the log has yet to be made."""
        return self._fetch(f"refs/heads/{self._log_branch}") or (None if self.layout.log_branch else self.base)

    def _keep_spare_ledger(self, data: bytes, message: str) -> None:
        commit = self.git.commit_files(None, {self.layout.ledger_file: data}, message)
        self.git.attempt("push", "--force", self._remote, f"{commit}:{SPARE_LEDGER_REF}")

    def _list_refs(self) -> str | None:
        """Learn where the remote's refs stand, and return its default branch."""
        listing = self._talk("ls-remote", "--symref", self._remote, "HEAD", "refs/heads/*", SPARE_LEDGER_REF)
        rows = [line.split() for line in listing.splitlines()]
        self._refs = {row[1]: row[0] for row in rows if len(row) == 2}
        return next((row[1].removeprefix("refs/heads/") for row in rows if row[::2] == ["ref:", "HEAD"]), None)

    def _fetch(self, ref: str) -> str | None:
        commit = self._refs.get(ref)
        if commit and not self.git.commit_of(commit):
            self._talk(*FETCH, self._remote, ref)
        return commit

    def _talk(self, *args: str) -> str:
        def once() -> str:
            outcome = self.git.attempt(*args)
            if outcome.code:
                raise TransientError(f"could not read {self._remote}: {outcome.complaint}")
            return outcome.text

        return retrying(once)

    def _push(self, commit: str, ref: str, *options: str) -> None:
        outcome = self.git.attempt("push", *options, self._remote, f"{commit}:{ref}")
        if not outcome.code:
            return
        said = outcome.stderr.decode(errors="replace")
        failure = f"the push to {ref.removeprefix('refs/heads/')} failed ({outcome.complaint})."
        if _NO_RIGHTS.search(said):
            raise ServiceError(f"{failure} {_FIX_RIGHTS}")
        raise PushRefusedError(failure) if _REFUSAL.search(said) else TransientError(failure)
