"""The files of one skill, read within limits, and what does not come with them."""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.plaintext import decode
from skillgap.host.files import MEGABYTE
from skillgap.model.skills import SCRIPT_SUFFIXES, SKILL_FILE, SkillFile, main_file
from skillgap.sources.mentions import PathMention, is_aside, mentions_in, outside_paths, siblings_called
from skillgap.sources.skill_folder import STEERS_GIT, ignore_files_above, is_skill_file, list_skill_folder
from skillgap.sources.tree import MAX_FILE_SIZE, MAX_SKILL_FILE_SIZE, MAX_SKILL_SIZE, FolderTree, Tree, check_bytes

LFS_POINTER = "a Git LFS pointer, whose content is not in git"
OUTSIDE = f"{SKILL_FILE} names it, but it lies outside the skill's folder"
TOO_LARGE = "it is too large, and the skill does not use it"
SIBLING = "it is another skill of the source, which this one calls on; add it too"

_SCRIPT_BYTES_SEARCHED = MEGABYTE
_LONGEST_IGNORE_FILE = 64_000
# Any other word is passed over whole, or a long one would be searched again from each of its letters.
_SETTINGS_FILE = re.compile(r"((?<![\w.])\.env\b[\w.-]*\w|(?<![\w.])\.env\b|[\w-]+\.(?:json|key|pem|txt)\b)|[\w-]+")
_POINTER = re.compile(rb"version https://\S+/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*")


@dataclass(frozen=True)
class Omission:
    path: str
    """Within the skill, or within the source if it lies outside the skill."""
    reason: str
    essential: bool = False
    """The skill cannot work without it."""
    skill: str | None = None
    """Its name, if it is another skill. Nothing is missing where that one is installed too."""

    def __str__(self) -> str:
        return f"{self.path} is left out: {self.reason}" + (". The skill needs it" if self.essential else "")


@dataclass(frozen=True)
class Bundle:
    files: tuple[SkillFile, ...]
    left_out: tuple[Omission, ...] = ()
    ignore_files: tuple[SkillFile, ...] = ()
    """Its `.gitignore` files, which may guard a key. As they are, they could also hide the skill's own files."""

    @property
    def lacks(self) -> tuple[Omission, ...]:
        """What the skill cannot work without."""
        return tuple(omission for omission in self.left_out if omission.essential)


def read_bundle(tree: Tree, skill_path: str) -> Bundle:
    """What an install copies of the skill whose main file is `skill_path`. Links become files."""
    folder = list_skill_folder(tree, skill_path)
    sizes = tree.sizes({*folder.paths.values(), *folder.ignore_files.values()})
    ignoring = {name: path for name, path in folder.ignore_files.items() if sizes[path] <= _LONGEST_IGNORE_FILE}
    large = _too_large(folder.paths, sizes)
    everything = read_files(tree, skill_path, {name: path for name, path in folder.paths.items() if name not in large})
    pointers = {f.path: LFS_POINTER for f in everything if f.path != SKILL_FILE and pointer_target(f.data)}
    files = tuple(file for file in everything if file.path not in pointers)
    text = decode(main_file(files))
    mentions = mentions_in(text)
    scripts = b"\n".join(file.data for file in files if file.path.endswith(SCRIPT_SUFFIXES))[:_SCRIPT_BYTES_SEARCHED]
    if any(_is_used(name, mentions, scripts) for name in large):
        _checked_size(skill_path, folder.paths, sizes)
    inside = [
        Omission(name, reason, reason != STEERS_GIT and _is_used(name, mentions, scripts))
        for name, reason in sorted((folder.left_out | pointers | dict.fromkeys(large, TOO_LARGE)).items())
        if name not in ignoring
    ]
    guards = {file.path: file for file in read_files(tree, skill_path, ignoring)}
    if inherited := "".join(f"{pattern}\n" for pattern in _inherited_patterns(tree, skill_path, text)):
        own = guards[".gitignore"].data if ".gitignore" in guards else b""
        guards[".gitignore"] = SkillFile(".gitignore", inherited.encode(errors="replace") + own)
    return Bundle(files, (*inside, *_outside(tree, skill_path, text, mentions)), tuple(guards.values()))


def _inherited_patterns(tree: Tree, skill_path: str, text: str) -> Iterator[str]:
    """From the .gitignore files above the skill: what lies in its folder, and files of settings that SKILL.md names."""
    sizes = tree.sizes(ignore_files_above(tree, skill_path))
    names = set(filter(None, _SETTINGS_FILE.findall(text)))
    for path, data in sorted(tree.read([p for p, size in sizes.items() if size <= _LONGEST_IGNORE_FILE]).items()):
        below = posixpath.dirname(skill_path).removeprefix(path.removesuffix(".gitignore")).split("/")
        for pattern in (line.rstrip() for line in decode(data).split("\n") if line.strip() and line[0] not in "#!"):
            parts = pattern.removeprefix("**/").lstrip("/").split("/", len(below))
            if "/" not in pattern.removeprefix("**/"):
                yield from parts if fnmatch.filter(names, parts[0]) else ()
            elif len(parts) > len(below) and parts[-1].strip("*/") and all(map(fnmatch.fnmatchcase, below, parts)):
                yield f"/{parts[-1]}"


