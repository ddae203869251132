"""`skillgap outdated`"""

import click

from skillgap.changes.audit import outdated
from skillgap.cli.checkout import Checkout, checkout_options, show_audits
from skillgap.cli.options import output_options


@click.command("outdated")
@checkout_options
@output_options
def command(checkout: Checkout, as_json: bool) -> None:
    """Report installed skills that changed upstream. Advances nothing."""
    show_audits(outdated(checkout.locked(), checkout.settings, checkout.mirrors), as_json)
