"""One place where a skill speaks of something that it may need."""

from dataclasses import dataclass
from enum import Enum, auto

from skillgap.model import SKILL_FILE, NeedKind

# What we call a need that the skill does not name.
SOME_KEY = "api-key"
SOME_ACCOUNT = "account"
SOME_SERVER = "server"
WALLET = "wallet"


class Force(Enum):
    DECLARED = auto()
    """The frontmatter or a manifest lists it."""
    STATED = auto()
    """A sentence or a list of prerequisites demands it."""
    USED = auto()
    """A command or a script relies on it."""
    MENTIONED = auto()
    OFFERED = auto()
    """It appears in an optional step, or as one way of several."""
    WAIVED = auto()
    """A sentence says that the job can be done without it."""
    DECLARED_OPTIONAL = auto()


@dataclass(frozen=True)
class Sighting:
    kind: NeedKind
    name: str
    force: Force
    line: int
    file: str = SKILL_FILE
    alternatives: tuple[str, ...] = ()
    """Other names, any of which would do as well."""
