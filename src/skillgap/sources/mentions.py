"""The paths that a SKILL.md names, and whether it relies on each or only points the reader to it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from urllib.parse import unquote

from skillgap.formats.markdown import read_blocks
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
_SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".js", ".cjs", ".mjs", ".ts", ".rb", ".ps1")
# A path such as `.github/dependabot.yml` means the user's own file, even if the source has one too.
_USERS_FOLDERS = (".", "memory/", "soul/", "src/", "output/")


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


def is_script(path: str) -> bool:
    return path.endswith(_SCRIPT_ENDINGS)


def is_aside(path: str) -> bool:
    """Another skill, an example or a page for people."""
    return bool(_ASIDE.search(path))


def mentions_in(text: str) -> list[PathMention]:
    """Each word that may be a path, once, with its strongest wording."""
    found: dict[tuple[str, bool], Wording] = {}
    for line, wording in worded_lines(text):
        for match in _PATH.finditer(_URL.sub(" ", line)):
            path, variable = unquote(match["path"]).rstrip("."), match["variable"]
            is_relative = not path.startswith("/") and (not variable or _OWN_FOLDER.search(variable))
            if is_relative and ("/" in path or "." in path) and len(found) < MAX_MENTIONS:
                key = posixpath.normpath(path), bool(variable)
                found[key] = max(wording, found.get(key, wording))
    return [PathMention(path, wording, from_variable) for (path, from_variable), wording in found.items()]


def worded_lines(text: str) -> Iterator[tuple[str, Wording]]:
    """The lines that may name a path or a skill."""
    for block in read_blocks("\n".join(text.split("\n", _MOST_LINES)[:_MOST_LINES])):
        heading, least = "".join(block.headings[-1:])[:100], Wording.PLAIN if block.kind == "code" else Wording.POINTER
        for line in () if block.kind == "heading" else block.text.split("\n"):
            if "/" in line or "." in line or "skill" in line.lower():
                yield line[:_LONGEST_LINE], max(_wording(line[:_LONGEST_LINE], heading, block.kind), least)


def _wording(line: str, heading: str, kind: str) -> Wording:
    words = " ".join(word for word in line.split() if "/" not in word)
    if _INSISTS.search(words) or (_COMMANDS.search(words) and not _POINTS.search(words)):
        return Wording.ORDER
    if _POINTS.search(f"{heading} {words}"):
        return Wording.POINTER
    if _INSISTS.search(heading):
        return Wording.ORDER
    return Wording.POINTER if kind in ("item", "row") and _INDEX_ENTRY.match(line) else Wording.PLAIN


def outside_path(tree: Tree, folder: str, mention: PathMention) -> str | None:
    """What the source has for a mention, if that lies outside the skill's `folder`."""
    path = _in_source(tree, folder, mention)
    if not path or not folder or path == ".":
        return None
    return None if f"{path}/".startswith(f"{folder}/") or folder.startswith(f"{path}/") else path


def _in_source(tree: Tree, folder: str, mention: PathMention) -> str | None:
    """A path without `../` is looked for in the skill, then in each folder above it: its plugin, the root."""
    own = posixpath.normpath(posixpath.join(folder, mention.path))
    if tree.resolve(own) is not None:
        return own
    if not mention.from_variable and _is_the_users(mention.path):
        return None
    while folder:
        folder = posixpath.dirname(folder)
        path = posixpath.join(folder, mention.path)
        if path in tree.entries or (mention.from_variable and tree.count_under(path)):
            return path
    return None


def _is_the_users(path: str) -> bool:
    return "/" not in path or (path.startswith(_USERS_FOLDERS) and not is_script(path))
