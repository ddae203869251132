"""What became of earlier runs. GitHub is the truth about pull requests; the ledger remembers the rest."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from datetime import date, timedelta

from msgspec.structs import replace

from skillgap.errors import InputError, ServiceError
from skillgap.formats.ledger import Proposal, prune, replay
from skillgap.host.github import Pull
from skillgap.layouts.aeon import Aeon
from skillgap.model import BRANCH_PREFIX, Skill
from skillgap.publish.record import Record, read_record
from skillgap.publish.workspace import Workspace


@dataclass(frozen=True)
class Install:
    """An install commit on its way to a pull request and a message."""

    record: Record
    commit: str
    pull: Pull | None = None


def install_key(name: str) -> str:
    """The key of an install's message in the ledger."""
    return BRANCH_PREFIX + name


class History:
    def __init__(self, workspace: Workspace, today: date) -> None:
        self._workspace, self.today = workspace, today
        self._stored = workspace.read_ledger()
        self.ledger = deepcopy(self._stored)
        prune(self.ledger, today)
        self.branches = workspace.branches()
        self.unfinished: dict[str, Install] = {}
        self.blind: str | None = None
        """Why GitHub could not be read. Then nothing may be installed."""
        self._pulls: dict[str, Pull | None] = {}
        self._looked_up: set[str] = set()

    def reconcile(self) -> None:
        """Learn which proposals are open, merged or declined, and which were cut short."""
        proposals = self.ledger.proposals
        moved = (
            name for name, commit in self.branches.items() if commit != getattr(proposals.get(name), "commit", None)
        )
        try:
            for pull in self._workspace.pulls.open() if self._workspace.pulls else ():
                if pull.branch.startswith(BRANCH_PREFIX):
                    self._pulls[pull.branch.removeprefix(BRANCH_PREFIX)] = pull
        except ServiceError as error:
            self.blind = str(error)
        self.look_up({*self._pulls, *moved, *self.open_proposals})

    def look_up(self, names: Iterable[str]) -> None:
        """Also finds a decline that the ledger never saw."""
        try:
            for name in () if self.blind else sorted(set(names) - self._looked_up):
                self._looked_up.add(name)
                if (pulls := self._workspace.pulls) is None:
                    self._learn_locally(name)
                    continue
                if name not in self._pulls:
                    self._pulls[name] = pulls.newest_for(BRANCH_PREFIX + name)
                self._learn(name, self._pulls[name])
        except ServiceError as error:
            self.blind = str(error)

    def _learn(self, name: str, pull: Pull | None) -> None:
        proposals = self.ledger.proposals
        known = proposals.get(name)
        if pull is None:
            if known and known.state == "open":
                del proposals[name]
        elif known and known.pr == pull.number:
            if pull.open or known.state == "open":
                self._note_state(name, known, pull)
        else:
            record, _ = self.record_on(name)
            record = record if record and record.after_pr < pull.number else None
            if record and pull.open:
                self.unfinished[name] = Install(record, self.branches[name], pull)
                return
            query, source = (record.gap.query, record.top[0].skill.origin.name) if record else ("", "")
            self._note_state(name, Proposal("open", self.today, query, source, pull.number, pull.url), pull)
        self._notice_orphan(name)

    def _note_state(self, name: str, proposal: Proposal, pull: Pull) -> None:
        state = "open" if pull.open else "merged" if pull.merged else "declined"
        self.ledger.proposals[name] = replace(proposal, state=state, commit=self.branches.get(name))
        if not pull.open:
            self.ledger.owed.pop(install_key(name), None)
        if pull.closed and proposal.query:
            self.rest(proposal.query, self._workspace.settings.rest_days, since=min(pull.closed, self.today))

    def _learn_locally(self, name: str) -> None:
        known = self.ledger.proposals.get(name)
        if known and known.state == "open" and self.is_installed(name):
            self.ledger.proposals[name] = replace(known, state="merged")
        elif known and known.state == "open" and known.pr is None and name not in self.branches:
            del self.ledger.proposals[name]
        self._notice_orphan(name)

    def _notice_orphan(self, name: str) -> None:
        """A branch of ours that never got its pull request."""
        known = self.ledger.proposals.get(name)
        if not self.is_installed(name) and not (known and known.state in ("open", "declined")):
            record, untouched = self.record_on(name)
            if record and untouched and record.after_pr == self.newest_pr(name):
                self.unfinished[name] = Install(record, self.branches[name])

    def record_on(self, name: str) -> tuple[Record | None, bool]:
        if name not in self.branches or self._workspace.base is None:
            return None, False
        self._workspace.fetch_branch(name)
        return read_record(self._workspace.git, self._workspace.base, self.branches[name], name)

    def newest_pr(self, name: str) -> int:
        return pull.number if (pull := self._pulls.get(name)) else 0

    def is_installed(self, name: str) -> bool:
        return (self._workspace.root / Aeon.skills_folder / name).exists()

    @property
    def open_proposals(self) -> dict[str, Proposal]:
        known = {name: proposal for name, proposal in self.ledger.proposals.items() if proposal.state == "open"}
        return known | {name: Proposal("open", self.today, i.record.gap.query) for name, i in self.unfinished.items()}

    def why_not_search(self, query: str) -> str | None:
        if name := next((name for name, p in self.open_proposals.items() if p.query == query), None):
            return f"waits for a decision on {name}"
        until = self.ledger.resting.get(query)
        return f"rests until {until}" if until and until > self.today else None

    def why_not_propose(self, skill: Skill) -> str | None:
        proposal = self.open_proposals.get(skill.name) or self.ledger.proposals.get(skill.name)
        if proposal is None or proposal.source.lower() not in ("", skill.origin.name.lower()):
            return None
        reasons = {
            "open": f"pending: it is already proposed on {BRANCH_PREFIX}{skill.name}",
            "declined": f"declined: its pull request was closed. `skillgap forget {skill.name}` undoes that",
        }
        return reasons.get(proposal.state)

    def why_not_install(self, skill: Skill, query: str | None) -> str | None:
        """`query` is None where a person asked."""
        waiting = self.open_proposals
        if len(waiting) >= self._workspace.settings.max_open_prs:
            return f"the proposal of {min(waiting)} is still open" if waiting else "max_open_prs is 0"
        for name, proposal in self.ledger.proposals.items():
            if proposal.state == "merged" and proposal.query == query and self.is_installed(name):
                return f"{name} was already installed for this gap"
            if name == skill.name and proposal.state in ("open", "declined"):
                return f"another skill called {name} was proposed before"
        if skill.name in self.branches and not self._is_replaceable(skill.name):
            return f"the branch {BRANCH_PREFIX}{skill.name} has a person's commits, which are never overwritten"
        return None

    def _is_replaceable(self, name: str) -> bool:
        """The branch is still just our commit, or all of it is merged."""
        _, untouched = self.record_on(name)
        return untouched or self._workspace.git.is_ancestor(self.branches[name], self._workspace.base or "HEAD")

    def rest(self, query: str, days: int, since: date | None = None) -> None:
        until = (since or self.today) + timedelta(days=days)
        if until > self.ledger.resting.get(query, self.today):
            self.ledger.resting[query] = until

    def forget(self, wanted: str) -> list[str]:
        """Undo a decline, or a gap's rest and announcements. Returns what was undone."""
        ledger, key, undone = self.ledger, wanted.strip().lower(), []
        queries = {key}
        for name, proposal in (ledger.proposals | self.open_proposals).items():
            if name.lower() == key and proposal.state == "open":
                raise InputError(f"{name} is still pending. Close its pull request or delete its local branch first.")
            if name.lower() == key and proposal.state != "forgotten":
                ledger.proposals[name] = replace(proposal, state="forgotten")
                undone.append(f"that {name} was {proposal.state}")
                queries.add(proposal.query.lower())
        for query in [query for query in ledger.resting if query.lower() in queries]:
            del ledger.resting[query]
            undone.append(f'that "{query}" rests')
        for announced in [k for k, announcement in ledger.announced.items() if announcement.query.lower() == key]:
            undone.append(f'what was announced for "{key}" on {ledger.announced.pop(announced).day}')
        return undone

    def save(self, subject: str, additions: Mapping[str, str]) -> None:
        self._workspace.save(lambda newest: replay(self._stored, self.ledger, newest), additions, subject)
