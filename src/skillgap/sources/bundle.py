"""The files of one skill, read within limits."""

import posixpath
from collections.abc import Callable
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.plaintext import decode
from skillgap.host.files import MEGABYTE
from skillgap.model import SKILL_FILE, SkillFile
from skillgap.sources.folder import FolderTree
from skillgap.sources.tree import Tree

MAX_SKILL_FILE_SIZE = MEGABYTE
MAX_FILE_SIZE = 10 * MEGABYTE
MAX_SKILL_SIZE = 50 * MEGABYTE
MAX_FILES = 2000


def is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() == SKILL_FILE.lower()


def bundle_paths(tree: Tree, skill_path: str) -> dict[str, str]:
    """Each entry of the skill's folder: its name in the skill, and its path in the tree."""
    folder = posixpath.dirname(skill_path)
    prefix = f"{folder}/" if folder else ""
    paths = sorted(path for path in tree.entries if path.startswith(prefix))
    if len(paths) > MAX_FILES:
        raise InputError(f"{skill_path}: the skill has {len(paths):,} files, more than the limit of {MAX_FILES:,}")
    names = {SKILL_FILE if path == skill_path else path.removeprefix(prefix): path for path in paths}
    if len({name.lower() for name in names}) < len(paths):
        raise InputError(f"{skill_path}: the skill has files whose names differ only in letter case")
    for name in names:
        if not name.isprintable() or "\\" in name or {"", ".", "..", ".git"} & set(name.lower().split("/")):
            raise InputError(f"{skill_path}: the skill has a file with an unsafe name, {name!r}")
    return names


def read_bundle(tree: Tree, skill_path: str, wanted: Callable[[str], bool] | None = None) -> tuple[SkillFile, ...]:
    """The skill whose main file is `skill_path`: every file, or those whose name is `wanted`. Links become files."""
    paths = {
        name: tree.resolve(path) for name, path in bundle_paths(tree, skill_path).items() if not wanted or wanted(name)
    }
    sizes = tree.sizes(paths.values())
    for name, path in paths.items():
        limit = MAX_SKILL_FILE_SIZE if name == SKILL_FILE else MAX_FILE_SIZE
        if sizes[path] > limit:
            raise InputError(f"{path}: larger than the limit of {limit // MEGABYTE} MB")
    if sum(sizes[path] for path in paths.values()) > MAX_SKILL_SIZE:
        raise InputError(f"{skill_path}: the skill is larger than the limit of {MAX_SKILL_SIZE // MEGABYTE} MB")
    contents = tree.read(paths.values())
    return tuple(SkillFile(name, contents[path], tree.is_executable(path)) for name, path in paths.items())


def main_document(files: tuple[SkillFile, ...], label: str = SKILL_FILE) -> Document:
    return parse_document(decode(next(file.data for file in files if file.path == SKILL_FILE)), label)


def read_skill_folder(folder: Path) -> tuple[SkillFile, ...]:
    """Every file of a skill on disk."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    tree = FolderTree(folder)
    main_file = min((path for path in tree.entries if "/" not in path and is_skill_file(path)), default=None)
    if main_file is None:
        raise InputError(f"{folder}: no {SKILL_FILE} in this folder")
    try:
        return read_bundle(tree, main_file)
    except InputError as error:
        raise InputError(f"{folder}/{error}") from error
