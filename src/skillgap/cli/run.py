"""`skillgap run`"""

import os
from datetime import date
from pathlib import Path

import click

from skillgap import pipeline
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, progress, warn
from skillgap.cli.report import report_json, show_report
from skillgap.errors import InputError
from skillgap.proposals.job import Request
from skillgap.report.actions import add_to_summary, set_outputs
from skillgap.report.wording import render
from skillgap.sources.catalog import Catalog


@click.command("run")
@click.option("--var", default="", metavar="QUERY", help="The capability to search for, in place of a gap.")
@click.option("--dry-run", is_flag=True, help="Decide and show the result, but write and send nothing.")
@click.option("--no-push", is_flag=True, help="Keep the branch local, and write the log and ledger in the checkout.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    var: str, dry_run: bool, no_push: bool, catalogs: tuple[Catalog, ...], repo: Path, today: date, as_json: bool
) -> None:
    """Find the gaps, say what would meet them, and propose at most one skill."""
    query = _checked(var) if var else ""
    report = pipeline.run(Request(repo, today, query, catalogs, dry_run, not no_push, progress))
    for warning in report.warnings:
        warn(warning)
    if as_json:
        emit_json(report_json(report))
    else:
        show_report(report)
    if os.environ.get("GITHUB_STEP_SUMMARY"):
        add_to_summary(render("summary", report=report) + report.dashboard)
    found = {"mode": report.mode, "query": report.gap.query if report.gap else None}
    skill = report.installed.name if report.installed else None
    set_outputs({**found, "skill": skill, "branch": report.branch, "pr-url": report.pr_url})
    if report.error:
        fail(report.error)


def _checked(var: str) -> str:
    from skillgap.answers.finder import clean_query

    try:
        return clean_query(var)
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="--var") from error
