"""An ordinary project: the folders from which its developers' agents load skills, and which one takes a new skill."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skillgap.errors import InputError
from skillgap.layouts.layout import FileReader, Layout, holds_a_skill
from skillgap.layouts.outline import OnDisk, Outline
from skillgap.model.skills import SKILL_FILE

# Every well-known agent but Claude Code reads the first, so the two together reach them all.
SHARED_FOLDER = ".agents/skills"
CLAUDE_FOLDER = ".claude/skills"
BARE_FOLDER = "skills"
"""OpenClaw loads from it. In other projects it holds their source code, or the skills that they publish."""
CLAUDE_CODE = "Claude Code"
_PUBLISHES = ".claude-plugin"


class Destination(NamedTuple):
    folder: str
    linked_from: list[str]
    """A folder for each agent that would not see a skill there."""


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
    def _destination(self) -> Destination:
        return choose_destination(self._outline, self._package)

    @property
    def skills_folder(self) -> str:
        return self._destination.folder

    def links_to(self, name: str) -> dict[str, str]:
        links = (f"{folder}/{name}" for folder in self._destination.linked_from)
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

    def how_to_provide(self, secret: str) -> str:
        return "Each developer who uses the skill sets it in their own environment."


@dataclass(frozen=True)
class _Agent:
    folders: tuple[str, ...]
    """The first is where it gets a link."""
    signs: tuple[str, ...] = ()
    """Names in the root, in lower case, that show that the project uses it."""


_AGENTS = {
    CLAUDE_CODE: _Agent((CLAUDE_FOLDER,), (".claude", "claude.md")),
    "Codex": _Agent((SHARED_FOLDER, ".codex/skills"), (".codex",)),
    "Copilot": _Agent((SHARED_FOLDER, CLAUDE_FOLDER, ".github/skills")),
    "Cursor": _Agent((SHARED_FOLDER, CLAUDE_FOLDER, ".cursor/skills"), (".cursor",)),
    "Gemini CLI": _Agent((SHARED_FOLDER, ".gemini/skills"), (".gemini", "gemini.md")),
    "Opencode": _Agent((SHARED_FOLDER, CLAUDE_FOLDER, ".opencode/skills"), (".opencode", "opencode.json")),
    "Hermes": _Agent((SHARED_FOLDER, ".hermes/skills"), (".hermes",)),
    "OpenClaw": _Agent(
        (SHARED_FOLDER, BARE_FOLDER), ("soul.md", ".openclaw", "openclaw.json", ".clawhub", ".clawdhub")
    ),
}
AGENT_FOLDERS = tuple(
    dict.fromkeys([SHARED_FOLDER, *(f for agent in _AGENTS.values() for f in agent.folders if f != BARE_FOLDER)])
)


def agent_folders_in(outline: Outline, package: str = "") -> list[str]:
    """Relative to the package, the well-known ones first. Dozens of other agents each read their own `.NAME/skills`."""
    names = outline.names_in(package)
    hidden = (name for name in names if name.startswith(".") and name not in (".git", _PUBLISHES))
    found = [f"{n}/skills" for n in hidden if "skills" in _names_behind(outline, posixpath.join(package, n))]
    known = [folder for folder in AGENT_FOLDERS if folder in found]
    return list(dict.fromkeys([*known, *found, *([BARE_FOLDER] if _uses(_AGENTS["OpenClaw"], names) else [])]))


def agents_reading(folder: str) -> list[str]:
    known = [name for name, agent in _AGENTS.items() if folder in agent.folders]
    return known or [posixpath.dirname(folder).lstrip(".").capitalize()]


def agents_in_use(outline: Outline, package: str = "") -> dict[str, str]:
    """Each agent that the project shows signs of, with the folder in which it would get a link."""
    names = outline.names_in(package)
    others = (folder for folder in agent_folders_in(outline, package) if folder not in (*AGENT_FOLDERS, BARE_FOLDER))
    return {name: agent.folders[0] for name, agent in _AGENTS.items() if _uses(agent, names)} | {
        agents_reading(folder)[0]: folder for folder in others
    }


def _uses(agent: _Agent, names: Iterable[str]) -> bool:
    return any(name.lower() in agent.signs for name in names)


def skills_in(outline: Outline, folder: str) -> list[str]:
    """The names in one of the folders, also those of links that lead nowhere."""
    names = [name for name in _names_behind(outline, folder) if not name.startswith(".")]
    if folder != BARE_FOLDER:
        return names
    if _PUBLISHES in outline.names_in(""):
        return []
    return [name for name in names if main_file_in(outline, f"{folder}/{name}")]


def main_file_in(outline: Outline, folder: str) -> str | None:
    """SKILL.md, as this folder spells it."""
    return next((name for name in _names_behind(outline, folder) if name.lower() == SKILL_FILE.lower()), None)


def _names_behind(outline: Outline, path: str) -> list[str]:
    real = outline.real(path)
    return outline.names_in(real) if real else []


def choose_destination(outline: Outline, package: str) -> Destination:
    """The one folder in use, or else the shared one."""

    def real(folder: str) -> str | None:
        return outline.real(posixpath.join(package, folder))

    used, agents = _folders_in_use(outline, package), agents_in_use(outline, package)
    if len(used) != 1:
        agents[CLAUDE_CODE] = CLAUDE_FOLDER
    if not (home := min(used) if len(used) == 1 else real(SHARED_FOLDER)):
        raise InputError(f"{SHARED_FOLDER} is a link that leads out of the repository, so no skill can go there")
    folders, linked = [*AGENT_FOLDERS, BARE_FOLDER, *agents.values()], list[str]()
    for agent, folder in agents.items():
        sees_it = any(real(each) in (home, *linked) and agent in agents_reading(each) for each in folders)
        if not sees_it and (link_folder := real(folder)):
            linked.append(link_folder)
    return Destination(home, linked)


def link_target(link: str, folder: str) -> str:
    return posixpath.relpath(f"/{folder}", f"/{posixpath.dirname(link)}")


def _folders_in_use(outline: Outline, package: str) -> set[str]:
    """A folder that is a link to another is that one. A link to a single skill puts both folders to use."""
    folders = [posixpath.join(package, folder) for folder in agent_folders_in(outline, package)]
    used: set[str | None] = set()
    for folder in (*folders, *([] if package else [BARE_FOLDER])):
        if names := skills_in(outline, folder):
            targets = filter(None, (outline.real(f"{folder}/{name}") for name in names))
            used |= {outline.real(folder), *map(posixpath.dirname, targets)}
    # A folder that holds only a `.gitkeep` was made to be used.
    prepared = (outline.real(folder) for folder in folders if ".gitkeep" in _names_behind(outline, folder))
    return set(filter(None, used)) or set(filter(None, prepared))
