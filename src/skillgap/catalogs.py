"""One search over the catalogs, the directories and the index."""

import logging
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.formats.settings import OWN_CATALOG, Settings
from skillgap.host.deadline import side_by_side, start, time_left, time_limit
from skillgap.index.index import Index
from skillgap.judge.copies import likeliest_originals
from skillgap.judge.fit.words import Phrase
from skillgap.layouts import layout_of
from skillgap.layouts.layout import TrustList
from skillgap.model.skills import SKILL_FILE, Origin, Skill, SkillFile
from skillgap.sources.bundle import Bundle, read_bundle, read_parts
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.sources.directories import Hit, ask_npx, ask_skills_sh
from skillgap.sources.source import Source, read_source
from skillgap.sources.tree import MAX_MATCHING_BYTES, Tree

Result = TypeVar("Result")
_PointedAt = tuple[set[str], Future[Source]]
"""The names that are wanted from one repository, and its reading."""

INDEX = "index"
CATALOG_SECONDS = 45
MAX_FILES_FOR_A_HIT = 1000
# The repositories that the directories point at share the limits of this many catalogs.
CATALOGS_FOR_ALL_HITS = 4
_ASK = {"npx": ask_npx, "skills.sh": ask_skills_sh}
_LEFT_OUT = (
    "{} was left out, as this repository is not known to be public. `{}: true` in the settings sends it queries."
)
_BY_GIT_ALONE = (
    "GitHub's API did not answer, so a catalog that was archived or moved would go unnoticed. "
    "Without GITHUB_TOKEN it allows 60 requests an hour."
)
_LABELS = {"vercel-labs/agent-skills": "vercel", "anthropics/skills": "anthropics", "bankrbot/skills": "bankr"}


