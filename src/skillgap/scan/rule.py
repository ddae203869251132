"""What a rule is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from skillgap.model import Severity
from skillgap.scan.scanned_text import ScannedText, WordPattern


@dataclass(frozen=True)
class Excerpt:
    """A place that a rule words itself, because the normalised text no longer shows it."""

    line: int
    text: str


Search = Callable[[ScannedText], Iterable[int | Excerpt]]


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    finds: str
    advice: str
    sample: str = ""
    """A SKILL.md that trips the rule."""
    near_miss: str = ""
    """One that does not."""
    search: Search | None = None
    """Yields offsets into the text. None for a rule that the scanner applies itself."""


def matching(*patterns: WordPattern) -> Search:
    """The search of a rule that needs only patterns."""
    return lambda scanned: (match.start() for match in scanned.find(*patterns))
