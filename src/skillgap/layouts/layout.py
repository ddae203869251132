"""What the rest of skillgap may ask about a kind of repository."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Protocol

from skillgap.formats.plaintext import read_text
from skillgap.formats.trust import TrustList, parse_trust_list
from skillgap.model import GapSource

FileReader = Callable[[str], bytes | None]
"""A file's bytes by its path in the repository, in a folder or at a commit. None if it is absent."""


class Layout(Protocol):
    """Paths given as text are relative to `root`."""

    root: Path
    skills_folder: str
    """Where a new skill goes."""
    trust_file: str
    ledger_file: str
    security_log: str
    files_that_name_secrets: tuple[str, ...]
    """The secrets that these name are assumed to be set."""
    allowed_programs_file: str | None
    """Where it exists, a skill may call only the programs that it lists."""
    runs_on_a_developers_machine: bool
    """If so, a skill's needs are listed and never drop it."""
    notes_file: str
    """The agent's long-term notes, with its priorities."""
    run_records_file: str
    issues_folder: str
    gap_sources: tuple[GapSource, ...]
    """In the order in which their gaps are taken."""

    def log_file(self, day: date) -> str: ...

    def skill_folders(self) -> list[Path]:
        """Every folder whose name a new skill may not take."""

    def switched_on(self) -> dict[str, bool]:
        """By the skill's name. A skill that is not listed does not run."""

    def registration(self, name: str, read: FileReader) -> dict[str, bytes]:
        """The new content of each file, other than the lock, that must name a new skill."""

    def check_registration(self, name: str, before: FileReader, after: FileReader) -> tuple[str, ...]:
        """The files that register the skill. An InputError if they changed in any other way."""


def read_trust_list(layout: Layout) -> TrustList:
    return parse_trust_list(read_text(layout.root / layout.trust_file, layout.trust_file) or "", layout.trust_file)
