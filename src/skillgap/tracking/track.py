"""Finds where the skills without a record came from, and makes their lock entries. Nothing is written here."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import Semaphore
from typing import TypeVar

from msgspec import structs

from skillgap.changes.edits import Files
from skillgap.changes.locked import Locked, View
from skillgap.changes.locked.own import OwnEntry
from skillgap.changes.upstream import GoneError, Upstream, with_upstream
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.lock import LockEntry, content_digest, file_digests
from skillgap.host.deadline import side_by_side
from skillgap.host.git import Git
from skillgap.index.index import Index
from skillgap.layouts.places import Place
from skillgap.sources.address import Address, read_address
from skillgap.sources.bundle import main_document
from skillgap.sources.catalog import Catalog, name_to_record, with_mirror
from skillgap.sources.git_tree import GitTree
from skillgap.sources.history import SAME_SKILL, History, folder_name
from skillgap.sources.listing import SKILL_NAME
from skillgap.sources.source import read_source
from skillgap.tracking.origins import (
    RELATED,
    Found,
    Match,
    Opened,
    Sighting,
    fetch_versions,
    related_to,
    shares_its_instructions,
    sightings,
    version_of,
)
from skillgap.tracking.strays import Stray, leads_for

Item = TypeVar("Item")
Result = TypeVar("Result")

_AT_ONCE = 8
_DAY = 24 * 3600
_REHOSTS_EDITS = 0.35
"""A re-host's own edits may make its copy this much nearer than the original. With more, it is another skill."""


@dataclass(frozen=True)
class Trace:
    places: tuple[Place, ...]
    entry: LockEntry | None = None
    match: Match | None = None
    time: int = 0
    """Of the entry's commit."""
    behind: bool | None = None
    note: str = ""
    """Without an entry, why there is none, unless no source has had its like."""
    also_in: tuple[str, ...] = ()
    has_failed: bool = False
    """It is not known to be the project's own: something could not be read."""


