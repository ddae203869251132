"""The lock entries that a branch leaves at odds with the files. No source is read."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields

from skillgap.changes.audit import edits_in
from skillgap.changes.checking.diff import Diff
from skillgap.changes.locked import Locked, View, read_locked
from skillgap.changes.locked.own import OwnEntry
from skillgap.errors import InputError
from skillgap.formats.lock import content_digest
from skillgap.model.checks import Remark
from skillgap.model.skills import SKILL_FILE
from skillgap.text import some


def lock_remarks(diff: Diff, before: View, after: View) -> Iterator[tuple[str, Remark]]:
    """Each with its skill's folder. A lock that only the branch makes unreadable is an InputError."""
    old: dict[tuple[str, str, str], Locked] = {}
    with suppress(InputError):
        old = {_key(locked): locked for locked in read_locked(before)}
    # Some projects commit only the lock, and restore the skills from it.
    commits_skills = not old or any(locked.folders for locked in old.values())
    for locked in read_locked(after):
        was = old.get(_key(locked))
        had = was.folders if was else ()
        folder = next(iter(locked.folders or had), locked.recorded_folder or after.layout.folder_of(locked.name))
        if locked.fault and not (was and was.fault):
            yield folder, _about_entry(locked, "unusable", locked.fault, fails=True)
        elif not locked.folders and (had if was else commits_skills and not locked.namesakes):
            text = f"{locked.kept_in} lists it, but it is not there. `skillgap remove` takes away both"
            yield folder, _about_entry(locked, "missing", text, fails=bool(was or locked.entry.files))
        if was and was.entry.source_repo != locked.entry.source_repo:
            text = f"its source was {was.entry.source_repo}, and is now {locked.entry.source_repo}"
            yield folder, _about_entry(locked, "source", text)
        for copy in locked.folders if locked.hashes_its_files and not locked.is_provisional else ():
            if remark := _contradiction(was, locked, copy, is_touched=copy in diff.skills):
                yield copy, remark


def _contradiction(was: Locked | None, locked: Locked, folder: str, *, is_touched: bool) -> Remark | None:
    recorded, is_new = locked.entry.files, not was or _record(was) != _record(locked)
    if recorded and is_new and locked.entry.digest != content_digest(recorded):
        return _about_entry(locked, "digest", "its digest is not that of the files that it lists", fails=True)
    if not (is_new or is_touched) or _matches(locked, folder):
        return None
    if was and not was.is_provisional and not all(_matches(was, copy) for copy in was.folders):
        return None
    if was and not is_new and folder in was.folders and _is_only_formatted(was, locked, folder):
        return None
    # Another tool's hash may cover files that it does not install, and `track` locks a skill with its edits.
    if (is_new and not recorded) or (not is_touched and (not was or was.is_provisional)):
        return _about_entry(locked, "unproven", f"its files differ from {locked.kept_in}. `skillgap verify` says how")
    found: dict[str, str] = {}
    with suppress(InputError):
        found = locked.digests_in(folder)
    differing = [path for path in sorted(found | recorded) if found.get(path) != recorded.get(path)] if recorded else []
    text = f"its files are not those that {locked.kept_in} records" + f": {some(differing)}" * bool(differing)
    advice = "If the edit is meant, merge it: later branches are not blamed for it."
    file = next((path for path in differing if path in found), SKILL_FILE)
    return Remark("lock", "edited", text, f"{folder}/{file}", fails=True, advice=advice)


def _about_entry(locked: Locked, name: str, text: str, *, fails: bool = False) -> Remark:
    in_its_files = f"{locked.folders[0]}/{SKILL_FILE}" if locked.folders and not locked.hashes_its_files else None
    file = locked.lock if isinstance(locked, OwnEntry) else posixpath.join(locked.package, locked.kept_in)
    return Remark("lock", name, text, in_its_files or file, fails=fails)


def _key(locked: Locked) -> tuple[str, str, str]:
    return locked.kept_in, locked.home, locked.entry.skill_name


def _matches(locked: Locked, folder: str) -> bool:
    try:
        return locked.is_unedited(folder)
    except InputError:
        return False


def _is_only_formatted(was: Locked, locked: Locked, folder: str) -> bool:
    try:
        return not edits_in(was.installed(folder), locked.installed(folder))
    except InputError:
        return False


def _record(locked: Locked) -> list[object]:
    return [getattr(locked, field.name) for field in fields(locked) if field.name != "view"]
