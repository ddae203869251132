"""What a rule is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from skillgap.model import Severity
from skillgap.scan.passage import Cue, Passage


@dataclass(frozen=True)
class Spot:
    """A place that a rule words itself, because the normalised text no longer shows it."""

    line: int
    excerpt: str


Search = Callable[[Passage], Iterable[int | Spot]]


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    finds: str
    advice: str
    sample: str
    """A SKILL.md that trips the rule."""
    near_miss: str
    """One that does not."""
    search: Search | None = None
    """Yields offsets into the passage. None for a rule that the scanner applies itself."""


def wherever(*cues: Cue) -> Search:
    """The search of a rule that needs only patterns."""
    return lambda passage: (match.start() for match in passage.find(*cues))
