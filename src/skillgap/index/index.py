"""The index as one repository's settings want it. It builds itself when it is first asked something."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import TypeVar
from zlib import crc32

from skillgap.errors import DeadlineError, SkillgapError
from skillgap.formats.settings import Settings
from skillgap.host.cache import UNUSED_DAYS, key_for
from skillgap.host.deadline import exclusive, time_left, time_limit
from skillgap.host.files import cache_folder
from skillgap.index.sources import BRANCH, Progress, is_skipped, uses_index, wanted_sources
from skillgap.index.store import DamagedError, Held, Store
from skillgap.judge.fit.words import Phrase, terms
from skillgap.model.skills import Skill

Result = TypeVar("Result")

FRESH_DAYS = 7
BUILD_SECONDS = 300
SHORTLIST = 36
_FORMAT = 1
_MOST_OF_ONE_SOURCE = 8
_MOST_COPIES = 50
_MATCHES_READ = 1000
_MOST_TERMS = 50
_MOST_NAMED = 3


def open_index(settings: Settings, today: date, progress: Progress | None = None) -> "Index | None":
    """None if it is switched off. Nothing is read or fetched yet."""
    return Index(settings, today, progress) if uses_index(settings) else None


class Index:
    """No lookup raises: it gives what there is, and `warnings` and `failure` say what is missing."""

    def __init__(
        self, settings: Settings, today: date, progress: Progress | None = None, shard: tuple[int, int] = (1, 1)
    ) -> None:
        self.publisher = settings.index if isinstance(settings.index, str) else None
        """Where it is fetched from. Its rows are then a stranger's word."""
        name = key_for(self.publisher.lower()) if self.publisher else "index"
        self.store = Store(cache_folder("index") / f"{name}-{_FORMAT}.sqlite")
        self.warnings: list[str] = []
        self.failure: str | None = None
        """Why it has nothing to search."""
        self.unread: set[str] = set()
        """Sources of which it has nothing, for a cause that may pass."""
        self._today, self._progress, self._shard = today, progress or (lambda _done, _of: None), shard
        self._settings = settings
        named = settings.index_add if self.publisher else wanted_sources(settings)
        self._own = {name.lower(): name for name in named if self._is_wanted(name)}
        self._sizes: dict[str, int] | None = None

    def refresh(self, *, everything: bool = False) -> list[Held]:
        """Asks the sources that are due, or all of them. Gives what is then known of each."""
        with suppress(DamagedError):
            return self._refresh(everything)
        return self._refresh(everything)

    def days_old(self, known: list[Held]) -> int | None:
        return min((self._days_since(held.checked) for held in known if held.checked), default=None)

    @property
    def sizes(self) -> dict[str, int]:
        """How many skills it has of each source."""
        if self._sizes is None:
            self._sizes = {}
            try:
                # A build leaves most of a run's time to the rest, and goes on next time.
                with time_limit(min(BUILD_SECONDS, time_left() / 3)):
                    self._note(self.refresh())
            except SkillgapError as error:
                self.failure = f"could not use the index: {error}"
        return self._sizes

    def shortlist(self, subjects: Sequence[Phrase], others: Sequence[Phrase], without: Collection[str]) -> list[Skill]:
        """The skills that are worth ranking, best first, from other sources than those in `without`.

        No source can fill the list, and skills with the same description take one place on it.
        """

        def look() -> list[Skill]:
            wanted = {name.lower() for name in self.sizes} - {name.lower() for name in without}
            taken = Counter[str]()
            places: dict[str, list[int]] = {}
            for number, source, description in self.store.matches(subjects, others, _MATCHES_READ):
                has_room = len(places) < SHORTLIST and taken[source] < _MOST_OF_ONE_SOURCE
                if source.lower() in wanted and (has_room or description in places):
                    taken[source] += description not in places
                    places.setdefault(description, []).append(number)
            chosen = [number for numbers in places.values() for number in numbers[:_MOST_COPIES]]
            skills = self.store.skills_with("id", chosen)
            return [skills[number] for number in chosen if number in skills]

        return self._asked(look) or []

    def like(self, name: str, description: str, keywords: str = "") -> list[Skill]:
        """The nearest in words to a skill, best first."""
        texts = f"{name} {description}", keywords
        subjects, others = ([(term,) for term in terms(text)[:_MOST_TERMS]] for text in texts)
        return self.shortlist(subjects, others, without=())

    def named(self, names: Collection[str]) -> list[Skill]:
        """By folder or by the name in the frontmatter, in any letter case."""
        skills = self._asked(lambda: self.store.skills_with("name", names) | self.store.skills_with("title", names))
        return [skill for skill in (skills or {}).values() if skill.origin.name in self.sizes]

    def page(self, skill: Skill) -> tuple[bytes, bool] | None:
        """Its SKILL.md, and whether there is code beside it."""
        return self._asked(lambda: self.store.page(skill))

    def _asked(self, look: Callable[[], Result]) -> Result | None:
        for _ in ("first", "after a repair"):
            try:
                return look() if self.sizes else None
            except SkillgapError as error:
                self._sizes, self.failure = None, f"could not use the index: {error}"
        return None

    def _refresh(self, everything: bool) -> list[Held]:
        if self._due(everything):
            try:
                with exclusive(self.store.file.with_suffix(".lock"), "the index"):
                    self._bring_up_to_date(self._due(everything))
            except DeadlineError as error:
                self.warnings.append(str(error))
            self.warnings += _in_brief(self._known())
        return self._known()

    def _bring_up_to_date(self, due: list[Held]) -> None:
        # Imported here, as a search of a fresh index asks no source.
        from skillgap.index.refresh import fetch_published, refresh_sources

        for name, held in self.store.sources().items():
            if not self.publisher and name not in self._own and self._days_since(held.tried) > UNUSED_DAYS:
                self.store.forget(name)
        if publisher := next((held for held in due if held.name.lower() not in self._own), None):
            fetch_published(self.store, publisher, set(self._own), self._today, self._progress)
        if own := [held for held in due if held is not publisher]:
            refresh_sources(self.store, own, self._today, self._progress)

    def _places(self, known: dict[str, Held]) -> list[Held]:
        """Where this index gets its rows from."""
        names = [*self._own.values(), *([f"{self.publisher}#{BRANCH}"] if self.publisher else [])]
        return [known.get(name.lower(), Held(name)) for name in names]

    def _due(self, everything: bool) -> list[Held]:
        known = self.store.sources()
        everything = everything or not any(held.skills for held in known.values())
        return [
            held
            for held in self._places(known)
            if everything or self._days_since(held.tried) >= (1 if held.problem and not held.lasting else FRESH_DAYS)
        ]

    def _known(self) -> list[Held]:
        stored = self.store.sources()
        published = [held for held in stored.values() if self.publisher and self._is_wanted(held.name)]
        return list(dict.fromkeys([*published, *self._places(stored)]))

    def _note(self, known: list[Held]) -> None:
        self._sizes = {held.name: held.skills for held in known if held.skills}
        self.failure = None if self._sizes else next(_in_brief(known), None)
        passing = [held for held in known if held.problem and not held.lasting]
        self.unread = {held.name for held in passing if not held.skills}
        self.warnings = self.warnings or list(_in_brief(passing))
        if self.failure:
            self.warnings = []
        elif (days := self.days_old(known) or 0) >= FRESH_DAYS:
            self.warnings.append(f"The index is {days} days old, as no newer one could be had.")

    def _is_wanted(self, name: str) -> bool:
        number, of = self._shard
        return not is_skipped(name, self._settings) and crc32(name.lower().encode()) % of == number - 1

    def _days_since(self, day: str) -> int:
        return abs((self._today - date.fromisoformat(day or date.min.isoformat())).days)


def _in_brief(known: list[Held]) -> Iterator[str]:
    """One line, if any of them has a problem."""
    if failed := [held for held in known if held.problem]:
        named = "".join(f", {held.name}" for held in failed[1:_MOST_NAMED])
        more = len(failed) - _MOST_NAMED
        rest = f" and {more} more. `skillgap index` names them" if more > 0 else ""
        yield f"the index could not read {failed[0].name} ({failed[0].problem}){named}{rest}"
