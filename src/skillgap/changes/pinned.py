"""Finds a lock entry's skill in its source again."""

from pathlib import Path

from skillgap.changes.category import with_category
from skillgap.errors import InputError
from skillgap.formats.lock import LOCK_FILE, LockEntry
from skillgap.model import SkillFile
from skillgap.sources.bundle import read_bundle
from skillgap.sources.catalog import Catalog, parse_catalog, with_mirror
from skillgap.sources.source import Source


def catalog_of(entry: LockEntry, root: Path, mirrors: tuple[Catalog, ...]) -> Catalog:
    if not entry.source_repo:
        raise InputError(f"{LOCK_FILE} gives no source for {entry.skill_name}")
    return with_mirror(parse_catalog(entry.source_repo, root), mirrors)


def upstream_files(entry: LockEntry, source: Source) -> tuple[SkillFile, ...] | None:
    """The files as an install would write them now; None if the source no longer has the skill."""
    # Aeon's own script records a path that it never checked, so its entries go by name too.
    paths = [skill.path for skill in source.skills if skill.path == entry.source_path]
    paths += [skill.path for skill in source.skills if not entry.digest and skill.name == entry.skill_name]
    return with_category(read_bundle(source.tree, paths[0]).files, entry.category) if paths else None
