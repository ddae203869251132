"""Search, gate, score and scan: the part of a run that `find` shares."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from skillgap.catalogs.search import Found, catalog_search
from skillgap.errors import InputError, ServiceError
from skillgap.formats.settings import Settings
from skillgap.gaps import missing_secrets
from skillgap.host.deadline import time_left, time_limit
from skillgap.host.embedding import Embedder, load_embedder
from skillgap.host.environment import model_switched_off
from skillgap.judge.decision import top_three
from skillgap.judge.fit import Matcher
from skillgap.judge.gates import Operator, pass_gates
from skillgap.judge.needs import read_runner
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.model import LOWEST_USEFUL_FIT, Candidate, Fit, Gap, Review, Search, Skill
from skillgap.sources.catalog import Catalog
from skillgap.sources.source import Source
from skillgap.text import one_line, redact
from skillgap.vocabulary import load_vocabulary

MAX_QUERY_LENGTH = 200


def clean_query(text: str) -> str:
    query = one_line(redact(text))
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than {MAX_QUERY_LENGTH} characters. Name a capability in a few words.")
    return query


class Finder:
    """Reads the catalogs once, however many gaps it is asked about."""

    def __init__(
        self, layout: Layout, settings: Settings, chosen: tuple[Catalog, ...], checkout: Path, today: date
    ) -> None:
        runner = read_runner(layout.root, settings, missing_secrets(layout.root, today))
        self._operator = Operator(read_installed(layout), read_trust_list(layout), runner)
        self._catalogs, self._found = catalog_search(settings, chosen, checkout), Found()
        self._vocabulary, self._today = load_vocabulary(settings), today
        self._wants_model = settings.model and not model_switched_off()
        self._matched: tuple[list[Skill], Matcher] | None = None
        self.model_problem: str | None = None
        self.embedder: Embedder | None = None
        self.reviews: dict[Skill, Review] = {}

    @property
    def sources(self) -> dict[str, Source]:
        return self._found.sources

    @property
    def warnings(self) -> list[str]:
        return self._found.all_warnings

    def search(self, gaps: Sequence[Gap], for_directories: Sequence[str]) -> list[Search]:
        found = self._found = self._catalogs.search(for_directories)
        gated = (pass_gates(self._rank(gap.query), self._operator, self._today, found.files) for gap in gaps)
        return [self._search(gap, candidates) for gap, candidates in zip(gaps, gated, strict=True)]

    def scanned(self, search: Search) -> Search:
        """Scans the top three, and whichever move up as others are blocked."""
        candidates = search.candidates
        while unscanned := [c for c in top_three(candidates) if c.skill not in self.reviews]:
            scanned = {c.skill: self._scan(c) for c in unscanned}
            candidates = tuple(scanned.get(c.skill, c) for c in candidates)
        return self._search(search.gap, candidates)

    def _scan(self, candidate: Candidate) -> Candidate:
        # Imported here, so that `find` does not wait for the rules to compile.
        from skillgap.scan import scan_files

        files = self._found.files([candidate.skill], lambda _: True)[candidate.skill]
        if isinstance(files, str):
            return candidate.dropping("unreadable", f"its files cannot be read: {files}")
        findings = scan_files(files)
        if rules := sorted({finding.rule for finding in findings if finding.severity == "HIGH"}):
            return candidate.dropping("scan", f"blocked by the security scan ({', '.join(rules)})")
        self.reviews[candidate.skill] = Review((), files, findings)
        return candidate

    def _search(self, gap: Gap, candidates: Sequence[Candidate]) -> Search:
        found = self._found
        statuses = found.statuses(gap.query, [c.skill for c in candidates if c.fit.score >= LOWEST_USEFUL_FIT])
        awaits_directories = self._catalogs.has_directories and gap.query not in found.directories
        return Search(gap, tuple(candidates), statuses, bool(found.failed), awaits_directories, found.outage)

    def _rank(self, query: str) -> list[tuple[Skill, Fit]]:
        try:
            # The model gets half of the time, so that a slow one leaves enough to finish without it.
            with time_limit(time_left() / 2):
                return self._matcher().rank(query)
        except ServiceError as error:
            self.model_problem = f"Matched by words alone, without the embedding model: {error}."
            self._wants_model, self.embedder, self._matched = False, None, None
            return self._matcher().rank(query)

    def _matcher(self) -> Matcher:
        skills = self._found.skills
        if skills and self._wants_model and self.embedder is None:
            self.embedder = load_embedder()
        if self._matched is None or self._matched[0] != skills:
            self._matched = skills, Matcher(skills, self._vocabulary, self.embedder)
        return self._matched[1]
