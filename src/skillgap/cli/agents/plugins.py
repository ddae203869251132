"""`skillgap agents discover` and `convert`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from skillgap.agents.export import Export, convert_all, write
from skillgap.agents.plugin import discover
from skillgap.cli.agents.output import show_file, show_table, warn_all
from skillgap.cli.options import output_options
from skillgap.cli.output import complain, emit_json, say
from skillgap.errors import InputError
from skillgap.formats.plaintext import decode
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


@click.command("convert")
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
    batch = convert_all(source)
    if len(batch.exports) > 1 and not out and not as_json:
        raise click.UsageError(one_line(f"{source} holds {len(batch.exports)} agents. Pass --out FOLDER."))
    warn_all(batch.warnings)
    if not batch.exports:
        raise InputError(f"{source}: no agents to convert")
    exports = [write(export, out, overwrite) if out else export for export in batch.exports]
    for export in exports:
        _report(export, out, as_json)
    sys.exit(1 if any(export.error for export in exports) else 0)


def _report(export: Export, out: Path | None, as_json: bool) -> None:
    warn_all(f"{export.source}: {warning}" for warning in export.warnings)
    path = out / export.target if out else None
    if export.error:
        complain(one_line(export.error))
    if as_json:
        facts = {"name": export.name, "source": export.source, "path": path, "status": export.status}
        emit_json({**facts, "definition": decode(export.data), "warnings": export.warnings, "error": export.error})
    elif not export.error:
        if path:
            say(one_line(f"{export.status}: {path}"))
        else:
            show_file(export.data)
