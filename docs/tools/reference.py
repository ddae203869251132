"""Rewrites the generated part of the command and settings pages from the code."""

import json
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from skillgap.cli.main import skillgap
from skillgap.formats.settings import Settings, describe_settings

DOCS = Path(__file__).resolve().parents[1]
MARK = "<!-- Generated below this line by scripts/update-docs. -->\n"
SHARED_OPTIONS = ("--repo", "--today", "--catalog", "--json", "--debug", "--help")


def _commands(group: click.Group, parent: click.Context) -> Iterator[str]:
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        assert command is not None
        context = click.Context(command, parent, info_name=name)
        records = filter(None, (p.get_help_record(context) for p in command.params if isinstance(p, click.Option)))
        options = dict(records)
        arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
        yield f"\n### `{' '.join([context.command_path.removeprefix('skillgap '), *arguments])}`\n\n"
        yield " ".join((command.help or "").split()) + "\n"
        own = [f"- `{usage}`: {text}\n" for usage, text in options.items() if usage.split()[0] not in SHARED_OPTIONS]
        yield from ["\n", *own] if own else ()
        if isinstance(command, click.Group):
            yield from _commands(command, context)


def _settings() -> Iterator[str]:
    defaults = msgspec.to_builtins(Settings())
    yield "\n| Key | Meaning | Default |\n|---|---|---|\n"
    yield from (f"| `{key}` | {text} | `{json.dumps(defaults[key])}` |\n" for key, text in describe_settings().items())


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    generated = {
        DOCS / "commands.md": _commands(skillgap, click.Context(skillgap, info_name="skillgap")),
        DOCS / "settings.md": _settings(),
    }
    return {path: path.read_text("utf-8").partition(MARK)[0] + MARK + "".join(part) for path, part in generated.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")
