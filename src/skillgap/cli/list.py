"""`skillgap list`"""

import click

from skillgap.census import take_census
from skillgap.changes.audit import outdated
from skillgap.changes.locked import read_locked
from skillgap.cli.checkout import Checkout, checkout_options
from skillgap.cli.options import output_options
from skillgap.cli.output import emit_json, say, table, warn


@click.command("list")
@click.option("--offline", is_flag=True, help="Read no source, and so do not say what is behind.")
@checkout_options
@output_options
def command(offline: bool, checkout: Checkout, as_json: bool) -> None:
    """Show every skill: where it lies, whose it is, whether it is behind or edited, and which agents see it."""
    audits = [] if offline else outdated(read_locked(checkout.view), checkout.settings, checkout.mirrors)
    versions = {audit.name: "behind" if audit.state == "changed" else audit.state for audit in audits}
    census = take_census(checkout.view.layout, None if offline else checkout.mirrors).with_versions(versions)
    for audit in audits:
        if audit.state == "unknown":
            warn(f"could not check {audit.name}: {' '.join(audit.details)}")
    notes = [*census.troubles(), *(clash for row in census.rows for clash in census.clashes(row)), *census.remarks()]
    if as_json:
        for row in census.rows:
            where = {"name": row.name, "path": next(iter(row.folders), None), "folders": row.folders}
            record = {"source": row.source, "record": row.record, "version": row.version, "files": row.files}
            behind = {"behind": True, "current": False}.get(row.version or "")
            edited = {"edited": True, "ok": False}.get(row.files or "")
            seen = {"agents": row.agents, "problems": census.clashes(row)}
            emit_json(where | record | {"behind": behind, "edited": edited} | seen)
    elif census.rows:
        header, *rows = census.table()
        table(header, rows)
    else:
        say("There is no skill here.")
    for note in dict.fromkeys(notes):
        (warn if as_json else say)(note)
