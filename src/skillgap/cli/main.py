"""The `skillgap` command: finds the subcommand and turns failures into messages."""

import atexit
import gc
import importlib
import io
import signal
import sys
from typing import Any

import click

from skillgap import __version__
from skillgap.cli.options import debug_option
from skillgap.cli.output import fail
from skillgap.errors import SkillgapError

# Each is a module of this package with a `command`, imported only when it is used.
COMMANDS_BY_JOB = {
    "Get started": ("demo", "init", "doctor"),
    "Find and judge skills": ("find", "inspect", "scan", "gaps", "index"),
    "Manage installed skills": ("list", "track", "add", "update", "restore", "remove", "verify", "outdated"),
    "Open and check pull requests": ("run", "upkeep", "propose", "check", "review"),
    "See and steer the jobs": ("status", "forget", "notify", "advisor"),
    "Other tools": ("agents", "bench"),
}
COMMANDS = tuple(name for names in COMMANDS_BY_JOB.values() for name in names)
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"skillgap.cli.{cmd_name}").command
        # Click would cut a longer summary off in the list of commands.
        command.short_help = (command.help or "").partition("\n")[0].partition(". ")[0].rstrip(".") + "."
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in COMMANDS_BY_JOB.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), each.short_help or "") for name, each in commands if each])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if ctx.meta.get("debug"):
                raise
            if isinstance(error, SkillgapError | OSError):
                fail("\n  ".join([str(error), *getattr(error, "details", ())]))
            fail(f"unexpected {type(error).__name__}: {error}. Run again with --debug and report the traceback.")


@click.group("skillgap", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="skillgap %(version)s")
@debug_option
def skillgap() -> None:
    """Find what an agent cannot do yet, say what would meet the need, and keep its skills current."""


def main() -> None:
    # Loading modules and catalogs makes many objects and no garbage; looking for some costs a tenth of a search.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # A cancelled job gets SIGTERM; leaving by an exception lets the clean-up run.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    skillgap(prog_name="skillgap")
