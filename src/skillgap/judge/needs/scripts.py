"""The needs that bundled scripts and requirement manifests show."""

from pathlib import PurePosixPath

from skillgap.model import SKILL_FILE

_SCRIPT_SUFFIXES = frozenset({".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".ps1"})
_MANIFESTS = frozenset({"requirements.txt", "package.json", "pyproject.toml"})
_NOT_RUN = frozenset({"assets", "references", "reference", "examples", "templates", "test", "tests", "node_modules"})


def tells_of_needs(name: str) -> bool:
    """Whether a file of a skill, named relative to its folder, is worth reading for its needs."""
    path = PurePosixPath(name.lower())
    if _NOT_RUN.intersection(path.parts[:-1]):
        return False
    return name.lower() == SKILL_FILE.lower() or path.name in _MANIFESTS or path.suffix in _SCRIPT_SUFFIXES
