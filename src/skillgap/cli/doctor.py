"""`skillgap doctor`"""

from dataclasses import asdict
from datetime import date
from pathlib import Path

import click

from skillgap.adopt.doctor import diagnose
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, say
from skillgap.sources.catalog import Catalog
from skillgap.text import one_line

_MARKS = {"ok": "ok", "problem": "PROBLEM", "unknown": "unknown"}


@click.command("doctor")
@catalog_option
@repo_option
@today_option
@output_options
def command(catalogs: tuple[Catalog, ...], repo: Path, today: date, as_json: bool) -> None:
    """Check the set-up, and give the fix for each problem. Exits 1 if there is one."""
    problems = 0
    for diagnosis in diagnose(repo, today, catalogs):
        problems += diagnosis.state == "problem"
        if as_json:
            emit_json(asdict(diagnosis))
            continue
        say(f"{_MARKS[diagnosis.state]:<8} {diagnosis.check}: {one_line(diagnosis.detail)}")
        if diagnosis.fix:
            say(f"{'':<8} Fix: {diagnosis.fix}")
    if problems:
        fail(f"{problems} problem(s) found")
