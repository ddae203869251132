"""`skillgap run`, and a night's report as JSON and for the terminal."""

import os
from dataclasses import asdict
from typing import Any

import click

from skillgap import pipeline
from skillgap.cli.answers import advisor_json, answer_json, candidate_json, nearest, show_answers, show_dropped
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import add_to_summary, emit_json, fail, heading, progress, section, set_outputs, warn
from skillgap.errors import InputError
from skillgap.model.runs import RunReport
from skillgap.proposals.job import Request
from skillgap.report.wording import render


@click.command("run")
@click.option("--var", default="", metavar="QUERY", help="The capability to search for, in place of a gap.")
@click.option("--dry-run", is_flag=True, help="Decide and show the result, but write and send nothing.")
@click.option("--no-push", is_flag=True, help="Keep the branch local, and write the log and ledger in the checkout.")
@catalog_option
@repo_option
@today_option
@output_options
def command(var: str, no_push: bool, as_json: bool, **options: Any) -> None:
    """Find the gaps, say what would meet them, and propose at most one skill."""
    query = _checked(var) if var else ""
    report = pipeline.run(Request(query=query, push=not no_push, progress=progress, **options))
    warn(*report.warnings)
    if as_json:
        emit_json(report_json(report))
    else:
        show_report(report)
    if os.environ.get("GITHUB_STEP_SUMMARY"):
        add_to_summary(render("summary", report=report) + report.dashboard)
    found = {"mode": report.mode, "query": report.gap.query if report.gap else None}
    skill = report.installed.name if report.installed else None
    set_outputs({**found, "skill": skill, "branch": report.branch, "pr-url": report.pr_url})
    if report.error:
        fail(report.error)


def _checked(var: str) -> str:
    from skillgap.answers.finder import clean_query

    try:
        return clean_query(var)
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="--var") from error


def report_json(report: RunReport) -> dict[str, Any]:
    return {
        "mode": report.mode,
        "agent_down": report.agent_down and report.agent_down.as_json(),
        "query": report.gap and report.gap.query,
        "query_source": report.gap and report.gap.source,
        "gaps": [asdict(gap) for gap in report.gaps],
        "answers": [answer_json(answer) for answer in report.answers],
        "catalogs": report.catalogs,
        "candidates": [candidate_json(candidate) for candidate in report.top],
        "installed": report.installed and report.installed.name,
        "branch": report.branch,
        "pr_url": report.pr_url,
        "notified": report.notified,
        "error": report.error,
        "dry_run": report.dry_run,
        "dropped": [candidate_json(candidate) for candidate in report.dropped],
        "duplicates": report.duplicates,
        "suggestions": [{"text": text, "next_step": step} for text, step in report.suggestions],
        "held_back": report.held_back,
        "notes": report.notes,
        "warnings": report.warnings,
        "advisor": report.advisor and advisor_json(report.advisor),
        "pr_text": report.pr_text,
        "message": report.message,
        "log": report.log,
    }


def show_report(report: RunReport, diff: str | None = None) -> None:
    section("Outage", report.agent_down.text if report.agent_down else None)
    if gap := report.gap:
        place = f"\nEvidence: {gap.evidence.file}:{gap.evidence.line}" if gap.evidence else ""
        section("Gap", f'"{gap.query}" (source: {gap.source})\n{gap.summary}{place}')
    if report.answers:
        heading("Answers")
        show_answers(report.answers)
    if near := nearest(report.dropped):
        heading("Passed over")
        show_dropped(near)
    section("Suggestions", "\n".join(f"{text}\nNext: {step}" for text, step in report.suggestions))
    outcome = (
        report.mode + (" (dry run: nothing was written or sent)" if report.dry_run else ""),
        report.held_back and f"Not installed: {report.held_back}",
        report.branch and f"Branch: {report.branch}",
        report.pr_url and f"Pull request: {report.pr_url}",
    )
    section("Mode", "\n".join(filter(None, outcome)))
    section("Diff", diff)
    section("Pull request text", None if report.pr_url else report.pr_text)
    section("Message (sent)" if report.notified else "Message (not sent)", report.message)
    section("Log", report.log)
