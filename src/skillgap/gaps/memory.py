"""The files of `memory/`, read into values: the run records, the index of issues and the logs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from skillgap.errors import InputError
from skillgap.formats.markdown import Block, plain_words, read_notes
from skillgap.formats.plaintext import parse_json, with_lines
from skillgap.model.gaps import Evidence

FEWEST_RUNS = 3
_KEY_OF_AN_OBJECT = re.compile(r'"([^"\n]{0,200})"\s{0,40}:\s{0,40}\{')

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

# A week of logs can be megabytes, so no Markdown parser reads them.
_HEADING = re.compile(r"(#{1,6})[ \t]*([^\W\d].*|[ \t].*)")
_STARTS_AN_ENTRY = re.compile(r"\s*(?:[-*+•>|#]|\d+[.)] |```|~~~|$)")
_BULLET = re.compile(r"^(?:[-*+•>]|\d+[.)]) +")
_OWN_NAME = re.compile(r"search[-_ ]skill|skillgap")
_OURS = "search-skill"
_LONGEST_TITLE = 12
_ENTRIES_OF_A_FULL_RUN = 2


class Page(NamedTuple):
    file: str
    text: str


class RunRecord(NamedTuple):
    """How a scheduled skill has fared, by cron-state.json."""

    name: str
    runs: int
    streak: int
    """Failures in a row."""
    success_rate: float
    status: str
    last_success: datetime | None
    last_failure: datetime | None
    error: str
    evidence: Evidence

    @property
    def is_failing(self) -> bool:
        """Whether the last run that finished was a failure. A status such as `dispatched` does not say."""
        if self.status.startswith(("success", "fail")):
            return self.status.startswith("fail")
        if self.last_success and self.last_failure:
            return self.last_failure > self.last_success
        return self.streak > 0 or self.last_failure is not None


def parse_run_records(page: Page) -> list[RunRecord]:
    state = parse_json(page.text.encode(), page.file, empty={})
    if not isinstance(state, dict):
        raise InputError(f"{page.file}: expected a JSON object with one entry for each skill")
    lines: dict[str, int] = {}
    for line, key in with_lines(_KEY_OF_AN_OBJECT, page.text):
        lines.setdefault(key[1], line)
    entries = {name: entry for name, entry in state.items() if isinstance(entry, dict)}
    return [_record(name, entry, Evidence(page.file, lines.get(name, 1))) for name, entry in entries.items()]


def _record(name: str, entry: dict[str, Any], evidence: Evidence) -> RunRecord:
    fields = {key.lower(): value for key, value in entry.items() if value not in (None, "")}

    def number(key: str, default: float) -> float:
        with suppress(TypeError, ValueError, OverflowError):
            if 0 <= (value := float(fields.get(key, default))) < float("inf"):
                return value
        raise InputError(f"{evidence.file}: `{key}` of the entry at line {evidence.line} is not a number from 0 up")

    return RunRecord(
        name=name.strip().lower(),
        runs=int(number("total_runs", 0)),
        streak=int(number("consecutive_failures", 0)),
        success_rate=number("success_rate", 1),
        status=str(fields.get("last_status", "")).strip().lower(),
        last_success=_moment(fields.get("last_success")),
        last_failure=_moment(fields.get("last_failed")),
        error=str(fields.get("last_error", "")),
        evidence=evidence,
    )


def _moment(value: Any) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(value).strip())
    except ValueError:
        return None
    # Far from the ends of the calendar, hours can be added and taken away.
    if not 1970 <= moment.year < 9999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Issue(NamedTuple):
    """A row of issues/INDEX.md. Its status is a column, or the heading above its table."""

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


class LogEntry(NamedTuple):
    """A list item or a line of prose, with its wrapped lines joined."""

    line: int
    text: str


@dataclass(frozen=True, eq=False)
class LogBlock:
    day: date
    file: str
    line: int
    writer: str
    """The skill's slug, or else the words of the heading."""
    skill: str | None
    """None if the heading names no installed skill."""
    entries: list[LogEntry] = field(default_factory=list)

    @property
    def position(self) -> tuple[date, int]:
        return self.day, self.line

    @property
    def is_full_run(self) -> bool:
        """A stub such as "Ran at 09:00" does not say how the run went."""
        return len(self.entries) >= _ENTRIES_OF_A_FULL_RUN


def parse_log(page: Page, day: date, skills: frozenset[str]) -> list[LogBlock]:
    """A block for each run, in the order of the file, without our own and without entries about us."""
    blocks = [LogBlock(day, page.file, 0, "", None)]
    open_depth = 0
    for line, depth, text in _headings_and_entries(page.text):
        if not depth:
            if not _OWN_NAME.search(text.lower()):
                blocks[-1].entries.append(LogEntry(line, text))
            continue
        title = plain_words(text.partition("(")[0]).split()[:_LONGEST_TITLE]
        skill = _OURS if _OWN_NAME.search(text.lower()) else _skill_named(tuple(title), skills)
        # Skills disagree on heading levels, so a deeper heading that names a skill starts a block too.
        is_section = skill is None and depth > open_depth > 1
        is_summary = title[:1] == ["summary"] and skill in (None, blocks[-1].skill)
        if not is_section and not is_summary:
            blocks.append(LogBlock(day, page.file, line, skill or "-".join(title), skill))
            open_depth = depth
    return [block for block in blocks if block.entries and block.skill != _OURS]


@lru_cache(maxsize=1024)
def _skill_named(title: tuple[str, ...], skills: frozenset[str]) -> str | None:
    """Headings vary: `price-alert`, "Price Threshold Alert" and "09:00 UTC, price alert" all name one skill."""
    words = set(title)
    named = (slug for slug in skills if slug.partition("-")[0] in words and words.issuperset(slug.split("-")))
    # The longest slug wins, so that "Tweet Digest" is `tweet-digest` and not `digest`.
    return max(named, key=lambda slug: (len(slug), slug), default=None)


def _headings_and_entries(text: str) -> Iterator[tuple[int, int, str]]:
    """The line, the depth and the text of each. An entry has depth 0. Code is left out."""
    lines = text.split("\n")
    in_code, number = False, 0
    while number < len(lines):
        line = lines[number].strip()
        number += 1
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        # A block that was cut off inside a fence must not hide the rest of the day.
        elif (heading := _HEADING.match(line)) and (len(heading[1]) > 1 or not in_code):
            in_code = False
            yield number, len(heading[1]), heading[2]
        elif line and not in_code:
            start = number
            while number < len(lines) and _is_wrapped(lines[number]):
                number += 1
            yield start, 0, " ".join([_BULLET.sub("", line), *map(str.strip, lines[start:number])])


def _is_wrapped(line: str) -> bool:
    return line.startswith((" ", "\t")) and not _STARTS_AN_ENTRY.match(line)
