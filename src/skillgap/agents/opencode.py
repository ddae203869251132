"""A Claude Code agent as an Opencode agent. One invalid field stops Opencode from loading any, so all are checked."""

import math
import re
from collections.abc import Callable
from typing import Any

import yaml

from skillgap.agents import permissions
from skillgap.agents.definition import Agent, Warn
from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document
from skillgap.formats.plaintext import line_ending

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
