"""`skillgap outdated`"""

from pathlib import Path

import click

from skillgap.changes.audit import outdated
from skillgap.changes.locked import lock_warnings, read_locked, view_of_files
from skillgap.cli.audits import show_audits
from skillgap.cli.options import catalog_option, output_options, repo_option
from skillgap.cli.output import fail, progress, warn
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of
from skillgap.sources.catalog import Catalog, catalogs_in


@click.command("outdated")
@catalog_option
@repo_option
@output_options
def command(catalogs: tuple[Catalog, ...], repo: Path, as_json: bool) -> None:
    """Report installed skills that changed upstream. Advances nothing."""
    settings = read_settings(repo)
    layout = layout_of(repo, settings)
    for warning in lock_warnings(read_locked(view_of_files(layout)), settings):
        warn(warning)
    audits = outdated(layout, settings, catalogs or catalogs_in(settings, repo))
    show_audits(audits, as_json)
    if not as_json and any(audit.state == "changed" for audit in audits):
        progress("`skillgap update --dry-run NAME` shows the diff, and what the new version can do.")
    if unknown := [audit.name for audit in audits if audit.state == "unknown"]:
        fail(f"could not check {', '.join(unknown)}")
