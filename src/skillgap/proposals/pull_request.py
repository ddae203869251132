"""Opens a pull request exactly once, and keeps its label on it."""

from msgspec.structs import replace

from skillgap.errors import ServiceError
from skillgap.formats.ledger import Ledger
from skillgap.host.github import ALLOW_PULL_REQUESTS, Pull, PullRequests
from skillgap.host.retry import retrying
from skillgap.model import skill_on

LABEL = "needs-review"

_FIXES = {
    "not permitted to create": ALLOW_PULL_REQUESTS,
    "not accessible by": "Give the token write access to pull requests (`pull-requests: write`)",
}


def ensure_pull_request(pulls: PullRequests, branch: str, base: str, title: str, body: str) -> Pull:
    """A failed reply does not mean a failed call, so every error is followed by a look."""

    def existing() -> Pull | None:
        pull = pulls.newest_for(branch)
        return pull if pull and pull.open else None

    try:
        return retrying(lambda: existing() or pulls.create(branch, base, title, body))
    except ServiceError as error:
        if pull := existing():
            return pull
        fix = next((f"{fix}. " for words, fix in _FIXES.items() if words in str(error)), "")
        raise ServiceError(
            f"could not open the pull request ({error}). {fix}The branch {branch} is pushed; the next run resumes."
        ) from error


def ensure_labels(pulls: PullRequests | None, ledger: Ledger) -> tuple[Ledger, list[str]]:
    """The label keeps Aeon's auto-merge away, so one that failed is tried again on every run. Returns notes too."""
    notes = []
    for branch, proposal in ledger.proposals.items():
        if pulls and proposal.state == "open" and proposal.needs_label and proposal.pr:
            try:
                pulls.add_label(proposal.pr, LABEL)
                ledger = ledger.with_proposal(branch, replace(proposal, needs_label=False))
            except ServiceError as error:
                notes.append(f"The pull request of {skill_on(branch)} lacks the label {LABEL}: {error}.")
    return ledger, notes
