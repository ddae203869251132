"""`skillgap demo`"""

import tempfile
from pathlib import Path

import click

from skillgap.adopt.demo import run_demo
from skillgap.cli.options import output_options
from skillgap.cli.output import emit_json, fail, progress
from skillgap.cli.run import report_json, show_report


@click.command("demo")
@output_options
def command(as_json: bool) -> None:
    """Run a night on a built-in sample, in a scratch folder, with no token and no network."""
    progress("One night on a sample agent, matched by words alone. Nothing is sent.\n")
    with tempfile.TemporaryDirectory(prefix="skillgap-demo-") as scratch:
        report, diff = run_demo(Path(scratch))
    if as_json:
        emit_json({**report_json(report), "diff": diff})
    else:
        show_report(report, diff)
    if report.error:
        fail(report.error)
