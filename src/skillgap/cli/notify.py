"""`skillgap notify`, which `bin/notify` launches."""

import sys
from pathlib import Path

import click

from skillgap.cli.options import output_options, repo_option
from skillgap.cli.output import emit_json, fail, say, warn
from skillgap.errors import InputError
from skillgap.formats.plaintext import decode, read_text
from skillgap.formats.settings import read_settings
from skillgap.report.channels import HOW_TO_SET_A_CHANNEL, send_message


@click.command("notify")
@click.argument("words", nargs=-1, metavar="[MESSAGE]")
@click.option("-f", "--file", metavar="FILE", help="Read the message from a file, or from standard input for `-`.")
@repo_option
@output_options
def command(words: tuple[str, ...], file: str | None, repo: Path, as_json: bool) -> None:
    """Send a message to every configured channel. Exits 1 unless one takes it."""
    if bool(words) == bool(file):
        raise click.UsageError("Give either a MESSAGE or --file FILE.")
    text = " ".join(words) if not file else decode(sys.stdin.buffer.read()) if file == "-" else read_text(Path(file))
    if text is None:
        raise InputError(f"{file}: no such file")
    if not text.strip():
        raise InputError(f"{file or 'the message'} is empty")
    problems = send_message(text, read_settings(repo).notify_script, repo)
    sent = [channel for channel, problem in problems.items() if not problem]
    warn(*filter(None, problems.values()))
    if as_json:
        emit_json({"notified": bool(sent), "channels": {name: problem or "ok" for name, problem in problems.items()}})
    elif sent:
        say(f"Sent to {', '.join(sent)}.")
    if not problems:
        fail(f"no channel is set. {HOW_TO_SET_A_CHANNEL}")
    if not sent:
        fail("no channel took the message")
