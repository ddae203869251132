"""All output: data to stdout, the rest to stderr, and a runner's job summary and step outputs to their files.

None of it can act on a terminal or a runner.
"""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import click

from skillgap.errors import InputError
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


def warn(*texts: str) -> None:
    for text in texts:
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


def set_outputs(outputs: Mapping[str, str | None]) -> None:
    _append("GITHUB_OUTPUT", format_outputs(outputs))


def add_to_summary(text: str) -> None:
    _append("GITHUB_STEP_SUMMARY", text)


def format_outputs(outputs: Mapping[str, str | None]) -> str:
    """One line each: a newline in a value would forge another output."""
    return "".join(f"{name}={one_line(redact(value or ''))}\n" for name, value in outputs.items())


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        try:
            with Path(path).open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)
        except OSError as error:
            raise InputError(f"could not write {path} ({variable}): {error.strerror}") from error
