"""What the steps of a night hand on: a request, an observation, a plan and an outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from skillgap.formats.ledger import Ledger
from skillgap.formats.settings import Settings
from skillgap.model.answers import Answer, Search
from skillgap.model.changes import Record, Review
from skillgap.model.gaps import Gap
from skillgap.model.runs import AdvisorUse, Mode
from skillgap.model.skills import Candidate, Skill
from skillgap.proposals.state import State
from skillgap.sources.catalog import Catalog
from skillgap.sources.source import Source

if TYPE_CHECKING:
    from skillgap.advisor.judging import Opinion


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


@dataclass(frozen=True)
class Observation:
    today: date
    settings: Settings = field(default_factory=Settings)
    stored: Ledger | None = None
    """The ledger as it was read. None if the night did not get that far; then it is left exactly as it is."""
    state: State = field(default_factory=lambda: State(Ledger()))
    gaps: tuple[Gap, ...] = ()
    has_every_gap: bool = False
    """Every source was read, so a gap that is not here has closed."""
    unclear_issues: tuple[int, ...] = ()
    """Labelled GitHub issues that name no capability."""
    searches: tuple[Search, ...] = ()
    """One for each gap that was due, in the order of `gaps`."""
    resumable: Mapping[str, Review] = field(default_factory=dict)
    """The review of each unfinished branch that may be finished tonight."""
    scanned: Mapping[Skill, Review] = field(default_factory=dict)
    """The files and findings of each candidate that could lead."""
    sources: Mapping[str, Source] = field(default_factory=dict)
    advisor: AdvisorUse | None = None
    opinion: "Opinion | None" = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    mode: Mode = Mode.NO_GAP
    gap: Gap | None = None
    catalogs: Mapping[str, int | str] = field(default_factory=dict)
    top: tuple[Candidate, ...] = ()
    dropped: tuple[Candidate, ...] = ()
    duplicates: tuple[str, ...] = ()
    held_back: str | None = None
    answers: tuple[Answer, ...] = ()
    """As the message shows them. Those after the first may be for other gaps."""
    declined: tuple[Candidate, ...] = ()
    """Those that fit what a person asked for, but were turned down before."""
    install: Record | None = None
    is_news: bool = False
    """The operator has not heard this yet."""
    rebuild: tuple[Record, ...] = ()
    """Our own branches that have come into conflict."""
    ledger: Ledger | None = None
    """What to remember if all goes as planned."""
    error: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    ledger: Ledger | None = None
    proposed: bool = False
    pr_url: str | None = None
    pr_text: str | None = None
    held_back: str | None = None
    """Why the planned install could not be made."""
    error: str | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
