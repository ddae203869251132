"""What a run decided and did."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any

from skillgap.model.answers import Answer
from skillgap.model.gaps import Gap, Outage
from skillgap.model.skills import Candidate, Skill


@dataclass(frozen=True)
class AdvisorUse:
    url: str
    sent: tuple[dict[str, Any], ...] = ()
    """The body of each request."""
    input_tokens: int = 0
    output_tokens: int = 0
    """As the server counted them."""


class Mode(StrEnum):
    OK_INSTALLED = "SEARCH_SKILL_OK_INSTALLED"
    OK_CANDIDATES = "SEARCH_SKILL_OK_CANDIDATES"
    NO_GAP = "SEARCH_SKILL_NO_GAP"
    EMPTY = "SEARCH_SKILL_EMPTY"
    ERROR = "SEARCH_SKILL_ERROR"


@dataclass(frozen=True)
class Decision:
    mode: Mode
    top: tuple[Candidate, ...] = ()
    held_back: str | None = None
    """Why a candidate that qualified was not installed."""


@dataclass
class RunReport:
    """All that one run saw and did. A failed run still reports how far it came."""

    today: date
    dry_run: bool = False
    mode: Mode = Mode.NO_GAP
    gap: Gap | None = None
    catalogs: dict[str, int | str] = field(default_factory=dict)
    """By label: the number of matches, `ok` or `fail`."""
    top: tuple[Candidate, ...] = ()
    dropped: tuple[Candidate, ...] = ()
    duplicates: tuple[str, ...] = ()
    held_back: str | None = None
    installed: Skill | None = None
    branch: str | None = None
    pr_url: str | None = None
    pr_text: str | None = None
    message: str | None = None
    notified: bool = False
    log: str | None = None
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    """For the log: our own words only."""
    warnings: list[str] = field(default_factory=list)
    """For the terminal and the job summary; these may quote catalogs."""
    gaps: tuple[Gap, ...] = ()
    answers: tuple[Answer, ...] = ()
    advisor: AdvisorUse | None = None
    dashboard: str = ""
    """For the job summary: its address, or its text where no issue holds it."""
    agent_down: Outage | None = None
    declined: tuple[Candidate, ...] = ()
    suggestions: tuple[tuple[str, str], ...] = ()
    """For the project's dependencies: each one's text and next step."""

    def fail(self, cause: str) -> None:
        self.mode = Mode.ERROR
        self.error = f"{self.error} Then: {cause}" if self.error else cause
