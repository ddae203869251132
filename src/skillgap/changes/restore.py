"""Brings back the locked skills whose folders are missing, exactly as they were installed, and their links."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillgap.changes.forced import logged_as_forced
from skillgap.changes.git_setup import guards
from skillgap.changes.locked import Locked, Version, View, left_behind
from skillgap.changes.updating.advance import prepare_advance
from skillgap.changes.upstream import Upstream, with_upstream
from skillgap.changes.write import Writes, link_to, node_at, within, write_files
from skillgap.errors import InputError, explain
from skillgap.formats.lock import LOCK_FILE
from skillgap.judge.needs.setup import is_scheduled_job
from skillgap.layouts.plain import link_target
from skillgap.model.skills import Files, Finding, SkillFile
from skillgap.scan.scanner import scan_files
from skillgap.sources.catalog import Catalog


@dataclass(frozen=True)
class Restoration:
    locked: Locked
    version: Version
    files: Files
    findings: tuple[Finding, ...]
    writes: Writes


def prepare_restorations(skills: Sequence[Locked], mirrors: tuple[Catalog, ...]) -> tuple[list[Restoration], list[str]]:
    """For those that are missing, or that have fallen behind their lock. Also why any cannot be restored."""
    earlier = left_behind(skills)

    def attempt(locked: Locked, upstream: Upstream) -> Restoration | str:
        try:
            locked.check_name()
            folders, links = ([], {}) if locked.name in earlier else _where_it_goes(locked)
            version = upstream.installed_version(locked)
            files = locked.as_installed(version)
            files += guards(version.bundle, files)
            writes = {path: new for folder in folders for path, new in into(locked.view, folder, files).items()}
            if locked.name in earlier:
                writes |= prepare_advance(earlier[locked.name], upstream, version, when="").writes
            return Restoration(locked, version, files, scan_files(files), {**writes, **links})
        # Whatever one stranger's repository provokes, the other skills are still seen to.
        except Exception as error:
            return f"{locked.name}: {explain(error)}"

    results = with_upstream([each for each in skills if _is_missing(each) or each.name in earlier], mirrors, attempt)
    faults = [each for each in results if isinstance(each, str)]
    return [each for each in results if isinstance(each, Restoration)], faults


def _is_missing(locked: Locked) -> bool:
    return not locked.folders or any(place.links and not place.main_file for place in locked.places)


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
        for link in locked.view.places.out_of_sight(place, is_for_all=locked.kept_in == LOCK_FILE).values()
    }


def restore_skills(view: View, restorations: Sequence[Restoration], links: dict[str, str], when: str) -> list[str]:
    """A skill that has lost its registration too gets a new one, as from `add`. Returns the files written."""
    layout = view.layout
    to_schedule = restorations if layout.arrives_disabled else ()
    registered = layout.switched_on() if to_schedule else {}
    is_job = {r.locked.name: is_scheduled_job(r.files) for r in to_schedule if r.locked.name not in registered}
    records = logged_as_forced(layout, "restore", when, ((each.locked.entry, each.findings) for each in restorations))
    records |= layout.registration(is_job, view.read)
    files = {path: new for each in restorations for path, new in each.writes.items()}
    return write_files(layout.root, {**records, **files, **{link: link_to(to) for link, to in links.items()}})
