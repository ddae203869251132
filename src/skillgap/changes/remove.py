"""Takes locked skills out of the repository: their folders, their records and their registration."""

from collections.abc import Sequence

from skillgap.changes.audit import local_edits
from skillgap.changes.locked import Locked
from skillgap.changes.restore import is_missing
from skillgap.changes.reviewing.checks import some
from skillgap.changes.upstream import Upstream, with_upstream
from skillgap.changes.write import write_skills
from skillgap.errors import InputError, SkillgapError
from skillgap.layouts.layout import Layout, reader_of
from skillgap.sources.catalog import Catalog


def refuse_to_lose_edits(skills: Sequence[Locked], mirrors: tuple[Catalog, ...]) -> None:
    losses = zip(skills, with_upstream(skills, mirrors, _what_would_be_lost), strict=True)
    if lines := [f"{locked.name}: {some(lost)}" for locked, lost in losses if lost]:
        raise InputError("nothing was removed, since edits could be lost", *lines, "--discard-edits removes them too.")


def _what_would_be_lost(locked: Locked, upstream: Upstream) -> tuple[str, ...]:
    """The operator's own work in the skill's folder, or why that cannot be told."""
    if is_missing(locked):
        return ()
    root = locked.view.layout.root
    repositories = [path for folder in locked.folders for path in (root / folder).rglob(".git")]
    try:
        return (*local_edits(locked, upstream), *(f"{path.relative_to(root)} added" for path in repositories))
    except SkillgapError as error:
        return (f"it cannot be told whether you edited it: {error}",)


def remove_skills(layout: Layout, skills: Sequence[Locked]) -> None:
    records: dict[str, bytes] = {}
    for locked in skills:
        locked.check_name()
        records |= layout.unregistration(locked.name, reader_of(layout.root, records))
    # The locks go last. Until then, the same command can finish what a kill cut short.
    for locked in skills:
        records |= locked.erased(reader_of(layout.root, records))
    namesakes = [folder for locked in skills for folder in locked.namesakes]
    write_skills(layout, dict.fromkeys(locked.name for locked in skills), records, namesakes)
