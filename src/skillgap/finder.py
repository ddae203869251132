"""Search, gate and score: the part of a run that `find` shares."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from skillgap.catalogs.search import Found, Surfaces
from skillgap.errors import InputError, ServiceError
from skillgap.formats.settings import Settings
from skillgap.gaps import missing_secrets
from skillgap.host.deadline import time_left, time_limit
from skillgap.host.embedding import Embedder, load_embedder
from skillgap.host.environment import model_switched_off
from skillgap.judge.fit import Matcher
from skillgap.judge.gates import Operator, pass_gates
from skillgap.judge.needs import read_runner
from skillgap.layouts import layout_of
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import read_trust_list
from skillgap.model import LOWEST_USEFUL_FIT, Candidate, Skill
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.text import one_line, redact
from skillgap.vocabulary import load_vocabulary

MAX_QUERY_LENGTH = 200


def clean_query(text: str) -> str:
    query = one_line(redact(text))
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than {MAX_QUERY_LENGTH} characters. Name a capability in a few words.")
    return query


def surfaces_for(settings: Settings, chosen: tuple[Catalog, ...], checkout: Path) -> Surfaces:
    """Any `chosen` catalog replaces every default surface."""
    if chosen:
        return Surfaces(chosen)
    return Surfaces(catalogs_in(settings, checkout), npx=settings.npx, skills_sh=settings.skills_sh)


@dataclass(frozen=True)
class Answer:
    found: Found
    candidates: list[Candidate]

    @property
    def catalogs(self) -> dict[str, int | str]:
        return self.found.statuses([c.skill for c in self.candidates if c.fit.score >= LOWEST_USEFUL_FIT])

    @property
    def warnings(self) -> list[str]:
        return [*self.found.failed.values(), *self.found.warnings]

    @property
    def outage(self) -> str | None:
        """Why an empty answer must not be read as "no results"."""
        if not self.found.outage or any(not candidate.dropped for candidate in self.candidates):
            return None
        causes = [cause for label, cause in self.found.failed.items() if label in self.found.curated]
        cause = (causes or list(self.found.failed.values()))[0]
        return f"no catalog could be read ({cause}). Check the network and the catalogs' names."


class Finder:
    def __init__(self, root: Path, settings: Settings, surfaces: Surfaces, today: date) -> None:
        runner = read_runner(root, settings, missing_secrets(root, today))
        layout = layout_of(root, settings)
        self._operator = Operator(read_installed(layout), read_trust_list(layout), runner)
        self.model_problem: str | None = None
        self.embedder: Embedder | None = None
        self._wants_model = settings.model and not model_switched_off()
        self._vocabulary, self._surfaces, self._today = load_vocabulary(settings), surfaces, today
        self._matched: tuple[list[Skill], Matcher] | None = None

    def find(self, query: str) -> Answer:
        found = self._surfaces.search(query)
        try:
            # The model gets half of the time, so that a slow one leaves enough to finish without it.
            with time_limit(time_left() / 2):
                fits = self._matcher(found.skills).rank(query)
        except ServiceError as error:
            self._go_on_without_model(error)
            fits = self._matcher(found.skills).rank(query)
        return Answer(found, pass_gates(fits, self._operator, self._today, found.files))

    def _matcher(self, skills: list[Skill]) -> Matcher:
        if skills and self._wants_model and self.embedder is None:
            self.embedder = load_embedder()
        if self._matched is None or self._matched[0] != skills:
            self._matched = skills, Matcher(skills, self._vocabulary, self.embedder)
        return self._matched[1]

    def _go_on_without_model(self, error: ServiceError) -> None:
        self.model_problem = f"Matched by words alone, without the embedding model: {error}."
        self._wants_model, self.embedder, self._matched = False, None, None
