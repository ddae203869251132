"""Renders the templates. Each one passes outside text through the filter for its destination."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skillgap.text import defang, markdown_code, markdown_text, redact

if TYPE_CHECKING:
    from jinja2 import Environment

GRANT_ISSUES = "Add `issues: write` to the workflow's permissions"

_ALWAYS_NAMED = ("npx", "vercel", "anthropics", "bankr", "index", "skills.sh")


@cache
def _environment() -> "Environment":
    # Imported here, as `find` takes only `sources_line`.
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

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


def sources_line(statuses: Mapping[str, int | str], between: str = " ") -> str:
    """Beyond the usual places, catalogs with no match are counted and not named."""
    silent = [label for label, status in statuses.items() if status == 0 and label not in _ALWAYS_NAMED]
    summed = silent if len(silent) > 1 else []
    named = (
        f"{label if label in _ALWAYS_NAMED else defang(label)}={status}"
        for label, status in statuses.items()
        if label not in summed
    )
    return between.join([*named, *([f"({len(summed)} catalogs with no match)"] if summed else [])])
