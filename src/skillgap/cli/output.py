"""Printing. Data goes to stdout and all else to stderr, and none of it can act on a terminal or a runner."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import click

from skillgap.text import for_terminal, one_line, redact

_PIPED_WIDTH = 160


def say(text: str = "") -> None:
    click.echo(for_terminal(text))


def heading(text: str) -> None:
    click.secho(for_terminal(text), bold=True)


def section(title: str, text: str | None) -> None:
    if text:
        heading(title)
        say("\n".join(f"  {line}".rstrip() for line in text.strip().split("\n")) + "\n")


def progress(text: str) -> None:
    click.secho(for_terminal(text), dim=True, err=True)


def warn(text: str) -> None:
    click.secho(for_terminal(f"warning: {text}"), fg="yellow", err=True)


def complain(text: str) -> None:
    click.secho(for_terminal(f"error: {text}"), fg="red", err=True)


def fail(text: str) -> NoReturn:
    complain(text)
    sys.exit(1)


def start_debugging(ctx: click.Context) -> None:
    """Only our own logger is heard: the libraries' would print chat URLs, which hold secrets."""
    import logging

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            progress(f"debug: {self.format(record)}")

    ctx.meta["debug"] = True
    logger = logging.getLogger("skillgap")
    logger.handlers = [Handler()]
    logger.setLevel(logging.DEBUG)


def emit_json(value: Any) -> None:
    # A runner obeys `##[` anywhere in a line; the escape reads back as the same text.
    click.echo(redact(json.dumps(value, default=str)).replace("##[", "#\\u0023["))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table fitted to the terminal. Cells are never read as markup; a list is a cell of several lines."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    # The border keeps a wrapped cell from starting a line, where `::` would be a workflow command.
    grid = Table(box=box.ROUNDED, border_style="dim")
    for header in headers:
        grid.add_column(header, overflow="fold")
    for row in rows:
        cells = (cell if isinstance(cell, list) else [cell] for cell in row)
        grid.add_row(*(Text(for_terminal("\n".join(one_line(str(line)) for line in cell))) for cell in cells))
    Console(width=None if sys.stdout.isatty() or "COLUMNS" in os.environ else _PIPED_WIDTH).print(grid)
