"""Printing that the `agents` commands share."""

import re
import sys
from collections.abc import Iterable, Sequence

from skillgap.cli.output import say, table, warn
from skillgap.formats.plaintext import decode
from skillgap.text import one_line

REFRESH = "Run `/agents:search invalidate --fetch`"
STALE_NOTICE = f"(Cache is stale — last updated more than 12 h ago. {REFRESH} to refresh.)"
# What would end a cell, or start a tag or a link in it.
_MARKUP = re.compile(r"[\\|<]|\](?=\()")


def show_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Fitted to a terminal, and Markdown anywhere else."""
    if sys.stdout.isatty():
        table(headers, rows)
        return
    for cells in (headers, ["-" * len(header) for header in headers], *rows):
        say("| " + " | ".join(_MARKUP.sub(r"\\\g<0>", one_line(cell)) for cell in cells) + " |")


def show_file(data: bytes) -> None:
    """Inert on a terminal, and byte for byte anywhere else."""
    if sys.stdout.isatty():
        say(decode(data).rstrip("\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def warn_all(warnings: Iterable[str]) -> None:
    for warning in warnings:
        warn(one_line(warning))
