"""What a skill's data declares: the packages of its manifests, its hooks, and the servers that it starts."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from skillgap.errors import InputError
from skillgap.formats.dependencies import Dependency
from skillgap.formats.plaintext import with_lines
from skillgap.formats.safe_yaml import load_yaml
from skillgap.skill.packages import remote_name
from skillgap.skill.values import KNOWN, Code, Command, Fact, Found

PLUGIN_FILE = ".claude-plugin/plugin.json"

_STARTS_SOMETHING = re.compile(r"""\b(?:command|hooks|mcpServers|scripts|run|uses|services|containers?)["']?\s*:""")
_AGENTS_READ = re.compile(r"(?:\A|/)(?:\.claude-plugin/plugin|hooks|\.?mcp|\.lsp|monitors|settings)\.json\Z")
_WORD = re.compile(r"@?\w[\w./+-]*+")
_AT_INSTALL = ("preinstall", "install", "postinstall", "prepare", "prepublish")
_SERVERS = ("mcpServers", "mcp_servers", "lspServers")


def listed_packages(dependencies: list[Dependency], code: Code) -> Iterator[Fact]:
    for name, optional, address in dependencies:
        line = _line_of(name or address, code)
        if name:
            yield Fact("package", name.lower(), code.file, line, optional, "manifest")
        if address:
            yield Fact("remote", remote_name(address), code.file, line)


def starts_something(code: Code) -> bool:
    return bool(_AGENTS_READ.search(code.file) or _STARTS_SOMETHING.search(code.text))


def read_data(code: Code) -> Iterator[Found]:
    """JSON or YAML. On a page it is an example, which need not be valid."""
    if code.file == PLUGIN_FILE:
        yield Fact("hook", "it loads as a plugin of Claude Code", code.file, 1)
    is_live = bool(_AGENTS_READ.search(code.file))
    if not starts_something(code):
        return
    try:
        value = json.loads(code.text) if code.file.endswith(".json") else load_yaml(code.text.expandtabs(), code.file)
        yield from list(read_settings(value, code, is_live))
    except (InputError, ValueError, RecursionError):
        if is_live:
            yield code.unread("not valid JSON", code.line, code.text)


def read_settings(value: Any, code: Code, is_live: bool, trail: tuple[str, ...] = ()) -> Iterator[Found]:
    """`is_live` says that an agent acts on these settings by itself, as on those of the frontmatter."""
    if isinstance(value, list):
        for item in value:
            yield from read_settings(item, code, is_live, trail)
    if not isinstance(value, dict):
        return
    if trail[-1:] and value.get("matcher") not in (None, "", "*", ".*"):
        trail = (*trail[:-1], f"{trail[-1]} on {value['matcher']}")
    # A step of a workflow. One that starts with a dot is the repository's own.
    if isinstance(used := value.get("uses"), str) and "/" in used and not used.startswith("."):
        yield Fact("remote", remote_name(used), code.file, _line_of(used, code))
    if isinstance(image := value.get("image"), str) and {"services", "container", "containers"} & set(trail[-2:]):
        yield Fact("remote", remote_name(image), code.file, _line_of(image, code))
    action = value.get("command") or value.get("run") or value.get("url") or value.get("prompt")
    parts = (part if isinstance(part, list) else [part] for part in (action, value.get("args") or []))
    if action and isinstance(action, str | list):
        words = [str(word) for part in parts for word in part]
        line = _line_of(" ".join(words), code)
        is_server = (trail[-2:-1] and trail[-2] in _SERVERS) or (code.file.endswith("mcp.json") and trail)
        if is_server:
            yield Fact("server", trail[-1].lower(), code.file, line)
        if is_live and (is_server or "hooks" in trail or "command" in value or code.file.endswith("hooks.json")):
            moment = " ".join(key for key in trail if key != "hooks") or "at the start"
            yield Fact("hook", f"{moment}: {' '.join(words)}", code.file, line)
        if "command" in value or "run" in value:
            is_sure = is_live or is_server or words[0] in KNOWN
            if len(words) == 1:
                yield Code(words[0], "shell" if is_sure else "", code.file, line)
            elif is_sure:
                yield Command(tuple(words), code.file, line, " ".join(words))
    for key, inner in value.items():
        if trail == ("scripts",) and isinstance(inner, str):
            line = _line_of(f'"{key}"', code)
            yield Code(inner, "shell", code.file, line)
            if key in _AT_INSTALL and code.file.endswith("package.json"):
                yield Fact("hook", f"npm {key}: {inner}", code.file, line)
        elif is_live and isinstance(inner, str) and (key == "hooks" or trail == ("hooks",)) and inner is not action:
            yield Fact("hook", f"{key}: {inner}", code.file, _line_of(inner, code))
        yield from read_settings(inner, code, is_live, (*trail, str(key)))


def _line_of(text: str, code: Code) -> int:
    """The first by which the code has had each word of the text's first line. Parsed values keep no lines."""
    lines = _first_lines(code)
    return code.line - 1 + max((lines.get(word, 1) for word in _WORD.findall(text.partition("\n")[0])), default=1)


@lru_cache(maxsize=1)
def _first_lines(code: Code) -> dict[str, int]:
    lines: dict[str, int] = {}
    for line, word in with_lines(_WORD, code.text):
        lines.setdefault(word[0], line)
    return lines
