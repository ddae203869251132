"""`skillgap agents`"""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import click

from skillgap.agents.catalog import (
    TIERS,
    Entry,
    Row,
    available_agents,
    cache_path,
    cached_entries,
    catalog_url,
    download,
    is_stale,
    refresh,
    search_everywhere,
)
from skillgap.agents.definition import Agent
from skillgap.agents.home import Offer, examine, find_installed, install, shown
from skillgap.agents.opencode import Export, convert_all
from skillgap.agents.plugin import discover
from skillgap.cli.options import output_options
from skillgap.cli.output import complain, emit_json, heading, progress, say, table, warn
from skillgap.errors import InputError, ServiceError
from skillgap.formats.plaintext import decode
from skillgap.scan.scanner import verdict
from skillgap.text import one_line

_REFRESH = "Run `/agents:search invalidate --fetch`"
_STALE_NOTICE = f"(Cache is stale — last updated more than 12 h ago. {_REFRESH} to refresh.)"
_TOOLS_WIDTH = 40
# What would end a cell, or start a tag or a link in it.
_MARKUP = re.compile(r"[\\|<]|\](?=\()")
_WHY = {
    "scan": "Its manifest has no `agents` field, so agents/ is scanned.",
    "manifest": "Its manifest's `agents` field turns the scan of agents/ off, so only the listed files load.",
}


