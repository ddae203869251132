"""Which agents a Claude Code plugin loads, and why."""

import os
from dataclasses import dataclass
from pathlib import Path

from skillgap.agents.definition import Warn, markdown_files, read_agent, warn_of_duplicates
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


@dataclass(frozen=True)
class Discovery:
    plugin: str
    method: str
    """`scan` of `agents/`, or `manifest` if its `agents` field turns the scan off."""
    agents: list[PluginAgent]


def is_plugin(folder: Path) -> bool:
    return (folder / MANIFEST).exists() or (folder / "agents").is_dir()


def discover(root: Path, warn: Warn) -> Discovery:
    if not is_plugin(root):
        raise InputError(f"{root}: not a plugin, as it has neither {MANIFEST} nor an agents/ folder")
    data = read_bytes(root / MANIFEST, MEGABYTE)
    manifest = {} if data is None else parse_json(data, str(root / MANIFEST), empty=None)
    if not isinstance(manifest, dict):
        raise InputError(f"{root / MANIFEST}: must hold a JSON object")
    if (root / "plugin.json").exists():
        warn(f"plugin.json is not read: the manifest belongs at {MANIFEST}")
    listed, scanned = manifest.get("agents"), markdown_files(root / "agents", warn)
    found = Discovery(str(manifest.get("name") or root.resolve().name), "scan" if listed is None else "manifest", [])
    for path in scanned if listed is None else _listed_files(root, listed, scanned, warn):
        _add_agent(found, root, path, warn)
    warn_of_duplicates(((agent.name, Path(agent.path)) for agent in found.agents), warn)
    return found


def _listed_files(root: Path, listed: object, scanned: list[Path], warn: Warn) -> list[Path]:
    paths = []
    for entry in listed if isinstance(listed, list) else [listed]:
        if problem := _problem_with(root, entry):
            warn(f"the manifest lists {entry!r}, which {problem}")
        else:
            paths.append(root / os.path.normpath(str(entry)))
    for path in scanned:
        if path not in paths:
            warn(f"{path.relative_to(root)} is hidden: the manifest's `agents` field does not list it")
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


def _add_agent(found: Discovery, root: Path, path: Path, warn: Warn) -> None:
    relative = path.relative_to(root)
    if not path.is_file() or not path.resolve().is_relative_to(root.resolve()):
        warn(f"{relative} does not lead to a file inside the plugin")
        return
    declared = ""
    try:
        agent = read_agent(path)
        declared = agent.document.text("name")
        if agent.powers:
            warn(f"{relative}: Claude Code ignores {', '.join(agent.powers)} in a plugin's agent")
    except InputError as error:
        warn(str(error))
    if path.stem.lower() == "readme":
        warn(f"{relative} loads as an agent. Move it elsewhere if it is documentation.")
    name = declared or path.stem
    folders = relative.parts[1:-1] if found.method == "scan" else ()
    agent_id, name_from = ":".join((found.plugin, *folders, name)), "frontmatter" if declared else "filename"
    found.agents.append(PluginAgent(agent_id, name, name_from, str(relative), bool(folders)))
