"""What the commands share that look at a checkout's locked skills, or change them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click

from skillgap.changes.aftercare import run_after_install
from skillgap.changes.audit import Audit
from skillgap.changes.git_setup import ignore_warnings
from skillgap.changes.locked import Locked, lock_warnings, read_locked, select_locked, view_of_files
from skillgap.changes.write import sole_writer
from skillgap.cli.output import emit_json, fail, progress, table, warn
from skillgap.errors import SkillgapError
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.text import one_line

_DETAILS_SHOWN = 8


class Checkout:
    def __init__(self, repo: Path, catalogs: tuple[Catalog, ...]) -> None:
        self._root, self._catalogs, self.settings = repo, catalogs, read_settings(repo)
        self.layout = layout_of(repo, self.settings)
        self.view = view_of_files(self.layout)

    @property
    def mirrors(self) -> tuple[Catalog, ...]:
        return self._catalogs or catalogs_in(self.settings, self._root)

    def locked(self, names: Sequence[str] = ()) -> list[Locked]:
        """The skills that a person means, from the folder that they are in."""
        every, here, root = read_locked(self.view), Path.cwd(), self._root
        for warning in lock_warnings(every, self.settings):
            warn(warning)
        return select_locked(every, names, here.relative_to(root).as_posix() if here.is_relative_to(root) else "")

    def finish(self, written: Sequence[str], what: str) -> None:
        """`what` is done by now, so nothing here is an error."""
        for warning in ignore_warnings(self._root, [path for path in written if (self._root / path).exists()]):
            warn(warning)
        try:
            run_after_install(self._root, self.settings)
        except SkillgapError as error:
            warn(" ".join([f"{what} is complete, but {error}.", *error.details]))


@contextmanager
def changing(repo: Path, catalogs: tuple[Catalog, ...]) -> Iterator[Checkout]:
    """The repository, once a killed command's change is taken back. No other command changes it meanwhile."""
    context = click.get_current_context()
    with sole_writer(repo, ascii((context.command.name, context.params))):
        yield Checkout(repo, catalogs)


def show_audits(audits: list[Audit], as_json: bool) -> None:
    """Ends the command if a skill differs from its lock, or could not be checked."""
    if not audits:
        progress("No skill is locked.")
    elif as_json:
        for audit in audits:
            emit_json(asdict(audit))
    else:
        rows = (
            (a.name, a.state, "; ".join(a.details[:_DETAILS_SHOWN]) + " …" * (len(a.details) > _DETAILS_SHOWN))
            for a in audits
        )
        table(("Skill", "State", "Details"), rows)
        if any(audit.state == "changed" for audit in audits):
            progress("`skillgap update --dry-run NAME` shows the diff, and what the new version can do.")
    if wrong := [audit.name for audit in audits if audit.state in ("edited", "missing")]:
        fail(f"these skills differ from their lock: {one_line(', '.join(wrong))}")
    if unknown := [audit.name for audit in audits if audit.state == "unknown"]:
        fail(f"could not check {one_line(', '.join(unknown))}")
