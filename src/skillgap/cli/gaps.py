"""`skillgap gaps`: every gap, and what was passed over and why."""

from dataclasses import asdict
from datetime import date
from pathlib import Path

import click

from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, heading, say, table, warn
from skillgap.formats.settings import read_settings
from skillgap.gaps.report import find_gaps
from skillgap.host.files import locate
from skillgap.layouts import layout_of
from skillgap.model.gaps import Evidence, Gap, GapReport


@click.command("gaps")
@repo_option
@today_option
@output_options
def command(repo: Path, today: date, as_json: bool) -> None:
    """Show every gap, and what was passed over and why."""
    settings = read_settings(repo)
    report, memory = find_gaps(repo, today, settings), layout_of(repo, settings).memory_folder
    if memory and not locate(repo, memory).is_dir():
        warn(f"{repo} has no {memory}/ folder. Name the agent's repository with --repo.")
    warn(*report.unreadable, *report.not_asked)
    if as_json:
        emit_json(asdict(report) | {"agent_down": report.agent_down and report.agent_down.as_json()})
    else:
        _show(report)
    if report.unreadable and not report.gaps:
        fail("no gap was found, but what could not be read may hold one. Mend it and run again.")


def _show(report: GapReport) -> None:
    if report.agent_down:
        say(f"{report.agent_down.text}\n")
    if report.gaps:
        heading("Gaps, in the order that runs take them")
        rows = ((gap.query, gap.summary, _why(gap), _place(gap.evidence)) for gap in report.gaps)
        table(("Query", "Signal", "Why it counts", "Where"), rows)
    else:
        say("No gap found.")
    if report.passed_over:
        heading("Passed over")
        table(("Signal", "Why not", "Where"), ((s.summary, s.reason, _place(s.evidence)) for s in report.passed_over))


def _why(gap: Gap) -> str:
    return gap.reason if gap.may_install else f"{gap.reason} (weak: a suggestion at most)"


def _place(evidence: Evidence | None) -> str:
    return f"{evidence.file}:{evidence.line}" if evidence else ""
