"""What became of earlier proposals, as pure functions. GitHub is the truth about pull requests."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date

from msgspec.structs import replace

from skillgap.errors import InputError
from skillgap.formats.ledger import Decision, Ledger, Proposal, ProposalState, pruned
from skillgap.host.github import Pull
from skillgap.model.changes import Record, adds_a_skill, skill_on
from skillgap.proposals.branch import Branch


@dataclass
class Facts:
    hosted: bool = False
    """False where nothing is pushed, so that there are no pull requests."""
    pulls: dict[str, Pull | None] = field(default_factory=dict)
    """The newest pull request of each branch that was looked up."""
    branches: dict[str, Branch] = field(default_factory=dict)
    """Those of them that exist."""
    installed: frozenset[str] = frozenset()
    failure: str | None = None
    """Why GitHub could not be read. Then nothing may be proposed."""

    def newest_pr(self, branch: str) -> int:
        return pull.number if (pull := self.pulls.get(branch)) else 0

    def open_pull(self, branch: str) -> Pull | None:
        pull = self.pulls.get(branch)
        return pull if pull and pull.open else None

    def has_pull_request(self, record: Record) -> bool:
        return record.after_pr < self.newest_pr(record.branch)

    def is_ours(self, name: str) -> bool:
        """No person's commit would be lost with the branch."""
        branch = self.branches.get(name)
        return branch is None or branch.untouched or branch.merged


@dataclass(frozen=True)
class State:
    ledger: Ledger
    facts: Facts = field(default_factory=Facts)
    unfinished: dict[str, Record] = field(default_factory=dict)
    """By branch: what a run pushed, and did not get into the ledger."""

    @property
    def pending(self) -> dict[str, str]:
        """The query of each branch that waits for a decision or for its pull request."""
        waiting = {branch: p.query for branch, p in self.ledger.proposals.items() if p.state == "open"}
        return waiting | {branch: record.query for branch, record in self.unfinished.items()}

    @property
    def unfinished_requests(self) -> list[Record]:
        return [record for record in self.unfinished.values() if record.kind == "request"]

    @property
    def conflicting(self) -> dict[str, Branch]:
        return {
            name: branch for name, branch in self.facts.branches.items() if branch.conflicts and name in self.pending
        }


def in_doubt(ledger: Ledger, tips: Mapping[str, str], installed: Collection[str]) -> set[str]:
    """The branches that the ledger may be wrong about: open, moved, or at odds with what is installed."""
    known = ledger.proposals
    doubtful = {name for name, tip in tips.items() if name not in known or known[name].commit != tip}
    for name, proposal in known.items():
        is_installed = skill_on(name) in installed
        expected = "merged" if is_installed else "declined"
        if proposal.state == "open" or (adds_a_skill(name) and proposal.state not in (expected, "forgotten")):
            doubtful.add(name)
    return doubtful


def reconcile(ledger: Ledger, facts: Facts, today: date, rest_days: int) -> State:
    unfinished = {}
    for name, pull in facts.pulls.items():
        known = ledger.proposals.get(name)
        record = branch.record if (branch := facts.branches.get(name)) else None
        if pull and pull.open and record and facts.has_pull_request(record) and not (known and known.pr == pull.number):
            unfinished[name] = record
            continue
        proposal = _by_pull(name, known, pull, facts, today) if pull else _without_pull(name, known, facts)
        ledger = _with_outcome(ledger, name, proposal)
        if pull and pull.closed and proposal and proposal.query and not is_settled(known, pull):
            ledger = ledger.with_rest(proposal.query, min(pull.closed, today), rest_days)
        if record and _lacks_pull_request(record, proposal, facts):
            unfinished[name] = record
    return State(pruned(ledger, today), facts, unfinished)


def is_settled(known: Proposal | None, pull: Pull) -> bool:
    """The ledger has already seen this pull request closed."""
    return known is not None and known.pr == pull.number and known.state != "open"


def _by_pull(name: str, known: Proposal | None, pull: Pull, facts: Facts, today: date) -> Proposal:
    branch = facts.branches.get(name)
    if known is None or known.pr != pull.number:
        record = branch.record if branch and branch.record and facts.has_pull_request(branch.record) else None
        query, source = (record.query, record.source) if record else ("", "")
        known = Proposal("open", today, query, source, pull.number, pull.url)
    if known.state == "forgotten" and not pull.open:
        return known
    was_reverted = adds_a_skill(name) and skill_on(name) not in facts.installed
    state: ProposalState = "open" if pull.open else "merged" if pull.merged and not was_reverted else "declined"
    merged = pull.closed if pull.merged else None
    if state == "declined" and not pull.merged and (pull.lapsed or pull.withdrawn):
        state = "forgotten"
    return replace(known, state=state, commit=branch.commit if branch else None, merged=merged, lapsed=pull.lapsed)


def _without_pull(name: str, known: Proposal | None, facts: Facts) -> Proposal | None:
    if known is None or known.state not in ("open", "merged"):
        return known
    if facts.hosted and known.state == "open":
        return None
    branch = facts.branches.get(name)
    landed = skill_on(name) in facts.installed if adds_a_skill(name) else bool(branch and branch.merged)
    if landed or known.state == "merged":
        return replace(known, state="merged" if landed else "declined")
    # Deleting a local branch withdraws it. A pull request that cannot be seen from here still stands.
    return known if branch or known.pr else None


def _with_outcome(ledger: Ledger, name: str, proposal: Proposal | None) -> Ledger:
    if proposal is None:
        return replace(ledger, proposals={key: other for key, other in ledger.proposals.items() if key != name})
    owed = {key: message for key, message in ledger.owed.items() if key != name or proposal.state == "open"}
    return replace(ledger.with_proposal(name, proposal), owed=owed)


def _lacks_pull_request(record: Record, proposal: Proposal | None, facts: Facts) -> bool:
    if adds_a_skill(record.branch) and record.name in facts.installed:
        return False
    if record.kind == "install" and proposal and proposal.state == "declined":
        return False
    is_newest = record.after_pr == facts.newest_pr(record.branch)
    return is_newest and facts.branches[record.branch].untouched and not (proposal and proposal.state == "open")


def forget(state: State, wanted: str) -> tuple[Ledger, list[str]]:
    """The ledger without it, and what was undone. `wanted` is a skill's name or a query."""
    ledger, key, undone = state.ledger, wanted.strip().lower(), []
    rows = ((name, row.group) for name, row in ledger.updates.items() if row.group in ledger.proposals)
    grouped = {name: branch for name, branch in rows if key in (name.lower(), skill_on(branch))}
    if any(skill_on(branch).lower() == key or branch in grouped.values() for branch in state.pending):
        raise InputError(f"{wanted} is still pending. Close its pull request or delete its local branch first.")
    queries = {key}
    for branch, proposal in state.ledger.proposals.items():
        if skill_on(branch).lower() == key and proposal.state != "forgotten":
            ledger = ledger.with_proposal(branch, replace(proposal, state="forgotten"))
            undone.append(f"that {skill_on(branch)} was {proposal.state}")
            queries.add(proposal.query.lower())
    # What was decided on a pull request of several skills still holds for the others.
    decided = {name: each.pr for name, each in ledger.decisions.items() if name.lower() == key and each.version}
    decided |= {name: ledger.proposals[branch].pr or 0 for name, branch in grouped.items()}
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
