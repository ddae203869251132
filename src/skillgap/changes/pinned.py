"""Finds a lock entry's skill in its source again."""

from contextlib import suppress
from pathlib import Path

from skillgap.changes.edits import replay_edits
from skillgap.errors import InputError
from skillgap.formats.lock import LOCK_FILE, LockEntry, file_digests
from skillgap.model import SKILL_FILE, Skill
from skillgap.sources.bundle import read_bundle
from skillgap.sources.catalog import Catalog, parse_recorded_source, with_mirror
from skillgap.sources.source import FULL_COMMIT, Source, read_source


def catalog_of(entry: LockEntry, root: Path, mirrors: tuple[Catalog, ...]) -> Catalog:
    if not entry.source_repo:
        raise InputError(f"{LOCK_FILE} gives no source for {entry.skill_name}")
    return with_mirror(parse_recorded_source(entry.source_repo, root), mirrors)


def read_pinned(entry: LockEntry, catalog: Catalog, *, ask_github: bool = False) -> Source:
    """The source at the entry's commit, with only the entry's skill listed."""
    return read_source(
        catalog,
        ref=entry.commit_sha or None,
        ask_github=ask_github,
        choose=lambda paths: [path for path in paths if path == entry.source_path],
    )


def find_locked(entry: LockEntry, source: Source, catalog: Catalog) -> Skill | None:
    """The entry's skill in `source`, which is `catalog` today. None if it is gone.

    While its path holds a skill, that is the one, whatever copies have appeared. Else it may have moved.
    """
    if skill := source.at(entry.source_path):
        return source.real(skill)
    if broken := next((file for file in source.skipped if file.path == entry.source_path and file.broken), None):
        raise InputError(f"{broken.path} cannot be read upstream: {broken.reason}")
    pinned = _pinned_if_any(entry, catalog)
    former = pinned.at(entry.source_path) if pinned else None
    names = {entry.skill_name, former.title} if former else {entry.skill_name}
    successors: dict[Skill, tuple[bool, bool, int, bool]] = {}
    for skill in (*source.skills, *source.unlisted):
        same_description = former is not None and skill.description == former.description
        same_name = not names.isdisjoint((skill.name, skill.title))
        was_there = bool(pinned and former and skill.path in pinned.tree.entries)
        if source.real(skill) != skill or not (same_name or (same_description and not was_there)):
            continue
        shared = _unchanged_files(entry, source, skill)
        # One that was there all along under the same name is another skill, unless it has the same text.
        if SKILL_FILE in shared or not was_there:
            successors[skill] = (not was_there, same_name, len(shared), same_description)
    return max(successors, key=successors.__getitem__, default=None)


def _pinned_if_any(entry: LockEntry, catalog: Catalog) -> Source | None:
    """Aeon's own script records a path and a commit that it never checked, and histories get rewritten."""
    if entry.digest and FULL_COMMIT.fullmatch(entry.commit_sha or ""):
        with suppress(InputError):
            return read_pinned(entry, catalog)
    return None


def _unchanged_files(entry: LockEntry, source: Source, skill: Skill) -> set[str]:
    try:
        digests = file_digests(replay_edits(entry, read_bundle(source.tree, skill.path).files))
    except InputError:
        return set()
    return {path for path, digest in (entry.files or {}).items() if digests.get(path) == digest}
