"""What the commands that propose share: a request, and the ledger from its reading to its saving."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from skillgap.errors import explain
from skillgap.host.deadline import time_limit
from skillgap.model.changes import ChangeKind, Record
from skillgap.proposals.state import Facts, State, reconcile
from skillgap.proposals.survey import Survey
from skillgap.proposals.workspace import Workspace
from skillgap.sources.catalog import Catalog

SAVE_SECONDS = 120


@dataclass(frozen=True)
class Request:
    checkout: Path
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
        self.stored = self.ledger = workspace.read_ledger()
        self.facts = Facts()
        self.unfinished: dict[str, Record] = {}
        self.notes: list[str] = []
        """For the log: our own words only."""
        self.warnings: list[str] = []
        """For the terminal and the job summary; these may quote catalogs."""

    @property
    def state(self) -> State:
        return State(self.ledger, self.facts, self.unfinished)

    def survey(self, kind: ChangeKind = "install", also: Iterable[str] = ()) -> None:
        """Asks afresh what became of the branches of that kind, and of those in `also`."""
        self._survey = Survey(self.workspace, self.ledger, kind)
        self.unfinished = dict(self.look_up(also).unfinished)

    def look_up(self, branches: Iterable[str]) -> State:
        """Adds branches to the last survey. That also finds a decline which the ledger never saw."""
        self._survey.look_up(branches)
        state = reconcile(self.ledger, self._survey.facts, self.today, self.settings.rest_days)
        self.ledger, self.facts = state.ledger, state.facts
        return state

    def save(self, subject: str) -> None:
        with time_limit(SAVE_SECONDS):
            self.workspace.save((self.stored, self.ledger), {}, subject)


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
