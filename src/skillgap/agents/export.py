"""Converts a file, a folder or a plugin, and writes the results."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from skillgap.agents.definition import Warn, markdown_files, read_agent, warn_of_duplicates
from skillgap.agents.opencode import convert
from skillgap.agents.plugin import discover, is_plugin
from skillgap.errors import InputError
from skillgap.host.files import create_file, write_atomically


@dataclass
class Export:
    source: Path
    name: str
    target: Path
    """Relative to the output folder."""
    data: bytes = b""
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    status: str = "converted"
    """Or `written`, `unchanged` or `failed`."""

    def write(self, path: Path, overwrite: bool) -> None:
        try:
            is_same = path.is_file() and path.read_bytes() == self.data
            if not os.path.lexists(path):
                create_file(path, self.data)
            elif not is_same and not overwrite:
                raise InputError(f"{path} exists with other content. Pass --overwrite to replace it.")
            elif not is_same:
                write_atomically(path, self.data)
            self.status = "unchanged" if is_same else "written"
        except (InputError, OSError) as error:
            self.status, self.error = "failed", str(error)


def convert_all(source: Path, warn: Warn) -> list[Export]:
    """One broken file costs only itself."""
    exports, taken = [], set()
    for path, place in _files(source, warn):
        export = Export(path, path.stem, place.with_suffix(".md"))
        try:
            agent = read_agent(path)
            # In a plugin, a file without frontmatter is an agent all the same.
            may_be_documentation = source.is_dir() and (not is_plugin(source) or path.stem.lower() == "readme")
            if may_be_documentation and agent.document.header is None:
                warn(f"{path}: skipped, as it has no frontmatter")
                continue
            if str(export.target).casefold() in taken:
                raise InputError(f"{path}: another agent also converts to {export.target}. Rename one of the files.")
            taken.add(str(export.target).casefold())
            export.name, export.data = agent.name, convert(agent, export.warnings.append)
        except InputError as error:
            export.status, export.error = "failed", str(error)
        exports.append(export)
    if not is_plugin(source):
        warn_of_duplicates(((export.name, export.source) for export in exports), warn)
    return exports


def _files(source: Path, warn: Warn) -> list[tuple[Path, Path]]:
    """Each file to convert, and its place in the output."""
    if not source.is_dir():
        return [(source, Path(source.name))]
    if not is_plugin(source):
        return [(path, path.relative_to(source)) for path in markdown_files(source, warn)]
    paths = ((Path(agent.path), agent.nested) for agent in discover(source, warn).agents)
    return [(source / path, path.relative_to("agents" if nested else path.parent)) for path, nested in paths]
