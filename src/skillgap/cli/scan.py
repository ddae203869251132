"""`skillgap scan`."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from skillgap.cli.options import output_options, repo_option
from skillgap.cli.output import complain, emit_json, heading, say
from skillgap.errors import InputError
from skillgap.formats.settings import Settings, read_settings
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout
from skillgap.scan.report import Result, as_item, as_sarif
from skillgap.scan.scanner import scan_files
from skillgap.scan.targets import Target, installed_skills, targets_at
from skillgap.text import one_line


@click.command("scan")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--all", "scan_all", is_flag=True, help="Scan every skill that the repository has installed.")
@click.option("--sarif", is_flag=True, help="Print one SARIF 2.1.0 log, for code scanning.")
@repo_option
@output_options
def command(paths: tuple[Path, ...], scan_all: bool, sarif: bool, repo: Path, as_json: bool) -> None:
    """Scan skills for dangerous commands and instructions.

    A SKILL.md stands for its whole folder, and a folder for every skill in it. Any other file is scanned alone.
    Exits 1 on a HIGH finding or a path that cannot be read.
    """
    if sarif and as_json:
        raise click.UsageError("Give --json or --sarif, not both.")
    layout = _layout(repo) if scan_all else None
    installed = installed_skills(layout) if layout else []
    if not paths and not installed:
        where = layout and (repo / layout.skills_folder if len(layout.agent_folders) == 1 else "any agent's folder")
        raise click.UsageError(f"No skills to scan in {where}." if where else "Give a path or --all.")
    results = []
    for result in _results([*paths, *installed]):
        results.append(result)
        if result.error:
            complain(result.error)
        if as_json:
            emit_json(as_item(result))
        elif not sarif:
            _show(result)
    counts = Counter(result.status for result in results)
    if sarif:
        emit_json(as_sarif(results, repo))
    elif not as_json:
        say(f"\nScanned: {len(results)} | Pass: {counts['PASS']} | Warn: {counts['WARN']} | Fail: {counts['FAIL']}")
    sys.exit(1 if counts["FAIL"] else 0)


def _layout(repo: Path) -> Layout:
    """Broken settings must not keep a scan from running."""
    try:
        return layout_of(repo, read_settings(repo))
    except InputError:
        return layout_of(repo, Settings())


def _results(paths: Sequence[Path]) -> Iterator[Result]:
    for path in paths:
        try:
            yield from map(_scan, targets_at(path))
        except InputError as error:
            yield Result(Target(path), error=str(error))


def _scan(target: Target) -> Result:
    try:
        return Result(target, scan_files(target.read()))
    except InputError as error:
        return Result(target, error=str(error))


def _show(result: Result) -> None:
    heading(one_line(f"[{result.status}] {result.target.name} ({result.target.path})"))
    advised = set()
    for finding in result.findings:
        say("  " + one_line(f"{finding.severity}: {finding.file}:{finding.line}: {finding.excerpt} [{finding.rule}]"))
        if finding.rule not in advised:
            advised.add(finding.rule)
            say(f"    {finding.advice}")
