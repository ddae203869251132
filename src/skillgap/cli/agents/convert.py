"""`skillgap agents convert`."""

import sys
from pathlib import Path

import click

from skillgap.agents.export import Export, convert_all, write
from skillgap.cli.agents.output import show_file, warn_all
from skillgap.cli.options import output_options
from skillgap.cli.output import complain, emit_json, say
from skillgap.errors import InputError
from skillgap.formats.plaintext import decode
from skillgap.text import one_line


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
