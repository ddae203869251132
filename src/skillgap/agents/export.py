"""Converts a file, a folder or a plugin, and writes the results."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillgap.agents.definition import duplicate_names, markdown_files, read_agent
from skillgap.agents.opencode import convert
from skillgap.agents.plugin import discover, is_plugin
from skillgap.errors import InputError
from skillgap.host.files import create_file, write_atomically


@dataclass(frozen=True)
class Export:
    source: Path
    name: str
    target: Path
    """Relative to the output folder."""
    data: bytes = b""
    warnings: tuple[str, ...] = ()
    error: str | None = None
    status: str = "converted"
    """Or `written`, `unchanged` or `failed`."""


@dataclass
class Batch:
    exports: list[Export] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def convert_all(source: Path) -> Batch:
    """One broken file costs only itself."""
    batch = Batch()
    taken: set[str] = set()
    for path, target in _files(source, batch.warnings):
        try:
            agent = read_agent(path)
            if agent.document.header is None and source.is_dir() and _is_documentation(source, path):
                batch.warnings.append(f"{path}: skipped, as it has no frontmatter")
                continue
            if str(target).casefold() in taken:
                raise InputError(f"{path}: another agent also converts to {target}. Rename one of the files.")
            taken.add(str(target).casefold())
            converted = convert(agent)
            batch.exports.append(Export(path, agent.name, target, converted.data, converted.warnings))
        except InputError as error:
            batch.exports.append(Export(path, path.stem, target, error=str(error), status="failed"))
    if not is_plugin(source):
        batch.warnings += duplicate_names([(export.name, export.source) for export in batch.exports])
    return batch


def _is_documentation(folder: Path, path: Path) -> bool:
    """In a plugin, a file without frontmatter is an agent all the same."""
    return not is_plugin(folder) or path.stem.lower() == "readme"


def _files(source: Path, warnings: list[str]) -> list[tuple[Path, Path]]:
    """Each file to convert, and its place in the output."""
    if not source.is_dir():
        places = [(source, Path(source.name))]
    elif is_plugin(source):
        found = discover(source)
        warnings += found.warnings
        paths = ((Path(agent.path), agent.nested) for agent in found.agents)
        places = [(source / path, path.relative_to("agents" if nested else path.parent)) for path, nested in paths]
    else:
        places = [(path, path.relative_to(source)) for path in markdown_files(source, warnings)]
    return [(path, target.with_suffix(".md")) for path, target in places]


def write(export: Export, folder: Path, overwrite: bool) -> Export:
    if export.error:
        return export
    path = folder / export.target
    try:
        if not os.path.lexists(path):
            create_file(path, export.data)
        elif path.is_file() and path.read_bytes() == export.data:
            return replace(export, status="unchanged")
        elif overwrite:
            write_atomically(path, export.data)
        else:
            raise InputError(f"{path} exists with other content. Pass --overwrite to replace it.")
    except (InputError, OSError) as error:
        return replace(export, error=str(error), status="failed")
    return replace(export, status="written")
