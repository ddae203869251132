"""The paths and the sibling skills that a SKILL.md names, and whether it relies on each or only points to it."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.markdown import read_blocks
from skillgap.model.skills import SCRIPT_SUFFIXES, SKILL_FILE
from skillgap.sources.skill_folder import is_skill_file
from skillgap.sources.tree import Tree

MAX_MENTIONS = 2000
_LONGEST_LINE = 2000
_MOST_LINES = 20_000

_URL = re.compile(r"\b[a-z]{2,5}://[^\s)>\]]+")
_PATH = re.compile(r"(?<![\w./~$%{}<>@-])(?P<variable>[${<]\{?[\w-]{1,40}[}>]?/)?(?P<path>[\w.%@/-]{3,300})")
_OWN_FOLDER = re.compile(r"plugin|skill|base_?dir", re.IGNORECASE)
_POINTS = re.compile(
    r"\b(?:see|more|further|related|optional(?:ly)?|background|examples?|e\.g|credits?|based on|adapted|resources"
    r"|if (?:\w+ ){0,3}(?:present|available|exists?))\b",
    re.IGNORECASE,
)
_VERB = r"(?:read|run|load|open|execute|source|follow)"
_INSISTS = re.compile(
    r"\b(?:must|always|require[ds]?|mandatory|prerequisites?)\b|^\W*before\b"
    rf"|\bfirst,? (?:see|{_VERB})\b|\b(?:see|{_VERB})\b[^.]{{0,80}} first\b",
    re.IGNORECASE,
)
_COMMANDS = re.compile(rf"(?:^[\W\d]{{0,12}}|[.,:;] |\b(?:then|and) ){_VERB}\b", re.IGNORECASE)
# As in "- [Webhooks](../webhooks.md): the events".
_INDEX_ENTRY = re.compile(r"[\s|*_]*\[[^\]]+\]\([^)]+\.md(?:#[^)]*)?\)")
_ASIDE = re.compile(
    r"(?:^|/)(?:skill\.md$|(?:readme|licen[cs]e|contributing|changelog)\b[^/]*$|(?:examples?|tests?|docs)/)",
    re.IGNORECASE,
)
# A path such as `.github/dependabot.yml` means the user's own file, even if the source has one too.
_USERS_FOLDERS = (".", "memory/", "soul/", "src/", "output/")

_DECLARING_KEY = re.compile(r"depend|requir|prerequisite| (?:skills|needs|uses|extends)\Z")
_NOT_SKILLS = ("bins", "anybins", "env", "config", "mcp", "tools", "packages", "python", "npm", "pip")
_CALLED = re.compile(
    r"""(?<![\w./>}(-])[/$](?:[\w-]+:)?(?P<command>[\w-]+)(?![\w/-]|\.\w)
        |(?<![\w-])(?P<before>[\w-]+)(?=[`*"'\]]*(?:(?:,|,?\ and)\ [`*\w-]{1,70}+){0,5}\ (?:sub-?)?skills?\b)
        |\b(?:invoke|sub-skill:\**\ use)\ [`*]*(?:[\w-]+:)?(?P<invoked>[\w-]+)
        |\bskill(?:\ tool\ with|:\**|\((?:skill[=:]\ ?)?)?\ ?[`*"'\[]*(?:[\w-]+:)?(?P<after>[\w-]+)""",
    re.VERBOSE | re.IGNORECASE,
)
_CALLS = re.compile(
    r"\b(?:run|us(?:e|es|ing)|invoke|call|load|follow|read|apply|activate|start|delegate|hand|requir|depends|needs)",
    re.IGNORECASE,
)
# These send the reader to another skill for another job.
_ELSEWHERE = re.compile(
    r"\b(?:instead|if|when|unless|not|never|can|may|suggest|consider|offer|recommend)\b|^\W*(?:for|to)\b|^\s*\|",
    re.IGNORECASE,
)
_ROUTES = re.compile(r"(?:[\w*)`][*]* ?[-:;?\u2014\u2192>]+[*]* |\()(?:use|see)\b|\. For\b|, use the", re.IGNORECASE)
_INSISTS_ON_A_SKILL = re.compile(r"\b(?:must|requir\w+|depends|mandatory|prerequisites?|first)\b", re.IGNORECASE)
_LONGEST_WRAPPER = 600


class Wording(IntEnum):
    POINTER = 0
    """See also `x`."""
    PLAIN = 1
    """The list is in `x`."""
    ORDER = 2
    """Read `x` first."""


@dataclass(frozen=True)
class PathMention:
    path: str
    wording: Wording
    from_variable: bool
    """It starts at a folder such as `${CLAUDE_PLUGIN_ROOT}`, which is left off."""

    def needs(self, path: str) -> bool:
        """Whether the skill cannot work without the file that this mention stands for."""
        return self.wording >= (Wording.ORDER if is_aside(path) else Wording.PLAIN)


def is_aside(path: str) -> bool:
    """Another skill, an example or a page for people."""
    return bool(_ASIDE.search(path))


def mentions_in(text: str) -> list[PathMention]:
    """Each word that may be a path, once, with its strongest wording."""
    found: dict[tuple[str, bool], Wording] = {}
    for line, wording in _worded_lines(text):
        for match in _PATH.finditer(_URL.sub(" ", line)):
            path, variable = unquote(match["path"]).rstrip("."), match["variable"]
            is_relative = not path.startswith("/") and (not variable or _OWN_FOLDER.search(variable))
            if is_relative and ("/" in path or "." in path) and len(found) < MAX_MENTIONS:
                key = posixpath.normpath(path), bool(variable)
                found[key] = max(wording, found.get(key, wording))
    return [PathMention(path, wording, from_variable) for (path, from_variable), wording in found.items()]


