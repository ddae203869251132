"""Renders the templates. Each one passes outside text through the filter for its destination."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillgap.layouts.layout import Layout
from skillgap.model import Gap, RunReport
from skillgap.report.sources_line import sources_line
from skillgap.text import defang, markdown_code, markdown_text, redact


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(plain=defang, md=markdown_text, code=markdown_code, sources=sources_line)
    return environment


def render(template: str, **values: Any) -> str:
    return redact(_environment().get_template(f"{template}.md.j2").render(values)).strip() + "\n"


def log_block(report: RunReport) -> str:
    return render("log", report=report)


def job_summary(report: RunReport) -> str:
    return render("summary", report=report)


def install_message(report: RunReport, layout: Layout) -> str:
    return render("installed", report=report, layout=layout, gaps=_by_query(report)).strip()


def answers_message(report: RunReport) -> str:
    return render("answers", report=report, gaps=_by_query(report)).strip()


def _by_query(report: RunReport) -> dict[str, Gap]:
    return {gap.query: gap for gap in (*report.gaps, report.gap) if gap}
