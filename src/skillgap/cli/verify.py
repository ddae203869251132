"""`skillgap verify`"""

from pathlib import Path

import click

from skillgap.changes.audit import verify
from skillgap.cli.audits import show_audits
from skillgap.cli.options import catalog_option, output_options, repo_option
from skillgap.cli.output import fail
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of
from skillgap.sources.catalog import Catalog, catalogs_in


@click.command("verify")
@catalog_option
@repo_option
@output_options
def command(catalogs: tuple[Catalog, ...], repo: Path, as_json: bool) -> None:
    """Check installed files against their lock. Exits 1 if any is edited or missing."""
    settings = read_settings(repo)
    audits = verify(layout_of(repo, settings), catalogs or catalogs_in(settings, repo))
    show_audits(audits, as_json)
    if wrong := [audit.name for audit in audits if audit.state in ("edited", "missing")]:
        fail(f"these skills differ from their lock: {', '.join(wrong)}")
    if unknown := [audit.name for audit in audits if audit.state == "unknown"]:
        fail(f"could not check {', '.join(unknown)}")
