"""Renders the templates. Each one passes outside text through the filter for its destination."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillgap.model import RunReport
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
