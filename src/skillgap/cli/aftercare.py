"""What every command that changes the skills of a checkout does before and after."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from skillgap.changes.aftercare import run_after_install
from skillgap.changes.git_setup import ignore_warnings
from skillgap.changes.locked import Locked, View, lock_warnings, read_locked, select_locked, view_of_files
from skillgap.changes.write import sole_writer
from skillgap.cli.output import warn
from skillgap.errors import SkillgapError
from skillgap.formats.settings import Settings
from skillgap.layouts import layout_of


@contextmanager
def changing(repo: Path, settings: Settings) -> Iterator[View]:
    """The repository, once a killed command's change is taken back. No other command changes it meanwhile."""
    context = click.get_current_context()
    with sole_writer(repo, ascii((context.command.name, context.params))):
        yield view_of_files(layout_of(repo, settings))


def chosen(view: View, settings: Settings, names: Sequence[str]) -> list[Locked]:
    """The locked skills that a person means, from the folder that they are in."""
    every, here, root = read_locked(view), Path.cwd(), view.layout.root
    for warning in lock_warnings(every, settings):
        warn(warning)
    return select_locked(every, names, here.relative_to(root).as_posix() if here.is_relative_to(root) else "")


def finish(repo: Path, settings: Settings, written: Sequence[str], what: str) -> None:
    """`what` is done by now, so nothing here is an error."""
    for warning in ignore_warnings(repo, [path for path in written if (repo / path).exists()]):
        warn(warning)
    try:
        run_after_install(repo, settings)
    except SkillgapError as error:
        warn(" ".join([f"{what} is complete, but {error}.", *error.details]))
