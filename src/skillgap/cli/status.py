"""`skillgap status`"""

from datetime import date
from pathlib import Path

import click

from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import emit_json, say, table, warn
from skillgap.model import BRANCH_PREFIX
from skillgap.publish.history import History
from skillgap.publish.opening import open_workspace


@click.command("status")
@click.option("--no-push", is_flag=True, help="Read the checkout's ledger and branches, and not the remote's.")
@repo_option
@today_option
@output_options
def command(no_push: bool, repo: Path, today: date, as_json: bool) -> None:
    """Show pending and declined skills, resting gaps and owed messages."""
    with open_workspace(repo, push=not no_push, read_only=True) as workspace:
        history = History(workspace, today)
        history.reconcile()
    if history.blind:
        warn(f"pull requests could not be read, so this is what the ledger says: {history.blind}")
    ledger = history.ledger
    proposals = [
        {"name": name, "state": p.state, "query": p.query, "branch": BRANCH_PREFIX + name, "pr_url": p.url}
        for name, p in sorted((ledger.proposals | history.open_proposals).items())
    ]
    pending, declined = ([p for p in proposals if p["state"] == state] for state in ("open", "declined"))
    resting = [{"query": query, "until": until} for query, until in sorted(ledger.resting.items())]
    owed = [{"query": message.query, "since": message.day} for message in ledger.owed.values()]
    if as_json:
        emit_json({"pending": pending, "declined": declined, "resting": resting, "owed": owed})
        return
    rows = [
        *(("pending", p["name"], p["query"], p["pr_url"] or p["branch"]) for p in pending),
        *(("declined", p["name"], p["query"], p["pr_url"] or "") for p in declined),
        *(("resting", "", gap["query"], f"until {gap['until']}") for gap in resting),
        *(("message owed", "", message["query"], f"since {message['since']}") for message in owed),
    ]
    if rows:
        table(("State", "Skill", "Gap", "Detail"), rows)
    else:
        say("Nothing is pending, declined, resting or owed.")
