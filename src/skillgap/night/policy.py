"""The rules on what may be searched, proposed and installed, given what earlier runs did."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from skillgap.formats.ledger import Ledger
from skillgap.host.cache import fingerprint
from skillgap.model.answers import Answer, Search
from skillgap.model.changes import branch_of, branches_adding, kind_of, skill_on
from skillgap.model.gaps import Gap
from skillgap.model.skills import Candidate, Skill
from skillgap.proposals.state import State

DIRECTORY_QUERIES = 3
SAME_ANSWER_DAYS = 30
PATIENCE = 2
"""After this many failed attempts, or one refusal, a gap lets the others go first."""


def why_not_search(state: State, query: str) -> str | None:
    if branch := next((branch for branch, waiting in state.pending.items() if waiting == query), None):
        return f"waits for a decision on {skill_on(branch)}"
    until = state.ledger.resting.get(query)
    return f"rests until {until}" if until else None


def woken(ledger: Ledger, gaps: Sequence[Gap]) -> Ledger:
    """A maintainer's new issue is searched for at once, even if its query rests."""
    known = {number for gap in ledger.gaps.values() for number in gap.issues}
    return ledger.without_rest([gap.query for gap in gaps if gap.is_requested and not known.issuperset(gap.issues)])


def goes_last(ledger: Ledger, query: str) -> bool:
    return query in ledger.gaps and ledger.gaps[query].failures >= PATIENCE


def for_the_directories(ledger: Ledger, gaps: Sequence[Gap]) -> list[str]:
    """The few queries that go to skills.sh and npx tonight: those that have waited longest."""

    def last_asked(query: str) -> date:
        return (ledger.gaps[query].asked if query in ledger.gaps else None) or date.min

    return sorted((gap.query for gap in gaps if gap.takes_another_skill), key=last_asked)[:DIRECTORY_QUERIES]


def without_proposed(state: State, search: Search) -> Search:
    """Drops the candidates that are pending or declined. Another source's skill of the same name is neither."""

    def judged(candidate: Candidate) -> Candidate:
        name, source = candidate.skill.name, candidate.skill.origin.name.lower()
        for branch in () if candidate.drop else branches_adding(name):
            proposal = state.ledger.proposals.get(branch)
            if proposal and proposal.source.lower() not in ("", source):
                continue
            if branch in state.pending:
                return candidate.dropping("pending", f"pending: it is already proposed on {branch}")
            if proposal and proposal.state == "declined":
                reason = f"declined: its pull request was closed or reverted. `skillgap forget {name}` undoes that"
                return candidate.dropping("declined", reason)
        return candidate

    return replace(search, candidates=tuple(map(judged, search.candidates)))


def when_said(ledger: Ledger, best: Answer, top: Sequence[Candidate], today: date) -> date | None:
    """A gap is news only if its best answer is. What was said lately for another gap is no news either."""
    for key, announcement in ledger.announced.items():
        is_recent = (today - announcement.day).days <= SAME_ANSWER_DAYS
        queries = [query for query, subject in announcement.said if subject == best.subject]
        if best.query in queries or (queries and is_recent):
            return announcement.day
        if best.kind == "install" and key == candidates_key(best.query, top):
            return announcement.day
    return None


def answers_key(answers: Sequence[Answer]) -> str:
    return fingerprint([(answer.query.lower(), answer.subject) for answer in answers])


def candidates_key(query: str, candidates: Sequence[Candidate]) -> str:
    """The key under which a ledger of version 1 holds a list of candidates."""
    skills = sorted((candidate.skill.origin.name.lower(), candidate.skill.path) for candidate in candidates)
    return fingerprint((query.lower(), skills))


def why_no_room(state: State, max_open_prs: int) -> str | None:
    open_ones = [name for name, proposal in state.ledger.proposals.items() if proposal.state == "open"]
    open_ones += [name for name in state.unfinished if state.facts.open_pull(name)]
    waiting = [name for name in open_ones if kind_of(name) == "install"]
    if len(waiting) < max_open_prs:
        return None
    return f"the proposal of {skill_on(min(waiting))} is still open" if waiting else "max_open_prs is 0"


def why_not_install(state: State, skill: Skill, gap: Gap) -> str | None:
    branch = branch_of("install", skill.name)
    for name, proposal in state.ledger.proposals.items():
        if proposal.state == "merged" and proposal.query == gap.query and not gap.is_asked:
            return f"{skill_on(name)} was already installed for this gap"
        if name in branches_adding(skill.name) and proposal.state in ("open", "declined"):
            return f"another skill called {skill.name} was proposed before"
    if not state.facts.is_ours(branch):
        return f"the branch {branch} has a person's commits, which are never overwritten"
    return None
