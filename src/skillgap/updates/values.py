"""What the steps of `upkeep` hand on: a request, an observation, a plan, an outcome and a report."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Literal

from skillgap.changes.reviewing import Rules
from skillgap.changes.updating.gains import Gains
from skillgap.changes.upstream import Upstream
from skillgap.formats.ledger import Ledger
from skillgap.formats.settings import Settings
from skillgap.model.changes import Record, UpdateState
from skillgap.proposals.state import State
from skillgap.sources.catalog import Catalog
from skillgap.text import one_line, redact

Verdict = Literal["current", "pinned", "newer", "conflict", "blocked", "gone", "unknown"]
ARCHIVED = "its repository is archived"
TROUBLES = ("conflict", "blocked", "gone")

_LONGEST_REASON = 300


@dataclass(frozen=True)
class Request:
    checkout: Path
    today: date
    catalogs: tuple[Catalog, ...] = ()
    dry_run: bool = False
    push: bool = True
    progress: Callable[[str], None] = lambda _: None


def group_name(source: str) -> str:
    """For the branch that a source's skills share. No skill has a plus in its name."""
    return "+".join(["from", *re.findall(r"[a-z0-9_-]+", source.lower()[-100:])])


def as_reason(cause: str) -> str:
    return one_line(redact(cause), _LONGEST_REASON).rstrip(".")


@dataclass(frozen=True)
class Standing:
    """One locked skill beside its source, whatever earlier runs did."""

    name: str
    source: str
    verdict: Verdict
    reason: str = ""
    """In our own words, since it is stored and sent. The same trouble always has the same."""
    details: tuple[str, ...] = ()
    """These may quote the skill."""
    version: str = ""
    """The source's newest, if it is not the installed one."""
    commit: str | None = None
    is_trusted: bool = True
    alarm: str = ""
    unchecked: str = ""
    """Why a service could not tell us all about its source today."""
    gains: Gains | None = None
    """Those of the newest version."""
    will_load: bool = True
    weight: tuple[bool, ...] = ()
    """The greater, the more the update matters."""
    taken_back: bool = False
    """The commit that its open pull request offers is no longer in the source's history."""


@dataclass(frozen=True)
class Observation:
    today: date
    settings: Settings = field(default_factory=Settings)
    stored: Ledger = field(default_factory=Ledger)
    state: State = field(default_factory=lambda: State(Ledger()))
    standings: tuple[Standing, ...] = ()
    upstreams: Mapping[str, Upstream] = field(default_factory=dict)
    """By skill, so that no source is read twice."""
    rules: Rules | None = None
    warnings: tuple[str, ...] = ()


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
class Outcome:
    ledger: Ledger
    texts: Mapping[str, str]
    """By skill: the text of each pull request that was written."""
    details: Mapping[str, tuple[str, ...]]
    """By skill: why its update could not be made."""
    errors: Sequence[str]
    warnings: Sequence[str]


@dataclass(frozen=True)
class SkillReport:
    name: str
    state: UpdateState
    branch: str | None
    pr_url: str | None
    source: str
    commit: str | None
    """The source's newest."""
    reason: str
    details: tuple[str, ...]
    due: date | None
    alarm: str
    pr_text: str | None


@dataclass(frozen=True)
class UpkeepReport:
    today: date
    dry_run: bool = False
    skills: tuple[SkillReport, ...] = ()
    message: str | None = None
    notified: bool = False
    errors: tuple[str, ...] = ()
    """Failures of the job itself."""
    warnings: tuple[str, ...] = ()
    dashboard: str = ""
    """For the job summary: its address, or its text where no issue holds it."""

    def failing(self, cause: str) -> "UpkeepReport":
        return replace(self, errors=(*self.errors, cause))
