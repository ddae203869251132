"""Finds where the skills without a record came from, and makes their lock entries. Nothing is written here."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import dirname
from threading import Semaphore
from typing import Literal

from msgspec import structs

from skillgap.changes.audit import edits_in
from skillgap.changes.locked import Locked, Version, View
from skillgap.changes.locked.view import is_litter
from skillgap.changes.upstream import GoneError, Upstream
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.frontmatter import Document
from skillgap.formats.licence import is_licence_file
from skillgap.formats.lock import LockEntry, file_digests
from skillgap.formats.markdown import keywords_of
from skillgap.formats.plaintext import decode
from skillgap.formats.vercel_lock import is_copied, was_once_not_copied
from skillgap.host.deadline import side_by_side
from skillgap.host.git import Git
from skillgap.index.index import Index
from skillgap.layouts.places import Place
from skillgap.model.skills import Files, Skill, main_file
from skillgap.sources.bundle import main_document
from skillgap.sources.catalog import Catalog, name_to_record, with_mirror
from skillgap.sources.git_tree import GitTree
from skillgap.sources.history import (
    SAME_SKILL,
    History,
    Phrases,
    Revision,
    folder_name,
    history_of,
    is_called,
    likeness,
    phrases_of,
)
from skillgap.sources.listing import SKILL_NAME
from skillgap.sources.source import Address, read_address

Match = Literal["exact", "formatted", "edited"]

_FAINT = 0.15
"""Below this likeness, two texts have nothing to do with each other."""
_RELATED = 0.3
"""From this, one counts as an earlier form of the other."""
_MOST_SOURCES = 10
_MOST_LONG_SHOTS = 3
_TIES_READ = 3
_AT_ONCE = 8
_DAY = 24 * 3600
_SAME_NAMESAKE = 0.4
_REHOSTS_EDITS = 0.35
"""A re-host's own edits may make its copy this much nearer than the original. With more, it is another skill."""


@dataclass(frozen=True, eq=False)
class Stray:
    """A skill without a record."""

    places: tuple[Place, ...]
    """Those of one name and package that hold these very files."""
    files: Files
    document: Document

    @cached_property
    def phrases(self) -> Phrases:
        return phrases_of(decode(main_file(self.files)))

    @cached_property
    def names(self) -> set[str]:
        return {self.places[0].name.lower(), self.document.text("name").lower()} - {""}

    def goes_by(self, path: str) -> bool:
        """A skill at its repository's root may have any name."""
        return "/" not in path or any(is_called(path, name) for name in self.names)

    def never_copied(self, theirs: Collection[str]) -> set[str]:
        """Who took SKILL.md alone has deleted nothing, so a change to another file is no conflict."""
        absent = set(theirs).difference(file.path for file in self.files)
        return absent if len(self.files) == 1 else set(filter(_is_optional, absent))


