"""Checks the set-up, and gives the fix for whatever is wrong. Changes nothing."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from skillgap.adopt.diagnosis import Diagnosis, Problem, check
from skillgap.adopt.doctor_github import GitHubDoctor
from skillgap.adopt.init import trusted_catalogs, untrusted_sources
from skillgap.adopt.workflows import read_jobs, what_they_lack
from skillgap.advisor.consultation import Consultation
from skillgap.advisor.naming import rewordings
from skillgap.catalogs import catalog_search
from skillgap.census import take_census
from skillgap.changes.aftercare import failing_commands
from skillgap.changes.locked import lock_warnings, read_locked, view_of_files
from skillgap.errors import InputError, ServiceError
from skillgap.formats.lock import lock_file
from skillgap.formats.schedule import SCHEDULE_FILE, read_schedule
from skillgap.formats.settings import SETTINGS_FILE, AdvisorSettings, Settings, read_settings
from skillgap.gaps.outage import read_outage
from skillgap.gaps.report import find_gaps
from skillgap.host.deadline import time_limit
from skillgap.host.embedding import load_embedder
from skillgap.host.environment import model_switched_off
from skillgap.host.git import Git
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.model.gaps import Gap
from skillgap.proposals.workspace import Workspace, open_workspace
from skillgap.report.channels import configured_channels
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.text import some

_PROBE_QUERY = "pdf"
_SCHEDULED = {"run": "Nightly workflow", "upkeep": "Upkeep workflow"}


def diagnose(root: Path, today: date, catalogs: tuple[Catalog, ...]) -> Iterator[Diagnosis]:
    try:
        settings = read_settings(root)
        configured = catalogs_in(settings, root)
    except InputError as error:
        yield Diagnosis("Settings", "problem", str(error), "Mend the file. The other checks need it.")
        return
    github = GitHubDoctor(root)
    if outage := read_outage(root, today, settings):
        yield Diagnosis("Agent", "problem", outage.text, "Open the log of its last failed run, in the Actions tab.")
    yield Diagnosis("Settings", "ok", "They can be read.")
    layout = layout_of(root, settings)
    is_plain, log_branch = layout.name == "plain", settings.log_branch or layout.log_branch
    yield check("Memory files" if layout.memory_folder else "Gaps and records")(_own_files)(layout, today, settings)
    if is_plain:
        yield from (_folders(layout), _sources(layout), github.gap_label())
    yield check_lock(layout, settings)
    yield _skills(layout, catalogs or configured)
    yield from check_workflows(root, github)
    yield github.push_rights()
    yield github.pull_requests_allowed()
    yield github.branch_protection(log_branch)
    yield github.branch_names(log_branch)
    yield check_after_install(root, settings)
    yield _trust(layout, settings)
    yield from _surfaces(root, settings, catalogs)
    channels = configured_channels(settings.notify_script, root)
    if channels:
        yield Diagnosis("Chat channel", "ok", f"Set: {', '.join(channels)}.")
    elif is_plain and settings.dashboard:
        yield Diagnosis("Chat channel", "ok", "None is needed, since the dashboard shows what is found.")
    else:
        yield github.chat_secrets()
    yield _model(settings)
    if settings.advisor:
        yield _advisor(settings.advisor)
    if not is_plain:
        yield from (_prompt_version(root), github.state_backend())


def _own_files(layout: Layout, today: date, settings: Settings) -> str:
    root, memory = layout.root, layout.memory_folder
    if memory and not (root / memory).is_dir():
        raise Problem(f"{root} has no {memory}/.", "Use --repo, or run `skillgap init`.")
    report = find_gaps(root, today, settings)
    problems = list(report.unreadable)
    for read in (layout.switched_on, lambda: read_trust_list(layout), Workspace(root).read_ledger):
        try:
            read()
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise Problem(" ".join(dict.fromkeys(problems)), "Mend or restore these files.")
    but = "".join(f" But {message}." for message in report.not_asked)
    return f"They can be read, and name {len(report.gaps)} gap(s).{but}"


@check("Skill folders", "Make it a folder of the repository.")
def _folders(layout: Layout) -> str:
    link = "".join(f", with a link from {link.rpartition('/')[0]}" for link in layout.links_to("NAME"))
    places = view_of_files(layout).places
    if troubles := [trouble for place in places.every for trouble in places.troubles(place)]:
        fix = "Run `skillgap restore` for the skills that a lock has, and mend or delete the other links."
        raise Problem(f"{some(troubles)}.", fix)
    loaded = [place.folder for place in places.skills if place.agents and not place.is_outside]
    if unseen := [folder for folder in loaded if not Git(layout.root).ask("ls-files", "--", folder)]:
        fix = "Commit those that the whole project should have."
        raise Problem(f"Git does not track {some(unseen)}, so the jobs do not see them.", fix, "unknown")
    return f"This plain project has {len(loaded)} skill(s). A new one goes into {layout.skills_folder}{link}."


@check("Sources of installed skills")
def _sources(layout: Layout) -> str:
    if untrusted := list(untrusted_sources(layout)):
        fix = f"Add those that you trust to {layout.trust_file}."
        raise Problem(f"No update is proposed from {some(untrusted)}: not trusted.", fix, "unknown")
    return "None is missing from the trust list."


@check("Lock file")
def check_lock(layout: Layout, settings: Settings) -> str:
    view = view_of_files(layout)
    lock, locked = lock_file(view.read), read_locked(view)
    if faults := [*(each.fault for each in locked if each.fault), *lock_warnings(locked, settings)]:
        raise Problem(f"{some(faults)}.", "Mend these entries.")
    if not (layout.root / lock).exists():
        return f"There is no {lock} yet."
    if Git(layout.root).ask("ls-files", "--", lock):
        return f"{lock} is tracked."
    detail = f"{lock} is untracked, so the jobs do not see it, and pulling their commit can overwrite it."
    raise Problem(detail, f"Run `git add -f {lock}`, commit and push.")


@check("Installed skills")
def _skills(layout: Layout, mirrors: tuple[Catalog, ...]) -> str:
    census = take_census(layout, mirrors)
    troubles, remarks = census.troubles(), census.remarks()
    detail = " ".join([*troubles, *remarks]) or "None is missing, edited or untracked."
    # A fork's skills come with Aeon itself, so it is normal that they have no record.
    expected = 1 if layout.upstream and census.untracked else 0
    if troubles or len(remarks) > expected:
        raise Problem(detail, "`skillgap list` shows each one.", "problem" if troubles else "unknown")
    return detail


def check_workflows(root: Path, github: GitHubDoctor) -> Iterator[Diagnosis]:
    try:
        jobs = read_jobs(root)
    except InputError as error:
        yield Diagnosis(_SCHEDULED["run"], "problem", str(error), "Mend the file. GitHub cannot run it either.")
        return
    for command, name in _SCHEDULED.items():
        if job := next((job for job in jobs if job.command == command and job.is_scheduled), None):
            fix = f"Push {job.path} to the default branch, and enable it in the repository's Actions tab."
            yield check(name, fix)(github.workflow_state)(job.path)
        else:
            fix = "Run `skillgap init`. It adds what is missing, and overwrites nothing."
            yield Diagnosis(name, "problem", f"No workflow here schedules `skillgap {command}`.", fix)
    lacks = list(what_they_lack(jobs))
    yield from (Diagnosis("Workflow contents", "problem", what, fix) for what, fix in lacks)
    if jobs and not lacks:
        yield Diagnosis("Workflow contents", "ok", "They have all that this release needs.")


@check("after_install", "Run the commands yourself in a fresh clone.")
def check_after_install(root: Path, settings: Settings) -> str:
    if not settings.after_install:
        return "No command is set."
    try:
        with open_workspace(root, push=False) as workspace, time_limit(settings.deadline_seconds):
            failing = failing_commands(workspace.clean_scratch().folder, settings)
    except InputError as error:
        raise ServiceError(str(error)) from error
    if failing:
        causes = "; ".join(": ".join([str(error), *error.details]) for error in failing.values())
        fix = f"Mend the command and commit that, or take it out of {SETTINGS_FILE}."
        raise Problem(f"On a clean copy of the last commit, {causes}", fix)
    return "Its commands work on a clean copy of the last commit."


@check("Trusted catalog")
def _trust(layout: Layout, settings: Settings) -> str:
    if trusted := trusted_catalogs(layout, settings):
        return f"Skills can be installed from {some(trusted)}."
    fix = f"Add one that you trust, such as anthropics/skills, to {layout.trust_file}."
    raise Problem("No catalog is trusted, so nothing will be installed.", fix)


def _surfaces(root: Path, settings: Settings, catalogs: tuple[Catalog, ...]) -> Iterator[Diagnosis]:
    found = catalog_search(settings, catalogs, root).search([_PROBE_QUERY])
    fixes = {
        "npx": f"It is optional. Install Node, or set `npx: false` in {SETTINGS_FILE}.",
        "skills.sh": f"Check the network, or set `skills_sh: false` in {SETTINGS_FILE}.",
    }
    for label in dict.fromkeys([*found.statuses(_PROBE_QUERY, []), *found.causes]):
        if label in found.causes:
            fix = fixes.get(label, "Check the network, the token and the catalog's name.")
            yield Diagnosis(f"Surface {label}", "unknown" if label == "npx" else "problem", found.causes[label], fix)
        else:
            yield Diagnosis(f"Surface {label}", "ok", "It answers.")


@check("Embedding model")
def _model(settings: Settings) -> str:
    if not settings.model or model_switched_off():
        return "It is switched off, so words alone match."
    try:
        load_embedder()
    except ServiceError as error:
        fix = f"Install the `semantic` extra and allow huggingface.co, or set `model: false` in {SETTINGS_FILE}."
        raise Problem(f"Words alone will match: {error}", fix) from error
    return "It is ready."


@check("Advisor", f"Mend `advisor` in {SETTINGS_FILE}, or set its key for this command.")
def _advisor(settings: AdvisorSettings) -> str:
    """It is tried with a made-up request, so nothing of the repository is sent."""
    advisor = Consultation(settings)
    rewordings(Gap("fill in the fields of a PDF for me", "var", ""), advisor)
    if advisor.notes:
        raise Problem(" ".join([*advisor.notes, *advisor.warnings]))
    return f"{settings.model} answers in the form that is asked of it."


@check("Aeon's own search-skill")
def _prompt_version(root: Path) -> str:
    if (read_schedule(root) or {}).get("search-skill"):
        fix = f"Set `enabled: false` for search-skill in {SCHEDULE_FILE}."
        raise Problem("It is enabled as well, so the job would run twice.", fix)
    return "It is not enabled."
