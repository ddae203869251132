"""What one signal comes to."""

from dataclasses import dataclass

from skillgap.model import Evidence, Gap, GapSource, PassedOver
from skillgap.text import one_line

_SUMMARY_LENGTH = 140

Signal = Gap | PassedOver


@dataclass(frozen=True)
class Verdict:
    reason: str
    query: str | None = None
    """None if the signal is no gap."""

    def on(self, source: GapSource, summary: str, evidence: Evidence, skill: str | None = None) -> Signal:
        summary = one_line(summary.replace("**", ""), _SUMMARY_LENGTH)
        if self.query is None:
            return PassedOver(source, summary, evidence, self.reason)
        return Gap(self.query, source, summary, evidence, self.reason, skill)
