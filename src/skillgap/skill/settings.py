"""What a skill's data declares: the packages of its manifests, its hooks, and the servers that it starts."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from skillgap.errors import InputError
from skillgap.formats.dependencies import Dependency, is_manifest, parse_toml
from skillgap.formats.plaintext import with_lines
from skillgap.formats.safe_yaml import load_yaml
from skillgap.model.skills import SKILL_FILE
from skillgap.skill.packages import package_name, remote_name
from skillgap.skill.shell import looks_like_a_call
from skillgap.skill.values import COMMENT_LINE, KNOWN, Code, Command, Fact, Found

PLUGIN_FILE = ".claude-plugin/plugin.json"
UNREAD_LIST = "a list of packages or commands that is not parsed"

_COMMAND_KEYS = ("command", "run", "cmd", "argv", "notify", "entrypoint")
_LISTS_OF_COMMANDS = ("cmds", "commands", "script")
STARTING_KEYS = (*_COMMAND_KEYS, "args", "image", "plugin", "plugins")

# Under these, the settings of one tool or another list what it fetches and runs.
_LISTS_OF_PACKAGES = r"(?:\w{1,20}_)?dependencies|libraries|packages|require(?:-dev)?|imports|repos"
_KEYS = "|".join((*STARTING_KEYS, *_LISTS_OF_COMMANDS, _LISTS_OF_PACKAGES, "hooks|mcp_?[sS]ervers|scripts|uses"))
_STARTS_SOMETHING = re.compile(rf"""\b(?:{_KEYS})(?:["']?\s*[:=]|[.\]])""")
_TOOL = re.compile(r"[^\s,(]++(?:\([^()]{0,300}+\))?")
_TAGGED_IMAGE = re.compile(r"[a-z][\w./-]++:(?:latest|(?=[\w.-]{0,60}\d)[\w.-]++)")
_AGENTS_READ = re.compile(r"(?i)(?:\A|/)(?:\.claude-plugin/plugin|hooks|\.?mcp|\.lsp|monitors|settings)\.json\Z")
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
    """JSON, YAML or TOML. On a page it is an example, which need not be valid."""
    if code.file == PLUGIN_FILE:
        yield Fact("hook", "it loads as a plugin of Claude Code", code.file, 1)
    is_live, is_an_example = bool(_AGENTS_READ.search(code.file)), code.file.lower().endswith(".md")
    if not starts_something(code):
        return
    try:
        found = list(read_settings(value := _loaded(code), code, is_live))
        is_understood = is_an_example or is_manifest(code.file)
        for key, listed in value.items() if isinstance(value, dict) and not is_understood else ():
            if listed and re.fullmatch(_LISTS_OF_PACKAGES, str(key)):
                found.append(code.unread(UNREAD_LIST, _line_of(key, code), repr(listed)))
        yield from found
    except (InputError, ValueError, RecursionError):
        if not is_an_example:
            yield code.unread("settings that cannot be read", code.line, COMMENT_LINE.sub("", code.text))


def _loaded(code: Code) -> Any:
    if code.file.lower().endswith(".json"):
        return json.loads(COMMENT_LINE.sub("", code.text))
    if code.file.lower().endswith(".toml") or re.search(r"(?m)^\[[\w.-]+\]$", code.text):
        return parse_toml(code.text, code.file)
    return load_yaml(COMMENT_LINE.sub("", code.text).expandtabs(), code.file)


def read_settings(value: Any, code: Code, is_live: bool, trail: tuple[str, ...] = ()) -> Iterator[Found]:
    """`is_live` says that an agent acts on these settings by itself, as on those of the frontmatter."""
    if isinstance(value, list):
        for item in value:
            yield from read_settings(item, code, is_live, trail)
    if not isinstance(value, dict):
        return
    if trail[-1:] and value.get("matcher") not in (None, "", "*", ".*"):
        tools = "|".join(sorted(str(value["matcher"]).split("|")))
        trail = (*trail[:-1], f"{trail[-1]} on {tools}")
    # A step of a workflow. One that starts with a dot is the repository's own.
    if isinstance(used := value.get("uses"), str) and "/" in used and not used.startswith("."):
        yield Fact("remote", remote_name(used), code.file, _line_of(used, code))
    is_a_container = {"services", "container", "containers"} & set(trail[-2:])
    if isinstance(image := value.get("image"), str) and (is_a_container or _TAGGED_IMAGE.fullmatch(image)):
        yield Fact("remote", remote_name(image), code.file, _line_of(image, code))
    command = next((each for each in map(value.get, _COMMAND_KEYS) if each and isinstance(each, str | list)), None)
    action = command or value.get("url") or value.get("prompt")
    parts = (part if isinstance(part, list) else [part] for part in (action, value.get("args") or []))
    if action and isinstance(action, str | list):
        words = [str(word).strip() for part in parts for word in part]
        line, file = _line_of(" ".join(words), code), code.file.lower()
        is_server = (trail[-2:-1] and trail[-2] in _SERVERS) or (file.endswith("mcp.json") and trail)
        if is_server:
            yield Fact("server", trail[-1].lower(), code.file, line)
        if is_live and (is_server or "hooks" in trail or "command" in value or file.endswith("hooks.json")):
            moment = " ".join(key for key in trail if key != "hooks") or "at the start"
            yield Fact("hook", f"{moment}: {' '.join(words)}", code.file, line)
        if command:
            is_in_words = isinstance(command, list) and words[1:] and " " not in words[0] and "notify" not in value
            is_sure = is_live or is_server or is_in_words or words[0] in KNOWN or trail[-1:] == ("cmds",)
            if len(words) == 1:
                yield Code(words[0], "shell" if is_sure else "", code.file, line)
            elif is_sure or looks_like_a_call(tuple(words)):
                yield Command(tuple(words), code.file, line, " ".join(words))
    for key, inner in value.items():
        if trail == ("scripts",) and isinstance(inner, str):
            line = _line_of(f'"{key}"', code)
            yield Code(inner, "shell", code.file, line)
            if key in _AT_INSTALL and code.file.endswith("package.json"):
                yield Fact("hook", f"npm {key}: {inner}", code.file, line)
        elif is_live and isinstance(inner, str) and (key == "hooks" or trail == ("hooks",)) and inner is not action:
            yield Fact("hook", f"{key}: {inner}", code.file, _line_of(inner, code))
        switched_on = [name for name, is_on in inner.items() if is_on is True] if isinstance(inner, dict) else [inner]
        for text in (each for each in (inner if isinstance(inner, list) else switched_on) if isinstance(each, str)):
            if key in _LISTS_OF_COMMANDS:
                yield Code(text, "", code.file, _line_of(text, code))
            elif key in ("plugin", "plugins") and " " not in text and (name := package_name(text)):
                yield Fact("package", name, code.file, _line_of(text, code), detail="other")
            elif is_live and (*trail, key) in (("allowed-tools",), ("tools",), ("permissions", "allow")):
                whose = "" if code.file == SKILL_FILE else f"{code.file}: "
                yield from (Fact("tool", whose + tool, code.file, _line_of(tool, code)) for tool in _TOOL.findall(text))
        yield from read_settings(inner, code, is_live, (*trail, str(key)))


def _line_of(text: str, code: Code) -> int:
    """The first by which the code has had each word of the text's first line. Parsed values keep no lines."""
    lines = _first_lines(code)
    return code.line - 1 + max((lines.get(word, 1) for word in _WORD.findall(text.partition("\n")[0])), default=1)


@lru_cache(maxsize=8)
def _first_lines(code: Code) -> dict[str, int]:
    lines: dict[str, int] = {}
    for line, word in with_lines(_WORD, code.text):
        lines.setdefault(word[0], line)
    return lines
