"""`skillgap status`"""

from datetime import date
from pathlib import Path

import click

from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import emit_json, say, table, warn
from skillgap.model import skill_on
from skillgap.proposals.opening import open_workspace
from skillgap.proposals.state import State, reconcile
from skillgap.proposals.survey import Survey


@click.command("status")
@click.option("--no-push", is_flag=True, help="Read the checkout's ledger and branches, and not the remote's.")
@repo_option
@today_option
@output_options
def command(no_push: bool, repo: Path, today: date, as_json: bool) -> None:
    """Show pending and declined skills, resting gaps and owed messages."""
    with open_workspace(repo, push=not no_push, read_only=True) as workspace:
        stored = workspace.read_ledger()
        state = reconcile(stored, Survey(workspace, stored).facts, today, workspace.settings.rest_days)
    if state.facts.failure:
        warn(f"pull requests could not be read, so this is what the ledger says: {state.facts.failure}")
    ledger = state.ledger
    pending = [_proposal(state, branch, "open", query) for branch, query in sorted(state.pending.items())]
    declined = [
        _proposal(state, b, p.state, p.query) for b, p in sorted(ledger.proposals.items()) if p.state == "declined"
    ]
    resting = [{"query": query, "until": until} for query, until in sorted(ledger.resting.items())]
    owed = [{"query": message.query, "since": message.day} for message in ledger.owed.values()]
    if as_json:
        emit_json({"pending": pending, "declined": declined, "resting": resting, "owed": owed})
        return
    rows = [
        *(("pending", p["name"], p["query"], _place(p)) for p in pending),
        *(("declined", p["name"], p["query"], p["pr_url"] or "") for p in declined),
        *(("resting", "", gap["query"], f"until {gap['until']}") for gap in resting),
        *(("message owed", "", message["query"], f"since {message['since']}") for message in owed),
    ]
    if rows:
        table(("State", "Skill", "Gap", "Detail"), rows)
    else:
        say("Nothing is pending, declined, resting or owed.")


def _proposal(state: State, branch: str, outcome: str, query: str) -> dict[str, str | None]:
    known, conflicting = state.ledger.proposals.get(branch), state.conflicting.get(branch)
    conflict = None
    if conflicting:
        conflict = (
            "the next run rebuilds it"
            if conflicting.untouched
            else "a person has commits on it, so it is theirs to resolve"
        )
    url = known.url if known else None
    return {
        "name": skill_on(branch),
        "state": outcome,
        "query": query,
        "branch": branch,
        "pr_url": url,
        "conflict": conflict,
    }


def _place(proposal: dict[str, str | None]) -> list[str | None]:
    conflict = [f"It has a conflict: {proposal['conflict']}."] if proposal["conflict"] else []
    return [proposal["pr_url"] or proposal["branch"], *conflict]
