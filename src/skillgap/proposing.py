"""Takes a change to its pull request: commit, review, push, open and label. Every step is safe to repeat."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from msgspec import structs

from skillgap.changes.aftercare import CommandError, changed_files, failing_commands, is_generated, run_after_install
from skillgap.errors import InputError, ServiceError
from skillgap.formats.ledger import Proposal
from skillgap.host.deadline import retrying
from skillgap.host.environment import github_server_url
from skillgap.host.git import Git
from skillgap.host.github import ALLOW_PULL_REQUESTS, Pull, PullRequests, RefusedError
from skillgap.layouts.layout import read_trust_list
from skillgap.model.changes import Record, Review, skill_on
from skillgap.proposals.branch import commit_change
from skillgap.proposals.job import Job
from skillgap.proposals.workspace import Workspace
from skillgap.report.wording import GRANT_ISSUES, render
from skillgap.sources.catalog import catalogs_in
from skillgap.sources.source import Source

if TYPE_CHECKING:
    from skillgap.changes.reviewing import Rules

LABEL = "needs-review"

_FIXES = {
    "not permitted to create": ALLOW_PULL_REQUESTS,
    "not accessible by": "Give the token write access to pull requests (`pull-requests: write`)",
    "Draft pull requests": f"Without the label {LABEL} it could be merged unread. {GRANT_ISSUES}",
}


class Change(Protocol):
    """What every kind of change can do, so that this code can take any of them to a pull request."""

    @property
    def record(self) -> Record:
        """Its kind, name and branch, and all that a later run needs to make it again."""

    @property
    def title(self) -> str: ...

    @property
    def trailers(self) -> str:
        """Lines for people, at the end of the commit message."""

    def apply(self, worktree: Git) -> list[str]:
        """Make the change in a clean worktree, and return the paths to commit."""

    def review(self, git: Git, base: str, head: str) -> Review: ...

    def describe(self, review: Review, files_url: str | None) -> str:
        """The pull request's text. `files_url` leads to the operator's files at the commit that was read."""


def rules_for(job: Job) -> "Rules":
    # This and the next are imported here, as a quiet night does without them.
    from skillgap.changes.reviewing import Rules

    mirrors = job.request.catalogs or catalogs_in(job.settings, job.request.repo)
    return Rules(job.workspace.layout, job.settings, read_trust_list(job.workspace.layout), mirrors)


def install_of(job: Job, record: Record, source: Source | None = None) -> Change:
    from skillgap.changes.adding.install import Install

    return Install(record, rules_for(job), job.today, source)


def propose(job: Job, install: Change, review: Review | None = None) -> tuple[str | None, str | None]:
    """The pull request's address and text. With `review`, which is of its unfinished branch, nothing is built."""
    if review:
        commit = job.facts.branches[install.record.branch].commit
    else:
        commit, review = build(job, install)
    text = describe(job, install, review) if review.files else None
    return publish(job, install, commit, text or "").url, text


def review_unfinished(job: Job, change: Change) -> Review:
    """Empty for a branch that has its pull request, as that needs no text."""
    if job.facts.has_pull_request(change.record):
        return Review(())
    return _reviewed(job.workspace, change, job.facts.branches[change.record.branch].commit)


def build(job: Job, change: Change) -> tuple[str, Review]:
    """The change as one commit on the base, on no branch yet."""
    logging.getLogger(__name__).debug("building %s", change.record.branch)
    workspace = job.workspace
    broken: tuple[str, ...] = ()
    try:
        worktree, paths = _applied(workspace, change, broken)
    except CommandError:
        # A command that fails without the change as well says nothing against it.
        broken = tuple(failing_commands(workspace.clean_scratch().folder, workspace.settings))
        if not broken:
            raise
        worktree, paths = _applied(workspace, change, broken)
    record = replace(change.record, broken_commands=broken)
    commit = commit_change(worktree, paths, f"{change.title}\n\n{change.trailers}", record)
    return commit, replace(_reviewed(workspace, change, commit), broken_commands=broken)


def _applied(workspace: Workspace, change: Change, skip: tuple[str, ...]) -> tuple[Git, list[str]]:
    """A worktree with the change and what `after_install` makes of it, and the paths to commit."""
    worktree, settings = workspace.clean_scratch(), workspace.settings
    paths = change.apply(worktree)
    run_after_install(worktree.folder, settings, skip)
    generated = (path for path in changed_files(worktree) if is_generated(path, settings))
    # The skill's folder comes last, so that it is staged as a skill even where a pattern matches its files.
    return worktree, [*generated, *paths]


