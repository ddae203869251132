"""Options that several commands share."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from skillgap.cli.output import start_debugging
from skillgap.errors import InputError

if TYPE_CHECKING:
    from skillgap.sources.catalog import Catalog

Function = TypeVar("Function", bound=Callable[..., Any])


def _repository(_ctx: click.Context, _param: click.Parameter, given: Path | None) -> Path:
    if given:
        return given.resolve()
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def _day(_ctx: click.Context, _param: click.Parameter, given: datetime | None) -> date:
    return (given or datetime.now(UTC)).date()


def _catalogs(_ctx: click.Context, _param: click.Parameter, given: tuple[str, ...]) -> tuple["Catalog", ...]:
    # Imported here, so that a command without this option does not wait for the settings' parsers.
    from skillgap.sources.catalog import parse_catalog

    try:
        return tuple(parse_catalog(text, Path.cwd(), typed=True) for text in given)
    except InputError as error:
        raise click.BadParameter(str(error)) from error


def _debug(ctx: click.Context, _param: click.Parameter, given: bool) -> None:
    if given:
        start_debugging(ctx)


repo_option = click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    callback=_repository,
    metavar="DIR",
    help="The agent's repository. Default: the one around the working directory.",
)
today_option = click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    callback=_day,
    metavar="YYYY-MM-DD",
    help="The date to take as today. Default: now, in UTC.",
)
catalog_option = click.option(
    "--catalog",
    "catalogs",
    multiple=True,
    callback=_catalogs,
    metavar="CATALOG",
    help="OWNER/REPO, a git URL, a folder, or OWNER/REPO=MIRROR. Repeatable; replaces all default catalogs.",
)


debug_option = click.option(
    "--debug",
    is_flag=True,
    expose_value=False,
    callback=_debug,
    help="Log each step, git command and request, and show tracebacks.",
)


def output_options(function: Function) -> Function:
    """`--json`, passed as `as_json`, and `--debug`."""
    as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
    return as_json(debug_option(function))
