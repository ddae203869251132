"""The operator's own commands that follow a change to the skills, and the files that they generate."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

from skillgap.errors import DeadlineError, InputError, ServiceError
from skillgap.formats.settings import Settings
from skillgap.host import process
from skillgap.host.files import write_atomically
from skillgap.host.git import Git
from skillgap.layouts.aeon import README, recounted_readme
from skillgap.layouts.layout import reader_of


class CommandError(InputError):
    """One of the operator's commands failed."""


def run_after_install(root: Path, settings: Settings, skip: Collection[str] = ()) -> None:
    lines = [line for line in settings.after_install if line not in skip]
    if not lines:
        return
    if (root / ".git").exists():
        # A generator that asks git when each skill last changed would give them all the date of a shallow clone.
        Git(root).ensure_full_history()
    for line in lines:
        _run(line, root)
    if is_generated(README, settings):
        for path, data in recounted_readme(reader_of(root)).items():
            write_atomically(root / path, data)


def failing_commands(root: Path, settings: Settings) -> dict[str, CommandError]:
    """Tries them all in `root`, which must be a copy that can be thrown away."""
    failing = {}
    for line in settings.after_install:
        try:
            _run(line, root)
        except CommandError as error:
            failing[line] = error
    return failing


def _run(line: str, root: Path) -> None:
    """Without secrets, since it reads the files that were just imported."""
    try:
        outcome = process.run(process.split(line), cwd=root, env=process.environment_without_secrets())
    except DeadlineError:
        raise
    except ServiceError as error:
        raise CommandError(f"the after_install command `{line}` failed: {error}") from error
    if outcome.code:
        raise CommandError(f"the after_install command `{line}` exited with {outcome.code}", outcome.complaint)


def changed_files(worktree: Git) -> list[str]:
    return worktree.run("ls-files", "-z", "--modified", "--others", "--exclude-standard").split("\0")[:-1]


def is_generated(path: str, settings: Settings) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in settings.generated_files)
