"""An ordinary project, whose developers keep skills in their agents' folders."""

from functools import cached_property
from pathlib import Path

from skillgap.layouts.agent_folders import (
    AGENT_FOLDERS,
    BARE_FOLDER,
    agent_folders_in,
    choose_destination,
    link_target,
    skills_in,
)
from skillgap.layouts.layout import FileReader, Layout, holds_a_skill
from skillgap.layouts.outline import OnDisk, Outline


class Plain(Layout):
    name = "plain"
    ledger_file = ".skillgap/ledger.json"
    log_folder = ".skillgap/logs"
    log_branch = "skillgap-log"
    security_log = ".github/skillgap-security.log"
    runs_on_a_developers_machine = True
    gap_sources = ("github-issue", "wishes")
    suggests_for_dependencies = True
    shared_with_other_installers = True
    registration_check = "Where agents find it"

    def __init__(self, root: Path, outline: Outline | None = None, package: str = "") -> None:
        """A new skill goes into `package`. `outline` decides where, if the files under `root` are not to."""
        super().__init__(root)
        self._outline, self._package = outline or OnDisk(root), package

    @cached_property
    def _destination(self) -> tuple[str, list[str]]:
        return choose_destination(self._outline, self._package)

    @property
    def skills_folder(self) -> str:
        return self._destination[0]

    def links_to(self, name: str) -> dict[str, str]:
        links = (f"{folder}/{name}" for folder in self._destination[1])
        return {link: link_target(link, self.folder_of(name)) for link in links}

    def skill_folders(self) -> list[Path]:
        here = OnDisk(self.root)
        paths = (self.root / folder / name for folder in self.agent_folders for name in skills_in(here, folder))
        return list(filter(holds_a_skill, paths))

    @property
    def agent_folders(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*AGENT_FOLDERS, *agent_folders_in(self._outline), BARE_FOLDER)))

    def switched_on(self) -> dict[str, bool]:
        return {folder.name: True for folder in self.skill_folders() if folder.is_dir()}

    def check_registration(self, name: str, before: FileReader, after: FileReader) -> str:
        links = "".join(f" and through the link {link}" for link in self.links_to(name))
        return f"in {self.skills_folder}{links}, as soon as it is merged"

    def how_to_enable(self) -> str:
        return "A skill here cannot arrive disabled: merging switches it on, for everyone who works on the project."

    def next_step(self, name: str) -> str:
        return f"read {self.folder_of(name)}/SKILL.md before you merge, since merging switches it on."

    def how_to_provide(self, secret: str, read: FileReader) -> str:
        return "Each developer who uses the skill sets it in their own environment."
