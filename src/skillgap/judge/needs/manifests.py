"""The packages that a skill's requirement files list."""

import json
import re
import tomllib
from collections.abc import Iterator

from skillgap.judge.needs.clue import Clue, Strength
from skillgap.judge.needs.shell import package_name

MANIFESTS = frozenset({"requirements.txt", "package.json", "pyproject.toml"})

_INLINE_METADATA = re.compile(r"^# /// script *\n((?:#.{0,200}+\n){1,100}?)# /// *$", re.MULTILINE)
_COMMENT_MARK = re.compile(r"^# ?", re.MULTILINE)
_MAX_PACKAGES = 100
# Stands for whatever a broken manifest lists, so that the skill does not pass for one that needs nothing.
_UNREADABLE = "unreadable-manifest"


def clues_in_manifest(path: str, text: str) -> Iterator[Clue]:
    """`path` is a manifest, or a Python script that may list its packages in a comment (PEP 723)."""
    for requirement in _requirements(path.lower().rpartition("/")[2], text)[:_MAX_PACKAGES]:
        if name := package_name(requirement.partition(";")[0]):
            yield Clue("pkg", name, Strength.DECLARED, text.count("\n", 0, max(0, text.find(requirement))) + 1, path)


def _requirements(name: str, text: str) -> list[str]:
    if name == "requirements.txt":
        return [requirement for line in text.split("\n") if (requirement := line.partition("#")[0].strip())]
    try:
        if name == "package.json":
            listed = json.loads(text)["dependencies"]
        elif name == "pyproject.toml":
            listed = tomllib.loads(text)["project"]["dependencies"]
        elif block := _INLINE_METADATA.search(text):
            listed = tomllib.loads(_COMMENT_MARK.sub("", block[1]))["dependencies"]
        else:
            return []
    except (LookupError, TypeError):
        return []
    except (ValueError, RecursionError):
        return [_UNREADABLE] if text.strip() else []
    return [entry for entry in listed if isinstance(entry, str)] if isinstance(listed, list | dict) else []
