"""An ordinary project, whose developers keep skills in their agents' folders."""

from collections.abc import Collection, Mapping
from datetime import date
from functools import cached_property
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.aeon_fields import FieldPlace
from skillgap.formats.settings import Settings
from skillgap.layouts.agent_folders import (
    AGENT_FOLDERS,
    BARE_FOLDER,
    Destination,
    agent_folders_in,
    choose_destination,
    link_target,
    skills_in,
)
from skillgap.layouts.layout import TRUST_FILE, FileReader, holds_a_skill
from skillgap.layouts.outline import OnDisk, Outline
from skillgap.model import GapSource, LayoutName


class Plain:
    name: LayoutName = "plain"
    trust_file = TRUST_FILE
    trust_files: tuple[str, ...] = (TRUST_FILE,)
    ledger_file = ".skillgap/ledger.json"
    log_branch: str | None = "skillgap-log"
    security_log = ".github/skillgap-security.log"
    files_that_name_secrets: tuple[str, ...] = ()
    allowed_programs_file: str | None = None
    runs_on_a_developers_machine = True
    memory_folder: str | None = None
    gap_sources: tuple[GapSource, ...] = ("github-issue", "wishes")
    suggests_for_dependencies = True
    upstream: str | None = None
    arrives_disabled = False
    shared_with_other_installers = True
    registration_check = "Where agents find it"

    def __init__(self, root: Path, outline: Outline | None = None, package: str = "") -> None:
        """A new skill goes into `package`. `outline` decides where, if the files under `root` are not to."""
        self.root, self._package = root, package
        self._outline = outline or OnDisk(root)

    @cached_property
    def _destination(self) -> Destination:
        return choose_destination(self._outline, self._package)

    @property
    def skills_folder(self) -> str:
        return self._destination.folder

    def in_copy(self, root: Path) -> "Plain":
        copy = Plain(root)
        copy._destination = self._destination
        return copy

    def log_file(self, day: date) -> str:
        return f".skillgap/logs/{day}.md"

    def folder_of(self, name: str) -> str:
        return f"{self.skills_folder}/{name}"

    def links_to(self, name: str) -> dict[str, str]:
        links = (f"{folder}/{name}" for folder in self._destination.linked_from)
        return {link: link_target(link, self.folder_of(name)) for link in links}

    def skill_folders(self) -> list[Path]:
        here = OnDisk(self.root)
        paths = (self.root / folder / name for folder in self.agent_folders for name in skills_in(here, folder))
        return [path for path in paths if path.is_symlink() or holds_a_skill(path)]

    @property
    def agent_folders(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*AGENT_FOLDERS, *agent_folders_in(self._outline), BARE_FOLDER)))

    def switched_on(self) -> dict[str, bool]:
        return {folder.name: True for folder in self.skill_folders() if folder.is_dir()}

    def started_by_others(self) -> set[str]:
        return set()

    def switching_on(self, name: str) -> tuple[str, int | None, str]:
        raise InputError(f"{name} needs no switching on: a skill in an agent's folder is live")

    def registration_paths(self, name: str) -> tuple[str, ...]:
        return tuple(self.links_to(name))

    def registration(self, is_job: Mapping[str, bool], read: FileReader) -> dict[str, bytes]:
        return {}

    def unregistration(self, names: Collection[str], read: FileReader) -> dict[str, bytes]:
        return {}

    def check_registration(self, name: str, before: FileReader, after: FileReader) -> str:
        links = "".join(f" and through the link {link}" for link in self.links_to(name))
        return f"in {self.skills_folder}{links}, as soon as it is merged"

    def place_of_requires(self, read: FileReader) -> FieldPlace | None:
        return None

    def how_to_enable(self) -> str:
        return "A skill here cannot arrive disabled: merging switches it on, for everyone who works on the project."

    def next_step(self, name: str) -> str:
        return f"read {self.folder_of(name)}/SKILL.md before you merge, since merging switches it on."

    def how_to_provide(self, secret: str, read: FileReader) -> str:
        return "Each developer who uses the skill sets it in their own environment."

    def chores(self, settings: Settings) -> list[tuple[str, str]]:
        return []
