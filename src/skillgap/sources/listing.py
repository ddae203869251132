"""Finds the skills of a source, and accounts for every skill file that it leaves out."""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from skillgap.errors import DeadlineError, InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.markdown import keywords_of
from skillgap.formats.plaintext import decode
from skillgap.host.deadline import time_left
from skillgap.host.files import MEGABYTE
from skillgap.model.skills import Origin, Skill
from skillgap.sources.records import borrowed_skills
from skillgap.sources.skill_folder import BAD_LINK, SPECIAL, is_skill_file
from skillgap.sources.tree import MAX_SKILL_FILE_SIZE, Kind, Tree, check_bytes
from skillgap.text import one_line

MAX_DESCRIPTION = 8000
# What Aeon's scheduler can read, less a leading dash. YAML would take some words and all numbers for other values.
SKILL_NAME = re.compile(r"(?!(?:true|false|yes|no|on|off|null)\Z)(?=.*[A-Z])[A-Z0-9][A-Z0-9_-]{0,99}", re.I | re.A)
INTERNAL = "internal to its repository; name it to install it"
RETIRED = "its source has retired it"
SUBMODULE = "a submodule: for its skills, add from the repository that .gitmodules gives for it"

_TEMPLATE_FOLDER = re.compile(r"_?(?:skills?[-_])?templates?(?:[-_]skills?)?")
_FIXTURE_FOLDER = re.compile(
    r"_*(?:tests?|test[-_]?(?:data|cases)|node_modules|(?:.+[-_])?(?:fixtures?|mocks)"
    r"|(?:mock|fake|dummy|fixture|test)(?:[-_](?:skill|plugin|repo)s?)?)_*"
)
# These hold fixtures too, unless they are a subject by which the source sorts its skills.
_TRIAL_FOLDERS = {"eval", "evals", "e2e", "benchmarks"}
_RETIRED_FOLDER = re.compile(r"[_.]?(?:deprecated|retired|archived|obsolete)(?:[-_]skills)?|[_.]archive")
_RETIRED_WORD = r"(?:deprecated|retired|obsolete|discontinued|superseded|archived|moved|renamed)"
# "Deprecated APIs are found and replaced" is a job, and no notice.
_SAYS_RETIRED = re.compile(
    rf"""\A\W*{_RETIRED_WORD}(?:\ (?:skill|alias|stub|redirect))?(?:\s*[^\w\s]|\ (?:in\ favou?r|to|by|since|use)\b|\Z)
        |[\[(]{_RETIRED_WORD}(?:[,;:][^\])]{{0,80}})?[\])]\W*\Z
        |[.!]\ \W*{_RETIRED_WORD}\W{{1,4}}(?:use|see|in\ favou?r)\b
        |\A\W*no\ longer\ (?:maintained|supported)\s*[^\w\s]
        |\bthis\ skill\ (?:is|was|has)\ (?:now\ |been\ )*
            (?:{_RETIRED_WORD}|replaced\ by|merged\ into|no\ longer\ (?:maintained|supported))""",
    re.VERBOSE | re.IGNORECASE,
)
_NOTICE_LENGTH = 400
_SUBMODULES_FILE = ".gitmodules"
_PLAIN_FOLDER = re.compile(r"[\w./ -]+", re.ASCII)


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str
    broken: bool = True
    """False where leaving it out is by design, and so is worth no warning."""


@dataclass(frozen=True)
class Listing:
    origin: Origin
    skills: tuple[Skill, ...]
    skipped: tuple[Skipped, ...]
    unlisted: tuple[Skill, ...]
    """The skipped ones that can be asked for: internal, borrowed and retired skills, copies and links."""


@dataclass(frozen=True)
class _Parsed:
    skill: Skill
    digest: bytes
    withheld: str | None
    """Why the skill's own text keeps it off the list."""
    marked_source: str


def skill_paths(tree: Tree) -> list[str]:
    """Every SKILL.md in any letter case, the usual places first."""
    paths = filter(is_skill_file, tree.entries)
    return sorted(paths, key=lambda path: (_usual_place(path) is None, path.count("/"), path))


def list_skills(tree: Tree, origin: Origin, paths: list[str]) -> Listing:
    skipped = [Skipped(path, reason, broken=False) for path in paths if (reason := _not_a_skill(path))]
    skipped += _submodules(tree, paths)
    parsed: dict[str, _Parsed] = {}
    described = 0
    for path, content in _read_each(tree, [path for path in paths if not _not_a_skill(path)]):
        if not time_left():
            raise DeadlineError("time ran out while its skill files were read")
        outcome = _parse(path, content, origin) if isinstance(content, bytes) else str(content)
        if isinstance(outcome, str):
            skipped.append(Skipped(path, outcome))
            continue
        parsed[path] = outcome
        described += len(outcome.skill.description.encode(errors="replace"))
        check_bytes(described, tree.limits.description_bytes, "its descriptions")
    skills = [parsed[path].skill for path in paths if path in parsed]
    reasons = _reasons_not_to_list(tree, origin, {skill.path: parsed[skill.path] for skill in skills})
    skipped += [Skipped(path, reason, broken=False) for path, reason in reasons.items()]
    listed = tuple(_with_selectors([skill for skill in skills if skill.path not in reasons], skipped))
    unlisted = tuple(replace(s, selector=f"./{posixpath.dirname(s.path)}") for s in skills if s.path in reasons)
    return Listing(origin, listed, tuple(skipped), unlisted)


