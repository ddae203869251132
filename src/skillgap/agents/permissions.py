"""Claude Code's tool limits as Opencode permissions. In these the last matching rule wins, so order matters."""

import re
from typing import Any

from skillgap.agents.definition import Warn

Permissions = dict[str, str | dict[str, str]]

_TOOL = re.compile(r"""([^\s,()\[\]"']+)(?:\(([^)]*)\))?""")
_SAME_NAMES = ("read", "grep", "bash", "task", "skill", "webfetch", "websearch", "todowrite", "lsp")
_EDITING_TOOLS = ("edit", "write", "multiedit", "notebookedit")
_PERMISSIONS_OF = {
    **{tool: (tool,) for tool in _SAME_NAMES},
    **dict.fromkeys(_EDITING_TOOLS, ("edit",)),
    "glob": ("glob", "list"),
    "ls": ("list",),
    "agent": ("task",),
    "askuserquestion": ("question",),
}
# Paths and domains are matched differently in Opencode; commands and names are not.
_SAME_PATTERNS = ("bash", "task", "skill")
_TAKES_NO_PATTERNS = ("todowrite", "question", "webfetch", "websearch", "codesearch", "doom_loop")
_ACTIONS = ("allow", "ask", "deny")
# Opencode's own safeguards, which a wildcard or a plain `allow` would otherwise replace.
_ASKED_BY_DEFAULT = {"external_directory": "ask", "doom_loop": "ask"}
_READ_BY_DEFAULT = {"*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}


def allow_only(tools: str, warn: Warn) -> Permissions:
    """Deny everything but the listed tools."""
    listed = _TOOL.findall(tools)
    if ("*", "") in listed:
        return {}
    rules: Permissions = {"*": "deny", **_ASKED_BY_DEFAULT}
    # Unlimited tools come last, so `Bash, Bash(git:*)` means all of Bash.
    for tool, limit in sorted(listed, key=lambda item: item[1] in ("", "*")):
        if not _permissions_of(tool):
            warn(f"Opencode has no tool like {tool}, so the agent does without it")
        for permission in _permissions_of(tool):
            if limit in ("", "*"):
                rules[permission] = dict(_READ_BY_DEFAULT) if permission == "read" else "allow"
            elif permission in _SAME_PATTERNS:
                _set_patterns(rules, permission, limit, "allow", otherwise="deny")
            else:
                rules[permission] = "ask"
                warn(f"the limit {tool}({limit}) cannot be kept, so Opencode asks before each use")
    names = {tool.lower() for tool, _ in listed}
    if "edit" in rules and not {"edit", "write"} <= names:
        warn("Opencode has one permission for editing and writing files, so the agent can do both")
    return rules


def deny(rules: Permissions, tools: str, warn: Warn) -> None:
    """Take the listed tools away."""
    for tool, limit in _TOOL.findall(tools):
        if not _permissions_of(tool):
            warn(f"Opencode has no tool like {tool}, so nothing is denied for it")
        for permission in _permissions_of(tool):
            if _is_denied(rules, permission):
                continue
            if limit not in ("", "*") and permission in _SAME_PATTERNS:
                _set_patterns(rules, permission, limit, "deny")
                continue
            _set_last(rules, permission, "deny")
            if limit not in ("", "*"):
                warn(f"the limit {tool}({limit}) cannot be kept, so all of {permission} is denied")


def plan_only(rules: Permissions) -> None:
    """Plan mode changes no file, and a person approves its commands."""
    _set_last(rules, "edit", "deny")
    if not _is_denied(rules, "bash"):
        bash = rules.get("bash")
        patterns = {"*": "ask", **bash} if isinstance(bash, dict) else {}
        _set_last(rules, "bash", {key: action.replace("allow", "ask") for key, action in patterns.items()} or "ask")


def narrowed(rules: Permissions, own: Permissions, warn: Warn) -> Permissions:
    """Add a file's own Opencode permissions to those of its tool list, without giving a tool back."""
    rules = dict(rules)
    for permission, rule in own.items():
        if rule == "deny" or rules.get(permission) in ("allow", _READ_BY_DEFAULT):
            _set_last(rules, permission, rule)
        else:
            warn(f"its own permission for {permission} is dropped, as the tool list decides that")
    return rules


def is_valid(rules: Any) -> bool:
    """Whether Opencode's schema accepts this as a map of permissions."""

    def accepts(permission: Any, rule: Any) -> bool:
        if isinstance(rule, dict) and permission not in _TAKES_NO_PATTERNS:
            return all(action in _ACTIONS for action in rule.values())
        return rule in _ACTIONS

    return isinstance(rules, dict) and all(accepts(*item) for item in rules.items())


def _permissions_of(tool: str) -> tuple[str, ...]:
    if tool.startswith("mcp__"):
        server, _, name = tool.removeprefix("mcp__").partition("__")
        return (f"{server}_{name or '*'}",)
    return ("*",) if tool == "*" else _PERMISSIONS_OF.get(tool.lower(), ())


def _is_denied(rules: Permissions, permission: str) -> bool:
    is_mcp = "_" in permission
    return not is_mcp and rules.get(permission, rules.get("*")) == "deny"


def _set_last(rules: dict[str, Any], key: str, value: Any) -> None:
    rules.pop(key, None)
    rules[key] = value


def _set_patterns(rules: Permissions, permission: str, limit: str, action: str, otherwise: str | None = None) -> None:
    current = rules.get(permission, otherwise)
    patterns = dict(current) if isinstance(current, dict) else {"*": current} if current else {}
    for pattern in [limit] if permission == "bash" else limit.split(","):
        prefix = pattern.strip().removesuffix(":*")
        for spelling in (prefix, f"{prefix} *") if pattern.endswith(":*") else (prefix,):
            _set_last(patterns, spelling, action)
    _set_last(rules, permission, patterns)
