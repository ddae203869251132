"""A locked skill at a newer version, with the operator's edits merged in, and whether it may take that version.

`update` and `upkeep` both go by this. Only `write_advances` writes.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

from skillgap.changes.audit import edits_in
from skillgap.changes.forced import logged_as_forced
from skillgap.changes.git_setup import guards
from skillgap.changes.locked import Locked, Version
from skillgap.changes.locked.locked import are_alike, new_locks
from skillgap.changes.updating.merge import Conflict, Side, merge_files
from skillgap.changes.upstream import GoneError, Upstream
from skillgap.changes.write import Writes, within, write_files
from skillgap.errors import InputError, ServiceError, explain
from skillgap.formats.settings import Settings
from skillgap.layouts.layout import Layout
from skillgap.layouts.places import folders_above
from skillgap.model.skills import SKILL_FILE, Files, Finding, SkillFile, blocking, rules_of
from skillgap.scan.scanner import scan_files
from skillgap.skill.loading import LoadProblem, load_problems

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Copy:
    """One folder that holds the skill."""

    folder: str
    """Empty where git ignores the skill and this checkout lacks it. Then only the record moves."""
    before: Files
    after: Files
    edited: tuple[str, ...]
    """The files in which the operator's copy differs from what was installed."""
    conflicts: tuple[Conflict, ...]

    @property
    def writes(self) -> dict[str, SkillFile | None]:
        """By the path within the skill. None deletes."""
        old, new = ({file.path: file for file in files} for files in (self.before, self.after))
        return {path: new.get(path) for path in sorted(old | new) if old.get(path) != new.get(path)}


@dataclass(frozen=True)
class Advance:
    locked: Locked
    moved: Locked
    """Its record afterwards."""
    old: Version | None
    """None where the source has lost it, and the installed files are known to be unedited."""
    new: Version
    copies: tuple[Copy, ...]

    @property
    def conflicts(self) -> list[Conflict]:
        return list(dict.fromkeys(conflict for copy in self.copies for conflict in copy.conflicts))

    @property
    def edited(self) -> list[str]:
        return sorted({path for copy in self.copies for path in copy.edited})

    @cached_property
    def findings(self) -> list[Finding]:
        """Of the very bytes that would be in the repository."""
        results = dict.fromkeys(copy.after for copy in self.copies)
        return list(dict.fromkeys(finding for files in results for finding in scan_files(files)))

    @property
    def writes(self) -> Writes:
        """To the skill's folders."""
        main_files = {place.folder: place.main_file or SKILL_FILE for place in self.locked.copies}
        by_copy = (within(copy.folder, copy.writes, main_files[copy.folder]) for copy in self.copies if copy.folder)
        return {path: file for writes in by_copy for path, file in writes.items()}

    @property
    def broken_links(self) -> list[str]:
        """The project's links to a file that the new version lacks. Ask before it is written."""
        places = self.locked.view.places
        deleted = {path for path, file in self.writes.items() if file is None}
        links = (link for copy in self.copies for link in places.links_into(copy.folder))
        return [link for link in links if places.outline.real(link) in deleted]

    @property
    def load_problems(self) -> list[LoadProblem]:
        locked = self.locked
        ways = [way for place in locked.copies for way in place.routes or [place.folder]]
        return load_problems(self.copies[0].after, ways or [locked.usual_folder])


def check_updatable(locked: Locked) -> None:
    locked.check_name()
    if not locked.folders and not locked.is_only_locked:
        raise InputError(locked.absence)
    if outside := [place.folder for place in locked.copies if place.is_outside]:
        raise InputError(f"{outside[0]} is a link that leads out of the repository")


def prepare_advance(locked: Locked, upstream: Upstream, new: Version, when: str, prefer: Side | None = None) -> Advance:
    old = upstream.recorded(locked)
    # A record with no commit may name a version from another branch, so the newest could be a step back.
    can_do_without = (locked.commit or not new.tree.commit) and not locked.differs
    if old is None and not (can_do_without and locked.folders):
        raise InputError(
            "the version that was installed is nowhere in its source's history, so edits cannot be told from it. "
            "Remove it and add it again, or list it under `pinned`"
        )
    moved = locked.moved_to(new, when)
    was = locked.as_installed(old) if old else locked.installed(locked.folders[0])
    will_be = moved.as_installed(new)

    def merged(folder: str) -> Copy:
        before = locked.installed(folder, was) if folder else was
        if not are_alike(was, before) and not any(locked.evidence(locked.copies[0])):
            raise InputError(f"{folder} is too unlike its source to be taken for a copy of it")
        merge = merge_files(was, before, will_be, prefer)
        after = {file.path: file for file in (*merge.files, *guards(new.bundle, merge.files, before))}
        copy = Copy(folder, before, tuple(after.values()), tuple(edits_in(was, before)), merge.conflicts)
        return replace(copy, conflicts=(*copy.conflicts, *_in_the_way(locked, copy))) if folder else copy

    return Advance(locked, moved, old, new, tuple(map(merged, locked.folders or [""])))


