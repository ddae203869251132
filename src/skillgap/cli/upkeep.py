"""`skillgap upkeep`"""

from dataclasses import asdict
from typing import Any

import click

from skillgap import upkeep
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import add_to_summary, emit_json, fail, progress, say, section, set_outputs, table, warn
from skillgap.model.changes import skill_on
from skillgap.proposals.job import Request
from skillgap.report.wording import render
from skillgap.updates.report import UpkeepReport

_DETAILS_SHOWN = 5


@click.command("upkeep")
@click.option("--dry-run", is_flag=True, help="Decide and show the result, but write and send nothing.")
@click.option("--no-push", is_flag=True, help="Keep the branches local, and write the ledger in the checkout.")
@catalog_option
@repo_option
@today_option
@output_options
def command(no_push: bool, as_json: bool, **options: Any) -> None:
    """Propose a pull request for each locked skill whose source has a new version."""
    report = upkeep.run(Request(push=not no_push, progress=progress, **options))
    warn(*report.warnings)
    if as_json:
        for skill in report.skills:
            emit_json(asdict(skill))
    elif report.skills:
        _show(report)
    elif not report.errors:
        progress("No skill is locked. The job reads only a lock that is committed.")
    add_to_summary(render("upkeep_summary", report=report) + report.dashboard)
    proposed = [skill for skill in report.skills if skill.state == "proposed"]
    urls = dict.fromkeys(skill.pr_url for skill in proposed if skill.pr_url)
    set_outputs({"proposed": " ".join(skill.name for skill in proposed), "pr-urls": " ".join(urls)})
    if report.errors:
        fail("\n  ".join(report.errors))


def _show(report: UpkeepReport) -> None:
    texts = {skill.pr_text: skill.branch for skill in report.skills if report.dry_run or not skill.pr_url}
    for text, branch in texts.items():
        section(f"Pull request text of {skill_on(branch or '')}", text)
    rows = (
        (s.name, s.state, list(filter(None, (s.pr_url or s.branch, s.reason, s.alarm, *s.details[:_DETAILS_SHOWN]))))
        for s in report.skills
    )
    table(("Skill", "State", "Details"), rows)
    section("Message (sent)" if report.notified else "Message (not sent)", report.message)
    if report.dry_run:
        say("Dry run: nothing was written or sent.")
