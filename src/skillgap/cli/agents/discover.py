"""`skillgap agents discover`."""

from dataclasses import asdict
from pathlib import Path

import click

from skillgap.agents.plugin import discover
from skillgap.cli.agents.output import show_table, warn_all
from skillgap.cli.options import output_options
from skillgap.cli.output import emit_json, say
from skillgap.text import one_line

_WHY = {
    "scan": "Its manifest has no `agents` field, so agents/ is scanned.",
    "manifest": "Its manifest's `agents` field turns the scan of agents/ off, so only the listed files load.",
}


@click.command("discover")
@click.argument("plugin", type=click.Path(exists=True, file_okay=False, path_type=Path))
@output_options
def discover_agents(plugin: Path, as_json: bool) -> None:
    """Say which agents the Claude Code plugin in the folder PLUGIN loads, and why."""
    found = discover(plugin)
    warn_all(found.warnings)
    if as_json:
        emit_json(asdict(found))
        return
    count = len(found.agents)
    say(one_line(f"Plugin '{found.plugin}' loads {count} agent{'' if count == 1 else 's'}. {_WHY[found.method]}"))
    if found.agents:
        say()
        rows = ((a.name, a.id, a.name_from, a.path + (" (nested)" if a.nested else "")) for a in found.agents)
        show_table(("Name", "Loads as", "Name from", "File"), rows)
    if any(agent.nested for agent in found.agents):
        say("\nOnly newer versions of Claude Code load nested files.")
