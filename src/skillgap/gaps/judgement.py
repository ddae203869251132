"""What one signal comes to."""

from typing import NamedTuple

from skillgap.model.gaps import Evidence, Gap, GapSource, PassedOver, Symptom
from skillgap.text import one_line

_PASSED_OVER_LENGTH = 140
LONGEST_QUOTE = 160
"""In a summary, which is the first line of a message."""

Signal = Gap | PassedOver


class Judgement(NamedTuple):
    reason: str
    query: str | None = None
    """None if the signal is no gap."""
    symptom: Symptom = "wish"
    secret: str | None = None
    is_strong: bool = True
    sentence: str = ""
    """The one that says it, where a longer text was judged."""

    def on(
        self,
        source: GapSource,
        summary: str,
        evidence: Evidence,
        *,
        skill: str | None = None,
        quotes: tuple[str, ...] = (),
        days: int = 0,
    ) -> Signal:
        """A gap's summary and quotes reach the operator in a message, so they are never cut."""
        if self.query is None:
            return PassedOver(source, _plain(summary, _PASSED_OVER_LENGTH), evidence, self.reason)
        return Gap(
            query=self.query,
            source=source,
            summary=_plain(summary),
            evidence=evidence,
            reason=self.reason,
            skill=skill,
            symptom=self.symptom,
            secret=self.secret,
            quotes=tuple(map(_plain, quotes)),
            days=days,
            may_install=self.is_strong,
        )


def _plain(text: str, limit: int | None = None) -> str:
    return one_line(text.replace("**", ""), limit)
