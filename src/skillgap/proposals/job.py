"""What the commands that propose share: a request, and the ledger from its reading to its saving."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from skillgap.errors import ServiceError, explain
from skillgap.formats.ledger import Ledger, substance
from skillgap.host.deadline import time_limit
from skillgap.host.github import Pull
from skillgap.model.changes import ChangeKind, Record, kind_of
from skillgap.proposals.branch import read_branch
from skillgap.proposals.state import Facts, State, in_doubt, is_settled, reconcile
from skillgap.proposals.workspace import Workspace, open_workspace
from skillgap.sources.catalog import Catalog

SAVE_SECONDS = 120


@dataclass(frozen=True)
class Request:
    """Its names are those of the command line's options."""

    repo: Path
    today: date
    query: str = ""
    catalogs: tuple[Catalog, ...] = ()
    dry_run: bool = False
    push: bool = True
    progress: Callable[[str], None] = lambda _: None
    rehearse: bool = False
    """Record what the advisor would be sent, and send it nothing."""


class Job:
    """Each step notes in `ledger` what it has learnt or done. `stored` stays as it was read."""

    def __init__(self, request: Request, workspace: Workspace) -> None:
        self.request, self.today, self.dry_run = request, request.today, request.dry_run
        self.workspace, self.settings = workspace, workspace.settings
        self.facts = Facts()
        self.unfinished: dict[str, Record] = {}
        self._are_open: dict[str, Pull] = {}
        self._tips: dict[str, str] = {}
        self.notes: list[str] = []
        """For the log: our own words only."""
        self.warnings: list[str] = []
        """For the terminal and the job summary; these may quote catalogs."""

    @cached_property
    def stored(self) -> Ledger:
        return self.workspace.read_ledger()

    @cached_property
    def ledger(self) -> Ledger:
        return self.stored

    @property
    def state(self) -> State:
        return State(self.ledger, self.facts, self.unfinished)

    def survey(self, kinds: Collection[ChangeKind] = ("install", "request"), also: Iterable[str] = ()) -> None:
        """Asks afresh about each branch of these kinds on which the ledger may be behind, and about those in `also`."""
        workspace, ledger = self.workspace, self.ledger
        installed = frozenset(folder.name for folder in workspace.layout.skill_folders() if folder.exists())
        self.facts, self._tips = Facts(workspace.pulls is not None, installed=installed), workspace.branches()
        try:
            self._are_open = {pull.branch: pull for pull in workspace.pulls.open()} if workspace.pulls else {}
        except ServiceError as error:
            self.facts.failure = str(error)
        doubtful = (*self._are_open, *in_doubt(ledger, self._tips, installed))
        self.unfinished = self.look_up([*(name for name in doubtful if kind_of(name) in kinds), *also]).unfinished

    def look_up(self, branches: Iterable[str]) -> State:
        """Adds branches to the last survey, each once. That also finds a decline which the ledger never saw."""
        try:
            for name in () if self.facts.failure else sorted(set(branches) - self.facts.pulls.keys()):
                self._look_up(name)
        except ServiceError as error:
            self.facts.failure = str(error)
        state = reconcile(self.ledger, self.facts, self.today, self.settings.rest_days)
        self.ledger = state.ledger
        return state

    def _look_up(self, name: str) -> None:
        workspace = self.workspace
        pull = self._are_open.get(name) or (workspace.pulls.newest_for(name) if workspace.pulls else None)
        is_turned_down = pull and not (pull.open or pull.merged or pull.withdrawn)
        if workspace.pulls and pull and is_turned_down and not is_settled(self.ledger.proposals.get(name), pull):
            pull = replace(pull, lapsed=workspace.pulls.has_lapsed(pull.number))
        if name in self._tips and workspace.base:
            workspace.fetch_branch(name)
            branch = read_branch(workspace.git, workspace.base, name, self._tips[name])
            is_astray = pull and pull.open and pull.base != workspace.default_branch
            self.facts.branches[name] = replace(branch, conflicts=True) if is_astray else branch
        self.facts.pulls[name] = pull

    @property
    def is_worth_saving(self) -> bool:
        """Where the log has a branch of its own, a day that only moved dates commits nothing."""
        if self.workspace.layout.log_branch:
            return substance(self.stored, self.today) != substance(self.ledger, self.today)
        return self.stored != self.ledger

    @time_limit(SAVE_SECONDS)
    def save(self, subject: str, additions: Mapping[str, str] | None = None, *, with_ledger: bool = True) -> None:
        """The ledger, and each text at the end of its file, in one commit."""
        self.workspace.save((self.stored, self.ledger) if with_ledger else None, additions or {}, subject)


@contextmanager
def open_job(request: Request) -> Iterator[Job]:
    with open_workspace(request.repo, push=request.push, read_only=request.dry_run) as workspace:
        yield Job(request, workspace)


def cause_of(error: Exception) -> str:
    logging.getLogger(__name__).debug("a step failed", exc_info=error)
    return explain(error)


@contextmanager
def noting_failure(note: Callable[[str], None]) -> Iterator[None]:
    """Any failure of the block goes to `note`, so that the steps after it still run."""
    try:
        yield
    except Exception as error:
        note(cause_of(error))
