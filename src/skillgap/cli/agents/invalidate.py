"""`skillgap agents invalidate`."""

import click

from skillgap.agents import catalog
from skillgap.agents.home import shown
from skillgap.cli.agents.output import REFRESH
from skillgap.cli.options import output_options
from skillgap.cli.output import emit_json, progress, say, warn
from skillgap.errors import ServiceError


@click.command("invalidate")
@click.option("--fetch", is_flag=True, help="Download the catalog again. A network failure is only a warning.")
@output_options
def invalidate(fetch: bool, as_json: bool) -> None:
    """Clear the cached catalog of agents."""
    # A wrong address is refused before the cache is lost to it.
    url = catalog.catalog_url() if fetch else None
    cleared = catalog.clear_cache()
    size, failure = _refresh(url) if url else (None, None)
    if as_json:
        emit_json({"path": str(catalog.cache_path()), "cleared": cleared, "bytes": size, "warning": failure})
        return
    if not cleared:
        say("No cache file found.")
    if not fetch:
        say("Cache cleared.")
    elif size is not None:
        say(f"Catalog refreshed. {size} bytes written to {shown(catalog.cache_path())}")


def _refresh(url: str) -> tuple[int | None, str | None]:
    """The number of bytes written, or the cause of the failure."""
    try:
        size, entries = catalog.refresh(url)
    except ServiceError as error:
        progress("Warning: Could not fetch catalog (network error). Existing cache cleared.")
        progress(f"{REFRESH} again when connectivity is restored.")
        progress(f"Cause: {error}")
        return None, str(error)
    if not entries:
        warn("the catalog lists no agents")
    return size, None
