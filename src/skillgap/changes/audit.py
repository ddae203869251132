"""Compares installed skills with the lock, and the lock with upstream. Changes nothing."""

from dataclasses import dataclass
from typing import Literal

from skillgap.changes.edits import replay_edits
from skillgap.changes.pinned import catalog_of, find_locked
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.lfs import pointer_target
from skillgap.formats.lock import LockEntry, file_digests, read_lock
from skillgap.host.deadline import side_by_side
from skillgap.layouts.layout import Layout
from skillgap.sources.bundle import prefetch, read_bundle, read_skill_folder
from skillgap.sources.catalog import Catalog
from skillgap.sources.listing import SKILL_NAME
from skillgap.sources.skill_folder import steers_git
from skillgap.sources.source import Source, read_source

State = Literal["ok", "edited", "missing", "unchecked", "current", "changed", "gone", "unknown"]


@dataclass(frozen=True)
class Audit:
    name: str
    state: State
    details: tuple[str, ...] = ()
    commit: str | None = None


def verify(layout: Layout) -> list[Audit]:
    return [_verify_one(layout, entry) for entry in read_lock(layout.root)]


def _verify_one(layout: Layout, entry: LockEntry) -> Audit:
    folder = layout.folder_of(entry.skill_name)
    if not (layout.root / folder).is_dir():
        return Audit(entry.skill_name, "missing", (f"there is no {folder}",))
    if entry.files is None:
        return Audit(entry.skill_name, "unchecked", ("its lock entry has no digest",))
    try:
        changes = _differences(entry.files, _installed_digests(layout, entry))
    except InputError as error:
        changes = (str(error),)
    return Audit(entry.skill_name, "edited" if changes else "ok", changes, entry.commit_sha)


def outdated(layout: Layout, mirrors: tuple[Catalog, ...]) -> list[Audit]:
    entries = read_lock(layout.root)
    groups: dict[tuple[str | None, str | None], list[LockEntry]] = {}
    for entry in entries:
        groups.setdefault((entry.source_repo, entry.branch), []).append(entry)
    results = side_by_side(lambda group: _compare_with_upstream(layout, group, mirrors), groups.values())
    by_name = {audit.name: audit for audits in results for audit in audits}
    return [by_name[entry.skill_name] for entry in entries]


def _compare_with_upstream(layout: Layout, entries: list[LockEntry], mirrors: tuple[Catalog, ...]) -> list[Audit]:
    """All `entries` share a source and a branch."""
    # Aeon's own script records `main` even where it fell back to the default branch.
    branch = entries[0].branch if any(entry.digest for entry in entries) or entries[0].branch != "main" else None
    try:
        catalog = catalog_of(entries[0], layout.root, mirrors)
        source = read_source(catalog, branch=branch or None, ask_github=False)
        prefetch(source.tree, [entry.source_path or "" for entry in entries])
    except SkillgapError as error:
        return [Audit(entry.skill_name, "unknown", (str(error),)) for entry in entries]
    audits = []
    for entry in entries:
        try:
            audits.append(_compare_one(layout, entry, source, catalog))
        except SkillgapError as error:
            audits.append(Audit(entry.skill_name, "unknown", (str(error),)))
    return audits


def _compare_one(layout: Layout, entry: LockEntry, source: Source, catalog: Catalog) -> Audit:
    skill = find_locked(entry, source, catalog)
    if skill is None:
        return Audit(entry.skill_name, "gone", (f"no {entry.source_path} upstream",), source.tree.commit)
    locked = entry.files or _installed_digests(layout, entry)
    upstream = file_digests(replay_edits(entry, read_bundle(source.tree, skill.path).files))
    # An older install may have files that we no longer copy. That is no change upstream.
    changes = _differences({path: digest for path, digest in locked.items() if not steers_git(path)}, upstream)
    move = (f"moved to {skill.path}",) if entry.digest and skill.path != entry.source_path else ()
    return Audit(entry.skill_name, "changed" if changes else "current", (*move, *changes), source.tree.commit)


def _installed_digests(layout: Layout, entry: LockEntry) -> dict[str, str]:
    if not SKILL_NAME.fullmatch(entry.skill_name):
        raise InputError(f"{entry.skill_name!r} is not a name that a skill can have")
    files = read_skill_folder(layout.root / layout.folder_of(entry.skill_name))
    digests = file_digests(files)
    # A clone that did not download from Git LFS has pointers, which name their content by the same hash.
    for file in files:
        if (target := pointer_target(file.data)) and target == (entry.files or {}).get(file.path):
            digests[file.path] = target
    litter = {"__pycache__", ".DS_Store"}
    return {p: d for p, d in digests.items() if p in (entry.files or ()) or not litter.intersection(p.split("/"))}


def _differences(old: dict[str, str], new: dict[str, str]) -> tuple[str, ...]:
    return tuple(
        f"{path} {'added' if path not in old else 'removed' if path not in new else 'changed'}"
        for path in sorted(old | new)
        if old.get(path) != new.get(path)
    )
