"""Checks the set-up, and gives the fix for whatever is wrong. Changes nothing."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path

from skillgap.adopt.diagnosis import Diagnosis
from skillgap.adopt.doctor_checkout import (
    check_after_install,
    check_folders,
    check_lock,
    check_skills,
    check_sources,
    check_workflows,
)
from skillgap.adopt.doctor_github import GitHubDoctor
from skillgap.adopt.init import trusted_catalogs
from skillgap.advisor.consultation import Consultation
from skillgap.advisor.naming import rewordings
from skillgap.catalogs.search import catalog_search
from skillgap.errors import InputError, ServiceError
from skillgap.formats.schedule import SCHEDULE_FILE, read_schedule
from skillgap.formats.settings import SETTINGS_FILE, Settings, read_settings
from skillgap.gaps.outage import read_outage
from skillgap.gaps.report import find_gaps
from skillgap.host.embedding import load_embedder
from skillgap.host.environment import model_switched_off
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.model.gaps import Gap
from skillgap.proposals.workspace import LocalWorkspace
from skillgap.report.channels import configured_channels
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.text import some

_PROBE_QUERY = "pdf"


def diagnose(root: Path, today: date, catalogs: tuple[Catalog, ...]) -> Iterator[Diagnosis]:
    try:
        settings = read_settings(root)
        catalogs_in(settings, root)
    except InputError as error:
        yield Diagnosis("Settings", "problem", str(error), "Mend the file. The other checks need it.")
        return
    github = GitHubDoctor(root)
    if outage := read_outage(root, today, settings):
        yield Diagnosis("Agent", "problem", outage.text, "Open the log of its last failed run, in the Actions tab.")
    yield Diagnosis("Settings", "ok", "They can be read.")
    layout = layout_of(root, settings)
    is_plain, log_branch = layout.name == "plain", settings.log_branch or layout.log_branch
    yield _own_files(layout, today, settings)
    if is_plain:
        yield from (check_folders(layout), check_sources(layout), github.gap_label())
    yield check_lock(layout, settings)
    yield check_skills(layout, catalogs or catalogs_in(settings, root))
    yield from check_workflows(root, github)
    yield github.push_rights()
    yield github.pull_requests_allowed()
    yield github.branch_protection(log_branch)
    yield github.branch_names(log_branch)
    yield check_after_install(root, settings)
    yield _trust(root, settings)
    yield from _surfaces(root, settings, catalogs)
    channels = configured_channels(settings.notify_script, root)
    if channels:
        yield Diagnosis("Chat channel", "ok", f"Set: {', '.join(channels)}.")
    elif is_plain and settings.dashboard:
        yield Diagnosis("Chat channel", "ok", "None is needed, since the dashboard shows what is found.")
    else:
        yield github.chat_secrets()
    yield _model(settings)
    yield from _advisor(settings)
    if not is_plain:
        yield from (_prompt_version(root), github.state_backend())


def _own_files(layout: Layout, today: date, settings: Settings) -> Diagnosis:
    root, memory = layout.root, layout.memory_folder
    check = "Memory files" if memory else "Gaps and records"
    if memory and not (root / memory).is_dir():
        return Diagnosis(check, "problem", f"{root} has no {memory}/.", "Use --repo, or run `skillgap init`.")
    report = find_gaps(root, today, settings)
    problems = list(report.unreadable)
    ledger = LocalWorkspace(root).read_ledger
    for read in (layout.switched_on, partial(read_trust_list, layout), ledger):
        try:
            read()
        except InputError as error:
            problems.append(str(error))
    if problems:
        return Diagnosis(check, "problem", " ".join(dict.fromkeys(problems)), "Mend or restore these files.")
    but = "".join(f" But {message}." for message in report.not_asked)
    return Diagnosis(check, "ok", f"They can be read, and name {len(report.gaps)} gap(s).{but}")


def _trust(root: Path, settings: Settings) -> Diagnosis:
    layout = layout_of(root, settings)
    try:
        trusted = trusted_catalogs(root, settings, read_trust_list(layout))
    except InputError as error:
        return Diagnosis("Trusted catalog", "unknown", str(error))
    if trusted:
        return Diagnosis("Trusted catalog", "ok", f"Skills can be installed from {some(trusted)}.")
    fix = f"Add one that you trust, such as anthropics/skills, to {layout.trust_file}."
    return Diagnosis("Trusted catalog", "problem", "No catalog is trusted, so nothing will be installed.", fix)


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


def _model(settings: Settings) -> Diagnosis:
    if not settings.model or model_switched_off():
        return Diagnosis("Embedding model", "ok", "It is switched off, so words alone match.")
    try:
        load_embedder()
    except ServiceError as error:
        fix = f"Install the `semantic` extra and allow huggingface.co, or set `model: false` in {SETTINGS_FILE}."
        return Diagnosis("Embedding model", "problem", f"Words alone will match: {error}", fix)
    return Diagnosis("Embedding model", "ok", "It is ready.")


def _advisor(settings: Settings) -> Iterator[Diagnosis]:
    """It is tried with a made-up request, so nothing of the repository is sent."""
    if settings.advisor:
        advisor = Consultation(settings.advisor)
        rewordings(Gap("fill in the fields of a PDF for me", "var", ""), advisor)
        if advisor.notes:
            fix = f"Mend `advisor` in {SETTINGS_FILE}, or set its key for this command."
            yield Diagnosis("Advisor", "problem", " ".join([*advisor.notes, *advisor.warnings]), fix)
        else:
            yield Diagnosis("Advisor", "ok", f"{settings.advisor.model} answers in the form that is asked of it.")


def _prompt_version(root: Path) -> Diagnosis:
    check = "Aeon's own search-skill"
    try:
        enabled = (read_schedule(root) or {}).get("search-skill")
    except InputError as error:
        return Diagnosis(check, "unknown", str(error))
    if enabled:
        fix = f"Set `enabled: false` for search-skill in {SCHEDULE_FILE}."
        return Diagnosis(check, "problem", "It is enabled as well, so the job would run twice.", fix)
    return Diagnosis(check, "ok", "It is not enabled.")
