"""The checks of `doctor` that look at the git repository: its workflows, skills, lock and own commands."""

from collections.abc import Iterator
from pathlib import Path

from skillgap.adopt.diagnosis import Diagnosis
from skillgap.adopt.doctor_github import GitHubDoctor
from skillgap.adopt.init import untrusted_sources
from skillgap.adopt.workflows import read_jobs, what_they_lack
from skillgap.changes.aftercare import failing_commands
from skillgap.changes.locked import lock_warnings, read_locked, view_of_files
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.lock import lock_file
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.host.deadline import time_limit
from skillgap.host.git import Git
from skillgap.layouts.layout import Layout
from skillgap.proposals.opening import open_workspace
from skillgap.sources.catalog import Catalog
from skillgap.text import some
from skillgap.tracking.census import take_census

_SCHEDULED = {"run": "Nightly workflow", "upkeep": "Upkeep workflow"}


def check_workflows(root: Path, github: GitHubDoctor) -> Iterator[Diagnosis]:
    try:
        jobs = read_jobs(root)
    except InputError as error:
        yield Diagnosis(_SCHEDULED["run"], "problem", str(error), "Mend the file. GitHub cannot run it either.")
        return
    for command, check in _SCHEDULED.items():
        if job := next((job for job in jobs if job.command == command and job.is_scheduled), None):
            yield github.workflow_state(check, job.path)
        else:
            fix = "Run `skillgap init`. It adds what is missing, and overwrites nothing."
            yield Diagnosis(check, "problem", f"No workflow here schedules `skillgap {command}`.", fix)
    lacks = list(what_they_lack(jobs))
    yield from (Diagnosis("Workflow contents", "problem", lack.what, lack.fix) for lack in lacks)
    if jobs and not lacks:
        yield Diagnosis("Workflow contents", "ok", "They have all that this release needs.")


def check_lock(layout: Layout, settings: Settings) -> Diagnosis:
    check, view = "Lock file", view_of_files(layout)
    try:
        lock, locked = lock_file(view.read), read_locked(view)
    except InputError as error:
        return Diagnosis(check, "problem", str(error), "Mend or restore the file.")
    if faults := [*(each.fault for each in locked if each.fault), *lock_warnings(locked, settings)]:
        return Diagnosis(check, "problem", f"{some(faults)}.", "Mend these entries.")
    if not (layout.root / lock).exists():
        return Diagnosis(check, "ok", f"There is no {lock} yet.")
    if Git(layout.root).ask("ls-files", "--", lock):
        return Diagnosis(check, "ok", f"{lock} is tracked.")
    detail = f"{lock} is untracked, so the jobs do not see it, and pulling their commit can overwrite it."
    return Diagnosis(check, "problem", detail, f"Run `git add -f {lock}`, commit and push.")


def check_after_install(root: Path, settings: Settings) -> Diagnosis:
    check = "after_install"
    if not settings.after_install:
        return Diagnosis(check, "ok", "No command is set.")
    fix = f"Mend the command and commit that, or take it out of {SETTINGS_FILE}."
    try:
        with open_workspace(root, push=False) as workspace, time_limit(settings.deadline_seconds):
            failing = failing_commands(workspace.clean_scratch().folder, settings)
    except SkillgapError as error:
        return Diagnosis(check, "unknown", f"Could not check: {error}", "Run the commands yourself in a fresh clone.")
    if failing:
        causes = "; ".join(": ".join([str(error), *error.details]) for error in failing.values())
        return Diagnosis(check, "problem", f"On a clean copy of the last commit, {causes}", fix)
    return Diagnosis(check, "ok", "Its commands work on a clean copy of the last commit.")


def check_folders(layout: Layout) -> Diagnosis:
    check = "Skill folders"
    try:
        link = "".join(f", with a link from {link.rpartition('/')[0]}" for link in layout.links_to("NAME"))
    except InputError as error:
        return Diagnosis(check, "problem", f"{error}.", "Make it a folder of the repository.")
    places = view_of_files(layout).places
    if troubles := [trouble for place in places.every for trouble in places.troubles(place)]:
        fix = "Run `skillgap restore` for the skills that a lock has, and mend or delete the other links."
        return Diagnosis(check, "problem", f"{some(troubles)}.", fix)
    loaded = [place.folder for place in places.skills if place.agents and not place.is_outside]
    if unseen := [folder for folder in loaded if not Git(layout.root).ask("ls-files", "--", folder)]:
        detail = f"Git does not track {some(unseen)}, so the jobs do not see them."
        return Diagnosis(check, "unknown", detail, "Commit those that the whole project should have.")
    detail = f"This plain project has {len(loaded)} skill(s). A new one goes into {layout.skills_folder}"
    return Diagnosis(check, "ok", f"{detail}{link}.")


def check_skills(layout: Layout, mirrors: tuple[Catalog, ...]) -> Diagnosis:
    check, fix = "Installed skills", "`skillgap list` shows each one."
    try:
        census = take_census(layout, mirrors)
    except InputError as error:
        return Diagnosis(check, "problem", str(error), "Mend or restore the file.")
    troubles, remarks = census.troubles(), census.remarks()
    detail = " ".join([*troubles, *remarks]) or "None is missing, edited or untracked."
    # A fork's skills come with Aeon itself, so it is normal that they have no record.
    expected = 1 if layout.upstream and census.untracked else 0
    if troubles or len(remarks) > expected:
        return Diagnosis(check, "problem" if troubles else "unknown", detail, fix)
    return Diagnosis(check, "ok", detail)


def check_sources(layout: Layout) -> Diagnosis:
    check = "Sources of installed skills"
    try:
        untrusted = list(untrusted_sources(layout))
    except InputError as error:
        return Diagnosis(check, "problem", str(error), "Mend or restore the file.")
    if not untrusted:
        return Diagnosis(check, "ok", "None is missing from the trust list.")
    fix = f"Add those that you trust to {layout.trust_file}."
    return Diagnosis(check, "unknown", f"No update is proposed from {some(untrusted)}: not trusted.", fix)