@dataclass
class Found:
    """What the catalogs, the directories and the index gave."""

    installs: bool = True
    """A search that installs nothing can do without GitHub's API."""
    sources: dict[str, Source] = field(default_factory=dict)
    """By the name of their origin."""
    curated: dict[str, str] = field(default_factory=dict)
    """The origin's name for each label of a catalog that can supply candidates."""
    directories: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """For each query that went to the directories, by label: why it failed, or None."""
    failed: dict[str, str] = field(default_factory=dict)
    """The cause for each source that failed, by label."""
    warnings: list[str] = field(default_factory=list)
    left_out: tuple[str, ...] = ()
    """The directories that were not asked, as the queries come from a private repository's notes."""
    index: Index | None = None
    """Once it has been searched."""
    _from_index: set[tuple[Origin, str]] = field(default_factory=set)
    _stopped: dict[str, str] = field(default_factory=dict)
    """By name, why a source that was listed gives no files. It is not waited for a second time."""

    @property
    def skills(self) -> list[Skill]:
        return [skill for source in self.sources.values() for skill in source.skills]

    @property
    def causes(self) -> dict[str, str]:
        """By label, for directories too."""
        asked = (item for by_label in self.directories.values() for item in by_label.items())
        return self.failed | {label: cause for label, cause in asked if cause}

    @property
    def all_warnings(self) -> list[str]:
        return [*self.causes.values(), *self.warnings, *(self.index.warnings if self.index else ())]

    @property
    def outage(self) -> str | None:
        """Something failed, and no curated catalog could be read."""
        relied_on = list(self.curated) or ([INDEX] if self.index else [])
        if not self.causes or not all(label in self.failed for label in relied_on):
            return None
        cause = self.causes[next(iter(relied_on or self.causes))]
        return f"no catalog could be read ({cause}). Check the network and the catalogs' names."

    def statuses(self, query: str, matches: Sequence[Skill]) -> dict[str, int | str]:
        """For each place that was searched, in the order of the Sources line: its matches, `ok`, `fail` or `off`."""
        statuses: dict[str, int | str] = {
            label: "fail" if label in self.failed else sum(skill.origin.name == name for skill in matches)
            for label, name in self.curated.items()
        }
        if self.index:
            statuses[INDEX] = "fail" if INDEX in self.failed else sum(map(self.is_from_index, matches))
        statuses |= dict.fromkeys(self.left_out, "off")
        statuses |= {label: "fail" if cause else "ok" for label, cause in self.directories.get(query, {}).items()}
        return dict(sorted(statuses.items(), key=lambda item: item[0] != "npx"))

    def shortlist(
        self, index: Index, subjects: Sequence[Phrase], others: Sequence[Phrase], trust: TrustList
    ) -> list[Skill]:
        """The index's skills for a query, but for those that were read from their own source."""
        read = [name for label, name in self.curated.items() if label not in self.failed]
        known = {(s.origin.name.lower(), s.path) for s in self.skills if not self.is_from_index(s)}
        listed = index.shortlist(subjects, others, without=[*read, OWN_CATALOG])
        self.index = index
        self.failed |= {INDEX: index.failure} if index.failure else {}
        self._from_index.update((s.origin, s.path) for s in listed if (s.origin.name.lower(), s.path) not in known)
        return likeliest_originals(filter(self.is_from_index, listed), trust, self.size_of)

    def confirm(self, skills: Sequence[Skill]) -> list[Skill]:
        """Skills of the index as their sources have them now. Not even the commit is taken from the index."""
        pointed_at = _start_reading_hits([Hit(skill.origin.name, skill.name) for skill in skills], set())
        sources = _take_sources(self, pointed_at).values()
        if pointed_at and all(source.origin.unreachable for source in sources):
            self.failed[INDEX] = "none of the sources that the index named could be read"
        confirmed = [skill for source in sources for skill in source.skills if self._is_open(skill)]
        self._from_index.update((skill.origin, skill.path) for skill in confirmed)
        return confirmed

    def is_from_index(self, skill: Skill) -> bool:
        return (skill.origin, skill.path) in self._from_index

    def _is_open(self, skill: Skill) -> bool:
        """Its source was read, at its commit. Of any other skill there is only the index's SKILL.md."""
        return skill.origin.name in self.sources and self.sources[skill.origin.name].origin == skill.origin

    def has_unread_code(self, skill: Skill) -> bool:
        page = self.index.page(skill) if self.index and not self._is_open(skill) else None
        return bool(page and page[1])

    def size_of(self, source: str) -> int:
        """How many skills it has, as far as is known."""
        read = len(self.sources[source].skills) if source in self.sources else 0
        return max(read, self.index.sizes.get(source, 0) if self.index else 0)

    def files(self, skills: Sequence[Skill], wanted: Callable[[str], bool]) -> dict[Skill, tuple[SkillFile, ...] | str]:
        """The wanted files of each skill, or why they cannot be had. One download a source, all at once."""
        stored = {skill: self._stored_files(skill) for skill in skills if not self._is_open(skill)}
        skills = [skill for skill in skills if skill not in stored]
        names = {skill.origin.name for skill in skills}

        def files_in(name: str) -> dict[Skill, tuple[SkillFile, ...] | str]:
            own = [skill for skill in skills if skill.origin.name == name]
            paths, share = [skill.path for skill in own], MAX_MATCHING_BYTES // len(names)
            parts = self._read(name, lambda tree: read_parts(tree, paths, wanted, share))
            return {skill: parts if isinstance(parts, str) else parts[skill.path] for skill in own}

        return stored | {skill: files for group in side_by_side(files_in, names) for skill, files in group.items()}

    def _stored_files(self, skill: Skill) -> tuple[SkillFile, ...] | str:
        page = self.index and self.index.page(skill)
        return (SkillFile(SKILL_FILE, page[0]),) if page else "the index no longer holds it"

    def bundle(self, skill: Skill) -> Bundle | str:
        """What an install of the skill would copy and leave out, or why it cannot be had."""
        return self._read(skill.origin.name, lambda tree: read_bundle(tree, skill.path))

    def _read(self, name: str, read: Callable[[Tree], Result]) -> Result | str:
        if name in self._stopped:
            return self._stopped[name]
        try:
            with _time_for_a_catalog():
                return read(self.sources[name].tree)
        except (InputError, OSError) as error:
            return str(error)
        except ServiceError as error:
            label = next((label for label, origin in self.curated.items() if origin == name), name)
            self.failed[label], self._stopped[name] = f"could not read {name}: {error}", str(error)
            return str(error)


def _time_for_a_catalog() -> AbstractContextManager[None]:
    """One that hangs leaves most of a run's time to the others, however short the deadline is."""
    return time_limit(min(CATALOG_SECONDS, time_left() / 3))


class CatalogSearch:
    """The catalogs are read once, at the first search; the directories are asked for every query."""

    def __init__(self, catalogs: Sequence[Catalog], settings: Settings | None = None, *, installs: bool = True) -> None:
        """Without `settings`, no directory is asked."""
        self._catalogs = list({catalog.name.lower(): catalog for catalog in catalogs}.values())
        self._readings: list[Future[Source]] = []
        self._installs = installs
        chosen = {"npx": settings.npx, "skills.sh": settings.skills_sh} if settings else {}
        self._directories = {label: on for label, on in chosen.items() if on is not False}
        self.has_directories = bool(self._directories)

    def search(self, queries: Sequence[str], may_be_seen: Callable[[], bool] = lambda: True) -> Found:
        """Unless anyone may see the queries, they go only to a directory that the settings switch on by name."""
        by_default = [label for label, on in self._directories.items() if not on]
        left_out = tuple(by_default) if queries and by_default and not may_be_seen() else ()
        labels = [label for label in self._directories if label not in left_out]
        with _time_for_a_catalog():
            self._readings = self._readings or [start(partial(read_source, catalog)) for catalog in self._catalogs]
            asked = {(q, label): start(partial(_ASK[label], q)) for q in queries for label in labels}
        found = Found(
            self._installs, directories={query: dict.fromkeys(labels) for query in queries}, left_out=left_out
        )
        found.warnings += [_LEFT_OUT.format(label, label.replace(".", "_")) for label in left_out]
        hits = {}
        for (query, label), answer in asked.items():
            try:
                hits[query, label] = answer.result()
            except ServiceError as error:
                found.directories[query][label] = str(error)
        pointed_at = _start_reading_hits(chain(*hits.values()), {catalog.name.lower() for catalog in self._catalogs})
        for catalog, reading in zip(self._catalogs, self._readings, strict=True):
            _take_catalog(found, catalog, reading)
        read = {name for name, source in _take_sources(found, pointed_at).items() if not source.origin.unreachable}
        for (query, label), listed in hits.items():
            if listed and {hit.source.lower() for hit in listed} <= pointed_at.keys() - read:
                found.directories[query][label] = f"none of the sources that {label} named could be read"
        return found


