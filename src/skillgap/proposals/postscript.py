"""What a message needs besides its news: whose it is, and whether its pull requests are unguarded."""

from collections.abc import Iterable

from skillgap.formats.ledger import Ledger
from skillgap.host.environment import in_a_fleet
from skillgap.proposals.pull_request import label_warning
from skillgap.proposals.workspace import Workspace


def with_postscript(message: str, workspace: Workspace, ledger: Ledger, branches: Iterable[str] = ()) -> str:
    """`branches` are those whose pull requests the message announces."""
    title, _, body = message.partition("\n")
    whose = [f"Repository: {workspace.pulls.repository}"] if in_a_fleet() and workspace.pulls else []
    warnings = filter(None, (label_warning(branch, ledger.proposals.get(branch)) for branch in branches))
    return "\n".join([title, *whose, body, *(f"Warning: {warning}" for warning in warnings)])
