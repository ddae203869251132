"""`skillgap forget`"""

from datetime import date
from pathlib import Path

import click

from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, progress, say
from skillgap.model.changes import BRANCH_PREFIXES
from skillgap.proposals.job import Request, open_job
from skillgap.proposals.state import forget


@click.command("forget")
@click.argument("words", nargs=-1, required=True, metavar="NAME")
@click.option("--no-push", is_flag=True, help="Change the checkout's ledger, and not the remote's.")
@repo_option
@today_option
@output_options
def command(words: tuple[str, ...], no_push: bool, repo: Path, today: date, as_json: bool) -> None:
    """Let a declined skill be proposed again, or a resting gap be searched again."""
    name = " ".join(words)
    with open_job(Request(repo, today, push=not no_push)) as job:
        named = [prefix + name for prefix in BRANCH_PREFIXES.values()] if len(words) == 1 else []
        job.survey(also=[*named, *(row.group for row in job.ledger.updates.values() if row.group)])
        job.ledger, undone = forget(job.state, name)
        if not undone:
            fail(f"{name!r} is no declined skill and no resting gap. `skillgap status` lists them.")
        job.save("Forget an entry of the search-skill ledger")
    if as_json:
        emit_json({"name": name, "forgotten": undone})
    else:
        say("\n".join(f"Forgot {what}." for what in undone))
    if not job.facts.hosted and job.workspace.layout.log_branch:
        progress(f"Changed the branch {job.workspace.log_branch} here. Push it for the nightly run to see it.")
    elif not job.facts.hosted:
        progress(f"Changed {job.workspace.layout.ledger_file} here. Commit and push it for the nightly run to see it.")
