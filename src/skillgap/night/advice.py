"""The advisor's part in a night. What it says can add a suggestion or take an answer away, and nothing else."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from skillgap.advisor.consultation import Consultation
from skillgap.advisor.digest import fingerprint, notes_to_show
from skillgap.advisor.judging import opinion_on, without
from skillgap.advisor.naming import needs_in, rewordings
from skillgap.answers.finder import LazyFinder
from skillgap.formats.advisor_settings import AdvisorSettings
from skillgap.formats.ledger import Ledger
from skillgap.gaps.digest import read_digest
from skillgap.gaps.report import as_the_rules_see_it
from skillgap.judge.decision import decide_mode, top_three
from skillgap.layouts.layout import Layout
from skillgap.model.answers import Search
from skillgap.model.gaps import Gap
from skillgap.model.runs import Mode
from skillgap.night.policy import when_said
from skillgap.night.values import Observation

_ANY_MODEL = AdvisorSettings(protocol="openai", url="http://localhost", model="none is set")


class NightAdvisor:
    """Asks while observing. The plan decides what comes of its opinion."""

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
        return _with_more(
            replace(seen, state=replace(seen.state, ledger=ledger)), list(filter(None, map(as_the_rules_see_it, needs)))
        )

    def with_opinion(self, seen: Observation) -> Observation:
        advisor, searches = self._advisor, less_earlier_vetoes(seen.searches, seen.state.ledger)
        opinion = opinion_on([search for search in searches if self._has_news and _is_unheard(search, seen)], advisor)
        notes, warnings = (*seen.notes, *advisor.notes), (*seen.warnings, *advisor.warnings)
        return replace(seen, opinion=opinion, advisor=advisor.use, notes=notes, warnings=warnings)


def _with_more(seen: Observation, gaps: list[Gap]) -> Observation:
    known = {gap.query.lower() for gap in seen.gaps}
    return replace(seen, gaps=(*seen.gaps, *(gap for gap in gaps if gap.query not in known)))


def _is_unheard(search: Search, seen: Observation) -> bool:
    if not search.answers or search.gap.is_asked or decide_mode(search).mode is Mode.OK_INSTALLED:
        return bool(search.answers)
    return not when_said(seen.state.ledger, search.answers[0], top_three(search.candidates), seen.today)


def less_earlier_vetoes(searches: Sequence[Search], ledger: Ledger) -> list[Search]:
    """A veto lasts, or the answer would get through on the next night that makes no call."""
    vetoed = {query: set(known.vetoed) for query, known in ledger.gaps.items()}
    return [s if s.gap.is_asked else without(s, vetoed.get(s.gap.query, set())) for s in searches]
