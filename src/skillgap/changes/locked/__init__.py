"""Installed skills whose source is on record, whichever tool keeps that record."""

from collections.abc import Sequence

from skillgap.changes.locked import gh, own, vercel
from skillgap.changes.locked.locked import Locked, Version
from skillgap.changes.locked.view import View, view_of_commit, view_of_files
from skillgap.errors import InputError

__all__ = ["Locked", "Version", "View", "read_locked", "select_locked", "view_of_commit", "view_of_files"]


def read_locked(view: View) -> list[Locked]:
    """Where two records name one skill, the first holds: a lock also knows of marks that came with the files."""
    readers = (own.read, vercel.read, gh.read) if view.layout.shared_with_other_installers else (own.read,)
    by_name: dict[str, Locked] = {}
    for read in readers:
        for locked in read(view):
            by_name.setdefault(locked.name, locked)
    return list(by_name.values())


def select_locked(view: View, names: Sequence[str]) -> list[Locked]:
    """Those that a person named, in any letter case; all of them if no name is given."""
    every = read_locked(view)
    by_name = {locked.name.lower(): locked for locked in every} | {locked.name: locked for locked in every}
    chosen = {}
    for name in names:
        if not (locked := by_name.get(name) or by_name.get(name.lower())):
            known = f"These are: {', '.join(each.name for each in every)}." if every else "There is none."
            raise InputError(f"{name!r} is no locked skill. {known}")
        chosen[locked.name] = locked
    return list(chosen.values()) if names else every
