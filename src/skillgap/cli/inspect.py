"""`skillgap inspect`: what a skill needs, whether it runs here, and its scan verdict."""

import sys
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import click

from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import complain, emit_json, heading, say, table
from skillgap.errors import InputError
from skillgap.formats.settings import read_settings
from skillgap.gaps import missing_secrets
from skillgap.judge.needs import assess_runtime, read_runner
from skillgap.model import BEST_FIT, SKILL_FILE, Finding, Need, Runtime, SkillFile
from skillgap.scan import scan_files, verdict
from skillgap.sources.bundle import is_skill_file, main_document, read_skill_folder
from skillgap.text import one_line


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
            files = _read_skill(folder)
        except InputError as error:
            failed = True
            complain(str(error))
            if as_json:
                emit_json(_unread(folder, error))
            continue
        runtime, findings = assess_runtime(files, runner), scan_files(files)
        if as_json:
            emit_json(_as_json(folder, runtime, findings))
        else:
            _show(folder, runtime, findings)
    if failed:
        sys.exit(1)


def _read_skill(folder: Path) -> tuple[SkillFile, ...]:
    """The path of a SKILL.md stands for its folder. Frontmatter that no agent could load is an error."""
    if is_skill_file(folder.name) and folder.is_file():
        folder = folder.parent
    files = read_skill_folder(folder)
    main_document(files, str(folder / SKILL_FILE))
    return files


def _as_json(folder: Path, runtime: Runtime, findings: tuple[Finding, ...]) -> dict[str, Any]:
    return {
        "path": str(folder),
        "runs": runtime.runs,
        "needs": [need.id for need in runtime.needs if not need.optional],
        "compatibility": runtime.compatibility,
        "reason": runtime.reason,
        "evidence": [{"need": need.id, **asdict(need)} for need in runtime.needs],
        "verdict": verdict(findings),
        "findings": [asdict(finding) for finding in findings],
        "error": None,
    }


def _unread(folder: Path, error: InputError) -> dict[str, Any]:
    """The same keys as for any skill, with values that let no script take it for a good one."""
    runtime = Runtime(runs=False, compatibility=1, reason="It cannot be read.")
    return _as_json(folder, runtime, ()) | {"verdict": "FAIL", "error": str(error)}


def _show(folder: Path, runtime: Runtime, findings: tuple[Finding, ...]) -> None:
    heading(one_line(str(folder)))
    answer = "yes" if runtime.runs else "no"
    say(f"Runs here: {answer}, compatibility {runtime.compatibility}/{BEST_FIT}. {runtime.reason}")
    if runtime.needs:
        table(
            ("Need", "Status", "Where"),
            ((need.id, _status(need), f"{need.file}:{need.line}") for need in runtime.needs),
        )
    say(f"Scan: {verdict(findings)}")
    if findings:
        rows = ((found.severity, found.rule, f"{found.file}:{found.line}", found.excerpt) for found in findings)
        table(("Severity", "Rule", "Where", "Text"), rows)
    say()


def _status(need: Need) -> str:
    if need.available:
        return "assumed to be set" if need.kind == "env" else "available"
    if need.optional:
        return "optional"
    return "to install" if need.kind == "pkg" else "missing"
