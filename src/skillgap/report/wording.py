"""Renders the templates. Each one passes outside text through the filter for its destination."""

import shlex
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillgap.model import RunReport, Skill
from skillgap.text import defang, markdown_code, markdown_text, one_line, redact


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(plain=defang, md=markdown_text, code=markdown_code)
    return environment


def render(template: str, **values: Any) -> str:
    return redact(_environment().get_template(f"{template}.md.j2").render(values)).strip() + "\n"


def log_block(report: RunReport) -> str:
    return render("log", report=report)


def job_summary(report: RunReport) -> str:
    return render("summary", report=report)


def install_message(report: RunReport) -> str:
    return render("installed", report=report).strip()


def candidates_message(report: RunReport, root: Path) -> str:
    return render("candidates", report=report, command=manual_command(report.top[0].skill, root)).strip()


def manual_command(skill: Skill, root: Path) -> str:
    """Safe to paste, and pinned to the commit that was judged."""
    launcher = root / "bin" / "add-skill"
    # Aeon's script of that name can neither pin a commit nor find a nested skill.
    is_ours = launcher.is_file() and b"Launcher for `skillgap add`" in launcher.read_bytes()
    pin = ["--ref", skill.origin.commit] if skill.origin.commit else []
    words = [*(["bin/add-skill"] if is_ours else ["skillgap", "add"]), skill.origin.name, skill.selector, *pin]
    return one_line(shlex.join(words))
