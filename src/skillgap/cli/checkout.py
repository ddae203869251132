"""What the commands share that look at a checkout's locked skills, or change them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import click

from skillgap.changes.aftercare import run_after_install
from skillgap.changes.audit import Audit
from skillgap.changes.git_setup import ignore_warnings
from skillgap.changes.locked import Locked, View, lock_warnings, read_locked, select_locked, view_of_files
from skillgap.changes.write import sole_writer
from skillgap.cli.options import catalog_option, repo_option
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

    @cached_property
    def view(self) -> View:
        return view_of_files(layout_of(self._root, self.settings))

    @property
    def mirrors(self) -> tuple[Catalog, ...]:
        return self._catalogs or catalogs_in(self.settings, self._root)

    def changing(self) -> AbstractContextManager[None]:
        """Takes a killed command's change back, so it comes before the first look. Other commands wait meanwhile."""
        context = click.get_current_context()
        return sole_writer(self._root, ascii((context.command.name, context.params)))

    def locked(self, names: Sequence[str] = ()) -> list[Locked]:
        """The skills that a person means, from the folder that they are in."""
        every, here, root = read_locked(self.view), Path.cwd(), self._root
        warn(*lock_warnings(every, self.settings))
        return select_locked(every, names, here.relative_to(root).as_posix() if here.is_relative_to(root) else "")

    def finish(self, written: Sequence[str], what: str) -> None:
        """`what` is done by now, so nothing here is an error."""
        warn(*ignore_warnings(self._root, [path for path in written if (self._root / path).exists()]))
        try:
            run_after_install(self._root, self.settings)
        except SkillgapError as error:
            warn(" ".join([f"{what} is complete, but {error}.", *error.details]))


def checkout_options(command: Callable[..., None]) -> Callable[..., None]:
    """`--catalog` and `--repo`, passed as `checkout`."""

    @wraps(command)
    def with_checkout(catalogs: tuple[Catalog, ...], repo: Path, **others: Any) -> None:
        command(checkout=Checkout(repo, catalogs), **others)

    return catalog_option(repo_option(with_checkout))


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
