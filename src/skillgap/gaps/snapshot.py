"""The operator's repository as the sources see it. Each file is read once, and only if it is needed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cache, cached_property, lru_cache
from glob import escape
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.markdown import Block, read_outline
from skillgap.formats.plaintext import read_text, refuse_conflict_markers
from skillgap.formats.settings import Settings
from skillgap.gaps.memory import (
    ISSUE_ID,
    Issue,
    LogBlock,
    Page,
    RunRecord,
    parse_issue_index,
    parse_log,
    parse_run_records,
)
from skillgap.gaps.namer import Namer
from skillgap.host.files import locate
from skillgap.layouts import layout_of
from skillgap.model.skills import SKILL_FILE
from skillgap.skill.secrets import secrets_in
from skillgap.text import strip_colours

LOG_DAYS = 7
MAX_PAGE_LINES = 100_000
_MOST_SCRIPTS = 20


class Snapshot:
    """A file that cannot be read counts as absent, and is noted in `unreadable`."""

    def __init__(self, root: Path, today: date, settings: Settings) -> None:
        self.root = root
        self.today = today
        self.settings = settings
        self.layout = layout_of(root, settings)
        self.unreadable: list[str] = []
        self.not_asked: list[str] = []
        self.skill_text, self.keys_of = cache(self._skill_text), cache(self._keys_of)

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
                # The Markdown parser takes over a kilobyte for each line.
                if text.count("\n") > MAX_PAGE_LINES and name.endswith(".md"):
                    raise InputError(f"{name}: longer than the limit of {MAX_PAGE_LINES:,} lines. Move old notes out.")
                return Page(name, _tidy(text))
        return None

    def _memory_page(self, name: str) -> Page | None:
        return self.page(f"{self.layout.memory_folder}/{name}") if self.layout.memory_folder else None

    def skill_file(self, slug: str) -> Document:
        return _document(self.skill_text(slug))

    def job_of(self, slug: str) -> str | None:
        return self.namer.name_skill(slug, self.skill_file(slug).text("description"))

    def _skill_text(self, slug: str) -> str:
        """The SKILL.md of an installed skill. Empty for any other name."""
        return self._detail(f"{self.layout.skills_folder}/{slug}/{SKILL_FILE}") if slug in self.skills else ""

    def _keys_of(self, slug: str) -> dict[str, str]:
        """The secrets that a skill, its own scripts and those that fetch for it name, each with the lines that do."""
        text = self.skill_text(slug)
        scripts = [path for path in self.root.glob(f"{self.layout.skills_folder}/{escape(slug)}/**/*.*") if text]
        texts = [text, *(self._detail(path) for path in sorted(scripts)[:_MOST_SCRIPTS] if path.suffix != ".md")]
        for path in sorted(self.root.glob("scripts/*fetch*"))[:_MOST_SCRIPTS] if text else ():
            script = self._detail(path)
            if path.name in text or re.search(rf"(?<![\w-]){re.escape(slug)}(?![\w-])", script):
                # A script that is named after one service may fetch from others for other skills.
                lines = script.split("\n")
                own = [line for line in lines if f"{path.stem.rpartition('-')[2].upper()}_" in line]
                texts += own if secrets_in(" ".join(own)) else lines
        keys: dict[str, str] = defaultdict(str)
        for line in "\n".join(texts).split("\n"):
            for key in secrets_in(line):
                keys[key] += f"{line}\n"
        return keys

    def issue_file(self, identifier: str) -> Document:
        file = f"{self.layout.memory_folder}/issues/{identifier}.md"
        return _document(self._detail(file) if ISSUE_ID.fullmatch(identifier) else "")

    def _detail(self, file: str | Path) -> str:
        """For files that only add detail to a signal, so a damaged one is as good as an empty one."""
        try:
            relative = file.relative_to(self.root).as_posix() if isinstance(file, Path) else file
            return _tidy(read_text(locate(self.root, relative)) or "")
        except (InputError, OSError):
            return ""

    @cached_property
    def log_blocks(self) -> list[LogBlock]:
        """Those of today and the week before it, oldest first."""
        blocks: list[LogBlock] = []
        if not self.layout.memory_folder:
            return blocks
        for age in reversed(range(min(LOG_DAYS, (self.today - date.min).days) + 1)):
            day = self.today - timedelta(days=age)
            if page := self.page(self.layout.log_file(day)):
                blocks += parse_log(page, day, self.skills)
        return blocks

    @cached_property
    def notes_page(self) -> Page:
        return self._memory_page("MEMORY.md") or Page("", "")

    @cached_property
    def outline(self) -> list[Block]:
        return read_outline(self.notes_page.text)

    @cached_property
    def notes(self) -> list[Block]:
        return [block for block in self.outline if block.kind != "heading"]

    @cached_property
    def namer(self) -> Namer:
        return Namer(self.settings, self.skills, self.is_idle)

    @cached_property
    def run_records(self) -> list[RunRecord]:
        with self.noting_faults():
            if page := self._memory_page("cron-state.json"):
                return parse_run_records(page)
        return []

    @cached_property
    def skills_that_ran(self) -> frozenset[str]:
        return frozenset(record.name for record in self.run_records if record.runs)

    @cached_property
    def skills(self) -> frozenset[str]:
        """The folders of the installed skills, in lower case."""
        with self.noting_faults():
            folder = locate(self.root, self.layout.skills_folder)
            children = {*(folder.iterdir() if folder.is_dir() else ()), *self.layout.skill_folders()}
            return frozenset(child.name.lower() for child in children if child.is_dir())
        return frozenset()

    @cached_property
    def schedule(self) -> dict[str, bool]:
        """Whether each scheduled skill is switched on."""
        with self.noting_faults():
            return {name.lower(): on for name, on in self.layout.switched_on().items()}
        return {}

    def is_switched_on(self, skill: str) -> bool:
        return self.schedule.get(skill, False)

    def is_idle(self, skill: str) -> bool:
        """Whether it is switched off and has never been run by hand. Without a schedule no skill is."""
        return bool(self.schedule) and not self.is_switched_on(skill) and skill not in self.skills_that_ran

    @cached_property
    def issues(self) -> tuple[Issue, ...]:
        with self.noting_faults():
            if page := self._memory_page("issues/INDEX.md"):
                return tuple(parse_issue_index(page))
        return ()

    @cached_property
    def github_name(self) -> str | None:
        from skillgap.host.git import Git

        git = Git(self.root)
        remote = git.main_remote() if (self.root / ".git").exists() else None
        return git.github_name(remote) if remote else None


@lru_cache(maxsize=64)
def _document(text: str) -> Document:
    try:
        return parse_document(text, "")
    except InputError:
        return Document({}, "")


def _tidy(text: str) -> str:
    """Pasted text brings colour codes, no-break spaces and loose accents, which would hide words."""
    return unicodedata.normalize("NFC", strip_colours(text).replace("\xa0", " "))