def _reasons_not_to_list(tree: Tree, origin: Origin, parsed: dict[str, _Parsed]) -> dict[str, str]:
    """A folder for one agent often holds only a link to the real SKILL.md, or a copy of it without the scripts."""
    marked = {path: each.marked_source for path, each in parsed.items()}
    reasons = {
        path: f"installed there from {one_line(source, 200)}, and not this source's own"
        for path, source in borrowed_skills(tree, origin.name, marked).items()
    }
    first_with: dict[tuple[str, bytes], str] = {}
    for path in sorted(parsed, key=lambda path: -tree.count_under(posixpath.dirname(path))):
        if path in reasons:
            continue
        each = parsed[path]
        if (target := tree.resolve(path)) != path and target in parsed:
            reasons[path] = f"a link to {target}"
        elif (original := first_with.setdefault((each.skill.name, each.digest), path)) != path:
            reasons[path] = f"a copy of {original}"
        elif each.withheld:
            reasons[path] = each.withheld
    return reasons


def _not_a_skill(path: str) -> str | None:
    folders = path.lower().split("/")[:-1]
    if any(map(_TEMPLATE_FOLDER.fullmatch, folders)):
        return "a template"
    # A skill may itself be called `test`; only what lies below such a folder is a fixture.
    for parent, folder in pairwise(["", *folders[:-1]]):
        is_trial = folder in _TRIAL_FOLDERS or re.fullmatch(r"(?:integration|e2e|unit)[-_]tests", folder)
        if _FIXTURE_FOLDER.fullmatch(folder) or (is_trial and parent not in ("skills", "plugins")):
            return "a test fixture or a dependency"
    return None


def _submodules(tree: Tree, paths: list[str]) -> Iterator[Skipped]:
    """Any may hold skills. One inside a skill is named when that skill is installed."""
    if _SUBMODULES_FILE not in tree.entries:
        return
    folders = {posixpath.dirname(path) for path in paths}
    for path, kind in tree.entries.items():
        if kind is Kind.SPECIAL and folders.isdisjoint(str(above) for above in PurePosixPath(path).parents):
            among_skills = not paths or "skill" in path.lower() or "plugin" in path.lower()
            yield Skipped(path, SUBMODULE, broken=among_skills)


def _read_each(tree: Tree, paths: list[str]) -> Iterator[tuple[str, bytes | InputError | str]]:
    """Each file's content, or what is wrong with it."""
    paths_by_target: dict[str, list[str]] = {}
    for path in paths:
        target = tree.resolve(path)
        if target is None or target not in tree.entries:
            yield path, BAD_LINK
        elif tree.entries[target] is Kind.SPECIAL:
            yield path, SPECIAL
        else:
            paths_by_target.setdefault(target, []).append(path)
    sizes = tree.sizes(paths_by_target)
    readable = {target: size for target, size in sizes.items() if size <= MAX_SKILL_FILE_SIZE}
    total = sum(size * len(paths_by_target[target]) for target, size in readable.items())
    check_bytes(total, tree.limits.skill_file_bytes, "its skill files")
    too_large = f"larger than the limit of {MAX_SKILL_FILE_SIZE // MEGABYTE} MB"
    yield from ((path, too_large) for target in sizes if target not in readable for path in paths_by_target[target])
    for target, content in tree.read_each(readable):
        yield from ((path, content) for path in paths_by_target[target])


def _parse(path: str, content: bytes, origin: Origin) -> _Parsed | str:
    try:
        document = parse_document(decode(content), path)
        skill, digest = _as_skill(path, document, origin), hashlib.sha256(content).digest()
        return _Parsed(skill, digest, _why_withheld(skill, document), _metadata(document, "github-repo"))
    except InputError as error:
        return str(error).removeprefix(f"{path}: ")
    # Whatever a stranger's file provokes in a parser, it costs only itself.
    except Exception as error:
        return f"it cannot be read ({type(error).__name__})"


def _metadata(document: Document, key: str) -> str:
    metadata = document.get("metadata")
    return str(metadata.get(key) or "") if isinstance(metadata, dict) else ""


def _why_withheld(skill: Skill, document: Document) -> str | None:
    if _metadata(document, "internal").lower() == "true":
        return INTERNAL
    flag, status = ((document.text(key) or _metadata(document, key)).lower() for key in ("deprecated", "status"))
    opening = [line for line in document.body[:_NOTICE_LENGTH].split("\n") if "this skill" in line.lower()]
    is_retired = (
        flag not in ("", "false", "no")
        or any(map(_RETIRED_FOLDER.fullmatch, (status, *skill.path.lower().split("/")[:-2])))
        or any(map(_SAYS_RETIRED.search, (skill.description[:_NOTICE_LENGTH], *opening)))
    )
    return RETIRED if is_retired else None


def _as_skill(path: str, document: Document, origin: Origin) -> Skill:
    if not path.isprintable():
        raise InputError("its path has characters that cannot be shown")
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
    return Skill(name, title or name, description[:MAX_DESCRIPTION], origin, path, name, keywords_of(document.body))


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
