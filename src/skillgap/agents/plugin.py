"""Which agents a Claude Code plugin loads, and why."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skillgap.agents.definition import duplicate_names, markdown_files, read_agent
from skillgap.errors import InputError
from skillgap.formats.plaintext import parse_json
from skillgap.host.files import MEGABYTE, read_bytes

MANIFEST = ".claude-plugin/plugin.json"


@dataclass(frozen=True)
class PluginAgent:
    id: str
    """What Claude Code calls it: `plugin:folder:name`."""
    name: str
    name_from: str
    """`frontmatter` or `filename`."""
    path: str
    """Relative to the plugin."""
    nested: bool


@dataclass
class Discovery:
    plugin: str
    method: str
    """`scan` of `agents/`, or `manifest` if its `agents` field turns the scan off."""
    agents: list[PluginAgent] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def is_plugin(folder: Path) -> bool:
    return (folder / MANIFEST).exists() or (folder / "agents").is_dir()


def discover(root: Path) -> Discovery:
    if not is_plugin(root):
        raise InputError(f"{root}: not a plugin, as it has neither {MANIFEST} nor an agents/ folder")
    manifest = _read_manifest(root)
    listed = manifest.get("agents")
    found = Discovery(str(manifest.get("name") or root.resolve().name), "scan" if listed is None else "manifest")
    if (root / "plugin.json").exists():
        found.warnings.append(f"plugin.json is not read: the manifest belongs at {MANIFEST}")
    paths = scanned = markdown_files(root / "agents", found.warnings)
    if listed is not None:
        paths = _listed_files(root, listed, found.warnings)
        hidden = (path.relative_to(root) for path in scanned if path not in paths)
        found.warnings += (f"{path} is hidden: the manifest's `agents` field does not list it" for path in hidden)
    for path in paths:
        _add_agent(found, root, path)
    found.warnings += duplicate_names([(agent.name, Path(agent.path)) for agent in found.agents])
    return found


def _read_manifest(root: Path) -> dict[str, Any]:
    data = read_bytes(root / MANIFEST, MEGABYTE)
    manifest = {} if data is None else parse_json(data, str(root / MANIFEST), empty=None)
    if not isinstance(manifest, dict):
        raise InputError(f"{root / MANIFEST}: must hold a JSON object")
    return manifest


def _listed_files(root: Path, listed: object, warnings: list[str]) -> list[Path]:
    paths = []
    for entry in listed if isinstance(listed, list) else [listed]:
        if problem := _problem_with(root, entry):
            warnings.append(f"the manifest lists {entry!r}, which {problem}")
        else:
            paths.append(root / os.path.normpath(str(entry)))
    return list(dict.fromkeys(paths))


def _problem_with(root: Path, entry: object) -> str | None:
    if not isinstance(entry, str) or not entry.startswith("./"):
        return "is not a path that starts with ./"
    if os.path.normpath(entry).split("/")[0] == "..":
        return "is outside the plugin"
    if os.path.isdir(root / entry):  # noqa: PTH112 - unlike Path's, this check accepts a name of any length
        return "is a folder: list its files one by one"
    if not os.path.lexists(root / entry):
        return "is missing" + (": patterns are not expanded" if "*" in entry else "")
    return None if entry.lower().endswith(".md") else "is not a Markdown file"


def _add_agent(found: Discovery, root: Path, path: Path) -> None:
    relative = path.relative_to(root)
    if not path.is_file() or not path.resolve().is_relative_to(root.resolve()):
        found.warnings.append(f"{relative} does not lead to a file inside the plugin")
        return
    declared = ""
    try:
        agent = read_agent(path)
        declared = agent.document.text("name")
        if agent.powers:
            found.warnings.append(f"{relative}: Claude Code ignores {', '.join(agent.powers)} in a plugin's agent")
    except InputError as error:
        found.warnings.append(str(error))
    if path.stem.lower() == "readme":
        found.warnings.append(f"{relative} loads as an agent. Move it elsewhere if it is documentation.")
    name = declared or path.stem
    folders = relative.parts[1:-1] if found.method == "scan" else ()
    agent_id = ":".join((found.plugin, *folders, name))
    found.agents.append(
        PluginAgent(agent_id, name, "frontmatter" if declared else "filename", str(relative), bool(folders))
    )
