"""Brings back the locked skills whose folders are missing, exactly as they were installed, and their links."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from skillgap.changes.edits import Files
from skillgap.changes.forced import logged_as_forced
from skillgap.changes.git_setup import guards, write_for_git
from skillgap.changes.locked import Locked, Version, View, read_locked, view_of_files
from skillgap.changes.locked.own import OwnEntry
from skillgap.changes.updating.advance import is_only_locked, prepare_advance
from skillgap.changes.upstream import Upstream, with_upstream
from skillgap.changes.write import Writes, link_to, node_at, within
from skillgap.errors import InputError, explain
from skillgap.formats.lock import LOCK_FILE, SPARE_LOCK_FILE
from skillgap.formats.vercel_lock import VERCEL_LOCK_FILE
from skillgap.host.git import Git
from skillgap.judge.needs.setup import is_scheduled_job
from skillgap.layouts.agent_folders import link_target
from skillgap.layouts.layout import reader_of
from skillgap.model.skills import Finding, SkillFile
from skillgap.scan.scanner import scan_files
from skillgap.sources.catalog import Catalog

_LOCKS = (LOCK_FILE, SPARE_LOCK_FILE, VERCEL_LOCK_FILE)
_MOST_EARLIER_LOCKS = 30


@dataclass(frozen=True)
class Restoration:
    locked: Locked
    version: Version | None = None
    files: Files = ()
    blocking: tuple[Finding, ...] = ()
    writes: Writes = field(default_factory=dict)
    fault: str | None = None
    """Why it cannot be restored."""


def is_missing(locked: Locked) -> bool:
    return not locked.folders or any(place.links and not place.main_file for place in locked.places)


def left_behind(skills: Sequence[Locked]) -> dict[str, Locked]:
    """Where git ignores the skills, a pull moves the lock and not the files. Gives the record that they match."""
    found: dict[str, Locked] = {}
    suspects = {each.name: each for each in skills if _differs(each) and each.hashes_its_files and is_only_locked(each)}
    if not suspects:
        return found
    layout = skills[0].view.layout
    git, locks = Git(layout.root), {posixpath.join(s.package, lock) for s in suspects.values() for lock in _LOCKS}

    def read(commit: str, path: str) -> bytes | None:
        return git.file_at(commit, path) if path in locks else reader_of(layout.root)(path)

    for commit in (git.ask("log", f"-{_MOST_EARLIER_LOCKS}", "--format=%H", "--", *locks) or "").split():
        with suppress(InputError):
            for earlier in read_locked(view_of_files(layout, partial(read, commit))):
                if earlier.name in suspects and earlier.folders and not _differs(earlier):
                    found[earlier.name] = replace(earlier, view=suspects.pop(earlier.name).view)
        if not suspects:
            break
    return found


def _differs(locked: Locked) -> bool:
    with suppress(InputError):
        return not all(map(locked.is_unedited, locked.folders))
    return False


def prepare_restorations(skills: Sequence[Locked], mirrors: tuple[Catalog, ...]) -> list[Restoration]:
    """For those that are missing, or that have fallen behind their lock."""
    earlier = left_behind(skills)

    def attempt(locked: Locked, upstream: Upstream) -> Restoration:
        try:
            locked.check_name()
            folders, links = ([], {}) if locked.name in earlier else _where_it_goes(locked)
            version = upstream.installed_version(locked)
            files = locked.as_installed(version)
            files += guards(version.bundle, files)
            writes = {path: new for folder in folders for path, new in into(locked.view, folder, files).items()}
            if locked.name in earlier:
                writes |= prepare_advance(earlier[locked.name], upstream, version, when="").writes
            blocking = tuple(finding for finding in scan_files(files) if finding.severity == "HIGH")
            return Restoration(locked, version, files, blocking, {**writes, **links})
        # Whatever one stranger's repository provokes, the other skills are still seen to.
        except Exception as error:
            return Restoration(locked, fault=explain(error))

    return with_upstream([each for each in skills if is_missing(each) or each.name in earlier], mirrors, attempt)


def _where_it_goes(locked: Locked) -> tuple[list[str], Writes]:
    """To where its links lead, or else to where it was, or else to where a new skill would go."""
    layout, name = locked.layout, locked.entry.skill_name
    led_to = [place.folder for place in locked.places if place.links and not place.main_file]
    folders = led_to or [locked.usual_folder]
    if taken := [folder for folder in folders if folder in locked.namesakes]:
        raise InputError(f"its place, {taken[0]}, holds the project's own skill of that name")
    links = layout.links_to(name) if layout.folder_of(name) in folders else {}
    return folders, {link: link_to(to) for link, to in links.items() if node_at(layout.root / link).kind == "nothing"}


def into(view: View, folder: str, files: Files) -> Writes:
    """The writes that put a skill into a folder which holds none. What is left there stays."""
    new: dict[str, SkillFile] = {}
    for file in files:
        there = node_at(view.layout.root / folder / file.path)
        if there.kind == "nothing":
            new[file.path] = file
        elif there.data != file.data and not file.path.endswith(".gitignore"):
            raise InputError(f"{folder}/{file.path} is in the way. Move it aside")
    return within(folder, new)


def missing_links(skills: Sequence[Locked]) -> dict[str, str]:
    """Each link that an agent of the project lacks to see one of these skills, with its target."""
    return {
        link: link_target(link, place.folder)
        for locked in skills
        for place in locked.copies
        for link in locked.view.places.out_of_sight(place, is_for_all=isinstance(locked, OwnEntry)).values()
    }


def restore_skills(view: View, restorations: Sequence[Restoration], links: dict[str, str], when: str) -> list[str]:
    """A skill that has lost its registration too gets a new one, as from `add`. Returns the files written."""
    layout = view.layout
    registered = layout.switched_on() if restorations else {}
    is_job = {r.locked.name: is_scheduled_job(r.files) for r in restorations if r.locked.name not in registered}
    records = logged_as_forced(layout, "restore", when, ((each.locked.entry, each.blocking) for each in restorations))
    records |= layout.registration(is_job, view.read) if is_job else {}
    files = {path: new for each in restorations for path, new in each.writes.items()}
    return write_for_git(layout.root, {**records, **files, **{link: link_to(to) for link, to in links.items()}})
