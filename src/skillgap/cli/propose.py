"""`skillgap propose`"""

from datetime import date
from pathlib import Path

import click

from skillgap.asking.replies import reply_to_issues
from skillgap.asking.request import Desk, Requested
from skillgap.asking.ticks import Served, serve_requests
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, say, section, warn
from skillgap.host.deadline import time_limit
from skillgap.overview.refresh import refresh_overview
from skillgap.proposals.opening import open_workspace
from skillgap.proposals.pull_request import ensure_labels
from skillgap.proposals.state import reconcile
from skillgap.proposals.survey import Survey
from skillgap.proposing import rules_in
from skillgap.report.actions import add_to_summary, set_outputs
from skillgap.sources.catalog import Catalog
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
    source: str | None,
    name: str | None,
    ref: str | None,
    ticked: bool,
    dry_run: bool,
    no_push: bool,
    catalogs: tuple[Catalog, ...],
    repo: Path,
    today: date,
    as_json: bool,
) -> None:
    """Open the pull request for one skill that you name.

    SOURCE is written as for `add`, and need not be trusted. A skill that the scanner refuses is refused.
    """
    if bool(source) == ticked or (ticked and (dry_run or no_push or ref)):
        raise click.UsageError("Give SOURCE and NAME, or else --ticked alone.")
    with open_workspace(repo, push=not no_push, read_only=dry_run) as workspace:
        stored = workspace.read_ledger()
        with time_limit(workspace.settings.deadline_seconds):
            if source:
                desk = Desk(workspace, rules_in(workspace, catalogs, repo), today, dry_run)
                requested = desk.propose(stored, *desk.read(source, name, Path.cwd(), ref and ref.lower()))
                ledger, notes = (stored, []) if dry_run else ensure_labels(workspace.pulls, requested.ledger)
                served = Served(ledger, (requested,), warnings=tuple(notes))
            else:
                state = reconcile(stored, Survey(workspace, stored).facts, today, workspace.settings.rest_days)
                served = serve_requests(workspace, stored, state, catalogs, repo, today)
        _show(served, dry_run, as_json)
        if served.granted and served.ledger != stored:
            ledger, unanswered = reply_to_issues(workspace, served.ledger)
            overview = refresh_overview(workspace, ledger, today, dry_run=False)
            for warning in (*unanswered, *overview.warnings):
                warn(warning)
            workspace.save((stored, overview.ledger), {}, "Log a request for a skill")
    if served.failures:
        fail("; ".join(served.failures))


def _show(served: Served, dry_run: bool, as_json: bool) -> None:
    for warning in served.warnings:
        warn(warning)
    for each in served.granted:
        skill, sentence = each.skill, _sentence(each, dry_run)
        if as_json:
            about = {"name": skill.name, "source": skill.origin.name, "commit": skill.origin.commit}
            emit_json({**about, "branch": each.branch, "pr_url": each.pr_url, "pr_text": each.pr_text})
        else:
            section("Pull request", each.pr_text if dry_run else None)
            say(f"{skill.name} {sentence}")
        add_to_summary(f"## skillgap propose\n\n{markdown_code(skill.name)} {sentence}\n\n{each.pr_text or ''}")
        set_outputs({"skill": skill.name, "branch": each.branch, "pr-url": each.pr_url})
    if not (served.granted or served.failures or as_json):
        say("No suggestion is ticked on the dashboard.")


def _sentence(requested: Requested, dry_run: bool) -> str:
    where = f"in {requested.pr_url}" if requested.pr_url else f"on the branch {requested.branch}"
    if requested.pr_text is None:
        return f"is already proposed {where}"
    if dry_run:
        return f"would be proposed {where}"
    unpushed = "" if requested.pr_url else ". Nothing was pushed: that takes a remote and a token."
    return f"is proposed {where}{unpushed}"
