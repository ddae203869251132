"""Undoes a decline, or a gap's rest and announcements."""

from msgspec.structs import replace

from skillgap.errors import InputError
from skillgap.formats.ledger import Decision, Ledger
from skillgap.model import skill_on
from skillgap.proposals.state import State


def forget(state: State, wanted: str) -> tuple[Ledger, list[str]]:
    """The ledger without it, and what was undone. `wanted` is a skill's name or a query."""
    ledger, key, undone = state.ledger, wanted.strip().lower(), []
    groups = {row.group: name for name, row in ledger.updates.items() if name.lower() == key and row.group}
    pending = (groups.get(branch) or skill_on(branch) for branch in state.pending)
    if name := next((name for name in pending if name.lower() == key), None):
        raise InputError(f"{name} is still pending. Close its pull request or delete its local branch first.")
    queries = {key}
    for branch, proposal in state.ledger.proposals.items():
        if skill_on(branch).lower() == key and proposal.state != "forgotten":
            ledger = ledger.with_proposal(branch, replace(proposal, state="forgotten"))
            undone.append(f"that {skill_on(branch)} was {proposal.state}")
            queries.add(proposal.query.lower())
    # What was decided on a pull request of several skills still holds for the others.
    decided = {name: each.pr for name, each in ledger.decisions.items() if name.lower() == key and each.version}
    decided |= {name: ledger.proposals[branch].pr or 0 for branch, name in groups.items() if branch in ledger.proposals}
    undone = undone or [f"that {name} was declined" for name in decided]
    decisions = ledger.decisions | {name: Decision("", pr) for name, pr in decided.items()}
    resting = {query: until for query, until in ledger.resting.items() if query.lower() not in queries}
    announced = {name: said for name, said in ledger.announced.items() if key not in map(str.lower, said.queries)}
    undone += [f'that "{query}" rests' for query in ledger.resting if query not in resting]
    days = sorted({said.day for name, said in ledger.announced.items() if name not in announced})
    undone += [f'what was announced for "{key}" on {day}' for day in days]
    vetoed = {
        query: replace(gap, vetoed=()) for query, gap in ledger.gaps.items() if gap.vetoed and query.lower() == key
    }
    undone += [f'what the advisor vetoed for "{query}"' for query in vetoed]
    return replace(ledger, resting=resting, announced=announced, gaps=ledger.gaps | vetoed, decisions=decisions), undone
