"""`skillgap verify`"""

import click

from skillgap.changes.audit import verify
from skillgap.cli.checkout import Checkout, checkout_options, show_audits
from skillgap.cli.options import output_options
from skillgap.cli.output import warn


@click.command("verify")
@checkout_options
@output_options
def command(checkout: Checkout, as_json: bool) -> None:
    """Check installed files against their lock. Exits 1 if any is edited or missing."""
    skills = checkout.locked()
    for place in (place for locked in skills for place in locked.copies):
        warn(*checkout.view.places.troubles(place))
    show_audits(verify(skills, checkout.mirrors), as_json)
