"""The operator's own commands that follow an install."""

from fnmatch import fnmatchcase
from pathlib import Path

from skillgap.errors import ServiceError
from skillgap.formats.settings import Settings
from skillgap.host import process


def run_after_install(root: Path, settings: Settings) -> None:
    """Without secrets, since they read the files that were just imported."""
    for line in settings.after_install:
        outcome = process.run(process.split(line), cwd=root, env=process.environment_without_secrets())
        if outcome.code:
            raise ServiceError(f"the after_install command `{line}` exited with {outcome.code}", outcome.complaint)


def is_generated(path: str, settings: Settings) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in settings.generated_files)
