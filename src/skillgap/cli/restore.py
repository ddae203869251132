"""`skillgap restore`"""

from datetime import date
from pathlib import Path

import click

from skillgap.changes.adding.addition import timestamp
from skillgap.changes.locked import select_locked, view_of_files
from skillgap.changes.restore import is_missing, prepare_restorations, restore_skills
from skillgap.changes.write import sole_writer
from skillgap.cli.aftercare import finish
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, say
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of
from skillgap.sources.catalog import Catalog, catalogs_in


@click.command("restore")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--force", is_flag=True, help="Restore despite HIGH findings. This is logged.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    names: tuple[str, ...], force: bool, catalogs: tuple[Catalog, ...], repo: Path, today: date, as_json: bool
) -> None:
    """Bring back locked skills whose folders are missing, at their locked versions."""
    settings = read_settings(repo)
    layout = layout_of(repo, settings)
    with sole_writer(layout):
        missing = list(filter(is_missing, select_locked(view_of_files(layout), names)))
        restorations = prepare_restorations(missing, catalogs or catalogs_in(settings, repo), force=force)
        written = restore_skills(layout, restorations, timestamp(today)) if missing else []
    for each in restorations:
        commit = each.version.tree.commit
        if as_json:
            emit_json({"name": each.locked.name, "state": "restored", "source": each.version.source, "commit": commit})
        else:
            say(f"restore: {each.locked.name}" + (f" (at {commit[:7]})" if commit else ""))
    if written:
        finish(repo, settings, written, "the restore")
    if not as_json:
        say(f"Done: {len(restorations)} restored" if missing else "No locked skill is missing.")
