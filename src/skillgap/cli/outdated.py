"""`skillgap outdated`"""

from pathlib import Path

import click

from skillgap.changes.audit import outdated
from skillgap.cli.checkout import Checkout, show_audits
from skillgap.cli.options import catalog_option, output_options, repo_option
from skillgap.sources.catalog import Catalog


@click.command("outdated")
@catalog_option
@repo_option
@output_options
def command(catalogs: tuple[Catalog, ...], repo: Path, as_json: bool) -> None:
    """Report installed skills that changed upstream. Advances nothing."""
    checkout = Checkout(repo, catalogs)
    show_audits(outdated(checkout.locked(), checkout.settings, checkout.mirrors), as_json)
