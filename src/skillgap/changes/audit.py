"""Compares installed skills with their records, and the records with upstream. Changes nothing."""

from dataclasses import dataclass
from typing import Literal

from skillgap.changes.locked import Locked, read_locked, view_of_files
from skillgap.changes.locked.own import OwnEntry
from skillgap.changes.upstream import GoneError, Upstream, with_upstream
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.lock import file_digests
from skillgap.formats.settings import Settings
from skillgap.layouts.layout import Layout
from skillgap.sources.catalog import Catalog
from skillgap.sources.skill_folder import steers_git

State = Literal["ok", "edited", "missing", "unchecked", "current", "pinned", "changed", "gone", "unknown"]


@dataclass(frozen=True)
class Audit:
    name: str
    state: State
    details: tuple[str, ...] = ()
    commit: str | None = None


def verify(layout: Layout, mirrors: tuple[Catalog, ...] = ()) -> list[Audit]:
    """A source is read only for another tool's record that does not settle the matter by itself."""
    return with_upstream(read_locked(view_of_files(layout)), mirrors, _verify_one)


def _verify_one(locked: Locked, upstream: Upstream) -> Audit:
    if not locked.folders:
        why = locked.absence if locked.namesakes else f"there is no {locked.view.layout.folder_of(locked.name)}"
        return Audit(locked.name, "missing", (why,))
    if isinstance(locked, OwnEntry) and locked.entry.files is None:
        return Audit(locked.name, "unchecked", ("its lock entry has no digest",))
    try:
        changes = local_edits(locked, upstream)
    except SkillgapError as error:
        if not locked.hashes_its_files:
            return Audit(locked.name, "unknown", (str(error),), locked.commit)
        why = f"its files do not match {locked.kept_in}, and the source cannot show how: {error}"
        return Audit(locked.name, "edited", (why,), locked.commit)
    return Audit(locked.name, "edited" if changes else "ok", changes, locked.entry.commit_sha)


def local_edits(locked: Locked, upstream: Upstream) -> tuple[str, ...]:
    """How the skill's files differ from those that were installed. An error if that cannot be told."""
    locked.check_name()
    changes: list[str] = []
    for folder in locked.folders:
        which = f"{folder}/" if len(locked.folders) > 1 else ""
        if locked.entry.files:
            changes += _differences(locked.entry.files, locked.digests_in(folder), which)
        elif not locked.is_unedited(folder):
            was = locked.as_installed(upstream.installed_version(locked))
            present = _without_git_files(file_digests(locked.installed(folder, was)))
            changes += _differences(file_digests(was), present, which)
    return tuple(changes)


def outdated(layout: Layout, settings: Settings, mirrors: tuple[Catalog, ...]) -> list[Audit]:
    def compare(locked: Locked, upstream: Upstream) -> Audit:
        if pin := locked.why_pinned(settings):
            return Audit(locked.name, "pinned", (pin,), locked.commit)
        try:
            return _compare_with_upstream(locked, upstream)
        except GoneError as error:
            return Audit(locked.name, "gone", (str(error),), upstream.commit)
        except SkillgapError as error:
            return Audit(locked.name, "unknown", (str(error),))

    return with_upstream(read_locked(view_of_files(layout)), mirrors, compare)


def _compare_with_upstream(locked: Locked, upstream: Upstream) -> Audit:
    new, entry = upstream.newest(locked), locked.entry
    has_moved = entry.source_path not in (None, new.path) and (entry.digest or not isinstance(locked, OwnEntry))
    move = (f"moved to {new.path}",) if has_moved else ()
    if locked.is_at(new):
        return Audit(locked.name, "current", move, new.tree.commit)
    if isinstance(locked, OwnEntry):
        locked.check_name()
        if not entry.files and not locked.folders:
            raise InputError("its folder is missing, and its lock entry has no digest")
        was, will_be = entry.files or locked.digests_in(locked.folders[0]), locked.as_installed(new)
    elif not new.tree.commit and locked.folders:
        was, will_be = locked.digests_in(locked.folders[0]), locked.as_installed(new)
    else:
        was, will_be = file_digests(upstream.installed_version(locked).bundle.files), new.bundle.files
    changes = _differences(_without_git_files(was), file_digests(will_be))
    return Audit(locked.name, "changed", (*move, *changes), new.tree.commit)


def _without_git_files(digests: dict[str, str]) -> dict[str, str]:
    """Other installers, and our first release, copied these. We leave them out, so they compare with nothing."""
    return {path: digest for path, digest in digests.items() if not steers_git(path)}


def _differences(old: dict[str, str], new: dict[str, str], prefix: str = "") -> tuple[str, ...]:
    return tuple(
        f"{prefix}{path} {'added' if path not in old else 'removed' if path not in new else 'changed'}"
        for path in sorted(old | new)
        if old.get(path) != new.get(path)
    )
