"""`skillgap inspect`: what a skill needs, whether it runs here, and its scan verdict."""

import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

import click

from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import complain, emit_json, heading, say, table
from skillgap.errors import InputError
from skillgap.formats.settings import read_settings
from skillgap.gaps.activity import missing_secrets
from skillgap.judge.needs.assess import assess_runtime, only_missing_secret
from skillgap.judge.needs.credentials import Credential, sensitive_credentials
from skillgap.judge.needs.grants import secrets_to_grant
from skillgap.judge.needs.runner import Runner, read_runner
from skillgap.judge.needs.setup import ToConfigure, is_scheduled_job, things_to_configure
from skillgap.model.skills import BEST_FIT, SKILL_FILE, Finding, Need, Runtime
from skillgap.scan.scanner import scan_files, verdict
from skillgap.sources.bundle import main_document, read_skill_folder
from skillgap.sources.skill_folder import is_skill_file
from skillgap.text import one_line


@dataclass(frozen=True)
class _Inspection:
    runtime: Runtime
    findings: tuple[Finding, ...] = ()
    is_job: bool = False
    granted: tuple[str, ...] = ()
    credentials: tuple[Credential, ...] = ()
    to_configure: tuple[ToConfigure, ...] = ()


@click.command("inspect")
@click.argument(
    "folders", nargs=-1, required=True, metavar="FOLDER...", type=click.Path(path_type=Path, readable=False)
)
@repo_option
@today_option
@output_options
def command(folders: tuple[Path, ...], repo: Path, today: date, as_json: bool) -> None:
    """Show what a skill needs, whether it runs here, and its scan verdict.

    Nothing from the skill is run. The exit code is 1 only if a folder cannot be read.
    """
    runner = read_runner(repo, read_settings(repo), missing_secrets(repo, today))
    failed = False
    for folder in folders:
        try:
            inspection = _inspect(folder, runner)
        except InputError as error:
            failed = True
            complain(str(error))
            if as_json:
                emit_json(_unread(folder, error))
            continue
        if as_json:
            emit_json(_as_json(folder, inspection))
        else:
            _show(folder, inspection, runner)
    if failed:
        sys.exit(1)


def _inspect(folder: Path, runner: Runner) -> _Inspection:
    """The path of a SKILL.md stands for its folder. Frontmatter that no agent could load is an error."""
    if is_skill_file(folder.name) and folder.is_file():
        folder = folder.parent
    files = read_skill_folder(folder)
    main_document(files, str(folder / SKILL_FILE))
    return _Inspection(
        runtime=assess_runtime(files, runner),
        findings=scan_files(files),
        is_job=is_scheduled_job(files),
        granted=secrets_to_grant(files, folder.absolute().name),
        credentials=sensitive_credentials(files),
        to_configure=things_to_configure(files),
    )


def _as_json(folder: Path, inspection: _Inspection) -> dict[str, Any]:
    runtime = inspection.runtime
    return {
        "path": str(folder),
        "runs": runtime.runs,
        "needs": [need.id for need in runtime.needs if not need.optional],
        "compatibility": runtime.compatibility,
        "reason": runtime.reason,
        "evidence": [{"need": need.id, **asdict(need)} for need in runtime.needs],
        "only_missing_secret": only_missing_secret(runtime),
        "secrets_to_grant": list(inspection.granted),
        "sensitive_credentials": [asdict(credential) for credential in inspection.credentials],
        "scheduled_job": inspection.is_job,
        "to_configure": [asdict(thing) for thing in inspection.to_configure],
        "verdict": verdict(inspection.findings),
        "findings": [asdict(finding) for finding in inspection.findings],
        "error": None,
    }


def _unread(folder: Path, error: InputError) -> dict[str, Any]:
    """The same keys as for any skill, with values that let no script take it for a good one."""
    runtime = Runtime(runs=False, compatibility=1, reason="It cannot be read.")
    return _as_json(folder, _Inspection(runtime)) | {"verdict": "FAIL", "error": str(error)}


def _show(folder: Path, inspection: _Inspection, runner: Runner) -> None:
    runtime, findings = inspection.runtime, inspection.findings
    heading(one_line(str(folder)))
    answer = "yes" if runtime.runs else "no"
    say(f"Runs here: {answer}, compatibility {runtime.compatibility}/{BEST_FIT}. {runtime.reason}")
    if runtime.needs:
        table(
            ("Need", "Status", "Where"),
            ((need.id, _status(need, runner), f"{need.file}:{need.line}") for need in runtime.needs),
        )
    for line in _judgements(inspection):
        say(one_line(line))
    say(f"Scan: {verdict(findings)}")
    if findings:
        rows = ((found.severity, found.rule, f"{found.file}:{found.line}", found.excerpt) for found in findings)
        table(("Severity", "Rule", "Where", "Text"), rows)
    say()


def _judgements(inspection: _Inspection) -> Iterator[str]:
    yield "Kind: a job to run on a schedule" if inspection.is_job else "Kind: a reference, or a task to start by hand"
    if secret := only_missing_secret(inspection.runtime):
        yield f"All that it lacks: {secret}"
    if inspection.granted:
        yield f"Secrets that it may receive: {', '.join(inspection.granted)}"
    for credential in inspection.credentials:
        yield f"Never installed unasked: it asks for {credential}"
    for thing in inspection.to_configure:
        yield f"{'Can be configured' if thing.optional else 'To configure first'}: {thing}"


def _status(need: Need, runner: Runner) -> str:
    if need.available:
        return "assumed to be set" if need.kind == "env" else "available"
    if need.optional:
        return "optional"
    if need.kind == "pkg":
        return "to install"
    return "needed" if runner.lists_only else "missing"
