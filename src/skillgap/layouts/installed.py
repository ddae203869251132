"""The skills that the operator already has."""

import re
from contextlib import suppress
from dataclasses import dataclass

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.lock import read_lock
from skillgap.formats.plaintext import read_text
from skillgap.host.files import locate
from skillgap.layouts.layout import Layout
from skillgap.model import SKILL_FILE, Skill


@dataclass(frozen=True)
class Installed:
    names: frozenset[str] = frozenset()

    def __contains__(self, name: str) -> bool:
        return _key(name) in self.names

    def has(self, skill: Skill) -> bool:
        return skill.name in self or skill.title in self


def read_installed(layout: Layout) -> Installed:
    """Every name that is taken: folders, frontmatter names and lock entries."""
    names = {entry.skill_name for entry in read_lock(layout.root)}
    for folder in layout.skill_folders():
        names.add(folder.name)
        # A skill whose file is broken is still guarded by its folder's name.
        with suppress(InputError):
            names.add(parse_document(read_text(locate(folder, SKILL_FILE)) or "", folder.name).text("name"))
    return Installed(frozenset(_key(name) for name in names if name))


def _key(name: str) -> str:
    return re.sub(r"[\s.]+", "-", name.strip().casefold())
