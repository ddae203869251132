"""Brings back the locked skills whose folders are missing, exactly as they were installed."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillgap.changes.edits import Files
from skillgap.changes.forced import logged_as_forced
from skillgap.changes.git_setup import keep_executable
from skillgap.changes.locked import Locked, Version
from skillgap.changes.locked.view import holds_only_litter
from skillgap.changes.upstream import Upstream, with_upstream
from skillgap.changes.write import write_skills
from skillgap.errors import InputError, SkillgapError
from skillgap.judge.needs import is_scheduled_job
from skillgap.layouts.layout import Layout, reader_of
from skillgap.model import Finding
from skillgap.scan import scan_files
from skillgap.sources.catalog import Catalog


@dataclass(frozen=True)
class Restoration:
    locked: Locked
    version: Version
    files: Files
    findings: tuple[Finding, ...]

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "HIGH"]


def is_missing(locked: Locked) -> bool:
    """Git leaves a folder behind if it holds an ignored file, such as Python's cache."""
    return all(holds_only_litter(locked.view.layout.root / folder) for folder in locked.folders)


def prepare_restorations(skills: Sequence[Locked], mirrors: tuple[Catalog, ...], *, force: bool) -> list[Restoration]:
    """All of them, or an InputError that names each one that cannot be restored."""

    def attempt(locked: Locked, upstream: Upstream) -> Restoration | list[str]:
        try:
            locked.check_name()
            _check_place(locked)
            version = upstream.installed_version(locked)
            files = locked.as_installed(version)
        except SkillgapError as error:
            return [f"{locked.name}: {error}"]
        ready = Restoration(locked, version, files, scan_files(files))
        if ready.blocking and not force:
            return [f"{locked.name}: it fails today's scan", *(f"  {finding}" for finding in ready.blocking)]
        return ready

    results = with_upstream(skills, mirrors, attempt)
    restorations = [result for result in results if isinstance(result, Restoration)]
    if problems := [line for result in results if isinstance(result, list) for line in result]:
        others = " ".join(each.locked.name for each in restorations)
        way_out = [f"To bring back the others: skillgap restore {others}"] if others else []
        raise InputError("nothing was restored", *problems, *way_out)
    return restorations


def _check_place(locked: Locked) -> None:
    layout = locked.view.layout
    own_sources = {(layout.root / folder).resolve() for folder in locked.namesakes}
    for place in (layout.folder_of(locked.name), *layout.links_to(locked.name)):
        if (layout.root / place).resolve() in own_sources:
            raise InputError(f"its place, {place}, holds the project's own skill of that name")


def restore_skills(layout: Layout, restorations: Sequence[Restoration], when: str) -> list[str]:
    """A skill that has lost its registration too gets a new one, as from `add`. Returns the files written."""
    skills = {each.locked.name: each.files for each in restorations}
    registered = layout.switched_on()
    is_job = {name: is_scheduled_job(files) for name, files in skills.items() if name not in registered}
    records = logged_as_forced(layout, "restore", when, ((each.locked.entry, each.blocking) for each in restorations))
    records |= layout.registration(is_job, reader_of(layout.root)) if is_job else {}
    write_skills(layout, skills, records, [folder for each in restorations for folder in each.locked.namesakes])
    written = {f"{layout.folder_of(name)}/{file.path}": file for name, files in skills.items() for file in files}
    keep_executable(layout.root, [path for path, file in written.items() if file.executable])
    return [*records, *written]
