"""The skills that the operator already has."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.lock import read_lock
from skillgap.formats.plaintext import read_text
from skillgap.host.files import locate
from skillgap.model import SKILL_FILE, Skill

SKILLS_FOLDER = "skills"


@dataclass(frozen=True)
class Installed:
    names: frozenset[str] = frozenset()

    def __contains__(self, name: str) -> bool:
        return _key(name) in self.names

    def has(self, skill: Skill) -> bool:
        return skill.name in self or skill.title in self


def read_installed(root: Path) -> Installed:
    """Every name in `skills/` and skills.lock: folders, frontmatter names and entries."""
    names = {entry.skill_name for entry in read_lock(root)}
    for folder in (root / SKILLS_FOLDER).glob("*"):
        names.add(folder.name)
        # A skill whose file is broken is still guarded by its folder's name.
        with suppress(InputError):
            names.add(parse_document(read_text(locate(folder, SKILL_FILE)) or "", folder.name).text("name"))
    # The trust list lives in skills/security, so no import may take that folder.
    return Installed(frozenset(_key(name) for name in (*names, "security") if name))


def _key(name: str) -> str:
    return re.sub(r"[\s.]+", "-", name.strip().casefold())
