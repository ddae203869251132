"""What can be done about a gap, and what a run decided and did."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any, Literal

from skillgap.model.gaps import Gap, Outage
from skillgap.model.skills import BEST_FIT, Candidate, Skill

AnswerKind = Literal["enable", "key", "upstream", "update", "install"]


@dataclass(frozen=True)
class Answer:
    """One thing that the operator can do about a gap."""

    kind: AnswerKind
    query: str
    skill: str | None
    source: str | None
    """None for a skill of the operator's own."""
    reason: str
    """In our own words: it may be stored in `memory/`."""
    next_step: str
    """Safe to show as it is, so that its commands can be pasted."""
    secret: str | None = None
    fit: int = BEST_FIT
    description: str = ""
    candidate: Candidate | None = None
    """The skill as it was judged, if it comes from a catalog."""
    relevance: float = 0
    """The chance that the skill does the job."""

    @property
    def headline(self) -> str:
        return headline(self.kind, self.skill, self.source, self.secret)

    @property
    def subject(self) -> str:
        """What makes two answers the same news."""
        return f"{self.kind} {self.secret or self.skill}" + (f" from {self.source}" if self.kind == "install" else "")


def headline(kind: AnswerKind, skill: str | None, source: str | None, secret: str | None) -> str:
    """An answer in a few words."""
    return {
        "enable": f"Switch on {skill}",
        "key": f"Set the secret {secret}" + (f" for {skill}" if skill else ""),
        "upstream": f"Add {skill} from {source}",
        "update": f"Update {skill} from {source}",
        "install": f"Install {skill} from {source}",
    }[kind]


@dataclass(frozen=True)
class Search:
    """What the repository, upstream and the catalogs have for one gap."""

    gap: Gap
    candidates: tuple[Candidate, ...] = ()
    catalogs: Mapping[str, int | str] = field(default_factory=dict)
    """By label: the number of matches, `ok` or `fail`."""
    partial: bool = False
    """A catalog could not be read, or not to the end."""
    awaits_directories: bool = False
    """Other gaps had tonight's turns at skills.sh and npx."""
    outage: str | None = None
    """Why finding nothing must not be read as "no results"."""
    answers: tuple[Answer, ...] = ()
    """Best first."""
    covered_by: str | None = None
    """An own skill that is switched on, works, and does this job."""
    held_back: str | None = None
    """Why nothing may be installed, whatever comes first."""
    vetoed: tuple[str, ...] = ()
    """The subjects of the answers that the advisor took out."""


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
