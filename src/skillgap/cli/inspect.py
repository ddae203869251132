"""`skillgap inspect`: what a skill needs, whether it runs here, and its scan verdict."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import click

from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import complain, emit_json, heading, say, table
from skillgap.errors import InputError
from skillgap.formats.settings import read_settings
from skillgap.gaps.activity import missing_secrets
from skillgap.judge.needs.assess import assess_runtime
from skillgap.judge.needs.credentials import sensitive_credentials
from skillgap.judge.needs.grants import secrets_to_grant
from skillgap.judge.needs.runner import Runner, only_missing_secret, read_runner
from skillgap.judge.needs.setup import is_scheduled_job, things_to_configure
from skillgap.model.skills import BEST_FIT, SKILL_FILE, Need, Runtime, SkillFile
from skillgap.scan.scanner import scan_files, verdict
from skillgap.sources.bundle import main_document, read_skill_folder
from skillgap.sources.skill_folder import is_skill_file
from skillgap.text import one_line

_UNREAD = "It cannot be read."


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
    for path in folders:
        # The path of a SKILL.md stands for its folder.
        folder = path.parent if is_skill_file(path.name) and path.is_file() else path
        try:
            files = read_skill_folder(folder)
            main_document(files, str(folder / SKILL_FILE))
        except InputError as error:
            failed = True
            complain(str(error))
            if as_json:
                # The same keys as for any skill, with values that let no script take it for a good one.
                emit_json(_as_json(path, "", (), runner) | {"reason": _UNREAD, "verdict": "FAIL", "error": str(error)})
            continue
        if as_json:
            emit_json(_as_json(path, folder.absolute().name, files, runner))
        else:
            _show(path, folder.absolute().name, files, runner)
    if failed:
        sys.exit(1)


def _as_json(path: Path, name: str, files: Sequence[SkillFile], runner: Runner) -> dict[str, Any]:
    runtime, findings = assess_runtime(files, runner), scan_files(files)
    return {
        "path": str(path),
        "runs": runtime.runs,
        "needs": [need.id for need in runtime.needs if not need.optional],
        "compatibility": runtime.compatibility,
        "reason": runtime.reason,
        "evidence": [{"need": need.id, **asdict(need)} for need in runtime.needs],
        "only_missing_secret": only_missing_secret(runtime),
        "secrets_to_grant": list(secrets_to_grant(files, name)),
        "sensitive_credentials": [asdict(credential) for credential in sensitive_credentials(files)],
        "scheduled_job": is_scheduled_job(files),
        "to_configure": [asdict(thing) for thing in things_to_configure(files)],
        "verdict": verdict(findings),
        "findings": [asdict(finding) for finding in findings],
        "error": None,
    }


def _show(path: Path, name: str, files: Sequence[SkillFile], runner: Runner) -> None:
    runtime, findings = assess_runtime(files, runner), scan_files(files)
    heading(one_line(str(path)))
    answer = "yes" if runtime.runs else "no"
    say(f"Runs here: {answer}, compatibility {runtime.compatibility}/{BEST_FIT}. {runtime.reason}")
    if runtime.needs:
        needs = ((need.id, _status(need, runner), f"{need.file}:{need.line}") for need in runtime.needs)
        table(("Need", "Status", "Where"), needs)
    for line in _judgements(name, files, runtime):
        say(one_line(line))
    say(f"Scan: {verdict(findings)}")
    if findings:
        rows = ((found.severity, found.rule, f"{found.file}:{found.line}", found.excerpt) for found in findings)
        table(("Severity", "Rule", "Where", "Text"), rows)
    say()


def _judgements(name: str, files: Sequence[SkillFile], runtime: Runtime) -> Iterator[str]:
    kind = "a job to run on a schedule" if is_scheduled_job(files) else "a reference, or a task to start by hand"
    yield f"Kind: {kind}"
    if secret := only_missing_secret(runtime):
        yield f"All that it lacks: {secret}"
    if granted := secrets_to_grant(files, name):
        yield f"Secrets that it may receive: {', '.join(granted)}"
    for credential in sensitive_credentials(files):
        yield f"Never installed unasked: it asks for {credential}"
    for thing in things_to_configure(files):
        yield f"{'Can be configured' if thing.optional else 'To configure first'}: {thing}"


def _status(need: Need, runner: Runner) -> str:
    if need.available:
        return "assumed to be set" if need.kind == "env" else "available"
    if need.optional:
        return "optional"
    if need.kind == "pkg":
        return "to install"
    return "needed" if runner.lists_only else "missing"
