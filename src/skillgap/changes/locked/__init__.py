"""Installed skills whose source is on record, whichever tool keeps that record."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from skillgap.changes.locked.locked import Locked, Version
from skillgap.changes.locked.others import in_vercels_lock, marked_by_gh
from skillgap.changes.locked.view import CommitView, View, view_of_files
from skillgap.errors import InputError
from skillgap.formats.lock import LOCK_FILE, SPARE_LOCK_FILE, LockEntry, entry_or_fault, lock_file, lock_rows
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.formats.vercel_lock import VERCEL_LOCK_FILE
from skillgap.host.git import Git

__all__ = ["CommitView", "Locked", "Version", "View", "view_of_files"]

_LOCKS = (LOCK_FILE, SPARE_LOCK_FILE, VERCEL_LOCK_FILE)
_MOST_EARLIER_LOCKS = 30


def read_locked(view: View) -> list[Locked]:
    """Where two records claim one skill, the first holds: a lock also knows of marks that came with the files."""
    found: list[Locked] = []
    holders: dict[object, int] = {}
    for locked in _records(view):
        claims = locked.folders or [(locked.home, locked.entry.skill_name)]
        index = next((holders[claim] for claim in claims if claim in holders), None)
        if index is None:
            holders |= dict.fromkeys(claims, len(found))
            found.append(locked)
        elif locked.kept_in == found[index].kept_in == LOCK_FILE:
            found[index] = replace(max(found[index], locked, key=_fit), is_listed_twice=True)
    return list(_named_apart(found))


def _records(view: View) -> Iterator[Locked]:
    if not view.layout.shared_with_other_installers:
        yield from _in_our_lock(view, "")
        return
    for read in (_in_our_lock, in_vercels_lock, marked_by_gh):
        for package in view.places.packages:
            try:
                yield from read(view, package)
            except InputError as error:
                if not package:
                    raise
                yield Locked(view, LockEntry(_slug(package)), package=package, fault=f"in {package}: {error}")


def _in_our_lock(view: View, package: str) -> list[Locked]:
    lock = posixpath.join(package, lock_file(lambda path: view.read(posixpath.join(package, path))))
    rows = (entry_or_fault(row, number, lock) for number, row in enumerate(lock_rows(view.read(lock), lock), 1))
    return [Locked(view, entry, lock=lock, package=package, fault=fault) for entry, fault in rows]


def _fit(locked: Locked) -> tuple[bool, bool, str]:
    """Of two rows that a merge left, the one that describes the files holds, or else the later one."""
    return not locked.fault, any(map(locked.is_unedited, locked.folders)), locked.entry.imported_at or ""


def _named_apart(skills: list[Locked]) -> Iterator[Locked]:
    """A name is also a branch and a key of the ledger. The root's skill keeps it; others start with their place."""
    by_name: dict[str, list[Locked]] = {}
    for locked in skills:
        by_name.setdefault(locked.name, []).append(locked)
    for locked in skills:
        rivals = by_name[locked.name]
        if len(rivals) == 1 or locked is next((each for each in rivals if not each.home), None):
            yield locked
        elif sum(each.home == locked.home for each in rivals) == 1:
            yield replace(locked, alias=_slug(f"{locked.home}/{locked.name}"))
        else:
            yield replace(locked, alias=_slug((*locked.folders, locked.recorded_folder or locked.name)[0]))


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", path).strip("-_")


def left_behind(skills: Sequence[Locked]) -> dict[str, Locked]:
    """Where git ignores the skills, a pull moves the lock and not the files. Gives the record that they match."""
    found: dict[str, Locked] = {}
    suspects = {each.name: each for each in skills if each.hashes_its_files and each.differs and each.is_only_locked}
    if not suspects:
        return found
    view = skills[0].view
    git, locks = Git(view.layout.root), {posixpath.join(s.package, lock) for s in suspects.values() for lock in _LOCKS}

    def read(commit: str, path: str) -> bytes | None:
        return git.file_at(commit, path) if path in locks else view.read(path)

    for commit in (git.ask("log", f"-{_MOST_EARLIER_LOCKS}", "--format=%H", "--", *locks) or "").split():
        with suppress(InputError):
            for earlier in read_locked(view_of_files(view.layout, partial(read, commit))):
                if earlier.name in suspects and earlier.folders and not earlier.differs:
                    found[earlier.name] = replace(earlier, view=suspects.pop(earlier.name).view)
        if not suspects:
            break
    return found


def select_locked(every: list[Locked], names: Sequence[str], here: str = "") -> list[Locked]:
    """Those that a person named, in any letter case; all of them if no name is given.

    In the folder `here` of a package, a name means that package's skill first.
    """
    near = sorted(
        (each for each in every if each.home and f"{here}/".startswith(f"{each.home}/")), key=lambda s: s.home
    )
    by_name = {locked.name.lower(): locked for locked in every} | {locked.name: locked for locked in every}
    by_name |= {name: locked for locked in near for name in (locked.entry.skill_name, locked.entry.skill_name.lower())}
    chosen = {}
    for name in names:
        if not (locked := by_name.get(name) or by_name.get(name.lower())):
            known = f"These are: {', '.join(each.name for each in every)}." if every else "There is none."
            raise InputError(f"{name!r} is no locked skill. {known}")
        chosen[locked.name] = locked
    return list(chosen.values()) if names else every


def lock_warnings(every: Sequence[Locked], settings: Settings) -> list[str]:
    """What is amiss in the records of all locked skills, and stops none."""
    names = {name.lower() for locked in every for name in (locked.name, locked.entry.skill_name)}
    return [
        *(f"{each.kept_in} lists {each.name} twice. Delete the older entry" for each in every if each.is_listed_twice),
        *(
            f"`pinned` in {SETTINGS_FILE} lists {name}, but no locked skill has that name"
            for name in settings.pinned
            if name.lower() not in names
        ),
    ]
