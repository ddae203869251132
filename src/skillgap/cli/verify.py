"""`skillgap verify`"""

from pathlib import Path

import click

from skillgap.changes.audit import verify
from skillgap.cli.checkout import Checkout, show_audits
from skillgap.cli.options import catalog_option, output_options, repo_option
from skillgap.cli.output import warn
from skillgap.sources.catalog import Catalog


@click.command("verify")
@catalog_option
@repo_option
@output_options
def command(catalogs: tuple[Catalog, ...], repo: Path, as_json: bool) -> None:
    """Check installed files against their lock. Exits 1 if any is edited or missing."""
    checkout = Checkout(repo, catalogs)
    skills = checkout.locked()
    for place in (place for locked in skills for place in locked.copies):
        for trouble in checkout.view.places.troubles(place):
            warn(trouble)
    show_audits(verify(skills, checkout.mirrors), as_json)
