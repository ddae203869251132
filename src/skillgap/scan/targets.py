"""What a path on the command line stands for."""

import os
from dataclasses import dataclass
from pathlib import Path

from skillgap.errors import InputError
from skillgap.host.files import locate, read_bytes
from skillgap.layouts.layout import Layout
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.sources.bundle import read_skill_folder
from skillgap.sources.skill_folder import is_skill_file
from skillgap.sources.tree import MAX_FILE_SIZE, FolderTree


@dataclass(frozen=True)
class Target:
    path: Path
    """A SKILL.md, which stands for its whole folder, or any other single file."""

    @property
    def name(self) -> str:
        return self.path.parent.resolve().name

    def read(self) -> tuple[SkillFile, ...]:
        if is_skill_file(self.path.name) and os.path.lexists(self.path):
            return read_skill_folder(self.path.parent)
        data = read_bytes(self.path, MAX_FILE_SIZE)
        if data is None:
            raise InputError(f"{self.path}: no such file or folder")
        return (SkillFile(self.path.name, data),)

    def path_of(self, file: str) -> Path:
        """Where a file that a finding names is on disk. A file in an archive is at the archive."""
        if file == SKILL_FILE:
            return self.path
        path = self.path.parent / file
        return path if path.exists() else self.path.parent / file.partition("!")[0]


def targets_at(path: Path) -> list[Target]:
    """A file is one target. A folder is a skill, or else stands for all the skills below it."""
    if not path.is_dir():
        return [Target(path)]
    found = sorted(entry for entry in FolderTree(path).entries if is_skill_file(entry))
    if not found:
        raise InputError(f"{path}: no {SKILL_FILE} in or below this folder. Name its files to scan them.")
    own = [entry for entry in found if "/" not in entry]
    if own:
        return [Target(path / own[0])]
    return list(dict.fromkeys(Target(_real_file(path, path / entry)) for entry in found))


def _real_file(root: Path, skill_file: Path) -> Path:
    """Catalogs offer a skill to other agents through a folder that holds nothing but a link to it."""
    real, real_root = Path(os.path.realpath(skill_file)), root.resolve()
    is_only_a_link = skill_file.is_symlink() and len(list(skill_file.parent.iterdir())) == 1
    is_in_reach = is_only_a_link and real.is_file() and real.is_relative_to(real_root)
    return root / real.relative_to(real_root) if is_in_reach else skill_file


def installed_skills(layout: Layout) -> list[Path]:
    """A skill that several agents' folders link to is listed once."""
    found: dict[Path, Path] = {}
    for folder in layout.agent_folders:
        for path in sorted(path for path in locate(layout.root, folder).glob("*/*") if is_skill_file(path.name)):
            found.setdefault(path.parent.resolve() / path.name, path)
    return [path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path for path in found.values()]