def _reviewed(workspace: Workspace, change: Change, commit: str) -> Review:
    """Checks on a pull request that a workflow opened wait for approval, so the job reviews its own work."""
    review = change.review(workspace.git, workspace.base or "HEAD", commit)
    if review.failed:
        details = (f"{check.name}: {check.detail}" for check in review.failed)
        raise InputError(f"its branch fails the review ({review.failed[0].name})", *details)
    return replace(review, broken_commands=change.record.broken_commands)


def describe(job: Job, change: Change, review: Review) -> str:
    pulls = job.workspace.pulls
    files_url = f"{github_server_url()}/{pulls.repository}/blob/{job.workspace.base}" if pulls else None
    chores = f"\n{render('broken_commands', commands=review.broken_commands)}" if review.broken_commands else ""
    return change.describe(review, files_url) + chores


def publish(job: Job, change: Change, commit: str, text: str) -> Proposal:
    record, pulls = change.record, job.workspace.pulls
    _push(job, record.branch, commit)
    proposal = Proposal("open", job.today, record.query, record.source, commit=commit)
    if pulls:
        pull = _ensure_pull_request(pulls, record.branch, job.workspace.default_branch, change.title, text)
        proposal = structs.replace(proposal, pr=pull.number, url=pull.url, needs_label=True, draft=pull.opened_as_draft)
    job.ledger = job.ledger.with_proposal(record.branch, proposal)
    return proposal


def move_branch(job: Job, branch: str, commit: str) -> None:
    """For a proposal that is open."""
    _push(job, branch, commit)
    job.ledger = job.ledger.with_proposal(branch, structs.replace(job.ledger.proposals[branch], commit=commit))


def _push(job: Job, branch: str, commit: str) -> None:
    """Moves the branch only if it still stands where it was seen."""
    workspace, facts = job.workspace, job.facts
    seen_at = facts.branches[branch].commit if branch in facts.branches else None
    if commit != seen_at:
        workspace.put_branch(branch, commit, replacing=seen_at)
    if workspace.pulls and (pull := facts.open_pull(branch)) and pull.base != workspace.default_branch:
        workspace.pulls.retarget(pull.number, workspace.default_branch)


def _ensure_pull_request(pulls: PullRequests, branch: str, base: str, title: str, body: str) -> Pull:
    """Opens it exactly once. A failed reply does not mean a failed call, so every error is followed by a look."""

    def existing() -> Pull | None:
        pull = pulls.newest_for(branch)
        return pull if pull and pull.open else None

    def create() -> Pull:
        as_draft = not _could_create_label(pulls)
        try:
            return pulls.create(branch, base, title, body, draft=as_draft)
        except RefusedError as error:
            # Some plans have no drafts in private repositories.
            if as_draft and "draft" in str(error).lower() and pulls.has_label(LABEL):
                return pulls.create(branch, base, title, body)
            raise

    try:
        return retrying(lambda: existing() or create())
    except ServiceError as error:
        if pull := existing():
            return pull
        fix = next((f"{fix}. " for words, fix in _FIXES.items() if words in str(error)), "")
        raise ServiceError(
            f"could not open the pull request ({error}). {fix}The branch {branch} is pushed; the next run resumes."
        ) from error


def _could_create_label(pulls: PullRequests) -> bool:
    try:
        pulls.ensure_label(LABEL, "A person must read this before it is merged")
    except ServiceError:
        return False
    return True


def ensure_labels(job: Job) -> list[str]:
    """Keeps auto-merge away, by a label or else as a draft. Returns a note for each label that is to be tried again."""
    pulls, notes = job.workspace.pulls, []
    for branch, proposal in job.ledger.proposals.items():
        if pulls and proposal.state == "open" and proposal.needs_label and proposal.pr:
            try:
                pulls.add_label(proposal.pr, LABEL)
            except ServiceError as error:
                guarded = _with_draft(pulls, proposal, True)
                notes.append(f"{label_warning(branch, guarded)} ({error}.)")
            else:
                guarded = structs.replace(_with_draft(pulls, proposal, False), needs_label=False)
            job.ledger = job.ledger.with_proposal(branch, guarded)
    return notes


def _with_draft(pulls: PullRequests, proposal: Proposal, draft: bool) -> Proposal:
    """Goes by the ledger and not by GitHub, so what a person switched stays as they left it."""
    if proposal.pr and proposal.draft != draft:
        with suppress(ServiceError):
            pulls.set_draft(proposal.pr, draft)
            return structs.replace(proposal, draft=draft)
    return proposal


def label_warning(branch: str, proposal: Proposal | None) -> str | None:
    """For the message about a pull request, once `ensure_labels` has run."""
    if proposal is None or not proposal.needs_label:
        return None
    result = "so it is a draft" if proposal.draft else "and is no draft, so auto-merge may take it unread"
    return f"The pull request of {skill_on(branch)} lacks the label {LABEL}, {result}. {GRANT_ISSUES}."
