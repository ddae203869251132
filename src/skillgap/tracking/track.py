"""Finds where the skills without a record came from, and makes their lock entries. Nothing is written here."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import dirname
from threading import Semaphore

from msgspec import structs

from skillgap.changes.edits import Files
from skillgap.changes.locked import Version, View
from skillgap.changes.locked.own import OwnEntry
from skillgap.changes.locked.view import is_litter
from skillgap.changes.upstream import GoneError, Upstream
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.lock import LockEntry
from skillgap.host.deadline import side_by_side
from skillgap.host.git import Git
from skillgap.index.index import Index
from skillgap.layouts.places import Place
from skillgap.sources.address import Address, read_address
from skillgap.sources.bundle import main_document
from skillgap.sources.catalog import Catalog, name_to_record, with_mirror
from skillgap.sources.git_tree import GitTree
from skillgap.sources.history import SAME_SKILL, History, folder_name, history_of, phrases_of
from skillgap.sources.listing import SKILL_NAME
from skillgap.tracking.origins import (
    FAINT,
    RELATED,
    Match,
    Sighting,
    Stray,
    is_optional,
    leads_for,
    sightings,
    version_of,
)

_AT_ONCE = 8
_DAY = 24 * 3600
_SAME_NAMESAKE = 0.4
_REHOSTS_EDITS = 0.35
"""A re-host's own edits may make its copy this much nearer than the original. With more, it is another skill."""


@dataclass(frozen=True)
class Trace:
    places: tuple[Place, ...]
    notes: tuple[str, ...] = ()
    """Without an entry, why there is none, unless no source has had its like."""
    has_failed: bool = False
    """It is not known to be the project's own: something could not be read."""
    entry: LockEntry | None = None
    match: Match | None = None
    time: int = 0
    """Of the entry's commit."""
    behind: bool | None = None
    also_in: tuple[str, ...] = ()


