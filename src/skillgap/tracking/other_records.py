"""The records of skills that skillgap reads only to name them. It never follows or writes one."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec

from skillgap.changes.locked import View
from skillgap.errors import InputError
from skillgap.formats.dependencies import parse_toml
from skillgap.formats.lock import LOCK_FILE, is_another_tools
from skillgap.formats.plaintext import TEXT_LIMIT, decode
from skillgap.formats.safe_yaml import load_yaml
from skillgap.host.files import MEGABYTE
from skillgap.layouts.places import is_sample
from skillgap.sources.limits import check_bytes

_DECLARES = ("agents.toml", "apm.lock.yaml")
_DEPLOYED = re.compile(r"(?:.*/)?skills/([^/]+)(?:/.*)?")


@dataclass(frozen=True)
class OtherRecord:
    path: str
    package: str = ""
    skills: tuple[str, ...] = ()
    """The names of the folders that it declares."""
    plugins: tuple[str, ...] = ()
    fault: str | None = None


class _Named(msgspec.Struct):
    name: str = "*"


class _AgentsToml(msgspec.Struct):
    skills: list[_Named] = []


class _Dependency(msgspec.Struct):
    deployed_files: list[str] | None = None


class _ApmLock(msgspec.Struct):
    dependencies: list[_Dependency] | None = None


class _ClaudeSettings(msgspec.Struct, rename="camel"):
    enabled_plugins: dict[str, object] = {}


def other_records(view: View) -> Iterator[OtherRecord]:
    # A package whose declared skills are all missing has no agent's folder to mark it.
    declaring = (folder for folder, name in map(posixpath.split, view.places.outline.paths) if name in _DECLARES)
    for package in dict.fromkeys([*view.places.packages, *(each for each in declaring if not is_sample(each))]):
        for name, parse in _PARSERS.items():
            path = posixpath.join(package, name)
            try:
                data = view.read(path)
                check_bytes(len(data or b""), MEGABYTE if name != LOCK_FILE else TEXT_LIMIT, "its lines")
                if data is not None and (found := parse(decode(data))) is not None:
                    is_plugins = parse is _plugins
                    yield OtherRecord(path, package, () if is_plugins else found, found if is_plugins else ())
            except (InputError, ValueError, RecursionError) as error:
                yield OtherRecord(path, package, fault=str(error).removeprefix(f"{name}: "))


def _declared(text: str) -> tuple[str, ...]:
    """`*` stands for all that a source has."""
    skills = msgspec.convert(parse_toml(text, "agents.toml"), _AgentsToml).skills
    return tuple(each.name for each in skills if each.name != "*")


def _deployed(text: str) -> tuple[str, ...]:
    dependencies = msgspec.convert(load_yaml(text, "apm.lock.yaml") or {}, _ApmLock).dependencies or []
    matches = (_DEPLOYED.fullmatch(path) for each in dependencies for path in each.deployed_files or [])
    return tuple(dict.fromkeys(match[1] for match in matches if match))


def _plugins(text: str) -> tuple[str, ...] | None:
    plugins = msgspec.json.decode(text, type=_ClaudeSettings).enabled_plugins if "enabledPlugins" in text else {}
    return tuple(name for name, is_on in plugins.items() if is_on) or None


_PARSERS: dict[str, Callable[[str], tuple[str, ...] | None]] = {
    "agents.toml": _declared,
    "apm.lock.yaml": _deployed,
    ".claude/settings.json": _plugins,
    LOCK_FILE: lambda text: () if is_another_tools(text.encode(errors="replace")) else None,
}
