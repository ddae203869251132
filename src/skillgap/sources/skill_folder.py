"""Which entries of a source make up a skill, and which are left out. No file's content is read here."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from skillgap.errors import InputError
from skillgap.host.files import MAX_LINK_HOPS
from skillgap.model.skills import SKILL_FILE
from skillgap.sources.tree import MAX_FILES, Kind, Tree

STEERS_GIT = "it would change how git shows or stores files"
BAD_LINK = "a link that leads nowhere, out of the source or in a circle"
SPECIAL = f"a {Kind.SPECIAL.value}, which cannot be copied"

# Windows also knows these files by short names, and ignores dots and spaces at the end of a name.
_GIT_FILE = re.compile(
    r"(?:\.(?:git(?:attributes|ignore|modules|config|-blame-ignore-revs)?|lfsconfig|mailmap)"
    r"|(?:git|gitatt|gitign|gitmod|lfscon|mailma|gi7d29|gi250a|gi7eba)~\d)[. ]*(?::.*)?",
    re.IGNORECASE,
)
_LONGEST_NAME = 200
_LONGEST_PATH = 1000


@dataclass(frozen=True)
class SkillFolder:
    """All are by the name that an entry has within the skill."""

    paths: dict[str, str]
    """Where the content of each file is in the tree."""
    left_out: dict[str, str]
    """The reason for each entry that is not copied."""
    ignore_files: dict[str, str]
    """Where each `.gitignore` among those is in the tree."""


def is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() == SKILL_FILE.lower()


def ignore_files_above(tree: Tree, skill_path: str) -> list[str]:
    folder = posixpath.dirname(skill_path)
    above = ["", *(folder[: slash.end()] for slash in re.finditer("/", folder))] if folder else []
    return [path for each in above if tree.entries.get(path := f"{each}.gitignore") is Kind.FILE]


def steers_git(path: str) -> bool:
    """Whether git takes the file as instructions, such as to hide a diff or to ignore files."""
    return any(map(_GIT_FILE.fullmatch, path.split("/")))


def list_skill_folder(tree: Tree, skill_path: str, *, keep_git_files: bool = False) -> SkillFolder:
    """The skill whose main file is `skill_path`. A link stands for the file or the folder that it leads to."""
    folder, main_file = posixpath.split(skill_path)
    found = SkillFolder({}, {}, {})
    names: list[str] = []
    for count, (entry, path) in enumerate(_walk(tree, folder, "", ()), 1):
        if count > MAX_FILES:
            raise InputError(f"{skill_path}: the skill has more than the limit of {MAX_FILES:,} files")
        name = SKILL_FILE if entry == main_file else entry
        if not _is_safe(name):
            raise InputError(f"{skill_path}: the skill has a file with an unsafe name, {name[:_LONGEST_NAME]!r}")
        if not keep_git_files and steers_git(name):
            found.left_out[name] = STEERS_GIT
            above, base = posixpath.split(name)
            if base == ".gitignore" and not steers_git(above) and path and tree.entries[path] is not Kind.SPECIAL:
                found.ignore_files[name] = path
        elif path is None or tree.entries[path] is Kind.SPECIAL:
            found.left_out[name] = BAD_LINK if path is None else SPECIAL
        else:
            found.paths[name] = path
            names.append(name.lower())
    if SKILL_FILE not in found.paths:
        raise InputError(f"{skill_path}: {found.left_out.get(SKILL_FILE, 'not a file')}")
    folders = {name[: slash.start()] for name in names for slash in re.finditer("/", name)}
    if len(set(names) - folders) < len(names):
        raise InputError(f"{skill_path}: the skill has files whose names differ only in letter case")
    return found


def _walk(tree: Tree, folder: str, prefix: str, links: tuple[str, ...]) -> Iterator[tuple[str, str | None]]:
    """Each name below `folder`, with the entry that it stands for. `links` are those that led to this folder."""
    for path in tree.under(folder):
        name = prefix + (path[len(folder) + 1 :] if folder else path)
        target = tree.resolve(path)
        if target is None or target in tree.entries:
            yield name, target
        elif len(links) >= MAX_LINK_HOPS or any(_holds(target, link) for link in (*links, path)):
            yield name, None
        else:
            yield from _walk(tree, target, f"{name}/", (*links, path))


def _holds(folder: str, path: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def _is_safe(name: str) -> bool:
    parts = name.lower().split("/")
    # A screenshot from macOS has a narrow space in its name.
    is_visible = name.isprintable() or all(c.isprintable() or unicodedata.category(c) == "Zs" for c in name)
    if not is_visible or "\\" in name or {"", ".", "..", ".git"}.intersection(parts):
        return False
    return len(name.encode()) <= _LONGEST_PATH and all(len(part.encode()) <= _LONGEST_NAME for part in parts)
