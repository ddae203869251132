"""A change on its way to a pull request."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from skillgap.model.gaps import Gap
from skillgap.model.skills import Candidate, Finding, SkillFile

ChangeKind = Literal["install", "request", "update"]
"""A request is an install that a person asked for by name."""
UpdateState = Literal[
    "current",
    "pinned",
    "waiting",
    "queued",
    "proposed",
    "pending",
    "declined",
    "conflict",
    "blocked",
    "gone",
    "unknown",
]
BRANCH_PREFIXES: dict[ChangeKind, str] = {
    "install": "search-skill/",
    "request": "skill-request/",
    "update": "skill-update/",
}


def branch_of(kind: ChangeKind, name: str) -> str:
    return BRANCH_PREFIXES[kind] + name


def kind_of(branch: str) -> ChangeKind | None:
    """None for a branch that is not ours."""
    return next((kind for kind, prefix in BRANCH_PREFIXES.items() if branch.startswith(prefix)), None)


def adds_a_skill(branch: str) -> bool:
    return kind_of(branch) in ("install", "request")


def branches_adding(name: str) -> tuple[str, ...]:
    """Each branch on which the skill of that name may have been proposed."""
    return branch_of("install", name), branch_of("request", name)


def skill_on(branch: str) -> str:
    return branch.partition("/")[2]


@dataclass(frozen=True)
class Offer:
    """The version that an update proposes."""

    version: str
    """The digest of its files."""
    commit: str | None
    first_seen: date
    restless_since: date | None = None
    """Set if it is proposed without having stood still."""


@dataclass(frozen=True)
class Record:
    """What a change's commit says of it, so that a later run can finish or rebuild it."""

    kind: ChangeKind
    name: str
    """The skill, or else the group."""
    source: str
    after_pr: int = 0
    """The newest pull request that this branch name had before. If it is still the newest, ours is missing."""
    gap: Gap | None = None
    top: tuple[Candidate, ...] = ()
    catalogs: dict[str, int | str] = field(default_factory=dict)
    offer: Offer | None = None
    """For the update of one skill."""
    broken_commands: tuple[str, ...] = ()
    """The `after_install` commands that were left out, since they fail on the base."""
    group: dict[str, Offer] = field(default_factory=dict)
    """For the update of several skills of one source, by their names."""

    @property
    def branch(self) -> str:
        return branch_of(self.kind, self.name)

    @property
    def offers(self) -> dict[str, Offer]:
        """By skill, for an update of one or of several."""
        return {self.name: self.offer} if self.offer else self.group

    @property
    def query(self) -> str:
        return self.gap.query if self.gap else ""


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


@dataclass(frozen=True)
class Review:
    """The verdict on an install branch, and the skill as that branch has it."""

    checks: tuple[Check, ...]
    files: tuple[SkillFile, ...] = ()
    findings: tuple[Finding, ...] = ()
    left_out: tuple[str, ...] = ()
    """A sentence for each file of its source that does not come with the skill."""
    broken_commands: tuple[str, ...] = ()
    """As in the branch's record."""

    @property
    def failed(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if not check.passed)