def catalog_search(
    settings: Settings, chosen: tuple[Catalog, ...], checkout: Path, *, installs: bool = True
) -> CatalogSearch:
    """Any `chosen` catalog replaces all of the settings' catalogs and directories."""
    if chosen:
        return CatalogSearch(chosen, installs=installs)
    catalogs = catalogs_in(settings, checkout)
    if not layout_of(checkout, settings).upstream:
        catalogs = tuple(catalog for catalog in catalogs if catalog.name.lower() != OWN_CATALOG)
    return CatalogSearch(catalogs, settings, installs=installs)


def _take_catalog(found: Found, catalog: Catalog, reading: Future[Source]) -> None:
    label, name = _LABELS.get(catalog.name.lower(), catalog.name), catalog.name
    try:
        source = _usable(found, reading.result())
    except SkillgapError as error:
        found.failed[label] = str(error)
    else:
        name = source.origin.name
        found.sources[name] = source
        # The operator cannot mend a stranger's file, and `add --list` names it for one who looks for it.
        for skipped in filter(lambda skipped: skipped.broken, source.skipped):
            logging.getLogger(__name__).debug("%s: skipped %s: %s", name, skipped.path, skipped.reason)
        if source.origin.unreachable:
            found.failed[label] = f"could not ask about {name}: {source.origin.unreachable}"
    if name.lower() != OWN_CATALOG:
        found.curated[label] = name


def _usable(found: Found, source: Source) -> Source:
    if found.installs or not source.origin.unreachable:
        return source
    found.warnings.append(_BY_GIT_ALONE)
    return source.with_origin(replace(source.origin, unreachable=None))


def _start_reading_hits(hits: Iterable[Hit], curated: set[str]) -> dict[str, _PointedAt]:
    """Each skill that was pointed at is read from its own source."""
    wanted: dict[str, set[str]] = {}
    for hit in (hit for hit in hits if hit.source.lower() not in curated):
        wanted.setdefault(hit.source.lower(), set()).add(_slug(hit.name))
    share = min(1, CATALOGS_FOR_ALL_HITS / max(1, len(wanted)))
    with _time_for_a_catalog():
        return {name: (slugs, start(partial(_read_pointed_at, name, slugs, share))) for name, slugs in wanted.items()}


def _take_sources(found: Found, pointed_at: dict[str, _PointedAt]) -> dict[str, Source]:
    """Those that could be read, by the name that pointed at them."""
    sources = {}
    for name, (slugs, reading) in pointed_at.items():
        try:
            sources[name] = source = _usable(found, reading.result())
        except SkillgapError as error:
            found.warnings.append(str(error))
            continue
        held = {_slug(word) for skill in source.skills for word in (skill.name, skill.title)}
        found.warnings += [f"{name} no longer holds {slug}" for slug in sorted(slugs - held)]
        earlier = found.sources.setdefault(source.origin.name, source)
        if earlier.origin == source.origin:
            skills = tuple(dict.fromkeys((*earlier.skills, *source.skills)))
            found.sources[source.origin.name] = replace(earlier, skills=skills)
    return sources


def _read_pointed_at(name: str, slugs: set[str], share: float) -> Source:
    def likely_first(paths: list[str]) -> list[str]:
        # A hit gives the frontmatter name, which is often not the folder's, so other files are read too.
        ranked = sorted(paths, key=lambda path: _slug(posixpath.basename(posixpath.dirname(path))) not in slugs)
        kept = set(ranked[: int(MAX_FILES_FOR_A_HIT * share)])
        return [path for path in paths if path in kept]

    source = read_source(Catalog.github(name), choose=likely_first, share=share)
    return replace(source, skills=tuple(s for s in source.skills if slugs & {_slug(s.name), _slug(s.title)}))


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower()).strip("-")
