"""The checks of `doctor` that look at the git repository: its workflows, its lock and its own commands."""

from collections.abc import Iterator
from pathlib import Path

from skillgap.adopt.diagnosis import Diagnosis
from skillgap.adopt.doctor_github import GitHubDoctor
from skillgap.adopt.workflows import read_jobs, what_they_lack
from skillgap.changes.aftercare import failing_commands
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.lock import LOCK_FILE
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.host.deadline import time_limit
from skillgap.host.git import Git
from skillgap.proposals.opening import open_workspace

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


def check_lock_is_tracked(root: Path) -> Diagnosis:
    if not (root / LOCK_FILE).exists():
        return Diagnosis("Lock file", "ok", f"There is no {LOCK_FILE} yet.")
    if Git(root).ask("ls-files", "--", LOCK_FILE):
        return Diagnosis("Lock file", "ok", f"{LOCK_FILE} is tracked.")
    detail = f"{LOCK_FILE} is untracked, so the jobs do not see it, and pulling their commit can overwrite it."
    return Diagnosis("Lock file", "problem", detail, f"Run `git add -f {LOCK_FILE}`, commit and push.")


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
