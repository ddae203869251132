"""One place where a skill speaks of something that it may need."""

from dataclasses import dataclass
from enum import IntEnum, auto

from skillgap.model import SKILL_FILE, NeedKind

# What we call a need that the skill does not name.
SOME_KEY = "api-key"
SOME_ACCOUNT = "account"
SOME_SERVER = "server"
PAID_PLAN = "plan"
WALLET = "wallet"
IMAGE_MODEL = "image-model"


class Strength(IntEnum):
    """How a clue bears on the need. The first in this order is the one that a need cites."""

    DECLARED = auto()
    """The frontmatter or a manifest lists it."""
    DECLARED_OPTIONAL = auto()
    LISTED = auto()
    """It stands among the prerequisites, or the description names it as the means."""
    STATED = auto()
    """A sentence demands it."""
    USED = auto()
    """A command or a step relies on it."""
    WAIVED = auto()
    """A sentence says that the job can be done without it."""
    OFFERED = auto()
    """It appears in an optional step, or as one way of several."""
    MENTIONED = auto()

    def for_all_that_follows(self) -> "Strength":
        """For a step that is shown once and that the rest depends on, such as a login."""
        return Strength.STATED if self is Strength.USED else self


@dataclass(frozen=True)
class Clue:
    kind: NeedKind
    name: str
    strength: Strength
    line: int
    file: str = SKILL_FILE
    alternatives: tuple[str, ...] = ()
    """Other names, any of which would do as well."""
