"""Where a job reads and writes: the checkout itself, or the tip of its remote."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path

from skillgap.errors import InputError, ServiceError, TransientError
from skillgap.formats.ledger import Ledger, dump_ledger, parse_ledger, replay
from skillgap.formats.plaintext import appended
from skillgap.formats.settings import SETTINGS_FILE, Settings, read_settings
from skillgap.host.deadline import exclusive, retrying, time_limit
from skillgap.host.environment import github_token, on_github_runner
from skillgap.host.files import write_atomically
from skillgap.host.git import FETCH, Git
from skillgap.host.github import PullRequests, RefusedError, repository_facts
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout

LedgerChange = tuple[Ledger, Ledger]
"""The ledger as it was read, and as it should be."""

OPENING_SECONDS = 120
SAVE_ATTEMPTS = 10
# No branch, so no protection applies. Without it, a refused log would mean the same message every night.
SPARE_LEDGER_REF = "refs/skillgap/ledger"

# We run no hook, so nothing would upload the file behind a pointer.
_WITHOUT_LFS = (
    ("filter.lfs.required", "false"),
    *((f"filter.lfs.{key}", "") for key in ("process", "clean", "smudge")),
)
_REFUSAL = re.compile(
    r"hook declined|protected|GH006|GH013|rule violations|denying"
    r"|exists; cannot create|(?:refname|directory file) conflict",
    re.IGNORECASE,
)
_NO_RIGHTS = re.compile(r"error: 40[13]|Permission to \S+ denied|Authentication failed|could not read Username")
_FIX_RIGHTS = "Give the token write access to contents (`contents: write`)."


class Workspace:
    """The checkout itself, with branches that stay in it."""

    default_branch = ""

    def __init__(self, checkout: Path, worktree: Path | None = None) -> None:
        """`worktree` is where the scratch copy may go; None for a folder that is no git repository."""
        self.git, self.worktree = Git(checkout), worktree
        self.root = checkout
        """The repository's files, as the job sees them."""
        self.base = self.git.commit_of("HEAD") if worktree else None
        """The commit that branches start from."""

    @cached_property
    def pulls(self) -> PullRequests | None:
        """None where nothing is pushed."""
        return None

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root)

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.root, self.settings)

    @property
    def log_branch(self) -> str | None:
        return self.settings.log_branch or self.layout.log_branch

    def branches(self) -> dict[str, str]:
        """The commit of each branch."""
        listing = ("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads/")
        return dict(map(str.split, self.git.run(*listing).splitlines())) if self.base else {}

    def fetch_branch(self, name: str) -> None:
        """Make the commits of a branch readable through `git`. Those of a local one are."""

    def put_branch(self, name: str, commit: str, replacing: str | None) -> None:
        """Create the branch, or move it only if it still stands at `replacing`."""
        if blocked := why_blocked(name, self.branches()):
            raise InputError(blocked)
        self._put_branch(name, commit, replacing)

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
            return self._newest_ledger(self._log_tips())
        return parse_ledger(self.layout.read(self.layout.ledger_file), self.layout.ledger_file)

    def save(self, change: LedgerChange | None, additions: Mapping[str, str], subject: str) -> None:
        """Replay `change` on the newest ledger, and append each text to its file."""
        if branch := self.ledger_branch:
            tip = next(iter(self._log_tips()), None)
            files = self._files_after(partial(self._file_at, tip), change, additions)
            commit = self.git.commit_files(tip, files, f"{subject}\n")
            self.put_branch(branch, commit, replacing=self.git.commit_of(f"refs/heads/{branch}"))
        else:
            for name, data in self._files_after(self.layout.read, change, additions).items():
                write_atomically(self.root / name, data)

    def _files_after(
        self, read: Callable[[str], bytes | None], change: LedgerChange | None, additions: Mapping[str, str]
    ) -> dict[str, bytes]:
        """What `save` writes over the files that `read` gives."""
        files, path = {}, self.layout.ledger_file
        if change and (ledger := replay(*change, self.read_ledger())) != parse_ledger(read(path), path):
            files[path] = dump_ledger(ledger)
        return files | {name: appended(read(name), text) for name, text in additions.items()}

    def _newest_ledger(self, commits: Iterable[str]) -> Ledger:
        path = self.layout.ledger_file
        copies = (parse_ledger(self.git.file_at(commit, path), path) for commit in dict.fromkeys(commits))
        return max(copies, key=lambda ledger: ledger.revision, default=Ledger())

    def _file_at(self, commit: str | None, path: str) -> bytes | None:
        return self.git.file_at(commit, path) if commit else None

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


class PushRefusedError(ServiceError):
    """A rule of the remote turned the push down."""


def repository_name(git: Git, remote: str) -> str:
    if not (name := git.github_name(remote)):
        raise InputError(f"the remote {remote} names no GitHub repository. Set GITHUB_REPOSITORY, or use --no-push.")
    return name


class RemoteWorkspace(Workspace):
    """A workspace at the remote's tip. The operator's checkout lends its objects and is otherwise untouched."""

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
        return self._newest_ledger(filter(None, (self._log_tip(), self.base, self._fetch(SPARE_LEDGER_REF))))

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
            files = self._files_after(partial(self._file_at, tip), change, additions)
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


@contextmanager
def open_workspace(checkout: Path, *, push: bool = True, read_only: bool = False) -> Iterator[Workspace]:
    """Chooses the kind of workspace, and holds the repository's lock while it is in use."""
    if not (checkout / ".git").exists():
        if not read_only:
            raise InputError(f"{checkout} is not the root of a git repository. Name one with --repo, or use --dry-run.")
        yield Workspace(checkout)
        return
    git = Git(checkout)
    ours = (checkout / git.run("rev-parse", "--git-common-dir")).resolve() / "skillgap"
    # On a runner local work would be lost, so a missing token there must come out as an error.
    wants_remote = push and (github_token() or (on_github_runner() and not read_only))
    remote = git.main_remote() if wants_remote else None
    with ExitStack() as stack:
        with time_limit(OPENING_SECONDS):
            stack.enter_context(exclusive(ours / "lock", str(checkout)))
            worktree = ours / "worktree"
            workspace = RemoteWorkspace(checkout, worktree, remote) if remote else Workspace(checkout, worktree)
        stack.callback(workspace.remove_scratch)
        yield workspace