def _in_the_way(locked: Locked, copy: Copy) -> Iterator[Conflict]:
    """A link, and a file that git ignores, are the operator's. Nothing is written through or over them."""
    links, known = set(locked.view.contents(copy.folder).links), {file.path for file in copy.before}
    for path in copy.writes:
        if not links.isdisjoint(folders_above(f"{path}/")):
            yield Conflict(path, "the source changed it, and you made it or its folder a link")
        elif path not in known and locked.view.is_file(f"{copy.folder}/{path}"):
            yield Conflict(path, "the source added it, and you have a file of this name that git ignores")


def write_advances(layout: Layout, advances: Sequence[Advance], when: str) -> list[str]:
    """All of them or none. Returns the paths that were written."""
    records = logged_as_forced(layout, "update", when, ((each.moved.entry, each.findings) for each in advances))
    files = {path: file for advance in advances for path, file in advance.writes.items()}
    return write_files(layout.root, {**files, **records, **new_locks([each.moved for each in advances])})


@dataclass(frozen=True)
class Attempt:
    name: str
    state: Literal[
        "current", "pinned", "updated", "adopted", "conflict", "blocked", "untrusted", "gone", "skipped", "unknown"
    ]
    reason: str = ""
    details: tuple[str, ...] = ()
    advance: Advance | None = None
    """Only of one that is `updated` or `adopted`."""
    new: Version | None = None
    is_passing: bool = False
    """A service failed, so the next try may tell more."""


def attempt_update(
    locked: Locked,
    upstream: Upstream,
    settings: Settings,
    when: str,
    *,
    force: bool = False,
    prefer: Side | None = None,
    is_trusted: Callable[[str], bool] | None = None,
) -> Attempt:
    """Without `is_trusted` a person is asking: any source will do, and a current skill's record is put in order too."""
    if pin := locked.why_pinned(settings):
        return Attempt(locked.name, "pinned", pin)
    if locked.fault:
        return Attempt(locked.name, "unknown", locked.fault)
    if locked.unfollowable or (locked.namesakes and not locked.folders):
        return Attempt(locked.name, "skipped", locked.unfollowable or locked.absence)
    try:
        check_updatable(locked)
        new = upstream.newest(locked)
        if locked.is_at(new) and (is_trusted or _is_in_order(locked, new)):
            return Attempt(locked.name, "current", new=new)
        if is_trusted and not is_trusted(new.source):
            return Attempt(locked.name, "untrusted", new=new)
        return _verdict(prepare_advance(locked, upstream, new, when, prefer), upstream, force)
    # Whatever one stranger's repository provokes, the other skills are still seen to.
    except Exception as error:
        _log.debug("could not compare %s", locked.name, exc_info=error)
        is_gone, is_passing = isinstance(error, GoneError), isinstance(error, ServiceError)
        return Attempt(locked.name, "gone" if is_gone else "unknown", explain(error), is_passing=is_passing)


def _is_in_order(locked: Locked, new: Version) -> bool:
    lacks_guard = new.bundle.ignore_files and any(guards(new.bundle, locked.installed(f)) for f in locked.folders)
    return not locked.is_provisional and locked.entry.source_path in (None, new.path) and not lacks_guard


def _verdict(advance: Advance, upstream: Upstream, force: bool) -> Attempt:
    locked = advance.locked
    attempt = partial(Attempt, locked.name, new=advance.new)
    if conflicts := advance.conflicts:
        lines = (line for each in conflicts for line in (str(each), *(f"  {x}" for x in each.lines.splitlines())))
        return attempt("conflict", "your edits conflict with the new version", tuple(lines))
    if (high := blocking(advance.findings)) and not force:
        return attempt("blocked", f"the new version fails the scan ({rules_of(high)})", tuple(map(str, high)))
    note = "Its repository is archived, so expect no later version." if upstream.source.origin.archived else ""
    is_adopted = locked.is_provisional and locked.is_at(advance.new)
    return attempt("adopted" if is_adopted else "updated", note, advance=advance)
