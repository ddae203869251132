"""The packages that a project's manifests name as its direct dependencies."""

import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from skillgap.errors import InputError
from skillgap.formats.plaintext import decode, parse_json

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#\\])", re.ASCII)
_GO_REQUIRE = re.compile(r"^require\s*(?:\(([^)]*)\)|(.*))", re.MULTILINE)
_GO_MODULE = re.compile(r"^[ \t]*\"?([\w.~/-]+)\"?[ \t]+v\d(?!.*//\s*indirect)", re.MULTILINE)
_IN_THIS_PROJECT = ("workspace:", "file:", "link:")


def parse_dependencies(data: bytes, path: str) -> list[str]:
    """`path` ends in one of MANIFESTS. Those for development count too, since an agent works with them."""
    return list(dict.fromkeys(MANIFESTS[path.rpartition("/")[2]](data, path)))


def _of_package_json(data: bytes, path: str) -> Iterator[str]:
    manifest = parse_json(data, path, {})
    for key in ("dependencies", "devDependencies"):
        yield from (name for name, to in _table(manifest, key).items() if not str(to).startswith(_IN_THIS_PROJECT))


def _of_requirements(data: bytes, path: str) -> Iterator[str]:
    return _named_in(decode(data).split("\n"))


def _of_pyproject(data: bytes, path: str) -> Iterator[str]:
    manifest = _toml(data, path)
    yield from _named_in(_table(manifest, "project").get("dependencies"))
    for groups in (_table(manifest, "project", "optional-dependencies"), _table(manifest, "dependency-groups")):
        for group in groups.values():
            yield from _named_in(group)
    poetry = _table(manifest, "tool", "poetry")
    for group in (poetry, *_table(poetry, "group").values()):
        yield from (name for name in _table(group, "dependencies") if name != "python")


def _of_go_mod(data: bytes, path: str) -> Iterator[str]:
    for block, line in _GO_REQUIRE.findall(decode(data)):
        yield from _GO_MODULE.findall(block or line)


def _of_cargo(data: bytes, path: str) -> Iterator[str]:
    manifest = _toml(data, path)
    for keys in (("dependencies",), ("dev-dependencies",), ("workspace", "dependencies")):
        for name, detail in _table(manifest, *keys).items():
            if "path" not in _table(detail):
                yield str(_table(detail).get("package", name))


def _toml(data: bytes, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(data))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _named_in(requirements: Any) -> Iterator[str]:
    lines = (line for line in requirements if isinstance(line, str)) if isinstance(requirements, list) else ()
    return (match[1] for match in map(_REQUIREMENT.match, lines) if match)


MANIFESTS: dict[str, Callable[[bytes, str], Iterator[str]]] = {
    "package.json": _of_package_json,
    "pyproject.toml": _of_pyproject,
    "requirements.txt": _of_requirements,
    "go.mod": _of_go_mod,
    "Cargo.toml": _of_cargo,
}
