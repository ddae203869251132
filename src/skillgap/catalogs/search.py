"""One search over the catalogs and the directories, side by side."""

import logging
import posixpath
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from skillgap.catalogs.directories import Hit, ask_npx, ask_skills_sh
from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.formats.settings import OWN_CATALOG, Settings
from skillgap.host.deadline import side_by_side, start, time_left, time_limit
from skillgap.layouts import layout_of
from skillgap.model import Skill, SkillFile
from skillgap.sources.bundle import Bundle, read_bundle, read_parts
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.sources.limits import MAX_MATCHING_BYTES
from skillgap.sources.source import Source, read_source
from skillgap.sources.tree import Tree

Result = TypeVar("Result")
Hits = dict[tuple[str, str], list[Hit]]
"""By query and directory."""
_PointedAt = tuple[set[str], Future[Source]]
"""The names that are wanted from one repository, and its reading."""

CATALOG_SECONDS = 45
MAX_FILES_FOR_A_HIT = 1000
# The repositories that the directories point at share the limits of this many catalogs.
CATALOGS_FOR_ALL_HITS = 4
_LABELS = {"vercel-labs/agent-skills": "vercel", "anthropics/skills": "anthropics", "bankrbot/skills": "bankr"}


@dataclass
class Found:
    """What the catalogs and the directories gave."""

    sources: dict[str, Source] = field(default_factory=dict)
    """By the name of their origin."""
    curated: dict[str, str] = field(default_factory=dict)
    """The origin's name for each label of a catalog that can supply candidates."""
    directories: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """For each query that went to the directories, by label: why it failed, or None."""
    failed: dict[str, str] = field(default_factory=dict)
    """The cause for each source that failed, by label."""
    warnings: list[str] = field(default_factory=list)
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
        return [*self.causes.values(), *self.warnings]

    @property
    def outage(self) -> str | None:
        """Something failed, and no curated catalog could be read."""
        if not self.causes or not all(label in self.failed for label in self.curated):
            return None
        cause = self.causes[next(iter(self.curated or self.causes))]
        return f"no catalog could be read ({cause}). Check the network and the catalogs' names."

    def statuses(self, query: str, matches: Sequence[Skill]) -> dict[str, int | str]:
        """For each place that was searched, in the order of the Sources line: its matches, `ok` or `fail`."""
        statuses: dict[str, int | str] = {
            label: "fail" if label in self.failed else sum(skill.origin.name == name for skill in matches)
            for label, name in self.curated.items()
        }
        statuses |= {label: "fail" if cause else "ok" for label, cause in self.directories.get(query, {}).items()}
        return dict(sorted(statuses.items(), key=lambda item: item[0] != "npx"))

    def files(self, skills: Sequence[Skill], wanted: Callable[[str], bool]) -> dict[Skill, tuple[SkillFile, ...] | str]:
        """The wanted files of each skill, or why they cannot be had. One download a source, all at once."""
        names = {skill.origin.name for skill in skills}

        def files_in(name: str) -> dict[Skill, tuple[SkillFile, ...] | str]:
            own = [skill for skill in skills if skill.origin.name == name]
            paths, share = [skill.path for skill in own], MAX_MATCHING_BYTES // len(names)
            parts = self._read(name, lambda tree: read_parts(tree, paths, wanted, share))
            return {skill: parts if isinstance(parts, str) else parts[skill.path] for skill in own}

        return {skill: files for group in side_by_side(files_in, names) for skill, files in group.items()}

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

    def __init__(self, catalogs: Sequence[Catalog], *, npx: bool = False, skills_sh: bool = False) -> None:
        self._catalogs = list({catalog.name.lower(): catalog for catalog in catalogs}.values())
        self._readings: list[Future[Source]] = []
        chosen = (("npx", ask_npx, npx), ("skills.sh", ask_skills_sh, skills_sh))
        self._directories = {label: ask for label, ask, on in chosen if on}
        self.has_directories = bool(self._directories)

    def search(self, queries: Sequence[str]) -> Found:
        with _time_for_a_catalog():
            self._readings = self._readings or [start(partial(read_source, catalog)) for catalog in self._catalogs]
            asked = {(q, label): start(partial(ask, q)) for q in queries for label, ask in self._directories.items()}
        found = Found(directories={query: dict.fromkeys(self._directories) for query in queries})
        hits = {}
        for (query, label), answer in asked.items():
            try:
                hits[query, label] = answer.result()
            except ServiceError as error:
                found.directories[query][label] = str(error)
        pointed_at = _start_reading_hits(hits, {catalog.name.lower() for catalog in self._catalogs})
        for catalog, reading in zip(self._catalogs, self._readings, strict=True):
            _take_catalog(found, catalog, reading)
        _take_hits(found, hits, pointed_at)
        return found


def catalog_search(settings: Settings, chosen: tuple[Catalog, ...], checkout: Path) -> CatalogSearch:
    """Any `chosen` catalog replaces all of the settings' catalogs and directories."""
    if chosen:
        return CatalogSearch(chosen)
    catalogs = catalogs_in(settings, checkout)
    if not layout_of(checkout, settings).upstream:
        catalogs = tuple(catalog for catalog in catalogs if catalog.name.lower() != OWN_CATALOG)
    return CatalogSearch(catalogs, npx=settings.npx, skills_sh=settings.skills_sh)


def _take_catalog(found: Found, catalog: Catalog, reading: Future[Source]) -> None:
    label, name = _LABELS.get(catalog.name.lower(), catalog.name), catalog.name
    try:
        source = reading.result()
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


def _start_reading_hits(hits: Hits, curated: set[str]) -> dict[str, _PointedAt]:
    """Each skill that was pointed at is read from its own source."""
    wanted: dict[str, set[str]] = {}
    for hit in (hit for listed in hits.values() for hit in listed if hit.source.lower() not in curated):
        wanted.setdefault(hit.source.lower(), set()).add(_slug(hit.name))
    share = min(1, CATALOGS_FOR_ALL_HITS / max(1, len(wanted)))
    with _time_for_a_catalog():
        return {name: (slugs, start(partial(_read_pointed_at, name, slugs, share))) for name, slugs in wanted.items()}


def _take_hits(found: Found, hits: Hits, pointed_at: dict[str, _PointedAt]) -> None:
    unread = set()
    for name, (slugs, reading) in pointed_at.items():
        try:
            source = reading.result()
        except SkillgapError as error:
            found.warnings.append(str(error))
            unread.add(name)
            continue
        if source.origin.unreachable:
            unread.add(name)
        held = {_slug(word) for skill in source.skills for word in (skill.name, skill.title)}
        found.warnings += [f"{name} no longer holds {slug}" for slug in sorted(slugs - held)]
        found.sources.setdefault(source.origin.name, source)
    for (query, label), listed in hits.items():
        if listed and all(hit.source.lower() in unread for hit in listed):
            found.directories[query][label] = f"none of the sources that {label} named could be read"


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
