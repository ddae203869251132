"""The advisor's part in a night. What it says can add a suggestion or take an answer away, and nothing else."""

from collections.abc import Sequence

from msgspec import structs

from skillgap.advisor.consultation import Consultation
from skillgap.advisor.digest import key_of, notes_to_show, read_digest
from skillgap.advisor.judging import Opinion, opinion_on, without
from skillgap.advisor.naming import needs_in, rewordings
from skillgap.answers.finder import LazyFinder
from skillgap.formats.ledger import Ledger
from skillgap.formats.settings import AdvisorSettings
from skillgap.gaps.report import as_the_rules_see_it
from skillgap.judge.decision import decide_mode, top_three
from skillgap.model.answers import Search
from skillgap.model.gaps import Gap
from skillgap.model.runs import AdvisorUse, Mode
from skillgap.night.policy import when_said
from skillgap.proposals.job import Job

_ANY_MODEL = AdvisorSettings(protocol="openai", url="http://localhost", model="none is set")


class NightAdvisor:
    """Asks while observing. The plan decides what comes of its opinion."""

    def __init__(self, job: Job) -> None:
        self._job, self._advisor = job, Consultation(job.settings.advisor or _ANY_MODEL, rehearse=job.request.rehearse)
        self._has_news = True

    def further_gaps(self, gaps: Sequence[Gap], finder: LazyFinder) -> tuple[Gap, ...]:
        asked = next((gap for gap in gaps if gap.is_asked), None)
        named = rewordings(asked, self._advisor) if asked else self._needs_in_the_notes(finder)
        known = {gap.query.lower() for gap in gaps}
        return tuple(gap for gap in named if gap.query not in known)

    def _needs_in_the_notes(self, finder: LazyFinder) -> list[Gap]:
        job = self._job
        notes = notes_to_show(read_digest(job.workspace.root, job.today, job.settings))
        self._has_news = any(key_of(note) not in job.ledger.digested for note in notes)
        if not self._has_news and not (job.request.rehearse and notes):
            return []
        if not self._has_news:
            job.notes.append("Nothing in this digest is new, so tonight it would not be sent.")
        if (needs := needs_in(notes, finder().spare_skills(), self._advisor)) is None:
            return []
        digested = job.ledger.digested | dict.fromkeys(map(key_of, notes), job.today)
        job.ledger = structs.replace(job.ledger, digested=digested)
        return list(filter(None, map(as_the_rules_see_it, needs)))

    def opinion(self, searches: Sequence[Search]) -> tuple[Opinion, AdvisorUse]:
        job, advisor = self._job, self._advisor
        unheard = [search for search in less_earlier_vetoes(searches, job.ledger) if _is_unheard(search, job)]
        opinion = opinion_on(unheard if self._has_news else [], advisor)
        job.notes += advisor.notes
        job.warnings += advisor.warnings
        return opinion, advisor.use


def _is_unheard(search: Search, job: Job) -> bool:
    if not search.answers or search.gap.is_asked or decide_mode(search).mode is Mode.OK_INSTALLED:
        return bool(search.answers)
    return not when_said(job.ledger, search.answers[0], top_three(search.candidates), job.today)


def less_earlier_vetoes(searches: Sequence[Search], ledger: Ledger) -> list[Search]:
    """A veto lasts, or the answer would get through on the next night that makes no call."""
    vetoed = {query: set(known.vetoed) for query, known in ledger.gaps.items()}
    return [s if s.gap.is_asked else without(s, vetoed.get(s.gap.query, set())) for s in searches]
