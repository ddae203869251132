"""`skillgap agents list` and `search`."""

import sys
from dataclasses import asdict

import click

from skillgap.agents.listing import TIERS, Listing, Row, available_agents
from skillgap.cli.agents.output import STALE_NOTICE, show_table, warn_all
from skillgap.cli.options import output_options
from skillgap.cli.output import emit_json, heading, say
from skillgap.text import one_line

_TOOLS_WIDTH = 40


@click.command("list")
@output_options
def list_agents(as_json: bool) -> None:
    """List the installed agents by model tier, or the cached catalog if there are none."""
    listing = available_agents()
    warn_all(listing.warnings)
    tiers = {tier: rows for tier in TIERS if (rows := [row for row in listing.rows if row.tier == tier])}
    if as_json:
        _emit(listing, [row for rows in tiers.values() for row in rows])
    elif not tiers:
        say("No agents installed. Run `/agents:search fetch <name>` to install one.")
    elif listing.from_catalog:
        _note_catalog(listing)
        _show(listing.rows)
    else:
        for position, (tier, rows) in enumerate(tiers.items()):
            if position:
                say()
            heading(tier.title() if sys.stdout.isatty() else f"### {tier.title()}\n")
            _show(rows)


@click.command("search")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@output_options
def search(words: tuple[str, ...], as_json: bool) -> None:
    """Find agents with QUERY in their name or the first line of their description, in any letter case."""
    query = " ".join(words)
    listing = available_agents()
    warn_all(listing.warnings)
    rows = [row for row in listing.rows if row.matches(query)]
    if as_json:
        _emit(listing, rows)
        return
    if listing.from_catalog:
        _note_catalog(listing)
    if rows:
        _show(rows)
    else:
        say(f"No agents found matching '{query}'")


def _emit(listing: Listing, rows: list[Row]) -> None:
    for row in rows:
        emit_json({**asdict(row), "tier": row.tier, "stale": listing.stale})


def _note_catalog(listing: Listing) -> None:
    say("No agents are installed, so these results are from the cached remote catalog.")
    if listing.stale:
        say(STALE_NOTICE)
    say()


def _show(rows: list[Row]) -> None:
    cells = ((row.name, row.model, one_line(row.tools, _TOOLS_WIDTH), row.description) for row in rows)
    show_table(("Name", "Model", "Tools", "Description"), cells)
