"""`skillgap verify`"""

from pathlib import Path

import click

from skillgap.changes.audit import verify
from skillgap.cli.audits import show_audits
from skillgap.cli.options import output_options, repo_option
from skillgap.cli.output import fail
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of


@click.command("verify")
@repo_option
@output_options
def command(repo: Path, as_json: bool) -> None:
    """Check installed files against skills.lock. Exits 1 if any is edited or missing."""
    audits = verify(layout_of(repo, read_settings(repo)))
    show_audits(audits, as_json)
    if wrong := [audit.name for audit in audits if audit.state in ("edited", "missing")]:
        fail(f"these skills differ from skills.lock: {', '.join(wrong)}")
