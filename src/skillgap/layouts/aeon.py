"""A fork of Aeon: skills in `skills/`, a schedule in `aeon.yml`, and the agent's notes in `memory/`."""

from datetime import date
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.schedule import (
    SCHEDULE_FILE,
    adds_only_disabled_entry,
    disabled_entry,
    read_schedule,
    with_disabled_entry,
)
from skillgap.layouts.layout import FileReader
from skillgap.model import GapSource


class Aeon:
    skills_folder = "skills"
    trust_file = "skills/security/trusted-sources.txt"
    ledger_file = "memory/search-skill.json"
    security_log = "memory/logs/security.log"
    files_that_name_secrets: tuple[str, ...] = (SCHEDULE_FILE, ".github/workflows/aeon.yml")
    allowed_programs_file: str | None = "scripts/skill_mode.sh"
    runs_on_a_developers_machine = False
    notes_file = "memory/MEMORY.md"
    run_records_file = "memory/cron-state.json"
    issues_folder = "memory/issues"
    gap_sources: tuple[GapSource, ...] = ("cron-state", "issues", "priorities", "logs")

    def __init__(self, root: Path) -> None:
        self.root = root

    def log_file(self, day: date) -> str:
        return f"memory/logs/{day}.md"

    def skill_folders(self) -> list[Path]:
        # The trust list lives among the skills, so no import may take that folder even before it exists.
        return sorted({*(self.root / self.skills_folder).glob("*"), (self.root / self.trust_file).parent})

    def switched_on(self) -> dict[str, bool]:
        return read_schedule(self.root) or {}

    def registration(self, name: str, read: FileReader) -> dict[str, bytes]:
        return {SCHEDULE_FILE: with_disabled_entry(read(SCHEDULE_FILE), name)}

    def check_registration(self, name: str, before: FileReader, after: FileReader) -> tuple[str, ...]:
        if not adds_only_disabled_entry(before(SCHEDULE_FILE), after(SCHEDULE_FILE) or b"", name):
            raise InputError(f"{SCHEDULE_FILE} must gain this line and change no other: {disabled_entry(name)}")
        return (SCHEDULE_FILE,)
