"""From gaps to answers: the part of a run that `find` shares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from skillgap.answers.examiner import Examiner
from skillgap.answers.kinds import (
    could_answer,
    covering_skill,
    keys_for_the_trouble,
    published_answer,
    switched_off_answers,
    update_answer,
)
from skillgap.answers.repository import Repository, scripts_lacking
from skillgap.catalogs import CATALOG_SECONDS, Found, catalog_search
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.settings import OWN_CATALOG, Settings
from skillgap.host.deadline import time_limit
from skillgap.index.index import open_index
from skillgap.index.sources import Progress
from skillgap.judge.decision import in_order, qualifies
from skillgap.judge.fit.matcher import Ranking
from skillgap.layouts.installed import as_installed_in
from skillgap.layouts.layout import Layout
from skillgap.model.answers import Answer, Search
from skillgap.model.gaps import Gap
from skillgap.model.skills import LOWEST_USEFUL_FIT, Candidate, Fit, Skill
from skillgap.sources.catalog import Catalog
from skillgap.sources.source import Source
from skillgap.text import one_line, redact

MAX_QUERY_LENGTH = 200
MOST_CONFIRMED = 12


def clean_query(text: str) -> str:
    query = one_line(redact(text))
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than {MAX_QUERY_LENGTH} characters. Name a capability in a few words.")
    return query


class Finder:
    """Reads the catalogs once, however many gaps it is asked about. `search` comes first, then `complete`."""

    def __init__(
        self,
        layout: Layout,
        settings: Settings,
        chosen: tuple[Catalog, ...],
        checkout: Path,
        today: date,
        scans: bool,
        progress: Progress | None = None,
    ) -> None:
        self._repository = Repository(layout, settings, today)
        self._catalogs, self.found = catalog_search(settings, chosen, checkout, installs=scans), Found()
        self._index = None if chosen else open_index(settings, today, progress)
        self._checkout, self._installs = checkout, scans
        self.examiner = Examiner(self._repository, scans=scans)
        self.ranking = Ranking(settings)

    def spare_skills(self) -> dict[str, list[Skill]]:
        """Those that cost least to get: the repository's own that are `off`, and those that only `upstream` has."""
        self.found, repository = self._catalogs.search([]), self._repository
        installed, upstream = repository.installed, self._upstream
        off = [own.skill for own in installed.skills if own.name.lower() not in repository.activity.switched_on]
        return {"off": off, "upstream": [s for s in (upstream.skills if upstream else ()) if not installed.has(s)]}

    def search(self, gaps: Sequence[Gap], for_directories: Sequence[str], troubled: Iterable[str] = ()) -> list[Search]:
        """The repository's own answers, and the published skills as their listings leave them."""
        is_typed = any(gap.is_asked for gap in gaps)
        self.found = self._catalogs.search(for_directories, lambda: is_typed or self._is_public())
        published, in_trouble = self.found.skills, {name.lower() for name in troubled}
        return [self._search(gap, published, in_trouble) for gap in gaps]

    def _is_public(self) -> bool:
        # Imported here, as a typed query does without it.
        from skillgap.host.github import is_public_checkout

        return is_public_checkout(self._checkout)

    def _search(self, gap: Gap, published: Sequence[Skill], troubled: set[str]) -> Search:
        repository = self._repository
        answers = [*keys_for_the_trouble(gap, repository), *self._update(gap)]
        if not gap.takes_another_skill:
            return Search(gap, answers=tuple(answers))
        own_fits = self.ranking.rank([own.skill for own in repository.installed.skills], gap.query)
        covered_by = covering_skill(own_fits, troubled, repository)
        answers += switched_off_answers(gap, own_fits, covered_by, repository)
        fits = dict([*self.ranking.rank(published, gap.query), *self._from_index(gap)])
        skills = ((as_installed_in(repository.layout, skill), fit) for skill, fit in fits.items())
        candidates = tuple(self.examiner.listed(skill, fit, gap, covered_by) for skill, fit in skills)
        return Search(gap, candidates, answers=tuple(answers), covered_by=covered_by)

    def _from_index(self, gap: Gap) -> list[tuple[Skill, Fit]]:
        """The index only suggests. What may be installed, or be trusted on a stranger's word, is read anew."""
        if self._index is None:
            return []
        trust, doubts_trust = self._repository.trust, bool(self._index.publisher)
        shortlist = self.found.shortlist(self._index, *self.ranking.phrases(gap.query), trust)
        fits = self.ranking.rank(shortlist, gap.query)
        doubted = [s for s, _ in fits if self._installs or (doubts_trust and s.origin.name in trust)]
        worth_it = [skill for skill, fit in fits if skill in doubted and fit.score >= gap.lowest_fit]
        worth_it.sort(key=lambda skill: skill.origin.name not in trust)
        confirmed = self.ranking.rank(self.found.confirm(worth_it[:MOST_CONFIRMED]), gap.query) if worth_it else []
        return [*confirmed, *(pair for pair in fits if pair[0] not in doubted)]

    def complete(self, search: Search) -> Search:
        """The rest of the gates, and the answers that the published skills give."""
        gap, found = search.gap, self.found
        candidates = self.examiner.judged(search.candidates, gap, found)
        asks_directories = self._catalogs.has_directories and gap.takes_another_skill
        kinds = could_answer(gap, candidates, self._repository)
        shown = list(kinds)
        if any(found.is_from_index(c.skill) for c in shown):
            shown.sort(key=lambda c: (not qualifies(c), -c.fit.relevance))
        published = (published_answer(kinds[c], gap, c, self._repository, self._scripts_lacking(c)) for c in shown)
        return replace(
            search,
            candidates=candidates,
            answers=in_order([*search.answers, *published]),
            catalogs=found.statuses(gap.query, [c.skill for c in candidates if c.fit.score >= LOWEST_USEFUL_FIT]),
            partial=bool(found.failed) or self._index_lacks_much(gap),
            awaits_directories=asks_directories and gap.query not in found.directories,
            outage=found.outage,
        )

    def _index_lacks_much(self, gap: Gap) -> bool:
        """One stranger's source that is always slow must not keep every gap from resting."""
        if not (index := self.found.index) or not gap.takes_another_skill:
            return False
        trust = self._repository.trust
        return any(name in trust for name in index.unread) or len(index.unread) > len(index.sizes) / 10

    @property
    def _upstream(self) -> Source | None:
        wanted = self._repository.layout.upstream
        return next((source for name, source in self.found.sources.items() if name.lower() == wanted), None)

    def _scripts_lacking(self, candidate: Candidate) -> list[str]:
        upstream = self._upstream
        if not upstream or upstream.origin != candidate.skill.origin:
            return []
        text = b"\n".join(file.data for file in self.examiner.files[candidate.skill]).decode(errors="replace")
        return scripts_lacking(text, upstream.tree, self._repository)

    def _update(self, gap: Gap) -> list[Answer]:
        try:
            with time_limit(CATALOG_SECONDS):
                answer = self._upstream and update_answer(gap, self._repository, self._upstream)
        except SkillgapError as error:
            self.found.failed[OWN_CATALOG] = f"could not read the history of {OWN_CATALOG}: {error}"
            return []
        return [answer] if answer else []


LazyFinder = Callable[[], Finder]
"""Makes one on first use: a night with nothing to search for has no need of the installed skills."""
