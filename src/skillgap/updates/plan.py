"""Decides what `upkeep` does from what was observed. Pure: it reads and writes nothing."""

from dataclasses import dataclass
from datetime import date, timedelta

from msgspec.structs import replace

from skillgap.formats.ledger import KnownUpdate, Ledger, Proposal
from skillgap.model import BRANCH_PREFIXES, Offer, Record, UpdateState, skill_on
from skillgap.proposals.branch import Branch
from skillgap.updates.values import Observation, Plan, Standing, branch_of

LONGEST_WAIT = 30
"""The days after which a skill that never stands still is proposed as it is."""


@dataclass(frozen=True)
class _Earlier:
    """What became of the last update that was proposed for a skill."""

    proposal: Proposal | None
    branch: Branch | None
    offered: str
    """The version that its pull request would bring, or brought."""

    @property
    def is_open(self) -> bool:
        return self.proposal is not None and self.proposal.state == "open"

    @property
    def is_ours(self) -> bool:
        """No person's commit would be lost with the branch."""
        return self.branch is None or self.branch.untouched or self.branch.merged


def plan_upkeep(seen: Observation) -> Plan:
    ledger = _with_pulls_that_it_lacks(seen)
    rows: dict[str, KnownUpdate] = {}
    wanted: dict[str, Record] = {}
    for standing in seen.standings:
        row, record = _decide(seen, standing, _earlier(seen, ledger, standing.name))
        rows[standing.name] = row
        wanted |= {standing.name: record} if record else {}

    prefix, standings = BRANCH_PREFIXES["update"], {standing.name: standing for standing in seen.standings}
    are_open = [skill_on(b) for b, p in ledger.proposals.items() if b.startswith(prefix) and p.state == "open"]
    withdraw = [name for name in are_open if _is_obsolete(standings.get(name), _earlier(seen, ledger, name))]
    waits = {name: rows[name].restless_since or rows[name].first_seen for name in wanted if name not in are_open}
    ledger = replace(ledger, updates={name: row for name, row in rows.items() if row.state != "current" or row.alarm})
    if seen.state.facts.failure:
        return Plan(ledger)
    return Plan(
        ledger,
        withdraw=tuple(map(branch_of, withdraw)),
        refresh=tuple(record for name, record in wanted.items() if name in are_open),
        queue=tuple(wanted[name] for name in sorted(waits, key=lambda name: (waits[name], name))),
        room=max(0, seen.settings.max_open_updates - len(are_open) + len(withdraw)),
    )


def _with_pulls_that_it_lacks(seen: Observation) -> Ledger:
    """A run was killed between opening a pull request and remembering it, perhaps before the label."""
    ledger, facts = seen.state.ledger, seen.state.facts
    for branch, record in seen.state.unfinished.items():
        if (pull := facts.pulls[branch]) and pull.open:
            tip = facts.branches[branch].commit
            found = Proposal("open", seen.today, "", record.source, pull.number, pull.url, tip, needs_label=True)
            ledger = ledger.with_proposal(branch, found)
    return ledger


def _earlier(seen: Observation, ledger: Ledger, name: str) -> _Earlier:
    """The branch is the truth about its version, unless it was pushed for a pull request that never came."""
    facts, known = seen.state.facts, ledger.updates.get(name)
    branch = facts.branches.get(branch_of(name))
    record = branch.record if branch else None
    offered = known.offered if known else ""
    if record and record.offer and record.after_pr < facts.newest_pr(record.branch):
        offered = record.offer.version
    return _Earlier(ledger.proposals.get(branch_of(name)), branch, offered)


def _is_obsolete(standing: Standing | None, earlier: _Earlier) -> bool:
    """An open pull request for an older version outlives a bad newer one."""
    if not earlier.is_ours:
        return False
    if standing is None or standing.verdict in ("current", "pinned", "gone") or not standing.is_trusted:
        return True
    return standing.verdict in ("blocked", "conflict") and standing.version == earlier.offered


def _decide(seen: Observation, standing: Standing, earlier: _Earlier) -> tuple[KnownUpdate, Record | None]:
    """The skill's row, and what is to be pushed for it."""
    known = seen.state.ledger.updates.get(standing.name) or KnownUpdate("current", seen.today)
    row = replace(_with_clocks(known, standing, seen), source=standing.source, alarm=standing.alarm)

    def result(state: UpdateState, reason: str, offer: Offer | None = None) -> tuple[KnownUpdate, Record | None]:
        # A pull request that is open keeps the record of having come after the one before it.
        after_pr = max(0, seen.state.facts.newest_pr(branch_of(standing.name)) - earlier.is_open)
        record = Record("update", standing.name, standing.source, after_pr, offer=offer) if offer else None
        return in_state(row, state, reason, seen.today), record

    if standing.verdict != "newer":
        return result(standing.verdict, standing.reason)
    is_offered = standing.version == earlier.offered
    if is_offered:
        row = replace(row, restless_since=None, due=None)
    newest = Offer(standing.version, standing.commit, row.first_seen or seen.today, row.restless_since)

    if earlier.is_open:
        if not earlier.is_ours:
            return result("pending", "its branch has a person's commits, so it stays as it is")
        if not is_offered and not row.due:
            return result("pending", "a newer version is to replace the one in its pull request", newest)
        later = f", and a newer version waits until {row.due}" if row.due else ""
        return result("pending", f"its pull request waits for your decision{later}", _to_redo(earlier, known))
    if is_offered and earlier.proposal and earlier.proposal.state != "forgotten":
        return result("declined", "this version's pull request was closed, or its merge was undone")
    if row.due:
        return result("waiting", f"the new version is proposed on {row.due}, if it stands still")
    if not earlier.is_ours:
        return result("blocked", f"the branch {branch_of(standing.name)} has a person's commits. Delete it")
    if seen.state.facts.failure:
        return result("unknown", "pull requests could not be read")
    return result("queued", "it waits for room, under `max_open_updates`", newest)


def _to_redo(earlier: _Earlier, known: KnownUpdate) -> Offer | None:
    """What the branch offers, if it has come into conflict or a killed run did not get to describe it."""
    branch = earlier.branch
    offer = branch.record.offer if branch and branch.record else None
    return offer if branch and offer and (branch.conflicts or offer.version != known.offered) else None


def _with_clocks(known: KnownUpdate, standing: Standing, seen: Observation) -> KnownUpdate:
    """Commit dates can be forged, so only our own sightings count. `due` is set while the version must wait."""
    if standing.verdict == "unknown":
        return known
    today, age = seen.today, timedelta(seen.settings.minimum_age_days)
    is_same = standing.version == known.version
    first_seen = (known.first_seen if is_same else None) or today
    row = replace(known, version=standing.version, first_seen=first_seen if standing.version else None)
    # Days on which it could not be proposed at all buy no later version a way around the wait.
    if standing.verdict != "newer" or first_seen + age <= today:
        return replace(row, restless_since=None, due=None)
    restless_since = known.restless_since or first_seen
    due = min(first_seen + age, restless_since + max(age, timedelta(LONGEST_WAIT)))
    return replace(row, restless_since=restless_since, due=due if due > today else None)


def in_state(row: KnownUpdate, state: UpdateState, reason: str, today: date) -> KnownUpdate:
    return replace(row, state=state, reason=reason, since=row.since if row.state == state else today)
