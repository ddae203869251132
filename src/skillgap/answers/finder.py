"""From gaps to answers: the part of a run that `find` shares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from skillgap.answers.examiner import Examiner
from skillgap.answers.own import covering_skill, keys_for_the_trouble, switched_off_answers
from skillgap.answers.published import could_answer, published_answer
from skillgap.answers.ranking import Ranking
from skillgap.answers.repository import read_repository
from skillgap.answers.update import update_answer
from skillgap.answers.upstream_scripts import scripts_lacking
from skillgap.catalogs.search import CATALOG_SECONDS, Found, catalog_search
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.settings import OWN_CATALOG, Settings
from skillgap.host.deadline import time_limit
from skillgap.judge.decision import in_order
from skillgap.judge.gates import Gates
from skillgap.layouts.layout import Layout
from skillgap.model import LOWEST_USEFUL_FIT, Answer, Candidate, Gap, Review, Search, Skill
from skillgap.sources.catalog import Catalog
from skillgap.sources.source import Source
from skillgap.text import one_line, redact

MAX_QUERY_LENGTH = 200


def clean_query(text: str) -> str:
    query = one_line(redact(text))
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than {MAX_QUERY_LENGTH} characters. Name a capability in a few words.")
    return query


class Finder:
    """Reads the catalogs once, however many gaps it is asked about. `search` comes first, then `complete`."""

    def __init__(
        self, layout: Layout, settings: Settings, chosen: tuple[Catalog, ...], checkout: Path, today: date, scans: bool
    ) -> None:
        self._repository, self._today = read_repository(layout, settings, today), today
        self._catalogs, self._found = catalog_search(settings, chosen, checkout), Found()
        self._examiner = Examiner(layout, scans=scans)
        self.ranking = Ranking(settings)

    @property
    def sources(self) -> dict[str, Source]:
        return self._found.sources

    @property
    def reviews(self) -> dict[Skill, Review]:
        return self._examiner.reviews

    @property
    def warnings(self) -> list[str]:
        return self._found.all_warnings

    def spare_skills(self) -> dict[str, list[Skill]]:
        """Those that cost least to get: the repository's own that are `off`, and those that only `upstream` has."""
        self._found, repository = self._catalogs.search([]), self._repository
        installed, upstream = repository.operator.installed, self._upstream
        off = [own.skill for own in installed.skills if own.name.lower() not in repository.activity.switched_on]
        return {"off": off, "upstream": [s for s in (upstream.skills if upstream else ()) if not installed.has(s)]}

    def search(self, gaps: Sequence[Gap], for_directories: Sequence[str], troubled: Iterable[str] = ()) -> list[Search]:
        """The repository's own answers, and the published skills as the gates leave them."""
        self._found = self._catalogs.search(for_directories)
        published, in_trouble = self._found.skills, {name.lower() for name in troubled}
        return [self._search(gap, published, in_trouble) for gap in gaps]

    def _search(self, gap: Gap, published: Sequence[Skill], troubled: set[str]) -> Search:
        repository = self._repository
        answers = [*keys_for_the_trouble(gap, repository), *self._update(gap)]
        if not gap.takes_another_skill:
            return Search(gap, answers=tuple(answers))
        own_fits = self.ranking.rank([own.skill for own in repository.operator.installed.skills], gap.query)
        covered_by = covering_skill(own_fits, troubled, repository)
        answers += switched_off_answers(gap, own_fits, covered_by, repository)
        gates = Gates(gap, repository.operator, self._today, covered_by)
        read_files = partial(self._examiner.read_for_the_gates, self._found)
        candidates = gates.judge(self.ranking.rank(published, gap.query), read_files)
        return Search(gap, candidates, answers=tuple(answers), covered_by=covered_by)

    def complete(self, search: Search) -> Search:
        """Examines the published skills that would be shown, and whichever move up as others fall."""
        gap, candidates, found = search.gap, search.candidates, self._found
        examined: dict[Skill, Candidate] = {}
        while fresh := [c for c in could_answer(gap, candidates, self._repository) if c.skill not in examined]:
            for candidate in fresh:
                is_upstream = self._upstream_of(candidate) is not None
                examined[candidate.skill] = self._examiner.examined(candidate, found, is_upstream=is_upstream)
            candidates = tuple(examined.get(c.skill, c) for c in candidates)
        published = (
            published_answer(kind, gap, candidate, self._repository, self._scripts_lacking(candidate))
            for candidate, kind in could_answer(gap, candidates, self._repository).items()
        )
        return replace(
            search,
            candidates=candidates,
            answers=in_order([*search.answers, *published]),
            catalogs=found.statuses(gap.query, [c.skill for c in candidates if c.fit.score >= LOWEST_USEFUL_FIT]),
            partial=bool(found.failed),
            awaits_directories=self._catalogs.has_directories and gap.query not in found.directories,
            outage=found.outage,
        )

    @property
    def _upstream(self) -> Source | None:
        wanted = self._repository.layout.upstream
        return next((source for name, source in self.sources.items() if name.lower() == wanted), None)

    def _upstream_of(self, candidate: Candidate) -> Source | None:
        upstream = self._upstream
        return upstream if upstream and upstream.origin == candidate.skill.origin else None

    def _scripts_lacking(self, candidate: Candidate) -> list[str]:
        upstream = self._upstream_of(candidate)
        text = b"\n".join(file.data for file in self._examiner.files[candidate.skill]).decode(errors="replace")
        return scripts_lacking(text, upstream.tree, self._repository.layout) if upstream else []

    def _update(self, gap: Gap) -> list[Answer]:
        try:
            with time_limit(CATALOG_SECONDS):
                answer = self._upstream and update_answer(gap, self._repository, self._upstream)
        except SkillgapError as error:
            self._found.failed[OWN_CATALOG] = f"could not read the history of {OWN_CATALOG}: {error}"
            return []
        return [answer] if answer else []


LazyFinder = Callable[[], Finder]
"""Makes one on first use: a night with nothing to search for has no need of the installed skills."""
