"""memory/issues/INDEX.md: tables of issues, whose status is a column or the heading above them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillgap.errors import InputError
from skillgap.formats.markdown import Block, plain_words, read_notes
from skillgap.gaps.memory import Page
from skillgap.model.gaps import Evidence

ISSUE_ID = re.compile(r"\bISS-\d+", re.IGNORECASE)
CLOSED = re.compile(r"\b(?:resolved|closed|fixed|done|archived?|wontfix|won t fix|duplicate)\b")

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_ISSUE_NUMBER = re.compile(r"[\[*`]{0,3}(?:ISS-)?(\d+)\b", re.IGNORECASE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_AEON_COLUMNS = ("id", "title", "severity", "category", "detected", "skills")
_OTHER_COLUMN_NAMES = {
    "affected skills": "skills",
    "affected skill": "skills",
    "affected": "skills",
    "skill": "skills",
    "issue": "id",
    "summary": "title",
    "description": "title",
    "type": "category",
    "state": "status",
}


class Issue(NamedTuple):
    id: str
    title: str
    category: str
    """As `plain_words`."""
    is_open: bool
    detected_on: str
    """YYYY-MM-DD, or empty."""
    resolved_on: str
    skills: tuple[str, ...]
    evidence: Evidence

    def skill_among(self, installed: frozenset[str]) -> str | None:
        """The first affected one. Heartbeat is often listed only because it filed the issue."""
        return next((skill for skill in self.skills if skill in installed and skill != "heartbeat"), None)


def parse_issue_index(page: Page) -> Iterator[Issue]:
    """Rows are split here and not by the Markdown parser, which ends a table at the first blank line."""
    columns: tuple[str, ...] = _AEON_COLUMNS
    for row in read_notes(page.text):
        cells = [cell.strip() for cell in _CELL_BORDER.split(row.text.removeprefix("|").removesuffix("|"))]
        names = tuple(_OTHER_COLUMN_NAMES.get(name, name) for name in map(plain_words, cells))
        if len(cells) < 2 or not any(names):
            continue
        if {"id", "title", "category"} & set(names) and not ISSUE_ID.search(row.text):
            if "title" not in names:
                raise InputError(f"{page.file}: the table at line {row.line} has no Title column. Add one.")
            columns = names
        elif (issue := _issue(_by_column(columns, cells), row, page.file)).title:
            yield issue


def _by_column(columns: tuple[str, ...], cells: list[str]) -> dict[str, str]:
    """Surplus cells come from a `|` in the title, the only column of free text."""
    if (surplus := len(cells) - len(columns)) > 0:
        start = columns.index("title")
        cells[start : start + surplus + 1] = ["|".join(cells[start : start + surplus + 1])]
    return dict(zip(columns, cells, strict=False))


def _day_in(cell: str) -> str:
    day = _DAY.search(cell)
    return day[0] if day else ""


def _issue(cells: dict[str, str], row: Block, file: str) -> Issue:
    number = _ISSUE_NUMBER.match(cells.get("id", ""))
    status = plain_words(cells.get("status", "")) or " ".join(row.headings)
    return Issue(
        id=f"ISS-{number[1]}" if number else cells.get("id", ""),
        title=cells.get("title", ""),
        category=plain_words(cells.get("category", "")),
        is_open=not CLOSED.search(status),
        detected_on=_day_in(cells.get("detected", "")),
        resolved_on=_day_in(cells.get("resolved", "")),
        skills=tuple(re.findall(r"[\w:-]+", cells.get("skills", "").lower())),
        evidence=Evidence(file, row.line),
    )
