"""The advisor's part in a night. What it says can add a suggestion or take an answer away, and nothing else."""

from dataclasses import replace

from msgspec import structs

from skillgap.advisor.consultation import Consultation
from skillgap.advisor.digest import fingerprint, notes_to_show
from skillgap.advisor.judging import as_advised, opinion_on, without
from skillgap.advisor.naming import needs_in, rewordings
from skillgap.answers.finder import LazyFinder
from skillgap.formats.advisor_settings import AdvisorSettings
from skillgap.gaps.digest import read_digest
from skillgap.layouts.layout import Layout
from skillgap.model import Gap, Search
from skillgap.night.plan import plan_for, plan_night
from skillgap.night.values import Observation

_ANY_MODEL = AdvisorSettings(protocol="openai", url="http://localhost", model="none is set")


class NightAdvisor:
    def __init__(self, settings: AdvisorSettings | None, *, rehearse: bool) -> None:
        self._advisor = Consultation(settings or _ANY_MODEL, rehearse=rehearse)
        self._rehearse = rehearse
        self._has_news = True

    def with_needs(self, seen: Observation, layout: Layout, finder: LazyFinder) -> Observation:
        """Its gaps come after those of the rules."""
        if asked := next((gap for gap in seen.gaps if gap.is_asked), None):
            return _with_more(seen, rewordings(asked, self._advisor))
        notes, ledger = notes_to_show(read_digest(layout.root, seen.today, seen.settings)), seen.state.ledger
        self._has_news = any(fingerprint(note) not in ledger.digested for note in notes)
        if not self._has_news and not (self._rehearse and notes):
            return seen
        if not self._has_news:
            self._advisor.notes.append("Nothing in this digest is new, so tonight it would not be sent.")
        if (needs := needs_in(notes, finder().spare_skills(), self._advisor)) is None:
            return seen
        ledger = structs.replace(ledger, digested=ledger.digested | dict.fromkeys(map(fingerprint, notes), seen.today))
        return _with_more(replace(seen, state=replace(seen.state, ledger=ledger)), needs)

    def with_opinion(self, seen: Observation) -> Observation:
        """Only the install that the rules alone chose can stay. Any other gap that has one waits for its night."""
        by_rules = plan_night(replace(seen, searches=tuple(s for s in seen.searches if s.gap.may_install)))
        winner = by_rules.gap if by_rules.install else None
        searches = [
            _as_vetoed_before(s, seen) for s in seen.searches if s.gap == winner or not plan_for(seen, s).install
        ]
        if self._has_news:
            news = [search for search in searches if plan_for(seen, search).is_news]
            searches = as_advised(searches, opinion_on(news, self._advisor))
        advisor = self._advisor
        return replace(
            seen,
            searches=tuple(searches),
            advisor=advisor.use,
            notes=(*seen.notes, *advisor.notes),
            warnings=(*seen.warnings, *advisor.warnings),
        )


def _with_more(seen: Observation, gaps: list[Gap]) -> Observation:
    known = {gap.query.lower() for gap in seen.gaps}
    return replace(seen, gaps=(*seen.gaps, *(gap for gap in gaps if gap.query not in known)))


def _as_vetoed_before(search: Search, seen: Observation) -> Search:
    """A veto lasts, or the answer would get through on the next night that makes no call."""
    known = None if search.gap.is_asked else seen.state.ledger.gaps.get(search.gap.query)
    return without(search, set(known.vetoed)) if known else search
