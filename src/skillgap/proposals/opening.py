"""Chooses the kind of workspace, and holds the repository's lock while it is in use."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from skillgap.errors import InputError
from skillgap.host.deadline import time_limit
from skillgap.host.environment import github_token, on_github_runner
from skillgap.host.git import Git
from skillgap.host.locks import exclusive
from skillgap.proposals.remote_workspace import RemoteWorkspace
from skillgap.proposals.workspace import LocalWorkspace, Workspace

OPENING_SECONDS = 120


@contextmanager
def open_workspace(checkout: Path, *, push: bool = True, read_only: bool = False) -> Iterator[Workspace]:
    if not (checkout / ".git").exists():
        if not read_only:
            raise InputError(f"{checkout} is not the root of a git repository. Name one with --repo, or use --dry-run.")
        yield LocalWorkspace(checkout)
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
            workspace = RemoteWorkspace(checkout, worktree, remote) if remote else LocalWorkspace(checkout, worktree)
        stack.callback(workspace.remove_scratch)
        yield workspace
