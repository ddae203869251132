"""`skillgap remove`"""

from pathlib import Path

import click

from skillgap.changes.remove import refuse_to_lose_edits, remove_skills
from skillgap.changes.restore import left_behind
from skillgap.cli.aftercare import changing, chosen, finish
from skillgap.cli.options import catalog_option, output_options, repo_option
from skillgap.cli.output import emit_json, say
from skillgap.formats.settings import read_settings
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.text import one_line


@click.command("remove")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--discard-edits", "--force", "force", is_flag=True, help="Remove a skill even if you have edited it.")
@catalog_option
@repo_option
@output_options
def command(names: tuple[str, ...], force: bool, catalogs: tuple[Catalog, ...], repo: Path, as_json: bool) -> None:
    """Take out locked skills: the folder, its copies and links, the lock entry and the schedule line."""
    settings = read_settings(repo)
    with changing(repo, settings) as view:
        skills = chosen(view, settings, names)
        if not force:
            earlier, mirrors = left_behind(skills), catalogs or catalogs_in(settings, repo)
            refuse_to_lose_edits([earlier.get(each.name, each) for each in skills], mirrors)
        notes = remove_skills(view, skills)
        finish(repo, settings, [], "the removal")
    for name, sentences in notes.items():
        if as_json:
            emit_json({"name": name, "state": "removed", "notes": sentences})
        else:
            say("\n  ".join([f"remove: {name}", *map(one_line, sentences)]))
    if not as_json:
        say(f"Done: {len(skills)} removed")
