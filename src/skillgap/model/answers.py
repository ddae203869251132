"""What can be done about a gap."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from skillgap.model.gaps import Gap
from skillgap.model.skills import BEST_FIT, Candidate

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
