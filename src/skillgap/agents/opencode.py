"""Converts Claude Code agents to Opencode's. One invalid field stops Opencode from loading any, so all are checked."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from skillgap.agents import permissions
from skillgap.agents.definition import Agent, Warn, markdown_files, read_agent, warn_of_duplicates
from skillgap.agents.plugin import discover, is_plugin
from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document
from skillgap.formats.plaintext import line_ending
from skillgap.host.files import create_file, write_atomically

_COLOURS = {
    "red": "#EF4444",
    "blue": "#3B82F6",
    "green": "#22C55E",
    "yellow": "#EAB308",
    "purple": "#A855F7",
    "orange": "#F97316",
    "pink": "#EC4899",
    "cyan": "#06B6D4",
}
_VALID_COLOUR = re.compile("#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info")
_ACCEPTS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("name", "description", "variant", "prompt"), lambda value: isinstance(value, str) and value),
    **dict.fromkeys(("temperature", "top_p"), lambda value: type(value) in (int, float) and abs(value) < math.inf),
    **dict.fromkeys(("hidden", "disable"), lambda value: isinstance(value, bool)),
    "model": lambda value: isinstance(value, str) and re.fullmatch(r"[\w.-]+/\S+", value),
    "mode": lambda value: value in ("subagent", "primary", "all"),
    "color": lambda value: isinstance(value, str) and _VALID_COLOUR.fullmatch(value),
    "steps": lambda value: type(value) is int and value > 0,
    "options": lambda value: isinstance(value, dict),
}
_LIMITS = ("tools", "disallowedtools", "permission")
# Opencode would hand these to the model's provider as options.
_CLAUDE_ONLY = {
    "hooks": "any limit that they enforce is lost",
    "mcpservers": "set the servers up in opencode.json",
    "permissionmode": "only `plan` has a counterpart",
    "isolation": "the agent works in your own checkout",
    **dict.fromkeys(("skills", "memory", "background", "effort", "initialprompt"), "Opencode has no such field"),
}
_RENAMED = {"maxturns": "steps", "maxsteps": "steps"}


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


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Opencode reads YAML 1.2, in which `1e3` is a number though PyYAML would leave it bare.
        needs_quotes = re.match(r"[-+.]?\d", data) or not data.isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if needs_quotes else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def convert(agent: Agent, warn: Warn) -> bytes:
    """New frontmatter above the same body. Converting the result again changes nothing."""
    fields = _plain_fields(agent.document, warn)
    fields.setdefault("mode", "subagent")
    fields |= _limits(agent, warn)
    if "description" not in fields:
        warn("it has no description, which Opencode needs to choose a sub-agent")
    header = f"---\n{yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=math.inf)}---\n"
    return header.encode().replace(b"\n", line_ending(agent.body)) + agent.body


def _plain_fields(document: Document, warn: Warn) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in document.fields.items():
        known = _RENAMED.get(key.lower(), key.lower())
        if known in _LIMITS or value is None:
            continue
        if known in _CLAUDE_ONLY:
            if known != "permissionmode" or str(value).lower() not in ("plan", "default"):
                warn(f"{key} is dropped: {_CLAUDE_ONLY[known]}")
        elif known not in _ACCEPTS:
            fields[key] = value
        elif _ACCEPTS[known](value := _mended(document, key, known)):
            fields.setdefault(known, value)
        elif known != "model":
            warn(f"{key} is dropped: Opencode rejects the value {document.text(key)!r}")
    return fields


def _mended(document: Document, key: str, known: str) -> Any:
    value, text = document.fields[key], document.text(key)
    if known in ("name", "description"):
        return text
    if known == "color":
        return _COLOURS.get(text.lower(), text)
    if known == "steps" and re.fullmatch(r"[0-9]{1,9}", text):
        return int(text)
    return text.lower() if known == "mode" else value


def _limits(agent: Agent, warn: Warn) -> dict[str, Any]:
    """A limit that cannot be understood is an error, since dropping it would free the agent."""
    document = agent.document
    fields: dict[str, Any] = {}
    own = document.get("permission") or {}
    rules = {"*": own} if isinstance(own, str) else own
    if not permissions.is_valid(rules):
        raise InputError(f"{agent.path}: `permission` must map each tool to allow, ask or deny")
    tools = document.get("tools")
    if isinstance(tools, dict):
        if not all(isinstance(value, bool) for value in tools.values()):
            raise InputError(f"{agent.path}: `tools` must be a list, a comma string, or a map to true and false")
        fields["tools"] = tools
    elif document.lines_of("tools") or tools is not None:
        if allowed := permissions.allow_only(document.text("tools"), warn):
            rules = permissions.narrowed(allowed, rules, warn)
        if not document.text("tools"):
            warn("`tools` is empty, so the agent gets no tools")
    rules = dict(rules)
    permissions.deny(rules, document.text("disallowedTools"), warn)
    if document.text("permissionMode").lower() == "plan":
        permissions.plan_only(rules)
    return fields | {"permission": rules} if rules else fields