@dataclass
class Tracker:
    view: View
    mirrors: tuple[Catalog, ...]
    when: str
    progress: Callable[[str], None]
    warnings: list[str] = field(default_factory=list)
    _own_history: History | None = None

    def trace(self, places: Sequence[Place], index: Index | None, known: Iterable[Catalog] = ()) -> list[Trace]:
        """Looks in the catalogs, in the `known` sources, and in those that the index points to."""
        strays, traces = self._strays(places)
        leads: dict[Catalog, dict[Stray, set[str]]] = {each: {} for each in self.mirrors}
        likely: dict[Stray, set[str]] = {}
        for stray in strays:
            promising, long_shots = leads_for(stray, index) if index else ([], [])
            likely[stray] = {skill.origin.name.lower() for skill in promising}
            for skill in (*promising, *long_shots):
                catalog = with_mirror(Catalog.github(skill.origin.name), self.mirrors)
                leads.setdefault(catalog, {}).setdefault(stray, set()).add(skill.path)
        names = {catalog.name.lower() for catalog in leads}
        leads |= {catalog: {} for catalog in known if catalog.name.lower() not in names}
        if strays:
            self.progress(f"Looking for {len(strays)} skill(s) in the histories of {len(leads)} source(s) ...")

        def look(catalog: Catalog) -> dict[Stray, Sighting]:
            source = _opened(catalog, read_source(catalog, ask_github=False, choose=lambda _: []).tree)
            is_searched = catalog in self.mirrors and (not index or catalog.name not in index.sizes)
            hints = {s: leads[catalog].get(s) or (_nearest_today(s, source) if is_searched else ()) for s in strays}
            return sightings(source, hints)

        results = dict(zip(leads, _each(look, leads), strict=True)) if strays else {}
        failures = {catalog: error for catalog, error in results.items() if isinstance(error, SkillgapError)}
        self.warnings += map(str, failures.values())
        seen = [each for each in results.values() if isinstance(each, dict)]
        chosen: dict[Stray, list[Sighting]] = {}
        for stray in strays:
            # The one that could not be read may be the original, and a re-host must not take its place.
            unread = [catalog.name for catalog in failures if catalog.name.lower() in likely[stray]]
            ranked = _originals_first([each[stray] for each in seen if stray in each])
            if unread or (not ranked and failures and not index):
                note = f"could not read {', '.join(unread or (each.name for each in failures))}"
                traces.append(Trace(stray.places, note=note, has_failed=True))
            elif not ranked:
                traces.append(Trace(stray.places))
            elif why := self._why_own(stray, ranked[0]):
                traces.append(Trace(stray.places, note=why))
            else:
                chosen[stray] = ranked
        return self._finished(traces, chosen, is_named=False)

    def trace_to(self, places: Sequence[Place], address: Address) -> list[Trace]:
        """A person has named the source, so a faint likeness will do."""
        strays, traces = self._strays(places)
        catalog = with_mirror(address.catalog, self.mirrors)
        listed = read_address(replace(address, catalog=catalog), ask_github=False)
        source, named = _opened(catalog, listed.tree), [skill.path for skill in listed.skills if address.narrows]
        seen = sightings(source, {stray: named or _nearest_today(stray, source) for stray in strays})
        chosen = {stray: [sighting] for stray, sighting in seen.items() if sighting.likeness >= RELATED / 2}
        note = f"no version of a skill in {catalog.name} is like it"
        traces += [Trace(stray.places, note=note, has_failed=True) for stray in strays if stray not in chosen]
        return self._finished(traces, chosen, is_named=True)

    def _strays(self, places: Sequence[Place]) -> tuple[list[Stray], list[Trace]]:
        strays: dict[tuple[str, str, Files], Stray] = {}
        unreadable = []
        for place in places:
            try:
                files = self.view.files_in(place.folder)
                same = strays.get(key := (place.package, place.name, files))
                strays[key] = Stray((*(same.places if same else ()), place), files, main_document(files, place.folder))
            except InputError as error:
                unreadable.append(Trace((place,), note=str(error), has_failed=True))
        return list(strays.values()), unreadable

    def _why_own(self, stray: Stray, first: Sighting) -> str | None:
        name, git = first.source.catalog.name, Git(self.view.layout.root)
        if name.lower() == (git.github_name(git.main_remote() or "") or "").lower():
            return "it is this project's own"
        # Others copy from projects too. A shallow clone makes the skill look younger, which does no harm.
        with suppress(SkillgapError):
            if commit := git.commit_of("HEAD"):
                self._own_history = self._own_history or History(GitTree(git, commit))
                history = self._own_history
                revisions = [each for each in history.revisions if each.name == stray.name.lower()]
                if any(each.time < first.since - _DAY for each in related_to(stray.phrases, revisions, history)):
                    return f"{name} has its like, but this project had it first"
        return None

    def _finished(self, traces: list[Trace], chosen: dict[Stray, list[Sighting]], *, is_named: bool) -> list[Trace]:
        by_source: dict[Opened, list[Stray]] = {}
        for stray, ranked in chosen.items():
            by_source.setdefault(ranked[0].source, []).append(stray)

        def trace_one(stray: Stray) -> Trace:
            first, *others = chosen[stray]
            try:
                fetch_versions(first.source, [chosen[each][0] for each in by_source[first.source]])
                found = version_of(stray, first)
                if not is_named and not shares_its_instructions(stray, found.version):
                    return Trace(stray.places, note=f"only its frontmatter is like a skill of {found.version.source}")
                entry, also_in = self._entry(stray, first.source, found), (each.source.catalog.name for each in others)
            except SkillgapError as error:
                return Trace(stray.places, note=str(error), has_failed=True)
            note = f"SKILL.md alone, without {len(found.lacks)} other file(s)" if found.lacks else ""
            return Trace(stray.places, entry, found.match, found.time, note=note, also_in=tuple(also_in))

        groups = side_by_side(lambda strays: list(map(trace_one, strays)), by_source.values())
        found = [trace for group in groups for trace in group]
        by_entry = {id(trace.entry): trace for trace in found}
        skills = [OwnEntry(self.view, trace.entry) for trace in found if trace.entry]
        sources = (*(source.catalog for source in by_source), *self.mirrors)
        compared = with_upstream(skills, sources, lambda s, up: _beside_today(by_entry[id(s.entry)], s, up))
        return sorted(
            [*traces, *compared, *(t for t in found if not t.entry)], key=lambda trace: trace.places[0].folder
        )

    def _entry(self, stray: Stray, source: Opened, found: Found) -> LockEntry:
        """Its digests are those of the source's version, so an edit stays an edit."""
        version, name = found.version, stray.name
        digests = file_digests(file for file in version.bundle.files if file.path not in found.left_out)
        return LockEntry(
            skill_name=name if SKILL_NAME.fullmatch(name) else re.sub(r"[^A-Za-z0-9]+", "-", f"skill-{name}")[:100],
            source_repo=name_to_record(source.catalog, self.view.layout.root),
            source_path=version.path,
            branch=source.tip.branch(),
            commit_sha=version.tree.commit,
            imported_at=self.when,
            digest=content_digest(digests),
            files=digests,
            folder=stray.places[0].folder,
            default_branch=source.tip.asked_branch is None,
            left_out=found.left_out or None,
        )


