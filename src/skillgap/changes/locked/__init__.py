"""Installed skills whose source is on record, whichever tool keeps that record."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from skillgap.changes.locked import gh, own, vercel
from skillgap.changes.locked.locked import Locked, Version
from skillgap.changes.locked.view import View, view_of_commit, view_of_files
from skillgap.errors import InputError
from skillgap.formats.lock import LockEntry
from skillgap.formats.settings import SETTINGS_FILE, Settings

__all__ = [
    "Locked",
    "Version",
    "View",
    "lock_warnings",
    "read_locked",
    "select_locked",
    "view_of_commit",
    "view_of_files",
]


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
        elif isinstance(locked, own.OwnEntry) and isinstance(found[index], own.OwnEntry):
            found[index] = replace(max(found[index], locked, key=_fit), is_listed_twice=True)
    return list(_named_apart(found))


def _records(view: View) -> Iterator[Locked]:
    if not view.layout.shared_with_other_installers:
        yield from own.read(view)
        return
    for read in (own.read, vercel.read, gh.read):
        for package in view.places.packages:
            try:
                yield from read(view, package)
            except InputError as error:
                if not package:
                    raise
                yield own.OwnEntry(view, LockEntry(_slug(package)), package=package, fault=f"in {package}: {error}")


def _fit(locked: Locked) -> tuple[bool, bool, str]:
    """Of two rows that a merge left, the one that describes the files holds, or else the later one."""
    describes_them = False
    with suppress(InputError):
        describes_them = any(map(locked.is_unedited, locked.folders))
    return not locked.fault, describes_them, locked.entry.imported_at or ""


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
