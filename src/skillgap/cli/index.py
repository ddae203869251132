"""`skillgap index`"""

import re
from datetime import date
from pathlib import Path

import click
from msgspec.structs import replace

from skillgap.cli.answers import index_progress
from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, say, warn
from skillgap.formats.settings import read_settings
from skillgap.index.index import Index
from skillgap.index.refresh import export
from skillgap.index.sources import uses_index
from skillgap.text import one_line


def _shard(_ctx: click.Context, _param: click.Parameter, given: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,3})/([0-9]{1,3})", given)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("give it as 2/8, for the second of eight")
    return int(found[1]), int(found[2])


@click.command("index")
@click.option("--shard", default="1/1", callback=_shard, metavar="N/OF", help="Only this part of the sources.")
@click.option(
    "--export",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also write the files that publish it.",
)
@repo_option
@today_option
@output_options
def command(shard: tuple[int, int], folder: Path | None, repo: Path, today: date, as_json: bool) -> None:
    """Build or refresh the index of public skills, and say what it holds."""
    settings = read_settings(repo)
    if not uses_index(settings):
        fail("the index is switched off, by `index: false` in the settings or by SKILLGAP_INDEX=off")
    # The repository that publishes an index may well be set to fetch it.
    index = Index(replace(settings, index=True) if folder else settings, today, index_progress(), shard)
    known = index.refresh(everything=True)
    sources, days_old = [held for held in known if held.skills], index.days_old(known)
    skills, problems = sum(held.skills for held in sources), {held.name: held.problem for held in known if held.problem}
    if folder:
        problems |= dict.fromkeys(export(index.store, sources, folder), "it is too large to publish")
    for name, problem in problems.items():
        warn(one_line(f"{name}: {problem}"))
    if as_json:
        counts = {"skills": skills, "sources": len(sources), "days_old": days_old}
        emit_json(counts | {"publisher": index.publisher, "file": index.store.file, "problems": problems})
    elif sources:
        age = {0: "today", 1: "yesterday"}.get(days_old or 0, f"{days_old} days ago")
        say(f"The index holds {skills:,} skills of {len(sources):,} sources, as of {age}.")
        made = f"fetched from {index.publisher}" if index.publisher else "built here"
        say(f"It is {made}, and lies in {index.store.file}.")
    if problems and not sources:
        fail("the index is empty, as no source could be read. Check the network.")
