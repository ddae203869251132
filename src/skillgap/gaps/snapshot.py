"""The operator's repository as the sources see it. Each file is read once, and only if it is needed."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.plaintext import read_text, refuse_conflict_markers
from skillgap.formats.schedule import read_schedule
from skillgap.formats.settings import Settings
from skillgap.gaps.issue_index import Issue, parse_issue_index
from skillgap.gaps.page import Page
from skillgap.host.files import locate
from skillgap.model import SKILL_FILE
from skillgap.text import strip_colours

LOG_DAYS = 7


class Snapshot:
    """A file that cannot be read counts as absent, and is noted in `unreadable`."""

    def __init__(self, root: Path, today: date, settings: Settings) -> None:
        self.root = root
        self.today = today
        self.settings = settings
        self.unreadable: list[str] = []

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.unreadable.append(str(error))
        except OSError as error:
            self.unreadable.append(f"{error.filename}: {error.strerror}".removeprefix(f"{self.root}/"))

    def page(self, relative: str) -> Page | None:
        with self.noting_faults():
            path = locate(self.root, relative)
            name = path.relative_to(self.root).as_posix()
            if (text := read_text(path, name)) is not None:
                refuse_conflict_markers(text, name)
                return Page(name, _tidy(text))
        return None

    def frontmatter(self, relative: str) -> Document:
        """For files that only add detail to a signal, so a damaged one is as good as an empty one."""
        try:
            return parse_document(_tidy(read_text(locate(self.root, relative)) or ""), relative)
        except (InputError, OSError):
            return Document({}, "")

    def skill_file(self, slug: str) -> Document:
        return self.frontmatter(f"skills/{slug}/{SKILL_FILE}")

    def logs(self) -> Iterator[tuple[date, Page]]:
        """Today's log and those of the week before it, newest first."""
        for age in range(min(LOG_DAYS, (self.today - date.min).days) + 1):
            day = self.today - timedelta(days=age)
            if page := self.page(f"memory/logs/{day}.md"):
                yield day, page

    @cached_property
    def skills(self) -> frozenset[str]:
        """The folders under `skills/`, in lower case."""
        with self.noting_faults():
            if (folder := locate(self.root, "skills")).is_dir():
                return frozenset(child.name.lower() for child in folder.iterdir() if child.is_dir())
        return frozenset()

    @cached_property
    def disabled_skills(self) -> frozenset[str]:
        with self.noting_faults():
            return frozenset(name.lower() for name, on in (read_schedule(self.root) or {}).items() if not on)
        return frozenset()

    @cached_property
    def issues(self) -> tuple[Issue, ...]:
        with self.noting_faults():
            if page := self.page("memory/issues/INDEX.md"):
                return tuple(parse_issue_index(page))
        return ()


def _tidy(text: str) -> str:
    """Pasted text brings colour codes, no-break spaces and loose accents, which would hide words."""
    return unicodedata.normalize("NFC", strip_colours(text).replace("\xa0", " "))
