"""Moves locked skills to newer versions, in a checkout."""

from collections.abc import Sequence

from skillgap.changes.forced import logged_as_forced
from skillgap.changes.git_setup import write_for_git
from skillgap.changes.updating.advance import Advance
from skillgap.layouts.layout import Layout, reader_of


def write_advances(layout: Layout, advances: Sequence[Advance], when: str) -> list[str]:
    """All of them or none. Returns the paths that were written."""
    records = logged_as_forced(layout, "update", when, ((each.moved.entry, each.blocking) for each in advances))
    for advance in advances:
        records |= advance.moved.written(reader_of(layout.root, records))
    files = {path: file for advance in advances for path, file in advance.writes.items()}
    return write_for_git(layout.root, {**files, **records})
