"""The skills that the operator already has."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.lock import read_lock
from skillgap.formats.markdown import keywords_of
from skillgap.formats.plaintext import read_text
from skillgap.host.files import locate
from skillgap.layouts.layout import Layout
from skillgap.layouts.places import package_of
from skillgap.model.skills import SKILL_FILE, Origin, Skill, SkillFile

_AGENTS_NAME = re.compile(r"(?=.{1,64}\Z)(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*")
_YAML_WORDS = ("true", "false", "yes", "no", "on", "off", "null")
HERE = Origin("this repository")


@dataclass(frozen=True)
class OwnSkill:
    skill: Skill
    text: str
    """Its whole SKILL.md."""

    @property
    def name(self) -> str:
        return self.skill.name

    @property
    def files(self) -> tuple[SkillFile, ...]:
        return (SkillFile(SKILL_FILE, self.text.encode(errors="replace")),)


@dataclass(frozen=True)
class Installed:
    names: frozenset[str] = frozenset()
    skills: tuple[OwnSkill, ...] = ()
    """Those that can be read."""

    def __contains__(self, name: str) -> bool:
        return _key(name) in self.names

    def has(self, skill: Skill) -> bool:
        return skill.name in self or skill.title in self

    def called(self, name: str | None) -> OwnSkill | None:
        return next((own for own in self.skills if name and _key(own.name) == _key(name)), None)


def read_installed(layout: Layout) -> Installed:
    """Every name that is taken: folders, frontmatter names and lock entries."""
    folders, skills = layout.skill_folders(), {}
    for folder in folders:
        # A skill whose file is broken is still guarded by its folder's name.
        with suppress(InputError):
            if text := read_text(file := locate(folder, SKILL_FILE)):
                document, path = parse_document(text, folder.name), file.relative_to(layout.root).as_posix()
                title, description = document.text("name"), document.text("description")
                skill = Skill(folder.name, title, description, HERE, path, folder.name, keywords_of(document.body))
                skills[folder.name] = OwnSkill(skill, text)
    names: Iterable[str] = (
        *(entry.skill_name for entry in read_lock(layout.root) if not package_of(entry.folder or "")),
        *(folder.name for folder in folders),
        *(own.skill.title for own in skills.values()),
    )
    return Installed(frozenset(_key(name) for name in names if name), tuple(skills.values()))


def as_installed_in(layout: Layout, skill: Skill) -> Skill:
    """Coding agents want a skill's folder to be called as its `name` says. Aeon goes by the folder alone."""
    is_usable = layout.name == "plain" and _AGENTS_NAME.fullmatch(skill.title) and skill.title not in _YAML_WORDS
    return replace(skill, name=skill.title) if is_usable else skill


def _key(name: str) -> str:
    return re.sub(r"[\s.]+", "-", name.strip().casefold())
