"""`skillgap remove`"""

from pathlib import Path

import click

from skillgap.changes.locked import select_locked, view_of_files
from skillgap.changes.remove import refuse_to_lose_edits, remove_skills
from skillgap.changes.write import sole_writer
from skillgap.cli.aftercare import finish
from skillgap.cli.options import catalog_option, output_options, repo_option
from skillgap.cli.output import emit_json, say
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of
from skillgap.sources.catalog import Catalog, catalogs_in


@click.command("remove")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--discard-edits", "--force", "force", is_flag=True, help="Remove a skill even if you have edited it.")
@catalog_option
@repo_option
@output_options
def command(names: tuple[str, ...], force: bool, catalogs: tuple[Catalog, ...], repo: Path, as_json: bool) -> None:
    """Take out locked skills: the folder, the lock entry and the schedule line."""
    settings = read_settings(repo)
    layout = layout_of(repo, settings)
    with sole_writer(layout):
        skills = select_locked(view_of_files(layout), names)
        if not force:
            refuse_to_lose_edits(skills, catalogs or catalogs_in(settings, repo))
        spared = {locked.name: locked.namesakes for locked in skills}
        remove_skills(layout, skills)
    for locked in skills:
        if as_json:
            emit_json({"name": locked.name, "state": "removed"})
        else:
            say(
                f"remove: {locked.name}"
                + "".join(f" ({folder} is no copy of it, and stays)" for folder in spared[locked.name])
            )
    finish(repo, settings, [], "the removal")
    if not as_json:
        say(f"Done: {len(skills)} removed")
