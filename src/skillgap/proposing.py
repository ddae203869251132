"""Takes a change to its pull request: commit, review, push, open. Every step is safe to repeat."""

import dataclasses
import logging
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from skillgap.changes.aftercare import CommandError, changed_files, failing_commands, is_generated, run_after_install
from skillgap.changes.change import Change
from skillgap.changes.reviewing import Rules
from skillgap.errors import InputError
from skillgap.formats.ledger import Proposal
from skillgap.host.environment import github_server_url
from skillgap.host.git import Git
from skillgap.layouts.layout import read_trust_list
from skillgap.model.changes import Review
from skillgap.proposals.branch import commit_change
from skillgap.proposals.pull_request import ensure_pull_request
from skillgap.proposals.state import Facts
from skillgap.proposals.workspace import Workspace
from skillgap.report.wording import render
from skillgap.sources.catalog import Catalog, catalogs_in

_log = logging.getLogger(__name__)


def rules_in(workspace: Workspace, catalogs: tuple[Catalog, ...], checkout: Path) -> Rules:
    """`catalogs` are those of the command line, if any."""
    mirrors = catalogs or catalogs_in(workspace.settings, checkout)
    return Rules(workspace.layout, workspace.settings, read_trust_list(workspace.layout), mirrors)


def build(workspace: Workspace, change: Change) -> tuple[str, Review]:
    """The change as one commit on the base, on no branch yet."""
    _log.debug("building %s", change.record.branch)
    broken: tuple[str, ...] = ()
    try:
        worktree, paths = _applied(workspace, change, broken)
    except CommandError:
        # A command that fails without the change as well says nothing against it.
        broken = tuple(failing_commands(workspace.clean_scratch().folder, workspace.settings))
        if not broken:
            raise
        worktree, paths = _applied(workspace, change, broken)
    record = dataclasses.replace(change.record, broken_commands=broken)
    commit = commit_change(worktree, paths, f"{change.title}\n\n{change.trailers}", record)
    return commit, dataclasses.replace(reviewed(workspace, change, commit), broken_commands=broken)


def _applied(workspace: Workspace, change: Change, skip: tuple[str, ...]) -> tuple[Git, list[str]]:
    """A worktree with the change and what `after_install` makes of it, and the paths to commit."""
    worktree, settings = workspace.clean_scratch(), workspace.settings
    paths = change.apply(worktree)
    run_after_install(worktree.folder, settings, skip)
    generated = (path for path in changed_files(worktree) if is_generated(path, settings))
    # The skill's folder comes last, so that it is staged as a skill even where a pattern matches its files.
    return worktree, [*generated, *paths]


def reviewed(workspace: Workspace, change: Change, commit: str) -> Review:
    """Checks on a pull request that a workflow opened wait for approval, so the job reviews its own work."""
    review = change.review(workspace.git, workspace.base or "HEAD", commit)
    if review.failed:
        details = (f"{check.name}: {check.detail}" for check in review.failed)
        raise InputError(f"its branch fails the review ({review.failed[0].name})", *details)
    return dataclasses.replace(review, broken_commands=change.record.broken_commands)


def describe(workspace: Workspace, change: Change, review: Review) -> str:
    pulls = workspace.pulls
    files_url = f"{github_server_url()}/{pulls.repository}/blob/{workspace.base}" if pulls else None
    chores = f"\n{render('broken_commands', commands=review.broken_commands)}" if review.broken_commands else ""
    return change.describe(review, files_url) + chores


def push(workspace: Workspace, facts: Facts, branch: str, commit: str) -> None:
    """Moves the branch only if it still stands where it was seen."""
    seen_at = facts.branches[branch].commit if branch in facts.branches else None
    if commit != seen_at:
        workspace.put_branch(branch, commit, replacing=seen_at)
    if workspace.pulls and (pull := facts.pulls.get(branch)) and pull.open and pull.base != workspace.default_branch:
        workspace.pulls.retarget(pull.number, workspace.default_branch)


def publish(workspace: Workspace, facts: Facts, change: Change, commit: str, text: str, today: date) -> Proposal:
    record = change.record
    push(workspace, facts, record.branch, commit)
    proposal = Proposal("open", today, record.query, record.source, commit=commit)
    if workspace.pulls is None:
        return proposal
    pull = ensure_pull_request(workspace.pulls, record.branch, workspace.default_branch, change.title, text)
    return replace(proposal, pr=pull.number, url=pull.url, needs_label=True, draft=pull.opened_as_draft)
