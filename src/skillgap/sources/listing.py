"""Finds the skills of a source, and accounts for every skill file that it leaves out."""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.plaintext import decode
from skillgap.host.files import MEGABYTE
from skillgap.model import Origin, Skill
from skillgap.sources.bundle import MAX_SKILL_FILE_SIZE, is_skill_file
from skillgap.sources.tree import Tree
from skillgap.text import one_line

MAX_DESCRIPTION = 8000
# What Aeon's scheduler can read, less a leading dash. YAML would take some words and all numbers for other values.
SKILL_NAME = re.compile(r"(?!(?:true|false|yes|no|on|off|null)\Z)(?=.*[A-Z])[A-Z0-9][A-Z0-9_-]{0,99}", re.I | re.A)

_TEMPLATE_FOLDERS = {"template", "templates", "_template", "skill-template", "template-skill"}
_FIXTURE_FOLDERS = {"test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "node_modules"}
_PLAIN_FOLDER = re.compile(r"[\w./ -]+", re.ASCII)
_BATCH = 500


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str
    broken: bool = True
    """False where leaving it out is by design, and so is worth no warning."""


def skill_paths(tree: Tree) -> list[str]:
    """Every SKILL.md in any letter case, the usual places first."""
    paths = filter(is_skill_file, tree.entries)
    return sorted(paths, key=lambda path: (_usual_place(path) is None, path.count("/"), path))


def list_skills(tree: Tree, origin: Origin, paths: list[str]) -> tuple[tuple[Skill, ...], tuple[Skipped, ...]]:
    skills: list[Skill] = []
    skipped = [Skipped(path, reason, broken=False) for path in paths if (reason := _not_a_skill(path))]
    first_with: dict[tuple[str, bytes], str] = {}
    for path, content in _contents(tree, [path for path in paths if not _not_a_skill(path)]):
        try:
            if isinstance(content, InputError):
                raise content
            skill = _read_skill(path, content, origin)
        except InputError as error:
            skipped.append(Skipped(path, str(error).removeprefix(f"{path}: ")))
            continue
        original = first_with.setdefault((skill.name, hashlib.sha256(content).digest()), path)
        if original == path:
            skills.append(skill)
        else:
            skipped.append(Skipped(path, f"a copy of {original}", broken=False))
    selectable = tuple(_with_selectors(skills, skipped))
    return selectable, tuple(skipped)


def _not_a_skill(path: str) -> str | None:
    folders = path.lower().split("/")[:-1]
    if _TEMPLATE_FOLDERS.intersection(folders):
        return "a template"
    # A skill may itself be called `test`; only what lies below such a folder is a fixture.
    return "a test fixture or a dependency" if _FIXTURE_FOLDERS.intersection(folders[:-1]) else None


def _contents(tree: Tree, paths: list[str]) -> Iterator[tuple[str, bytes | InputError]]:
    """In batches, so that memory does not grow with the catalog."""
    targets = {}
    for path in paths:
        try:
            targets[path] = tree.resolve(path)
        except InputError as error:
            yield path, error
    sizes = tree.sizes(targets.values())
    readable = [path for path, target in targets.items() if sizes[target] <= MAX_SKILL_FILE_SIZE]
    for path in sorted(targets.keys() - set(readable)):
        yield path, InputError(f"larger than the limit of {MAX_SKILL_FILE_SIZE // MEGABYTE} MB")
    for start in range(0, len(readable), _BATCH):
        yield from _read_batch(tree, {path: targets[path] for path in readable[start : start + _BATCH]})


def _read_batch(tree: Tree, targets: dict[str, str]) -> Iterator[tuple[str, bytes | InputError]]:
    try:
        contents = tree.read(targets.values())
    except InputError as error:
        for path, target in targets.items():
            yield from _read_batch(tree, {path: target}) if len(targets) > 1 else [(path, error)]
    else:
        yield from ((path, contents[target]) for path, target in targets.items())


def _read_skill(path: str, content: bytes, origin: Origin) -> Skill:
    if not path.isprintable():
        raise InputError("its path has characters that cannot be shown")
    document = parse_document(decode(content), path)
    if document.header is None:
        raise InputError("no frontmatter")
    description, title = document.text("description"), one_line(document.text("name"), 200)
    if not description:
        raise InputError("no description in its frontmatter")
    folder = posixpath.basename(posixpath.dirname(path))
    names = (folder, title) if folder else (title, posixpath.basename(origin.name).removesuffix(".git"))
    name = next(filter(SKILL_NAME.fullmatch, (re.sub(r"(?<=\w)[. ](?=\w)", "-", name) for name in names)), None)
    if name is None:
        raise InputError("neither its folder nor its frontmatter gives a name of letters, digits, `-` and `_`")
    return Skill(name, title or name, description[:MAX_DESCRIPTION], origin, path, selector=name)


def _usual_place(path: str) -> str | None:
    """The name of a skill in `skills/<name>/`, where Aeon's own script looks first."""
    parts = path.split("/")
    return parts[1] if len(parts) == 3 and parts[0] == "skills" else None


def _with_selectors(skills: list[Skill], skipped: list[Skipped]) -> Iterator[Skill]:
    """Where several skills share a name, their folders tell them apart in `add`."""
    counts = Counter(skill.name.lower() for skill in skills)
    for skill in skills:
        folder = posixpath.dirname(skill.path)
        if counts[skill.name.lower()] == 1 or _usual_place(skill.path) == skill.name:
            yield skill
        elif _PLAIN_FOLDER.fullmatch(folder or "."):
            yield replace(skill, selector=f"./{folder}")
        else:
            skipped.append(Skipped(skill.path, "it shares its name with another skill, and its path is not plain"))
