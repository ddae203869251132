"""`skillgap advisor`"""

from datetime import date
from pathlib import Path
from typing import Any

import click

from skillgap import pipeline
from skillgap.answers.finder import clean_query
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, heading, say
from skillgap.proposals.job import Request
from skillgap.sources.catalog import Catalog


@click.command("advisor")
@click.option("--var", default="", metavar="QUERY", help="Show what this query would send, in place of the night.")
@catalog_option
@repo_option
@today_option
@output_options
def command(var: str, catalogs: tuple[Catalog, ...], repo: Path, today: date, as_json: bool) -> None:
    """Print what the optional advisor would be sent tonight. Sends it nothing, and works before it is set."""
    report = pipeline.run(Request(repo, today, clean_query(var), catalogs, dry_run=True, rehearse=True))
    if report.error or report.advisor is None:
        fail(report.error or "an earlier install is being finished, so tonight the advisor is not asked")
    if as_json:
        emit_json({"url": report.advisor.url, "requests": report.advisor.sent, "notes": report.notes})
        return
    for number, body in enumerate(report.advisor.sent, 1):
        heading(f"Call {number}, to the model {body['model']!r}\n")
        say("\n\n".join(_texts(body)) + "\n")
    say("Answers to needs that the first call names would join the second." if report.advisor.sent else "Nothing.")
    for note in report.notes:
        say(note)


def _texts(body: dict[str, Any]) -> list[str]:
    return [*filter(None, [body.get("system")]), *(message["content"] for message in body["messages"])]
