"""Compares installed skills with their records, and the records with upstream. Changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from skillgap.changes.formatting import same_but_for_formatting
from skillgap.changes.locked import Locked
from skillgap.changes.locked.locked import comparable
from skillgap.changes.upstream import GoneError, Upstream, with_upstream
from skillgap.errors import SkillgapError
from skillgap.formats.lock import file_digests
from skillgap.formats.settings import Settings
from skillgap.model.skills import Files
from skillgap.sources.catalog import Catalog
from skillgap.sources.skill_folder import steers_git

State = Literal["ok", "edited", "missing", "unchecked", "current", "pinned", "changed", "gone", "unknown"]


@dataclass(frozen=True)
class Audit:
    name: str
    state: State
    details: tuple[str, ...] = ()
    commit: str | None = None


def verify(skills: Sequence[Locked], mirrors: tuple[Catalog, ...] = ()) -> list[Audit]:
    """A source is read only where the record does not settle the matter by itself."""
    return with_upstream(skills, mirrors, _verify_one)


def _verify_one(locked: Locked, upstream: Upstream) -> Audit:
    if locked.fault:
        return Audit(locked.name, "unknown", (locked.fault,))
    if not locked.folders:
        why = locked.absence if locked.namesakes else f"there is no {locked.usual_folder}"
        return Audit(locked.name, "missing", (why,))
    if locked.is_provisional:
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
        edits = {} if locked.is_unedited(folder) else _edits_of_copy(locked, upstream, folder)
        files = {file.path for file in locked.installed(folder)}
        edits |= {link: "added" for link in locked.view.contents(folder).links if link not in files}
        which = f"{folder}/" if len(locked.folders) > 1 else ""
        changes += (f"{which}{path} {how}" for path, how in edits.items())
    return tuple(changes)


def _edits_of_copy(locked: Locked, upstream: Upstream, folder: str) -> dict[str, str]:
    """A digest shows that a file changed. Only the source can show that a formatter did it."""
    by_digest = differences(locked.entry.files, locked.digests_in(folder)) if locked.entry.files else {}
    if by_digest and "changed" not in by_digest.values():
        return by_digest
    try:
        was = locked.as_installed(upstream.installed_version(locked))
    except SkillgapError:
        if not by_digest:
            raise
        return by_digest
    return {p: how for p, how in by_digest.items() if steers_git(p)} | edits_in(was, locked.installed(folder, was))


def edits_in(installed: Files, present: Files) -> dict[str, str]:
    """By path: added, removed or changed. A formatter's work is no edit."""
    old, new = ({file.path: file.data for file in files} for files in (installed, present))
    sides = (file_digests(file for file in files if not steers_git(file.path)) for files in (installed, present))
    by_digest = differences(*sides)
    return {
        path: how
        for path, how in by_digest.items()
        if how != "changed" or not same_but_for_formatting(path, old[path], new[path])
    }


def outdated(skills: Sequence[Locked], settings: Settings, mirrors: tuple[Catalog, ...]) -> list[Audit]:
    def compare(locked: Locked, upstream: Upstream) -> Audit:
        if pin := locked.why_pinned(settings):
            return Audit(locked.name, "pinned", (pin,), locked.commit)
        try:
            return _compare_with_upstream(locked, upstream)
        except GoneError as error:
            return Audit(locked.name, "gone", (str(error),), upstream.commit)
        except SkillgapError as error:
            return Audit(locked.name, "unknown", (str(error),))

    return with_upstream(skills, mirrors, compare)


def _compare_with_upstream(locked: Locked, upstream: Upstream) -> Audit:
    new, entry = upstream.newest(locked), locked.entry
    has_moved = entry.source_path not in (None, new.path) and not locked.is_provisional
    move = (f"moved to {new.path}",) if has_moved else ()
    if locked.is_at(new):
        return Audit(locked.name, "current", move, new.tree.commit)
    locked.check_name()
    if entry.files or (locked.folders and (locked.is_provisional or not new.tree.commit)):
        was, will_be = entry.files or locked.digests_in(locked.folders[0]), locked.as_installed(new)
    else:
        was, will_be = file_digests(upstream.installed_version(locked).bundle.files), new.bundle.files
    changes = map(" ".join, differences(comparable(was), comparable(file_digests(will_be))).items())
    return Audit(locked.name, "changed", (*move, *changes), new.tree.commit)


def differences(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    return {
        path: "added" if path not in old else "removed" if path not in new else "changed"
        for path in sorted(old | new)
        if old.get(path) != new.get(path)
    }