def entries_to_write(view: View, traces: Sequence[Trace]) -> list[LockEntry]:
    """One for all the copies of a skill. It names the oldest version, so that an update brings each all it lacks."""
    entries: list[LockEntry] = []
    covered: set[str] = set()
    for trace in sorted(traces, key=lambda trace: trace.time):
        for place in trace.places:
            if trace.entry and place.folder not in covered:
                entries.append(structs.replace(trace.entry, folder=place.folder))
                covered.update(OwnEntry(view, entries[-1]).folders)
    return sorted(entries, key=lambda entry: entry.folder or "")


def inherited(places: Sequence[Place], upstream: Catalog) -> list[Place]:
    """The skills that came with a fork. Merging its upstream updates them."""
    history = History(read_source(upstream, ask_github=False, choose=lambda _: []).tree)
    names = set(map(folder_name, history.paths))
    return [place for place in places if place.name.lower() in names]


def _opened(catalog: Catalog, tree: object) -> Opened:
    if not isinstance(tree, GitTree) or not (history := History(tree)).tip:
        raise InputError(f"{catalog.name} is a plain folder, which has no history to search")
    return Opened(catalog, history.tip, history)


def _nearest_today(stray: Stray, source: Opened) -> list[str]:
    nearest = source.history.nearest(stray.phrases, source.history.newest)
    return [nearest[0].path] if nearest else []


def _originals_first(seen: Sequence[Sighting]) -> list[Sighting]:
    """The original had it first. Dates can be forged, which is why this gives no trust."""
    least = max([SAME_SKILL, *(each.likeness - _REHOSTS_EDITS for each in seen)])
    contenders = (each for each in seen if each.likeness >= least)
    return sorted(contenders, key=lambda each: (each.since, -each.likeness, len(each.source.history.paths)))


def _beside_today(trace: Trace, locked: Locked, upstream: Upstream) -> Trace:
    behind: bool | None
    try:
        newest = upstream.newest(locked)
        is_renamed = folder_name(newest.path) != folder_name(locked.entry.source_path or "")
        behind, note = not locked.is_at(newest), f"now at {newest.folder}" if is_renamed else ""
    except SkillgapError as error:
        behind, note = isinstance(error, GoneError) or None, str(error)
    return replace(trace, behind=behind, note="; ".join(filter(None, (trace.note, note))))


def _each(work: Callable[[Item], Result], items: Collection[Item]) -> list[Result | SkillgapError]:
    turns = Semaphore(_AT_ONCE)

    def attempt(item: Item) -> Result | SkillgapError:
        with turns:
            try:
                return work(item)
            except SkillgapError as error:
                return error

    return side_by_side(attempt, items)
