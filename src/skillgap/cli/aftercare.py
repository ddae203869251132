"""What every command does once it has changed the skills of a checkout."""

from collections.abc import Sequence
from pathlib import Path

from skillgap.changes.aftercare import run_after_install
from skillgap.changes.git_setup import ignore_warnings
from skillgap.cli.output import warn
from skillgap.errors import SkillgapError
from skillgap.formats.settings import Settings


def finish(repo: Path, settings: Settings, written: Sequence[str], what: str) -> None:
    """`what` is done by now, so nothing here is an error."""
    for warning in ignore_warnings(repo, [path for path in written if (repo / path).exists()]):
        warn(warning)
    try:
        run_after_install(repo, settings)
    except SkillgapError as error:
        warn(" ".join([f"{what} is complete, but {error}.", *error.details]))