@dataclass(frozen=True)
class Sighting:
    """A source has had something like the stray."""

    catalog: Catalog
    history: History
    likeness: float
    revisions: list[Revision]
    """Those that are related to it."""

    @property
    def since(self) -> int:
        return min(each.time for each in self.revisions)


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
        self._own_history = History(GitTree(self._git, "HEAD"))
        self._traces: list[Trace] = []
        strays: dict[tuple[str, str, Files], Stray] = {}
        for place in places:
            try:
                files = tuple(file for file in view.files_in(place.folder) if not is_litter(file.path))
                same = strays.get(key := (place.package, place.name, files))
                strays[key] = Stray((*(same.places if same else ()), place), files, main_document(files, place.folder))
            except InputError as error:
                self._traces.append(Trace((place,), (str(error),), has_failed=True))
        self._strays = list(strays.values())

    def trace(self, index: Index | None, known: Iterable[Catalog]) -> list[Trace]:
        """Looks in the catalogs, in the `known` sources, and in those that the index points to."""
        leads = {stray: _leads_for(stray, index) if index else {} for stray in self._strays}
        indexed = (Catalog.github(skill.origin.name) for skills in leads.values() for skill in skills)
        catalogs = {catalog.name.lower(): catalog for catalog in (*known, *indexed, *self._mirrors) if leads}
        in_index, turns = {name.lower() for name in index.sizes} if index and leads else set(), Semaphore(_AT_ONCE)

        def look(name: str) -> dict[Stray, Sighting]:
            try:
                with turns:
                    history = history_of(catalogs[name])
                    hints = {stray: [s.path for s in leads[stray] if s.origin.name.lower() == name] for stray in leads}
                    if name not in in_index:
                        hints = {stray: _nearest_today(stray, history) for stray in leads}
                    return _sightings(catalogs[name], history, hints)
            except SkillgapError as error:
                self.unread[name] = str(error)
                return {}

        seen, chosen = side_by_side(look, catalogs), {}
        for stray, skills in leads.items():
            ranked = _originals_first(stray, [each[stray] for each in seen if stray in each])
            # The one that could not be read may be the original, and a re-host must not take its place.
            promising = {skill.origin.name.lower() for skill, reads_alike in skills.items() if reads_alike}
            likely = promising if index or ranked else self.unread.keys()
            if unread := sorted(likely & self.unread.keys()):
                self._traces.append(Trace(stray.places, (f"could not read {', '.join(unread)}",), has_failed=True))
            elif not ranked:
                self._traces.append(Trace(stray.places))
            elif why := self._why_own(stray, ranked[0]):
                self._traces.append(Trace(stray.places, (why,)))
            else:
                chosen[stray] = ranked
        return self._with_versions(chosen, is_named=False)

    def trace_to(self, address: Address) -> list[Trace]:
        """A person has named the source, so a faint likeness will do."""
        catalog = with_mirror(address.catalog, self._mirrors)
        source = read_address(replace(address, catalog=catalog), ask_github=False)
        history, named = history_of(catalog, source.tree), [skill.path for skill in source.skills if address.narrows]
        seen = _sightings(catalog, history, {stray: named or _nearest_today(stray, history) for stray in self._strays})
        chosen = {stray: [sighting] for stray, sighting in seen.items() if sighting.likeness >= _FAINT}
        notes = (f"no version of a skill in {catalog.name} is like it",)
        self._traces += (Trace(stray.places, notes, has_failed=True) for stray in self._strays if stray not in chosen)
        return self._with_versions(chosen, is_named=True)

    def _why_own(self, stray: Stray, first: Sighting) -> str | None:
        """Others copy from projects too. A shallow clone makes the skill look younger than it is."""
        name, git = first.catalog.name, self._git
        if name.lower() == (git.github_name(git.main_remote() or "") or "").lower():
            return "this project is its source"
        with suppress(SkillgapError):
            revisions = [each for each in self._own_history.revisions if each.name in stray.names]
            related = self._own_history.like(stray.phrases, revisions, _RELATED)
            if any(each.time < first.since - _DAY for each in related):
                return f"{name} has its like, but this project had it first"
        return None

    def _with_versions(self, chosen: dict[Stray, list[Sighting]], *, is_named: bool) -> list[Trace]:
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
            skills = [Locked(self._view, trace.entry) for trace in traces if trace.entry]
            upstream = Upstream(skills, (catalog,), ask_github=True)
            return [_beside_today(t, Locked(self._view, t.entry), upstream) if t.entry else t for t in traces]

        groups = side_by_side(of_one_source, {ranked[0].catalog for ranked in chosen.values()})
        traces = (*self._traces, *(trace for group in groups for trace in group))
        return sorted(traces, key=lambda trace: trace.places[0].folder)

    def _at_its_version(self, stray: Stray, ranked: list[Sighting], is_named: bool) -> Trace:
        """The entry's digests are those of the source's version, so an edit stays an edit."""
        (version, match, time), place = _version_of(stray, ranked[0]), stray.places[0]
        if not is_named and not _shares_instructions(stray, version):
            return Trace(stray.places, (f"only its frontmatter is like that of a skill in {version.source}",))
        left_out = tuple(sorted(stray.never_copied([file.path for file in version.bundle.files])))
        name = place.name if SKILL_NAME.fullmatch(place.name) else re.sub(r"(?a)\W+", "-", f"skill-{place.name}")[:100]
        is_default = version.tree.asked_branch is None
        blank = LockEntry(name, folder=place.folder, default_branch=is_default, left_out=left_out or None)
        version = replace(version, source=name_to_record(ranked[0].catalog, self._view.layout.root))
        entry = Locked(self._view, blank).moved_to(version, self._when).entry
        lacks = sum(not _is_optional(each) for each in left_out)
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
                covered.update(Locked(view, entries[-1]).folders)
    return sorted(entries, key=lambda entry: entry.folder or "")


def _leads_for(stray: Stray, index: Index) -> dict[Skill, bool]:
    """Whether each reads like it. The others are long shots: a source may have rewritten it, or dropped it."""
    description, namesakes = stray.document.text("description"), index.named(stray.names)
    alike = index.like(stray.places[0].name, description, keywords_of(stray.document.body))

    def score(skill: Skill) -> float:
        page = index.page(skill)
        ours, theirs = (stray.phrases, decode(page[0])) if page else (phrases_of(description), skill.description)
        return likeness(ours, phrases_of(theirs))

    scores = {skill: score(skill) for skill in (*namesakes, *alike)}
    best_of_each = {skill.origin.name: skill for skill in sorted(scores, key=scores.__getitem__)}
    ranked = sorted(best_of_each.values(), key=scores.__getitem__, reverse=True)
    promising = [skill for skill in ranked if scores[skill] >= _FAINT][:_MOST_SOURCES]
    others = [skill for skill in ranked if scores[skill] < _FAINT and skill in namesakes]
    long_shots = [*others[: _MOST_SOURCES if promising else _MOST_LONG_SHOTS], *alike[:_MOST_LONG_SHOTS]]
    return {skill: skill in promising for skill in (*promising, *long_shots)}


