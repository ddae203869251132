"""`skillgap agents list` and `search`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from skillgap.agents.listing import TIERS, AgentListing, Row, available_agents
from skillgap.cli.agents.output import STALE_NOTICE, show_table, warn_all
from skillgap.cli.options import output_options
from skillgap.cli.output import emit_json, heading, progress, say
from skillgap.text import one_line

_TOOLS_WIDTH = 40
_NOTHING = "No agents found matching '{}'"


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
@click.option(
    "--all",
    "everywhere",
    is_flag=True,
    help="Search your agents, the project's and the catalog together, by words and meaning, best first.",
)
@output_options
def search(words: tuple[str, ...], everywhere: bool, as_json: bool) -> None:
    """Find agents with QUERY in their name or the first line of their description, in any letter case."""
    query = " ".join(words)
    if everywhere:
        _search_everywhere(query, as_json)
    else:
        _search_plainly(query, as_json)


def _search_plainly(query: str, as_json: bool) -> None:
    listing = available_agents()
    warn_all(listing.warnings)
    rows = [row for row in listing.rows if row.matches(query)]
    if as_json:
        _emit(listing, rows)
    else:
        if listing.from_catalog:
            _note_catalog(listing)
        if rows:
            _show(rows)
        else:
            say(_NOTHING.format(query))
    if not rows:
        progress("Add --all to search your agents, the project's and the catalog together, in your own words.")


def _search_everywhere(query: str, as_json: bool) -> None:
    # Imported here, so that the other commands do not wait for the ranker.
    from skillgap.agents.ranking import search_everywhere

    listing = search_everywhere(query, Path.cwd())
    warn_all(listing.warnings)
    if listing.stale:
        progress(STALE_NOTICE)
    if as_json:
        _emit(listing, listing.rows)
    elif listing.rows:
        cells = ((row.name, row.source, str(row.fit or ""), row.description) for row in listing.rows)
        show_table(("Name", "Source", "Fit", "Description"), cells)
    else:
        say(_NOTHING.format(query))


def _emit(listing: AgentListing, rows: list[Row]) -> None:
    for row in rows:
        emit_json({**asdict(row), "tier": row.tier, "stale": listing.stale})


def _note_catalog(listing: AgentListing) -> None:
    say("No agents are installed, so these results are from the cached remote catalog.")
    if listing.stale:
        say(STALE_NOTICE)
    say()


def _show(rows: list[Row]) -> None:
    cells = ((row.name, row.model, one_line(row.tools, _TOOLS_WIDTH), row.description) for row in rows)
    show_table(("Name", "Model", "Tools", "Description"), cells)