@lru_cache(maxsize=1)
def _worded_lines(text: str) -> list[tuple[str, Wording]]:
    """The lines that may name a path or a skill."""
    found = []
    for block in read_blocks("\n".join(text.split("\n", _MOST_LINES)[:_MOST_LINES])):
        heading, least = "".join(block.headings[-1:])[:100], Wording.PLAIN if block.kind == "code" else Wording.POINTER
        for line in () if block.kind == "heading" else (line[:_LONGEST_LINE] for line in block.text.split("\n")):
            if "/" in line or "." in line or "skill" in line.lower():
                found.append((line, max(_wording(line, heading, block.kind), least)))
    return found


def _wording(line: str, heading: str, kind: str) -> Wording:
    words = " ".join(word for word in line.split() if "/" not in word)
    if _INSISTS.search(words) or (_COMMANDS.search(words) and not _POINTS.search(words)):
        return Wording.ORDER
    if _POINTS.search(f"{heading} {words}"):
        return Wording.POINTER
    if _INSISTS.search(heading):
        return Wording.ORDER
    return Wording.POINTER if kind in ("item", "row") and _INDEX_ENTRY.match(line) else Wording.PLAIN


def outside_paths(tree: Tree, folder: str, mentions: list[PathMention]) -> dict[str, bool]:
    """What the source has for the mentions outside the skill's `folder`, and whether each is essential."""
    essential: dict[str, bool] = {}
    for mention in mentions if folder else ():
        path = _in_source(tree, folder, mention)
        if path and path != "." and not f"{path}/".startswith(f"{folder}/") and not folder.startswith(f"{path}/"):
            main_file = f"{path}/{SKILL_FILE}"
            essential[path] = essential.get(path) or mention.needs(main_file if main_file in tree.entries else path)
    return essential


def _in_source(tree: Tree, folder: str, mention: PathMention) -> str | None:
    """A path without `../` is looked for in the skill, then in each folder above it: its plugin, the root."""
    own = posixpath.normpath(posixpath.join(folder, mention.path))
    if tree.resolve(own) is not None:
        return own
    is_the_users = mention.path.startswith(_USERS_FOLDERS) and not mention.path.endswith(SCRIPT_SUFFIXES)
    if (is_the_users or "/" not in mention.path) and not mention.from_variable:
        return None
    while folder:
        folder = posixpath.dirname(folder)
        path = posixpath.join(folder, mention.path)
        if path in tree.entries or (mention.from_variable and tree.count_under(path)):
            return path
    return None


def siblings_called(tree: Tree, skill_path: str, text: str) -> Iterator[tuple[str, bool]]:
    """Each one's folder, and whether it is essential: declared, insisted on, or nearly all that the skill says."""
    try:
        document = parse_document(text, skill_path)
    except InputError:
        return
    known = _skills_by_name(tree)
    essential = dict.fromkeys(_declared(document.fields, known), True)
    for line, wording in _worded_lines(document.body) if len(known) > 1 else ():
        is_a_call = wording == Wording.ORDER or (wording == Wording.PLAIN and _CALLS.search(line))
        if not is_a_call:
            continue
        insists = bool(_INSISTS_ON_A_SKILL.search(line))
        # A condition after an order, as in "Requires X; if it is missing, ...", does not take the order back.
        order = re.split(r"; |\. | when ", line)[0] if insists else line
        if not _ELSEWHERE.search(order) and (insists or not _ROUTES.search(line)):
            for call in _CALLED.finditer(line):
                name = call[call.lastindex or 0].lower()
                essential[name] = essential.get(name) or insists or len(document.body) < _LONGEST_WRAPPER
    own = posixpath.basename(posixpath.dirname(skill_path)).lower()
    for name in sorted(essential.keys() & known.keys() - {own}):
        nearest = max(known[name], key=lambda path: len(posixpath.commonpath((path, skill_path))))
        if not nearest.startswith(posixpath.join(posixpath.dirname(skill_path), "")):
            yield posixpath.dirname(nearest), essential[name]


def _declared(fields: dict[Any, Any], known: Collection[str], above: str = "") -> Iterator[str]:
    """The names under a key such as `depends_on` or `metadata.requires.skills`, at any depth."""
    for key, value in fields.items():
        keys = f"{above} {key}".lower()
        if isinstance(value, dict):
            yield from _declared(value, known, keys)
        if _DECLARING_KEY.search(keys) and not keys.endswith(_NOT_SKILLS):
            entries = value if isinstance(value, list | dict) else str(value).replace(",", " ").split()
            entries = [each.get("name") or each.get("skill") if isinstance(each, dict) else each for each in entries]
            names = [re.split("[/:]", re.split("[@<>=( ]", str(entry).lower())[0])[-1] for entry in entries]
            # A list of packages may hold one that a skill is named after.
            yield from names if "skill" in keys or all(name in known for name in names) else ()


@lru_cache(maxsize=2)
def _skills_by_name(tree: Tree) -> dict[str, list[str]]:
    """Kept, so that installing all the skills of a source lists them once."""
    paths: dict[str, list[str]] = {}
    for path in filter(is_skill_file, tree.entries):
        paths.setdefault(posixpath.basename(posixpath.dirname(path)).lower(), []).append(path)
    return paths
