"""The other skills of its source that a skill calls on, by its frontmatter or its text."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.sources.mentions import Wording, worded_lines
from skillgap.sources.skill_folder import is_skill_file
from skillgap.sources.tree import Tree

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
_INSISTS = re.compile(r"\b(?:must|requir\w+|depends|mandatory|prerequisites?|first)\b", re.IGNORECASE)
_LONGEST_WRAPPER = 600


@dataclass(frozen=True)
class Sibling:
    name: str
    path: str
    """Its SKILL.md."""
    essential: bool


def siblings_called(tree: Tree, skill_path: str, text: str) -> list[Sibling]:
    """One is essential if it is declared or insisted on, or if the skill says little else."""
    try:
        document = parse_document(text, skill_path)
    except InputError:
        return []
    known = _skills_by_name(tree)
    essential = dict.fromkeys(_declared(document.fields, known), True)
    for line, wording in worded_lines(document.body) if len(known) > 1 else ():
        insists = bool(_INSISTS.search(line))
        # A condition after an order, as in "Requires X; if it is missing, ...", does not take the order back.
        order = re.split(r"; |\. | when ", line)[0] if insists else line
        is_elsewhere = _ELSEWHERE.search(order) or (_ROUTES.search(line) and not insists)
        if (wording == Wording.ORDER or (wording > Wording.POINTER and _CALLS.search(line))) and not is_elsewhere:
            is_needed = insists or len(document.body) < _LONGEST_WRAPPER
            for call in _CALLED.finditer(line):
                name = call[call.lastindex or 0].lower()
                essential[name] = essential.get(name) or is_needed
    own = posixpath.basename(posixpath.dirname(skill_path)).lower()
    siblings = []
    for name in sorted(essential.keys() & known.keys() - {own}):
        nearest = max(known[name], key=lambda path: len(posixpath.commonpath((path, skill_path))))
        if not nearest.startswith(posixpath.join(posixpath.dirname(skill_path), "")):
            siblings.append(Sibling(posixpath.basename(posixpath.dirname(nearest)), nearest, essential[name]))
    return siblings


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
