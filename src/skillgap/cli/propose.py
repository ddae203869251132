"""`skillgap propose`"""

from pathlib import Path
from typing import Any

import click

from skillgap.asking import Granted, grant, serve_requests
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import add_to_summary, emit_json, fail, say, section, set_outputs, warn
from skillgap.dashboard import Wanted, refresh_overview, ticked_skills
from skillgap.host.deadline import time_limit
from skillgap.proposals.job import Request, open_job
from skillgap.proposing import ensure_labels
from skillgap.telling import reply_to_issues
from skillgap.text import markdown_code


@click.command("propose")
@click.argument("source", required=False)
@click.argument("name", required=False)
@click.option("--ref", metavar="COMMIT", help="The exact commit to read. Default: the source's newest.")
@click.option("--ticked", is_flag=True, help="Propose the skills that are ticked on the dashboard.")
@click.option("--dry-run", is_flag=True, help="Scan the skill and show the pull request's text, but write nothing.")
@click.option("--no-push", is_flag=True, help="Keep the branch local, and write the ledger in the checkout.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    source: str | None, name: str | None, ref: str | None, ticked: bool, no_push: bool, as_json: bool, **options: Any
) -> None:
    """Open the pull request for one skill that you name.

    SOURCE is written as for `add`, and need not be trusted. A skill that the scanner refuses is refused.
    """
    request = Request(push=not no_push, **options)
    if bool(source) == ticked or (ticked and (request.dry_run or no_push or ref)):
        raise click.UsageError("Give SOURCE and NAME, or else --ticked alone.")
    with open_job(request) as job:
        failures: list[str] = []
        with time_limit(job.settings.deadline_seconds):
            if source:
                granted = [grant(job, Wanted(source, name or ""), Path.cwd(), ref and ref.lower())]
            else:
                job.survey()
                granted, refusals = serve_requests(job, ticked_skills(job, failures.append))
                failures += refusals
            if granted and not job.dry_run:
                job.warnings += ensure_labels(job)
        for each in granted:
            _show(each, job.dry_run, as_json)
        try:
            if granted and not job.dry_run and job.ledger != job.stored:
                reply_to_issues(job)
                refresh_overview(job)
                job.save("Log a request for a skill")
        finally:
            warn(*job.warnings)
    if failures:
        fail("; ".join(failures))
    if not granted and not as_json:
        say("No suggestion is ticked on the dashboard.")


def _show(granted: Granted, dry_run: bool, as_json: bool) -> None:
    skill, sentence = granted.skill, _sentence(granted, dry_run)
    if as_json:
        about = {"name": skill.name, "source": skill.origin.name, "commit": skill.origin.commit}
        emit_json({**about, "branch": granted.branch, "pr_url": granted.pr_url, "pr_text": granted.pr_text})
    else:
        section("Pull request", granted.pr_text if dry_run else None)
        say(f"{skill.name} {sentence}")
    add_to_summary(f"## skillgap propose\n\n{markdown_code(skill.name)} {sentence}\n\n{granted.pr_text or ''}")
    set_outputs({"skill": skill.name, "branch": granted.branch, "pr-url": granted.pr_url})


def _sentence(granted: Granted, dry_run: bool) -> str:
    where = f"in {granted.pr_url}" if granted.pr_url else f"on the branch {granted.branch}"
    if granted.pr_text is None:
        return f"is already proposed {where}"
    if dry_run:
        return f"would be proposed {where}"
    unpushed = "" if granted.pr_url else ". Nothing was pushed: that takes a remote and a token."
    return f"is proposed {where}{unpushed}"
