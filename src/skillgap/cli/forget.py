"""`skillgap forget`"""

from datetime import date
from pathlib import Path

import click

from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, progress, say
from skillgap.formats.ledger import LEDGER_FILE
from skillgap.publish.history import History
from skillgap.publish.opening import open_workspace
from skillgap.publish.remote_workspace import RemoteWorkspace


@click.command("forget")
@click.argument("words", nargs=-1, required=True, metavar="NAME")
@click.option("--no-push", is_flag=True, help="Change the checkout's ledger, and not the remote's.")
@repo_option
@today_option
@output_options
def command(words: tuple[str, ...], no_push: bool, repo: Path, today: date, as_json: bool) -> None:
    """Let a declined skill be proposed again, or a resting gap be searched again."""
    name = " ".join(words)
    with open_workspace(repo, push=not no_push) as workspace:
        history = History(workspace, today)
        history.reconcile()
        history.look_up([name] if len(words) == 1 else [])
        undone = history.forget(name)
        if not undone:
            fail(f"{name!r} is no declined skill and no resting gap. `skillgap status` lists them.")
        history.save("Forget an entry of the search-skill ledger", {})
    if as_json:
        emit_json({"name": name, "forgotten": undone})
    else:
        say("\n".join(f"Forgot {what}." for what in undone))
    if not isinstance(workspace, RemoteWorkspace):
        progress(f"Changed {LEDGER_FILE} in the checkout. Commit and push it for the nightly run to see it.")
