"""`skillgap verify`"""

from pathlib import Path

import click

from skillgap.changes.audit import verify
from skillgap.changes.locked import view_of_files
from skillgap.cli.aftercare import chosen
from skillgap.cli.audits import show_audits
from skillgap.cli.options import catalog_option, output_options, repo_option
from skillgap.cli.output import fail, warn
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.text import one_line


@click.command("verify")
@catalog_option
@repo_option
@output_options
def command(catalogs: tuple[Catalog, ...], repo: Path, as_json: bool) -> None:
    """Check installed files against their lock. Exits 1 if any is edited or missing."""
    settings = read_settings(repo)
    view = view_of_files(layout_of(repo, settings))
    skills = chosen(view, settings, ())
    audits = verify(skills, catalogs or catalogs_in(settings, repo))
    for place in (place for locked in skills for place in locked.copies):
        for trouble in view.places.troubles(place):
            warn(trouble)
    show_audits(audits, as_json)
    if wrong := [audit.name for audit in audits if audit.state in ("edited", "missing")]:
        fail(f"these skills differ from their lock: {one_line(', '.join(wrong))}")
    if unknown := [audit.name for audit in audits if audit.state == "unknown"]:
        fail(f"could not check {one_line(', '.join(unknown))}")
