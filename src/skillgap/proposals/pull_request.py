"""Opens a pull request exactly once, and keeps auto-merge away from it: by a label, or else as a draft."""

from contextlib import suppress

from msgspec.structs import replace

from skillgap.errors import ServiceError
from skillgap.formats.ledger import Proposal
from skillgap.host.github import ALLOW_PULL_REQUESTS, Pull, PullRequests, RefusedError
from skillgap.host.retry import retrying
from skillgap.model.changes import skill_on
from skillgap.proposals.job import Job

LABEL = "needs-review"
GRANT_ISSUES = "Add `issues: write` to the workflow's permissions"

_FIXES = {
    "not permitted to create": ALLOW_PULL_REQUESTS,
    "not accessible by": "Give the token write access to pull requests (`pull-requests: write`)",
    "Draft pull requests": f"Without the label {LABEL} it could be merged unread. {GRANT_ISSUES}",
}


def ensure_pull_request(pulls: PullRequests, branch: str, base: str, title: str, body: str) -> Pull:
    """A failed reply does not mean a failed call, so every error is followed by a look."""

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
    """A label that failed is tried again on every run. Returns a note for each that is still missing."""
    pulls, notes = job.workspace.pulls, []
    for branch, proposal in job.ledger.proposals.items():
        if pulls and proposal.state == "open" and proposal.needs_label and proposal.pr:
            try:
                pulls.add_label(proposal.pr, LABEL)
            except ServiceError as error:
                guarded = _with_draft(pulls, proposal, True)
                notes.append(f"{label_warning(branch, guarded)} ({error}.)")
            else:
                guarded = replace(_with_draft(pulls, proposal, False), needs_label=False)
            job.ledger = job.ledger.with_proposal(branch, guarded)
    return notes


def _with_draft(pulls: PullRequests, proposal: Proposal, draft: bool) -> Proposal:
    """Goes by the ledger and not by GitHub, so what a person switched stays as they left it."""
    if proposal.pr and proposal.draft != draft:
        with suppress(ServiceError):
            pulls.set_draft(proposal.pr, draft)
            return replace(proposal, draft=draft)
    return proposal


def label_warning(branch: str, proposal: Proposal | None) -> str | None:
    """For the message about a pull request, once `ensure_labels` has run."""
    if proposal is None or not proposal.needs_label:
        return None
    result = "so it is a draft" if proposal.draft else "and is no draft, so auto-merge may take it unread"
    return f"The pull request of {skill_on(branch)} lacks the label {LABEL}, {result}. {GRANT_ISSUES}."
