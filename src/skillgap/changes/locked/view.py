"""The operator's repository, as it is on disk or at a commit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from skillgap.changes.edits import Files
from skillgap.errors import InputError
from skillgap.host.git import Git
from skillgap.layouts.layout import FileReader, Layout, reader_of
from skillgap.model import SKILL_FILE
from skillgap.sources.bundle import read_every_file, read_skill_folder
from skillgap.sources.git_tree import GitTree
from skillgap.sources.skill_folder import is_skill_file

_LITTER = frozenset({"__pycache__", ".DS_Store"})


@dataclass(frozen=True)
class View:
    layout: Layout
    read: FileReader
    folders: Mapping[str, tuple[str, ...]]
    """By the skill's name: each copy of it. A link is no copy, and stands for the folder that it leads to."""
    files_in: Callable[[str], Files]
    """Every file of one such folder. It is read once."""


def is_litter(path: str) -> bool:
    """Programs leave these behind. They are no edit, and are never touched."""
    return not _LITTER.isdisjoint(path.split("/"))


def holds_only_litter(folder: Path) -> bool:
    return all(is_litter(path.relative_to(folder).as_posix()) for path in folder.rglob("*") if not path.is_dir())


def view_of_files(layout: Layout) -> View:
    folders: dict[str, tuple[str, ...]] = {}
    for folder in filter(Path.is_dir, layout.skill_folders()):
        folders[folder.name] = tuple(dict.fromkeys((*folders.get(folder.name, ()), _real_path(layout, folder))))
    return View(layout, reader_of(layout.root), folders, cache(lambda folder: read_skill_folder(layout.root / folder)))


def _real_path(layout: Layout, folder: Path) -> str:
    real, root = folder.resolve(), layout.root.resolve()
    return (real.relative_to(root) if real.is_relative_to(root) else folder.relative_to(layout.root)).as_posix()


def view_of_commit(layout: Layout, git: Git, commit: str) -> View:
    tree = GitTree(git, commit)
    parents = {layout.skills_folder, *(f.parent.relative_to(layout.root).as_posix() for f in layout.skill_folders())}
    folders: dict[str, tuple[str, ...]] = {}
    for parent in filter(None, map(tree.resolve, sorted(parents))):
        for name in dict.fromkeys(path[len(parent) + 1 :].partition("/")[0] for path in tree.under(parent)):
            if (real := tree.resolve(f"{parent}/{name}")) and real not in tree.entries:
                folders[name] = tuple(dict.fromkeys((*folders.get(name, ()), real)))

    def files_in(folder: str) -> Files:
        main_files = (path for path in tree.under(folder) if is_skill_file(path) and path.rpartition("/")[0] == folder)
        if not (main_file := min(main_files, default=None)):
            raise InputError(f"{folder} has no {SKILL_FILE}")
        return read_every_file(tree, main_file)

    return View(layout, partial(git.file_at, commit), folders, cache(files_in))