def _too_large(paths: Mapping[str, str], sizes: Mapping[str, int]) -> set[str]:
    """The files above the limit, and then the largest others until the skill is within its own."""
    large: set[str] = set()
    total = sum(sizes[path] for path in paths.values())
    for size, name in sorted(((sizes[path], name) for name, path in paths.items() if name != SKILL_FILE), reverse=True):
        if size <= (MEGABYTE if total > MAX_SKILL_SIZE else MAX_FILE_SIZE):
            break
        large.add(name)
        total -= size
    return large


def _is_used(name: str, mentions: list[PathMention], scripts: bytes) -> bool:
    """SKILL.md relies on the entry, on something in it or on its folder, or else a bundled script names it."""
    base = posixpath.basename(name)
    for mention in mentions:
        related = f"/{name}/" in f"/{mention.path}/" or name.startswith(f"{mention.path}/") or mention.path == base
        if related and mention.needs(name):
            return True
    in_code = re.compile(rb"""(?:["'/]|import |from )%s(?!\w)""" % re.escape(base.encode()))
    return not is_aside(name) and base.encode() in scripts and bool(in_code.search(scripts))


def _outside(tree: Tree, skill_path: str, text: str, mentions: list[PathMention]) -> Iterator[Omission]:
    named = set()
    for path, essential in sorted(outside_paths(tree, posixpath.dirname(skill_path), mentions).items()):
        folder = posixpath.dirname(path) if is_skill_file(path) else path
        skill = posixpath.basename(folder) if f"{folder}/{SKILL_FILE}" in tree.entries else None
        named.add(skill)
        yield Omission(path, OUTSIDE, essential, skill)
    for folder, essential in siblings_called(tree, skill_path, text):
        if (skill := posixpath.basename(folder)) not in named:
            yield Omission(folder, SIBLING, essential, skill)


def read_parts(
    tree: Tree, skill_paths: Sequence[str], wanted: Callable[[str], bool], at_most: int
) -> dict[str, tuple[SkillFile, ...] | str]:
    """The `wanted` files of each skill, or why they cannot be had. Earlier skills have first call on the bytes."""
    parts: dict[str, tuple[SkillFile, ...] | str] = {}
    listed: dict[str, dict[str, str]] = {}
    for skill_path in skill_paths:
        try:
            listed[skill_path] = {n: p for n, p in list_skill_folder(tree, skill_path).paths.items() if wanted(n)}
        except InputError as error:
            parts[skill_path] = str(error)
    # One download for them all.
    sizes = tree.sizes({path for paths in listed.values() for path in paths.values()})
    total = 0
    for skill_path, paths in listed.items():
        # Whether the skill uses such a file is told when its bundle is read.
        for name in _too_large(paths, sizes):
            del paths[name]
        try:
            size = _checked_size(skill_path, paths, sizes)
            check_bytes(total + size, at_most, "the files of its source's matching skills")
            parts[skill_path] = read_files(tree, skill_path, paths)
            total += size
        except InputError as error:
            parts[skill_path] = str(error)
    return parts


def read_files(tree: Tree, skill_path: str, paths: Mapping[str, str]) -> tuple[SkillFile, ...]:
    """`paths` gives the entry of the tree for each name."""
    sizes = tree.sizes(set(paths.values()))
    _checked_size(skill_path, paths, sizes)
    contents = tree.read(sizes)
    return tuple(SkillFile(name, contents[path], tree.is_executable(path)) for name, path in paths.items())


def _checked_size(skill_path: str, paths: Mapping[str, str], sizes: Mapping[str, int]) -> int:
    for name, path in paths.items():
        limit = MAX_SKILL_FILE_SIZE if name == SKILL_FILE else MAX_FILE_SIZE
        if sizes[path] > limit:
            raise InputError(f"{path}: larger than the limit of {limit // MEGABYTE} MB")
    size = sum(sizes[path] for path in paths.values())
    if size > MAX_SKILL_SIZE:
        raise InputError(f"{skill_path}: the skill is larger than the limit of {MAX_SKILL_SIZE // MEGABYTE} MB")
    return size


def read_every_file(tree: Tree, skill_path: str) -> tuple[SkillFile, ...]:
    """A skill as it stands, for checking it: nothing is left out, and what cannot be read is an error."""
    folder = list_skill_folder(tree, skill_path, keep_git_files=True)
    for name, reason in folder.left_out.items():
        raise InputError(f"{posixpath.join(posixpath.dirname(skill_path), name)}: {reason}")
    return read_files(tree, skill_path, folder.paths)


def main_document(files: tuple[SkillFile, ...], label: str = SKILL_FILE) -> Document:
    return parse_document(decode(main_file(files)), label)


def read_skill_folder(folder: Path) -> tuple[SkillFile, ...]:
    """Every file of a skill on disk."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    tree = FolderTree(folder)
    skill_path = min((path for path in tree.entries if "/" not in path and is_skill_file(path)), default=None)
    if skill_path is None:
        raise InputError(f"{folder}: no {SKILL_FILE} in this folder")
    try:
        return read_every_file(tree, skill_path)
    except InputError as error:
        raise InputError(f"{folder}/{error}") from error


def pointer_target(data: bytes) -> str | None:
    """The SHA-256 of the content that a Git LFS pointer stands for. None if `data` is no pointer."""
    pointer = _POINTER.fullmatch(data)
    return pointer[1].decode() if pointer else None