class Tracker:
    def __init__(self, view: View, places: Sequence[Place], mirrors: tuple[Catalog, ...], when: str) -> None:
        self._view, self._mirrors, self._when, self._git = view, mirrors, when, Git(view.layout.root)
        self.unread: dict[str, str] = {}
        """Why, by the source's name in lower case."""
        self._unreadable: list[Trace] = []
        strays: dict[tuple[str, str, Files], Stray] = {}
        for place in places:
            try:
                files = tuple(file for file in view.files_in(place.folder) if not is_litter(file.path))
                same = strays.get(key := (place.package, place.name, files))
                strays[key] = Stray((*(same.places if same else ()), place), files, main_document(files, place.folder))
            except InputError as error:
                self._unreadable.append(Trace((place,), (str(error),), has_failed=True))
        self._strays = list(strays.values())

    def trace(self, index: Index | None, known: Iterable[Catalog]) -> list[Trace]:
        """Looks in the catalogs, in the `known` sources, and in those that the index points to."""
        leads = {stray: leads_for(stray, index) if index else ([], []) for stray in self._strays}
        indexed = (Catalog.github(skill.origin.name) for pair in leads.values() for each in pair for skill in each)
        catalogs = {catalog.name.lower(): catalog for catalog in (*known, *indexed, *self._mirrors) if leads}
        in_index, turns = {name.lower() for name in index.sizes} if index and leads else set(), Semaphore(_AT_ONCE)

        def look(name: str) -> dict[Stray, Sighting]:
            try:
                with turns:
                    history = history_of(catalogs[name])
                    hints = {
                        stray: [skill.path for each in pair for skill in each if skill.origin.name.lower() == name]
                        if name in in_index
                        else _nearest_today(stray, history)
                        for stray, pair in leads.items()
                    }
                    return sightings(catalogs[name], history, hints)
            except SkillgapError as error:
                self.unread[name] = str(error)
                return {}

        seen, left, chosen = side_by_side(look, catalogs), [], {}
        for stray, (promising, _) in leads.items():
            ranked = _originals_first(stray, [each[stray] for each in seen if stray in each])
            # The one that could not be read may be the original, and a re-host must not take its place.
            likely = {skill.origin.name.lower() for skill in promising} if index or ranked else self.unread.keys()
            if unread := sorted(likely & self.unread.keys()):
                left.append(Trace(stray.places, (f"could not read {', '.join(unread)}",), has_failed=True))
            elif not ranked:
                left.append(Trace(stray.places))
            elif why := self._why_own(stray, ranked[0]):
                left.append(Trace(stray.places, (why,)))
            else:
                chosen[stray] = ranked
        return self._with_versions(left, chosen, is_named=False)

    def trace_to(self, address: Address) -> list[Trace]:
        """A person has named the source, so a faint likeness will do."""
        catalog = with_mirror(address.catalog, self._mirrors)
        source = read_address(replace(address, catalog=catalog), ask_github=False)
        history, named = history_of(catalog, source.tree), [skill.path for skill in source.skills if address.narrows]
        seen = sightings(catalog, history, {stray: named or _nearest_today(stray, history) for stray in self._strays})
        chosen = {stray: [sighting] for stray, sighting in seen.items() if sighting.likeness >= FAINT}
        notes = (f"no version of a skill in {catalog.name} is like it",)
        left = [Trace(stray.places, notes, has_failed=True) for stray in self._strays if stray not in chosen]
        return self._with_versions(left, chosen, is_named=True)

    def _why_own(self, stray: Stray, first: Sighting) -> str | None:
        """Others copy from projects too. A shallow clone makes the skill look younger than it is."""
        name, git = first.catalog.name, self._git
        if name.lower() == (git.github_name(git.main_remote() or "") or "").lower():
            return "this project is its source"
        with suppress(SkillgapError):
            revisions = [each for each in self._own_history.revisions if each.name in stray.names]
            if any(
                each.time < first.since - _DAY for each in self._own_history.like(stray.phrases, revisions, RELATED)
            ):
                return f"{name} has its like, but this project had it first"
        return None

    @cached_property
    def _own_history(self) -> History:
        return History(GitTree(self._git, "HEAD"))

    def _with_versions(self, left: list[Trace], chosen: dict[Stray, list[Sighting]], *, is_named: bool) -> list[Trace]:
        def of_one_source(catalog: Catalog) -> list[Trace]:
            seen = {stray: ranked for stray, ranked in chosen.items() if ranked[0].catalog == catalog}
            folders = {dirname(each.path) for ranked in seen.values() for each in ranked[0].revisions}
            traces = []
            for stray, ranked in seen.items():
                try:
                    ranked[0].history.fetch(folders)
                    traces.append(self._at_its_version(stray, ranked, is_named))
                except SkillgapError as error:
                    traces.append(Trace(stray.places, (str(error),), has_failed=True))
            skills = [OwnEntry(self._view, trace.entry) for trace in traces if trace.entry]
            upstream = Upstream(skills, (catalog,), ask_github=True)
            return [_beside_today(t, OwnEntry(self._view, t.entry), upstream) if t.entry else t for t in traces]

        groups = side_by_side(of_one_source, {ranked[0].catalog for ranked in chosen.values()})
        traces = (*self._unreadable, *left, *(trace for group in groups for trace in group))
        return sorted(traces, key=lambda trace: trace.places[0].folder)

    def _at_its_version(self, stray: Stray, ranked: list[Sighting], is_named: bool) -> Trace:
        """The entry's digests are those of the source's version, so an edit stays an edit."""
        (version, match, time), place = version_of(stray, ranked[0]), stray.places[0]
        if not is_named and not _shares_instructions(stray, version):
            return Trace(stray.places, (f"only its frontmatter is like that of a skill in {version.source}",))
        left_out = tuple(sorted(stray.never_copied([file.path for file in version.bundle.files])))
        name = place.name if SKILL_NAME.fullmatch(place.name) else re.sub(r"(?a)\W+", "-", f"skill-{place.name}")[:100]
        is_default = version.tree.asked_branch is None
        blank = LockEntry(name, folder=place.folder, default_branch=is_default, left_out=left_out or None)
        version = replace(version, source=name_to_record(ranked[0].catalog, self._view.layout.root))
        entry = OwnEntry(self._view, blank).moved_to(version, self._when).entry
        lacks = sum(not is_optional(each) for each in left_out)
        notes = (f"SKILL.md alone, without {lacks} other file(s)",) if lacks else ()
        also_in = tuple(each.catalog.name for each in ranked[1:])
        return Trace(stray.places, notes, entry=entry, match=match, time=time, also_in=also_in)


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


def _nearest_today(stray: Stray, history: History) -> list[str]:
    nearest = history.nearest(stray.phrases, history.newest)
    return [nearest[0].path] if nearest else []


def _originals_first(stray: Stray, seen: Sequence[Sighting]) -> list[Sighting]:
    """The original had it first. Dates can be forged, which is why this gives no trust."""
    best = max((each.likeness for each in seen), default=0)
    is_namesake = any(each.name in stray.names for sighting in seen for each in sighting.revisions)
    if best < (_SAME_NAMESAKE if is_namesake else SAME_SKILL):
        return []
    contenders = (each for each in seen if each.likeness >= max(RELATED, best - _REHOSTS_EDITS))
    return sorted(contenders, key=lambda each: (each.since, -each.likeness, len(each.history.paths)))


def _shares_instructions(stray: Stray, version: Version) -> bool:
    """A skill that borrows another's name and description, and says its own things, is no copy."""
    ours, theirs = phrases_of(stray.document.body), phrases_of(main_document(version.bundle.files).body)
    return len(ours & theirs) >= RELATED * min(len(ours), len(theirs))


def _beside_today(trace: Trace, locked: OwnEntry, upstream: Upstream) -> Trace:
    """The entry gets the name that its source has today, which is the one to trust."""
    try:
        newest = upstream.newest(locked)
        is_renamed = folder_name(newest.path) != folder_name(locked.entry.source_path or "")
        notes = (*trace.notes, f"now at {newest.folder}") if is_renamed else trace.notes
        entry = structs.replace(locked.entry, source_repo=newest.source)
        return replace(trace, entry=entry, behind=not locked.is_at(newest), notes=notes)
    except SkillgapError as error:
        return replace(trace, behind=isinstance(error, GoneError) or None, notes=(*trace.notes, str(error)))
