"""One thing that one run said about one need."""

from dataclasses import dataclass
from enum import IntEnum

from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.model import Evidence, Symptom


class Harm(IntEnum):
    NONE = 0
    """It worked. This ends the trouble that was reported before."""
    MILD = 1
    """The run did its job in another way, or had little to show."""
    PLAIN = 2
    """A part of the run failed."""
    FATAL = 3
    """The run could not do its job."""


@dataclass(frozen=True)
class Remark:
    query: str
    symptom: Symptom
    harm: Harm
    block: LogBlock
    entry: LogEntry
    sentence: str
    """The part of the entry that says it."""
    skill: str | None
    """The skill that has the trouble. None if it is the whole agent's, or if the entry does not say."""
    secret: str | None = None
    what: str = ""
    """The trouble in words that follow the skill's name, where the symptom does not say enough."""
    is_measured: bool = False
    """It comes from a status or a footer, which the skill writes in every run, and not from prose."""
    is_lasting: bool = False
    """It will not pass by itself, as with a permission that is refused, so one run is proof enough."""

    @property
    def is_a_cause(self) -> bool:
        """Whether it can explain why its run ended badly."""
        return self.symptom in ("source", "secret", "no-pull-request") and self.harm is not Harm.NONE

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.block.file, self.entry.line)