def _sightings(catalog: Catalog, history: History, hints: Mapping[Stray, Collection[str]]) -> dict[Stray, Sighting]:
    """`hints` gives paths at which each stray may be. It is also looked for by its name and its bytes."""
    suspects: dict[Stray, list[Revision]] = {}
    for stray, hinted in hints.items():
        ids = _blob_ids(main_file(stray.files))
        paths = {*hinted, *filter(stray.goes_by, history.paths)}
        suspects[stray] = [each for each in history.revisions if each.path in paths or each.blob in ids]
    history.phrases(each.blob for revisions in suspects.values() for each in revisions)
    found = {}
    for stray, revisions in suspects.items():
        life = history.life({each.path for each in history.like(stray.phrases, revisions, _FAINT)})
        if nearest := history.nearest(stray.phrases, life):
            related = history.like(stray.phrases, life, _RELATED) or [nearest[0]]
            found[stray] = Sighting(catalog, history, nearest[1], related)
    return found


def _nearest_today(stray: Stray, history: History) -> list[str]:
    nearest = history.nearest(stray.phrases, history.newest)
    return [nearest[0].path] if nearest else []


def _originals_first(stray: Stray, seen: Sequence[Sighting]) -> list[Sighting]:
    """The original had it first. Dates can be forged, which is why this gives no trust."""
    best = max((each.likeness for each in seen), default=0)
    is_namesake = any(each.name in stray.names for sighting in seen for each in sighting.revisions)
    if best < (_SAME_NAMESAKE if is_namesake else SAME_SKILL):
        return []
    contenders = (each for each in seen if each.likeness >= max(_RELATED, best - _REHOSTS_EDITS))
    return sorted(contenders, key=lambda each: (each.since, -each.likeness, len(each.history.paths)))


def _version_of(stray: Stray, sighting: Sighting) -> tuple[Version, Match, int]:
    """The version from which the fewest words have changed, in all files; how the stray differs; and its time."""
    history, paths = sighting.history, sorted({each.path for each in sighting.revisions})
    ours = {file.path: (_blob_ids(file.data), phrases_of(decode(file.data))) for file in stray.files}
    states = [(path, change, files) for path in paths for change, files in history.folders(path)]
    if not (tip := history.tip) or not states:
        raise InputError(f"{sighting.catalog.name} has no version of it that can be read")
    texts = history.phrases(blob for _, _, files in states for name, blob in files.items() if name in ours)

    def distance(files: dict[str, str]) -> tuple[int, int]:
        changed = (
            1 + len(phrases ^ texts[files[name]] if name in files else phrases)
            for name, (ids, phrases) in ours.items()
            if files.get(name) not in ids
        )
        return sum(changed), len(files.keys() - ours.keys() - stray.never_copied(files))

    # Of equals, the newest in the usual place. Those that differ only in punctuation tie, so a few are read.
    ranks = sorted(
        (distance(files), path not in tip.entries, path.startswith("."), -change.time, number)
        for number, (path, change, files) in enumerate(states)
    )
    found = []
    for path, change, _ in (states[rank[-1]] for rank in ranks[:_TIES_READ] if rank[0] == ranks[0][0]):
        version = Version(tip.at(change.commit), path, sighting.catalog.name)
        found.append((version, _match(stray, version), change.time))
    return min(found, key=lambda each: each[1] == "edited")


def _match(stray: Stray, version: Version) -> Match:
    names = {file.path for file in stray.files}
    theirs = tuple(file for file in version.bundle.files if file.path in names or not _is_optional(file.path))
    if edits_in(theirs, stray.files):
        return "edited"
    return "exact" if file_digests(theirs).items() <= file_digests(stray.files).items() else "formatted"


def _is_optional(name: str) -> bool:
    """People and installers leave these behind, and the skill is the same without them."""
    return name.lower() == "readme.md" or is_licence_file(name) or not is_copied(name) or was_once_not_copied(name)


def _blob_ids(data: bytes) -> set[str]:
    """Git's id of a file, as it is and as it was before a checkout converted its line endings."""
    spellings = {data, data.replace(b"\r\n", b"\n")}
    return {hashlib.sha1(b"blob %d\0%s" % (len(each), each), usedforsecurity=False).hexdigest() for each in spellings}


def _shares_instructions(stray: Stray, version: Version) -> bool:
    """A skill that borrows another's name and description, and says its own things, is no copy."""
    ours, theirs = phrases_of(stray.document.body), phrases_of(main_document(version.bundle.files).body)
    return len(ours & theirs) >= _RELATED * min(len(ours), len(theirs))


def _beside_today(trace: Trace, locked: Locked, upstream: Upstream) -> Trace:
    """The entry gets the name that its source has today, which is the one to trust."""
    try:
        newest = upstream.newest(locked)
        is_renamed = folder_name(newest.path) != folder_name(locked.entry.source_path or "")
        notes = (*trace.notes, f"now at {newest.folder}") if is_renamed else trace.notes
        entry = structs.replace(locked.entry, source_repo=newest.source)
        return replace(trace, entry=entry, behind=not locked.is_at(newest), notes=notes)
    except SkillgapError as error:
        return replace(trace, behind=isinstance(error, GoneError) or None, notes=(*trace.notes, str(error)))
