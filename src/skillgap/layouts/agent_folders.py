"""The folders from which agents load a project's skills, and which of them a new skill goes into."""

import posixpath
from dataclasses import dataclass

from skillgap.errors import InputError
from skillgap.layouts.outline import Outline
from skillgap.model import SKILL_FILE

# Every agent but Claude Code reads the first, so the two together reach them all.
SHARED_FOLDER = ".agents/skills"
CLAUDE_FOLDER = ".claude/skills"
AGENT_FOLDERS = (
    SHARED_FOLDER,
    CLAUDE_FOLDER,
    ".github/skills",
    ".cursor/skills",
    ".codex/skills",
    ".gemini/skills",
    ".opencode/skills",
    ".hermes/skills",
)
BARE_FOLDER = "skills"
"""OpenClaw loads from it. In other projects it holds their source code, or the skills that they publish."""
_PUBLISHES = ".claude-plugin"
_SIGNS_OF_OPENCLAW = frozenset({"soul.md", ".openclaw", "openclaw.json", ".clawhub", ".clawdhub"})


@dataclass(frozen=True)
class Destination:
    folder: str
    linked_from: str | None = None
    """The folder that gets a link to each new skill."""


def skills_in(outline: Outline, folder: str) -> list[str]:
    """The names in one of the folders, also those of links that lead nowhere."""
    real = outline.real(folder)
    names = [name for name in outline.names_in(real) if not name.startswith(".")] if real else []
    if folder != BARE_FOLDER:
        return names
    if _PUBLISHES in outline.names_in(""):
        return []
    return [name for name in names if (path := outline.real(f"{real}/{name}")) and _has_skill_file(outline, path)]


def folders_only_for_agents(outline: Outline) -> set[str]:
    """The agents' own folders, and whatever they are links to."""
    is_openclaws = not _SIGNS_OF_OPENCLAW.isdisjoint(map(str.lower, outline.names_in("")))
    return {outline.real(folder) or folder for folder in (*AGENT_FOLDERS, *([BARE_FOLDER] if is_openclaws else []))}


def choose_destination(outline: Outline) -> Destination:
    used = _folders_in_use(outline)
    if len(used) == 1:
        return Destination(*used)
    shared, claude = outline.real(SHARED_FOLDER), outline.real(CLAUDE_FOLDER)
    if not shared:
        raise InputError(f"{SHARED_FOLDER} is a link that leads out of the repository, so no skill can go there")
    return Destination(shared, claude if claude != shared else None)


def _folders_in_use(outline: Outline) -> set[str]:
    """A folder that is a link to another is that one. A link to a single skill puts both folders to use."""
    used: set[str | None] = set()
    for folder in (*AGENT_FOLDERS, BARE_FOLDER):
        if names := skills_in(outline, folder):
            targets = filter(None, (outline.real(f"{folder}/{name}") for name in names))
            used |= {outline.real(folder), *map(posixpath.dirname, targets)}
    # A folder that holds only a `.gitkeep` was made to be used.
    prepared = (real for real in map(outline.real, AGENT_FOLDERS) if real and ".gitkeep" in outline.names_in(real))
    return set(filter(None, used)) or set(prepared)


def _has_skill_file(outline: Outline, folder: str) -> bool:
    return SKILL_FILE.lower() in map(str.lower, outline.names_in(folder))
