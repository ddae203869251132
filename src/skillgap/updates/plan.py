"""Decides what `upkeep` does from what was observed. Pure: it reads and writes nothing."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from skillgap.formats.ledger import Decision, KnownUpdate, Ledger, Proposal
from skillgap.model.changes import Offer, Record, UpdateState, branch_of, kind_of, skill_on
from skillgap.updates.observe import ARCHIVED, Observation, Standing, group_name

TROUBLES = ("conflict", "blocked", "gone")
LONGEST_WAIT = 30
"""The days after which a skill that never stands still is proposed as it is."""
LARGEST_GROUP = 20


@dataclass(frozen=True)
class Plan:
    ledger: Ledger
    """What to remember if nothing is done. A skill in the queue is `queued` there."""
    withdraw: tuple[str, ...] = ()
    """The branches whose pull requests offer what is no longer wanted."""
    refresh: tuple[Record, ...] = ()
    """What goes to a pull request that is open."""
    queue: tuple[Record, ...] = ()
    """What needs a new pull request, with what matters most first."""
    room: int = 0
    """How many of those may be opened."""


@dataclass(frozen=True)
class _Earlier:
    """What became of the last update that was proposed for a skill."""

    branch: str
    proposal: Proposal | None = None
    offered: str = ""
    """The version that its pull request would bring, or brought."""
    offer: Offer | None = None
    """What the branch holds for it."""
    is_ours: bool = True

    @property
    def is_open(self) -> bool:
        return self.proposal is not None and self.proposal.state == "open"


def plan_upkeep(seen: Observation) -> Plan:
    """First each skill by itself: its state, and the version to propose. Then the pull requests that this takes."""
    ledger = _with_pulls_that_it_lacks(seen)
    rows: dict[str, KnownUpdate] = {}
    decisions: dict[str, Decision] = {}
    staying: dict[str, dict[str, Offer]] = defaultdict(dict)
    wanted: list[tuple[Standing, str, Offer]] = []
    for standing in seen.standings:
        name, earlier = standing.name, _earlier(seen, ledger, standing.name)
        if decision := _decision(ledger.decisions.get(name), earlier):
            decisions[name] = decision
        row = _with_clocks(ledger.updates.get(name) or KnownUpdate("current", seen.today), standing, seen)
        if earlier.is_open and _is_obsolete(seen, standing, row, earlier, decision):
            earlier = _Earlier(earlier.branch)
        if earlier.is_open:
            staying[earlier.branch] |= {name: earlier.offer} if earlier.offer else {}
        rows[name], offer = _decide(seen, standing, row, earlier, decision)
        if offer:
            wanted.append((standing, earlier.branch if earlier.is_open else _branch_for(seen, standing), offer))

    updates = {name: row for name, row in rows.items() if row.state != "current" or row.alarm}
    ledger = replace(ledger, updates=updates, decisions=decisions)
    return Plan(ledger) if seen.state.facts.failure else _with_pull_requests(seen, ledger, staying, wanted)


def _with_pull_requests(
    seen: Observation, ledger: Ledger, staying: dict[str, dict[str, Offer]], wanted: list[tuple[Standing, str, Offer]]
) -> Plan:
    contents, sources = dict(staying), {}
    wanted = sorted(wanted, key=lambda each: (each[2].restless_since or each[2].first_seen, each[0].name))
    for standing, branch, offer in sorted(wanted, key=lambda each: each[0].weight, reverse=True):
        offers, sources[branch] = contents.get(branch, {}), standing.source
        if standing.name in offers or len(offers) < LARGEST_GROUP:
            contents[branch] = offers | {standing.name: offer}

    are_open = {b: p for b, p in ledger.proposals.items() if kind_of(b) == "update" and p.state == "open"}
    by_weight = sorted(seen.standings, key=lambda each: each.weight, reverse=True)

    def record_for(branch: str) -> Record:
        # A pull request that is open keeps the record of having come after the one before it.
        after_pr = max(0, seen.state.facts.newest_pr(branch) - (branch in are_open))
        name, source = skill_on(branch), sources.get(branch) or are_open[branch].source
        offers = {each.name: contents[branch][each.name] for each in by_weight if each.name in contents[branch]}
        offer, group = offers.get(name), {} if name in offers else offers
        return Record("update", name, source, after_pr, offer=offer, group=group)

    ours = [branch for branch in are_open if seen.state.facts.is_ours(branch)]
    withdraw = tuple(branch for branch in ours if branch not in contents)
    kept = (record_for(branch) for branch in ours if contents.get(branch))
    return Plan(
        ledger,
        withdraw,
        refresh=tuple(record for record in kept if _is_due_again(seen, record)),
        queue=tuple(record_for(branch) for branch in contents if branch not in are_open),
        room=max(0, seen.settings.max_open_updates - len(are_open) + len(withdraw)),
    )


def _with_pulls_that_it_lacks(seen: Observation) -> Ledger:
    """A run was killed between opening a pull request and remembering it, perhaps before the label."""
    ledger, facts = seen.state.ledger, seen.state.facts
    for branch, record in seen.state.unfinished.items():
        if pull := facts.open_pull(branch):
            tip = facts.branches[branch].commit
            found = Proposal("open", seen.today, "", record.source, pull.number, pull.url, tip, needs_label=True)
            ledger = ledger.with_proposal(branch, found)
    return ledger


def _earlier(seen: Observation, ledger: Ledger, name: str) -> _Earlier:
    """A branch is the truth about its versions, unless it was pushed for a pull request that never came."""
    facts, known = seen.state.facts, ledger.updates.get(name)
    records = {branch: each.record for branch, each in facts.branches.items() if each.record}
    shown = {branch: each.offers for branch, each in records.items() if facts.has_pull_request(each)}
    offered = {branch: offers[name].version for branch, offers in shown.items() if name in offers}
    if (home := (known and known.group) or branch_of("update", name)) not in shown:
        offered[home] = known.offered if known else ""

    def on(branch: str) -> _Earlier:
        offer = records[branch].offers.get(name) if branch in records else None
        return _Earlier(branch, ledger.proposals.get(branch), offered[branch], offer, facts.is_ours(branch))

    return max(map(on, offered), key=lambda e: (e.is_open, facts.newest_pr(e.branch)), default=_Earlier(home))


def _decision(known: Decision | None, earlier: _Earlier) -> Decision | None:
    proposal = earlier.proposal
    if proposal is None or proposal.state == "forgotten" or not earlier.offered:
        return known
    latest = Decision(earlier.offered, proposal.pr or 0)
    if earlier.is_open:
        # If it is the same one, it was reopened.
        return None if known and known.pr == latest.pr else known
    return known if known and (known.pr > latest.pr or known == Decision("", latest.pr)) else latest


def _branch_for(seen: Observation, standing: Standing) -> str:
    """An update that could not be made stays by itself, so that it holds up no other."""
    group, known = branch_of("update", group_name(standing.source)), seen.state.ledger.updates.get(standing.name)
    has_failed = known and known.state == "blocked" and known.version == standing.version
    is_plain = standing.gains and standing.gains.is_empty and standing.will_load
    may_join = seen.settings.group_updates and is_plain and not has_failed and seen.state.facts.is_ours(group)
    return group if may_join else branch_of("update", standing.name)


def _is_obsolete(
    seen: Observation, standing: Standing, row: KnownUpdate, earlier: _Earlier, decision: Decision | None
) -> bool:
    """Whether the skill leaves its open pull request. An older version outlives a bad newer one."""
    is_grouped, is_offered = skill_on(earlier.branch) != standing.name, standing.version == earlier.offered
    if not earlier.is_ours:
        return False
    if standing.verdict == "unknown":
        return is_grouped and not standing.unchecked
    if standing.verdict in ("current", "pinned", "gone") or not standing.is_trusted:
        return True
    if standing.verdict != "newer":
        return is_offered or standing.taken_back
    if is_grouped and _branch_for(seen, standing) != earlier.branch:
        return True
    is_declined = decision is not None and decision.version == standing.version
    return standing.taken_back and (bool(row.due) or is_declined) and not is_offered


def _decide(
    seen: Observation, standing: Standing, row: KnownUpdate, earlier: _Earlier, decision: Decision | None
) -> tuple[KnownUpdate, Offer | None]:
    """The skill's row, and the version that is to be pushed for it."""
    row = replace(row, source=standing.source, alarm=standing.alarm)

    def result(state: UpdateState, reason: str, offer: Offer | None = None) -> tuple[KnownUpdate, Offer | None]:
        return replace(row, state=state, reason=reason, since=row.since if row.state == state else seen.today), offer

    # What could not be checked keeps its last state. Of a skill whose files are the same, that is only the archive.
    may_last = row.state in (*TROUBLES, "declined") if standing.verdict == "unknown" else row.reason == ARCHIVED
    if standing.unchecked and may_last:
        return row, None
    if standing.verdict != "newer":
        return result(standing.verdict, standing.reason)
    is_offered = standing.version == earlier.offered
    is_declined = decision is not None and standing.version == decision.version
    if is_offered or is_declined:
        row = replace(row, restless_since=None, due=None)
    newest = Offer(standing.version, standing.commit, row.first_seen or seen.today, row.restless_since)

    if earlier.is_open:
        if not earlier.is_ours and standing.taken_back:
            return result("blocked", "its source took back what its pull request offers. Close that pull request")
        if not earlier.is_ours:
            return result("pending", "its branch has a person's commits, so it stays as it is")
        if standing.taken_back or not (is_offered or is_declined or row.due):
            return result("pending", "a newer version is to replace the one in its pull request", newest)
        later = f", and a newer version waits until {row.due}" if row.due else ""
        return result("pending", f"its pull request waits for your decision{later}")
    if is_declined:
        return result("declined", "this version's pull request was closed, or its merge was undone")
    if is_offered and earlier.proposal and earlier.proposal.lapsed:
        # A bot that closes every pull request at once must not get a new one every day.
        again = earlier.proposal.day + timedelta(seen.settings.rest_days)
        row = replace(row, due=again if again > seen.today else None)
    if row.due:
        return result("waiting", f"the new version is proposed on {row.due}, if it stands still")
    if not seen.state.facts.is_ours(branch := _branch_for(seen, standing)):
        return result("blocked", f"the branch {branch} has a person's commits. Delete it")
    if seen.state.facts.failure:
        return result("unknown", "pull requests could not be read")
    return result("queued", "it waits for room, under `max_open_updates`", newest)


def _is_due_again(seen: Observation, record: Record) -> bool:
    """The open branch offers something else, has come into conflict, or a killed run did not get to describe it."""
    if any(standing.verdict == "unknown" and standing.name in record.offers for standing in seen.standings):
        return False
    branch, rows = seen.state.facts.branches.get(record.branch), seen.state.ledger.updates
    is_described = all(name in rows and rows[name].offered == each.version for name, each in record.offers.items())
    return not (branch and branch.record and branch.record.offers == record.offers and is_described) or branch.conflicts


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
