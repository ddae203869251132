"""`skillgap agents fetch` and `invalidate`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from skillgap.agents.catalog import (
    Entry,
    cache_path,
    cached_catalog,
    catalog_url,
    clear_cache,
    download_definition,
    refresh,
)
from skillgap.agents.definition import Agent
from skillgap.agents.home import find_installed, shown
from skillgap.agents.offer import AgentOffer, examine, install
from skillgap.cli.agents.output import REFRESH, STALE_NOTICE, show_file, warn_all
from skillgap.cli.options import output_options
from skillgap.cli.output import emit_json, progress, say, warn
from skillgap.errors import InputError, ServiceError
from skillgap.formats.plaintext import decode
from skillgap.scan.scanner import verdict
from skillgap.text import one_line


@click.command("fetch")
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
    catalog = cached_catalog()
    entry = catalog.find(name) if catalog else None
    if not catalog or not entry:
        message = f"Agent '{name}' not found locally or in catalog.\n{REFRESH} to refresh the catalog, then try again."
        if as_json:
            emit_json({"name": name, "source": None, "installed": False, "error": message})
        else:
            say(message)
        sys.exit(1)
    if customize and not (asking or installing):
        raise click.UsageError("Add --install: there is no prompt at which to keep the edited agent.")
    if catalog.stale:
        progress(STALE_NOTICE)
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
        show_file(agent.body)
        progress(one_line(f"Already installed at {shown(agent.path)}."))
        choice = _ask("redisplay", "customize", "view") if asking else "view"
    if customize or choice == "customize":
        click.edit(filename=str(agent.path))


def _present_remote(entry: Entry, installing: bool, customize: bool, asking: bool, as_json: bool) -> None:
    url, data = download_definition(entry)
    offer = examine(entry.name, _edited(data) if customize else data)
    while not as_json:
        show_file(offer.data)
        _show_risks(offer, url)
        if not asking:
            break
        choice = _ask("customize", "view") if offer.obstacle else _ask("install", "customize", "view")
        if choice != "customize":
            installing = choice == "install"
            break
        offer = examine(entry.name, _edited(offer.data))
    path = error = None
    try:
        path = install(offer) if installing else None
    except InputError as refusal:
        error = refusal
    if as_json:
        _emit(offer, url, path, error)
    if error:
        raise error
    if path:
        progress(f"Installed {offer.name} at {shown(path)}.")
    elif not offer.obstacle:
        progress("Nothing was written. Pass --install to install it.")


def _edited(data: bytes) -> bytes:
    return click.edit(data, extension=".md") or data


def _ask(*choices: str) -> str:
    """Enter alone only views, so nothing is installed by accident."""
    choice: str = click.prompt("What next?", type=click.Choice(choices, case_sensitive=False), default="view")
    return choice


def _show_risks(offer: AgentOffer, url: str) -> None:
    progress(one_line(f"From {url}"))
    progress(f"Scan: {verdict(offer.findings)}")
    warn_all(f"{f.severity} {f.rule}, line {f.line}: {f.excerpt} ({f.advice})" for f in offer.findings)
    warn_all(f"once installed, it switches on {key}: {value}" for key, value in offer.powers.items())
    if offer.obstacle:
        warn_all([f"it cannot be installed as it is: {offer.obstacle}"])


def _emit(offer: AgentOffer, url: str, path: Path | None, error: InputError | None) -> None:
    emit_json(
        {
            "name": offer.name,
            "source": "catalog",
            "installed": bool(path),
            "path": path,
            "url": url,
            "definition": decode(offer.data),
            "powers": offer.powers,
            "verdict": verdict(offer.findings),
            "findings": [asdict(finding) for finding in offer.findings],
            "obstacle": offer.obstacle,
            "error": error,
        }
    )


@click.command("invalidate")
@click.option("--fetch", is_flag=True, help="Download the catalog again. A network failure is only a warning.")
@output_options
def invalidate(fetch: bool, as_json: bool) -> None:
    """Clear the cached catalog of agents."""
    # A wrong address is refused before the cache is lost to it.
    url = catalog_url() if fetch else None
    cleared = clear_cache()
    size, failure = _refresh(url) if url else (None, None)
    if as_json:
        emit_json({"path": str(cache_path()), "cleared": cleared, "bytes": size, "warning": failure})
        return
    if not cleared:
        say("No cache file found.")
    if not fetch:
        say("Cache cleared.")
    elif size is not None:
        say(f"Catalog refreshed. {size} bytes written to {shown(cache_path())}")


def _refresh(url: str) -> tuple[int | None, str | None]:
    """The number of bytes written, or the cause of the failure."""
    try:
        size, entries = refresh(url)
    except ServiceError as error:
        progress("Warning: Could not fetch catalog (network error). Existing cache cleared.")
        progress(f"{REFRESH} again when connectivity is restored.")
        progress(f"Cause: {error}")
        return None, str(error)
    if not entries:
        warn("the catalog lists no agents")
    return size, None
