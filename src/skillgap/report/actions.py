"""The job summary and the step outputs, where a GitHub Actions runner asks for them."""

import os
from collections.abc import Mapping
from pathlib import Path

from skillgap.errors import InputError
from skillgap.model.changes import Review
from skillgap.text import markdown_text, one_line, redact


def set_outputs(outputs: Mapping[str, str | None]) -> None:
    _append("GITHUB_OUTPUT", format_outputs(outputs))


def review_to_runner(review: Review) -> None:
    lines = (
        f"- {'Passed' if c.passed else '**Failed**'}: {c.name}: {markdown_text(c.detail)}\n" for c in review.checks
    )
    add_to_summary(f"## skillgap review\n\n{''.join(lines)}")


def add_to_summary(text: str) -> None:
    _append("GITHUB_STEP_SUMMARY", text)


def format_outputs(outputs: Mapping[str, str | None]) -> str:
    """One line each: a newline in a value would forge another output."""
    return "".join(f"{name}={one_line(redact(value or ''))}\n" for name, value in outputs.items())


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        try:
            with Path(path).open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)
        except OSError as error:
            raise InputError(f"could not write {path} ({variable}): {error.strerror}") from error