@click.group("agents", invoke_without_command=True)
@output_options
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """Search, fetch and convert Claude Code sub-agents. With no command, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_agents, as_json=as_json)
    elif as_json:
        ctx.default_map = {ctx.invoked_subcommand: {"as_json": True}}


@command.command("list")
@output_options
def list_agents(as_json: bool) -> None:
    """List the installed agents by model tier, or the cached catalog if there are none."""
    available = available_agents(_warn)
    tiers = {tier: rows for tier in TIERS if (rows := [row for row in available if row.tier == tier])}
    if as_json:
        _emit([row for rows in tiers.values() for row in rows])
    elif not available:
        say("No agents installed. Run `/agents:search fetch <name>` to install one.")
    elif available[0].source == "catalog":
        _note_catalog()
        _show(available)
    else:
        for position, (tier, rows) in enumerate(tiers.items()):
            if position:
                say()
            heading(tier.title() if sys.stdout.isatty() else f"### {tier.title()}\n")
            _show(rows)


@command.command("search")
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
    searched = search_everywhere(query, Path.cwd(), _warn) if everywhere else available_agents(_warn)
    rows = [row for row in searched if everywhere or row.matches(query)]
    if everywhere and is_stale():
        progress(_STALE_NOTICE)
    if not everywhere and not as_json and any(row.source == "catalog" for row in searched):
        _note_catalog()
    if as_json:
        _emit(rows, everywhere)
    elif not rows:
        say(f"No agents found matching '{query}'")
    elif everywhere:
        cells = ((row.name, row.source, str(row.fit or ""), row.description) for row in rows)
        _show_table(("Name", "Source", "Fit", "Description"), cells)
    else:
        _show(rows)
    if not rows and not everywhere:
        progress("Add --all to search your agents, the project's and the catalog together, in your own words.")


def _emit(rows: list[Row], everywhere: bool = False) -> None:
    for row in rows:
        emit_json({**asdict(row), "tier": row.tier, "stale": (everywhere or row.source == "catalog") and is_stale()})


def _note_catalog() -> None:
    say("No agents are installed, so these results are from the cached remote catalog.")
    say(f"{_STALE_NOTICE}\n" if is_stale() else "")


def _show(rows: list[Row]) -> None:
    cells = ((row.name, row.model, one_line(row.tools, _TOOLS_WIDTH), row.description) for row in rows)
    _show_table(("Name", "Model", "Tools", "Description"), cells)


@command.command("fetch")
@click.argument("name")
@click.option("--install", "installing", is_flag=True, help="Install without asking, unless the scan fails.")
@click.option("--customize", is_flag=True, help="Open it in $VISUAL or $EDITOR first.")
@click.option("--view", is_flag=True, help="Only show it, and ask nothing.")
@output_options
def fetch(name: str, installing: bool, customize: bool, view: bool, as_json: bool) -> None:
    """Show the agent NAME, installed or from the catalog, and offer to install or customize it."""
    if view and (installing or customize):
        raise click.UsageError("--view cannot be combined with --install or --customize.")
    asking = sys.stdin.isatty() and sys.stdout.isatty() and not (installing or view or as_json)
    if agent := find_installed(name):
        _present_installed(agent, customize, asking, as_json)
        return
    entry = next((entry for entry in cached_entries() if entry.name.casefold() == name.casefold()), None)
    if not entry:
        message = f"Agent '{name}' not found locally or in catalog.\n{_REFRESH} to refresh the catalog, then try again."
        if as_json:
            emit_json({"name": name, "source": None, "installed": False, "error": message})
        else:
            say(message)
        sys.exit(1)
    if customize and not (asking or installing):
        raise click.UsageError("Add --install: there is no prompt at which to keep the edited agent.")
    if is_stale():
        progress(_STALE_NOTICE)
    _present_remote(entry, installing, customize, asking, as_json)


def _present_installed(agent: Agent, customize: bool, asking: bool, as_json: bool) -> None:
    if as_json:
        facts = {"name": agent.name, "source": "installed", "installed": True, "path": str(agent.path)}
        emit_json({**facts, "definition": decode(agent.data), "powers": agent.powers, "error": None})
    choice = "redisplay"
    while choice == "redisplay" and not customize and not as_json:
        for key in agent.document.fields:
            say(one_line(f"{key}: {agent.document.text(key)}"))
        say()
        _show_file(agent.body)
        progress(one_line(f"Already installed at {shown(agent.path)}."))
        choice = _ask("redisplay", "customize", "view") if asking else "view"
    if customize or choice == "customize":
        click.edit(filename=str(agent.path))


def _present_remote(entry: Entry, installing: bool, customize: bool, asking: bool, as_json: bool) -> None:
    url = catalog_url(entry.link)
    data = download(url, f"the catalog's link for {entry.name}")
    while True:
        if customize:
            data = click.edit(data, extension=".md") or data
        offer = examine(entry.name, data)
        if not as_json:
            _show_offer(offer, url)
        choice = "install" if installing else "view"
        if asking:
            choice = _ask("customize", "view") if offer.obstacle else _ask("install", "customize", "view")
        if choice != "customize":
            break
        customize = True
    path = error = None
    try:
        path = install(offer) if choice == "install" else None
    except InputError as refusal:
        error = refusal
    if as_json:
        facts = {"name": offer.name, "source": "catalog", "installed": bool(path), "path": path, "url": url}
        facts |= {"definition": decode(data), "powers": offer.powers, "verdict": verdict(offer.findings)}
        emit_json({**facts, "findings": list(map(asdict, offer.findings)), "obstacle": offer.obstacle, "error": error})
    if error:
        raise error
    if path:
        progress(f"Installed {offer.name} at {shown(path)}.")
    elif not offer.obstacle:
        progress("Nothing was written. Pass --install to install it.")


def _ask(*choices: str) -> str:
    """Enter alone only views, so nothing is installed by accident."""
    choice: str = click.prompt("What next?", type=click.Choice(choices, case_sensitive=False), default="view")
    return choice


def _show_offer(offer: Offer, url: str) -> None:
    _show_file(offer.data)
    progress(one_line(f"From {url}"))
    progress(f"Scan: {verdict(offer.findings)}")
    for finding in offer.findings:
        _warn(f"{finding.severity} {finding.rule}, line {finding.line}: {finding.excerpt} ({finding.advice})")
    for key, value in offer.powers.items():
        _warn(f"once installed, it switches on {key}: {value}")
    if offer.obstacle:
        _warn(f"it cannot be installed as it is: {offer.obstacle}")


@command.command("invalidate")
@click.option("--fetch", is_flag=True, help="Download the catalog again. A network failure is only a warning.")
@output_options
def invalidate(fetch: bool, as_json: bool) -> None:
    """Clear the cached catalog of agents."""
    # A wrong address is refused before the cache is lost to it.
    url = catalog_url() if fetch else None
    cleared = os.path.lexists(cache_path())
    cache_path().unlink(missing_ok=True)
    size = failure = None
    try:
        size = refresh(url) if url else None
    except ServiceError as error:
        failure = error
        progress("Warning: Could not fetch catalog (network error). Existing cache cleared.")
        progress(f"{_REFRESH} again when connectivity is restored.\nCause: {error}")
    if size is not None and not cached_entries():
        warn("the catalog lists no agents")
    if as_json:
        emit_json({"path": str(cache_path()), "cleared": cleared, "bytes": size, "warning": failure})
        return
    if not cleared:
        say("No cache file found.")
    if not fetch:
        say("Cache cleared.")
    elif size is not None:
        say(f"Catalog refreshed. {size} bytes written to {shown(cache_path())}")


@command.command("discover")
@click.argument("plugin", type=click.Path(exists=True, file_okay=False, path_type=Path))
@output_options
def discover_agents(plugin: Path, as_json: bool) -> None:
    """Say which agents the Claude Code plugin in the folder PLUGIN loads, and why."""
    warnings: list[str] = []
    found = discover(plugin, warnings.append)
    for warning in warnings:
        _warn(warning)
    if as_json:
        emit_json({**asdict(found), "warnings": warnings})
        return
    count = len(found.agents)
    say(one_line(f"Plugin '{found.plugin}' loads {count} agent{'' if count == 1 else 's'}. {_WHY[found.method]}"))
    if found.agents:
        say()
        rows = ((a.name, a.id, a.name_from, a.path + (" (nested)" if a.nested else "")) for a in found.agents)
        _show_table(("Name", "Loads as", "Name from", "File"), rows)
    if any(agent.nested for agent in found.agents):
        say("\nOnly newer versions of Claude Code load nested files.")


@command.command("convert")
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write the agents here, such as .opencode/agents. Default: print the one agent.",
)
@click.option("--overwrite", "--force", is_flag=True, help="Replace files in FOLDER that have other content.")
@output_options
def convert(source: Path, out: Path | None, overwrite: bool, as_json: bool) -> None:
    """Turn the Claude Code agents in SOURCE, a file, a folder or a plugin, into Opencode agents."""
    exports = convert_all(source, _warn)
    if len(exports) > 1 and not out and not as_json:
        raise click.UsageError(one_line(f"{source} holds {len(exports)} agents. Pass --out FOLDER."))
    if not exports:
        raise InputError(f"{source}: no agents to convert")
    for export in exports:
        _deliver(export, out, overwrite, as_json)
    sys.exit(1 if any(export.error for export in exports) else 0)


def _deliver(export: Export, out: Path | None, overwrite: bool, as_json: bool) -> None:
    path, warnings = out / export.target if out else None, list(dict.fromkeys(export.warnings))
    if path and not export.error:
        export.write(path, overwrite)
    for warning in warnings:
        _warn(f"{export.source}: {warning}")
    if export.error:
        complain(one_line(export.error))
    if as_json:
        facts = {"name": export.name, "source": export.source, "path": path, "status": export.status}
        emit_json({**facts, "definition": decode(export.data), "warnings": warnings, "error": export.error})
    elif not export.error:
        if path:
            say(one_line(f"{export.status}: {path}"))
        else:
            _show_file(export.data)


def _show_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Fitted to a terminal, and Markdown anywhere else."""
    if sys.stdout.isatty():
        table(headers, rows)
        return
    for cells in (headers, ["-" * len(header) for header in headers], *rows):
        say("| " + " | ".join(_MARKUP.sub(r"\\\g<0>", one_line(cell)) for cell in cells) + " |")


def _show_file(data: bytes) -> None:
    """Inert on a terminal, and byte for byte anywhere else."""
    if sys.stdout.isatty():
        say(decode(data).rstrip("\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def _warn(text: str) -> None:
    warn(one_line(text))
