"""The one reader of manifests: the packages that they name as direct dependencies."""

import re
import tomllib
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

from skillgap.errors import InputError
from skillgap.formats.plaintext import decode, parse_json

MAX_MANIFEST_BYTES = 250_000
MAX_KEY_PARTS = 32

_REQUIREMENT = re.compile(r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:$|[\[(<>=!~;@#\\])", re.ASCII)
_ADDRESS = re.compile(r"(?<!\S)[^\s#@]*?@?((?:git\+)?(?:https?|ssh|git)://\S++)")
_GO_MODULE = re.compile(r"(?:require\s++)?\"?([\w.~/-]++)\"?\s++v\d")
_INLINE_METADATA = re.compile(r"^# /// script *\n((?:#.{0,200}+\n){1,100}?)# /// *$", re.MULTILINE)
# tomllib takes memory by the square of a dotted key's length.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}\.[ \t]*+){{{MAX_KEY_PARTS}}}", re.MULTILINE)
_IN_THIS_PROJECT = ("workspace:", "file:", "link:", "portal:", ".", "/")


class Dependency(NamedTuple):
    name: str
    optional: bool = False
    """It serves development, or an extra."""
    address: str = ""
    """Where it comes from, if not from the registry under that name."""


def is_manifest(path: str) -> bool:
    return _reader(path) is not None


def read_dependencies(data: bytes, path: str) -> list[Dependency]:
    """A file that is no manifest has none."""
    reader = _reader(path)
    if reader and len(data) > MAX_MANIFEST_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_MANIFEST_BYTES // 1000} KB for a manifest")
    return list(reader(data, path)) if reader else []


def parse_dependencies(data: bytes, path: str) -> list[str]:
    """Each name once. Those for development count too, since an agent works with them."""
    return list(dict.fromkeys(each.name for each in read_dependencies(data, path) if each.name))


def inline_dependencies(script: str, path: str) -> list[Dependency]:
    """Those that a Python script lists in a comment (PEP 723)."""
    block = _INLINE_METADATA.search(script)
    metadata = parse_toml(re.sub(r"(?m)^# ?", "", block[1]), path) if block else {}
    return [*_named_in(metadata.get("dependencies")), *_uv_sources(metadata)]


def _reader(path: str) -> Callable[[bytes, str], Iterator[Dependency]] | None:
    is_list = re.search(r"(?i)(?:\A|[/_-])requirements(?:[\w.-]*|/[^/]+)\.(?:txt|in)\Z", path)
    return MANIFESTS.get("requirements.txt" if is_list else path.rpartition("/")[2])


def _of_package_json(data: bytes, path: str) -> Iterator[Dependency]:
    manifest = parse_json(data, path, {})
    for key in ("dependencies", "devDependencies", "optionalDependencies"):
        for name, version in _table(manifest, key).items():
            if not str(version).startswith(_IN_THIS_PROJECT):
                yield Dependency(name, key != "dependencies", _npm_address(str(version)))
    # These swap a package at any depth for another, and may nest.
    swaps = [_table(manifest, "overrides"), _table(manifest, "resolutions"), _table(manifest, "pnpm", "overrides")]
    while swaps:
        for version in swaps.pop().values():
            if isinstance(version, dict):
                swaps.append(version)
            elif address := _npm_address(str(version)):
                yield Dependency("", address=address)


def _npm_address(version: str) -> str:
    """`$name` stands for the version of a direct dependency."""
    is_elsewhere = "/" in version or version.startswith("npm:")
    return version if is_elsewhere and not version.startswith((*_IN_THIS_PROJECT, "$")) else ""


def _of_requirements(data: bytes, path: str) -> Iterator[Dependency]:
    return _named_in(decode(data).split("\n"), optional=path.lower().rpartition("/")[2] != "requirements.txt")


def _of_pyproject(data: bytes, path: str) -> Iterator[Dependency]:
    manifest = parse_toml(decode(data), path)
    yield from _named_in(_table(manifest, "project").get("dependencies"))
    for groups in (_table(manifest, "project", "optional-dependencies"), _table(manifest, "dependency-groups")):
        for group in groups.values():
            yield from _named_in(group, optional=True)
    yield from _named_in(_table(manifest, "build-system").get("requires"), optional=True)
    yield from _uv_sources(manifest)
    poetry = _table(manifest, "tool", "poetry")
    for group in (poetry, *_table(poetry, "group").values()):
        for name, detail in _table(group, "dependencies").items():
            if name != "python":
                yield Dependency(name, group is not poetry, _address_in(detail))


def _of_pipfile(data: bytes, path: str) -> Iterator[Dependency]:
    manifest = parse_toml(decode(data), path)
    for key in ("packages", "dev-packages"):
        for name, detail in _table(manifest, key).items():
            yield Dependency(name, key != "packages", _address_in(detail))


def _uv_sources(manifest: dict[str, Any]) -> Iterator[Dependency]:
    """A package may have several, one for each platform."""
    for sources in _table(manifest, "tool", "uv", "sources").values():
        addresses = map(_address_in, sources if isinstance(sources, list) else [sources])
        yield from (Dependency("", address=address) for address in addresses if address)


def _address_in(detail: Any) -> str:
    """A Pipfile's `file` may also be a path in the project."""
    table = _table(detail)
    file = str(table.get("file", ""))
    return str(table.get("git") or table.get("url") or (file if _ADDRESS.match(file) else ""))


def _of_go_mod(data: bytes, path: str) -> Iterator[Dependency]:
    in_block = False
    for line in map(str.strip, decode(data).split("\n")):
        is_required = line.startswith("require")
        if (in_block or is_required) and "indirect" not in line.partition("//")[2] and (name := _GO_MODULE.match(line)):
            yield Dependency(name[1])
        in_block = (in_block or (is_required and "(" in line)) and not line.startswith(")")


def _of_cargo(data: bytes, path: str) -> Iterator[Dependency]:
    manifest = parse_toml(decode(data), path)
    parts = (manifest, _table(manifest, "workspace"), *_table(manifest, "target").values())
    for part, key in product(parts, ("dependencies", "dev-dependencies", "build-dependencies")):
        for name, value in _table(part, key).items():
            if "path" not in (detail := _table(value)):
                yield Dependency(str(detail.get("package", name)), "dev-" in key, _address_in(detail))


def parse_toml(text: str, path: str) -> dict[str, Any]:
    if _LONG_KEY.search(text):
        raise InputError(f"{path}: a dotted key has more than the limit of {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _named_in(requirements: Any, optional: bool = False) -> Iterator[Dependency]:
    for line in requirements if isinstance(requirements, list) else ():
        if isinstance(line, str) and not line.lstrip().startswith("#"):
            name, address = _REQUIREMENT.match(line), _ADDRESS.search(line.partition(" #")[0])
            if name or address:
                yield Dependency(name[1] if name else "", optional, address[1] if address else "")


MANIFESTS: dict[str, Callable[[bytes, str], Iterator[Dependency]]] = {
    "package.json": _of_package_json,
    "pyproject.toml": _of_pyproject,
    "requirements.txt": _of_requirements,
    "Pipfile": _of_pipfile,
    "go.mod": _of_go_mod,
    "Cargo.toml": _of_cargo,
}
