"""The paths that a SKILL.md names, and whether it relies on each or only points the reader to it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from skillgap.sources.tree import Tree

MAX_MENTIONS = 2000

_URL = re.compile(r"\b[a-z]{2,5}://[^\s)>\]]+")
_PATH = re.compile(r"(?<![\w./~$%{}<>@-])(?P<base>\$\{?\w+\}?/|\{\w+\}/|<[\w -]{1,40}>/)?(?P<path>[\w.%@/-]{3,300})")
_HEADING = re.compile(r"#{1,6} ")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_LONGEST_LINE = 2000
_POINTER = re.compile(
    r"\b(?:see|more|further|related|optional(?:ly)?|background|examples?|e\.g|if (?:present|available|it exists)"
    r"|credits?|based on|adapted|references?|resources|integrations?)\b",
    re.IGNORECASE,
)
_ORDER = re.compile(r"\b(?:must|first|before|always|required?|requires|mandatory|prerequisites?)\b", re.IGNORECASE)
_READ_OR_RUN = re.compile(
    r"(?:^\W*(?:\d+\W+)?|[.,:;] |\b(?:then|and) )(?:read|run|load|open|execute|source|follow|call)\b", re.IGNORECASE
)
_FOR_PEOPLE = re.compile(r"(?:readme|licen[cs]e|contributing|changelog|notice)\b", re.IGNORECASE)
_SCRIPT = re.compile(r".+\.(?:py|sh|bash|[cm]?js|ts|rb|ps1)")


@dataclass(frozen=True)
class Mention:
    path: str
    relied_on: bool
    from_variable: bool
    """It starts at a folder such as `${CLAUDE_PLUGIN_ROOT}`, which is left off."""


def mentions_in(body: str) -> list[Mention]:
    """Each word that may be a path, once."""
    found: dict[tuple[str, bool], bool] = {}
    for line, relied_on in _lines(body):
        for match in _PATH.finditer(_URL.sub(" ", line)):
            path = unquote(match["path"]).rstrip(".")
            if ("/" in path or "." in path) and not path.startswith("/") and len(found) < MAX_MENTIONS:
                key = posixpath.normpath(path), bool(match["base"])
                found[key] = found.get(key) or (relied_on and not _FOR_PEOPLE.match(posixpath.basename(path)))
    return [Mention(path, relied_on, from_variable) for (path, from_variable), relied_on in found.items()]


def _lines(body: str) -> Iterator[tuple[str, bool]]:
    """A line relies on what it names, unless it or its heading reads like "see also". An order outweighs that."""
    heading, in_code = "", False
    for whole_line in body.split("\n"):
        line = whole_line[:_LONGEST_LINE]
        if _FENCE.match(line):
            in_code = not in_code
        elif not in_code and _HEADING.match(line):
            heading = line
        elif "/" in line or "." in line:
            words = re.sub(r"[\w.-]*/\S*", " ", line)
            ordered = _ORDER.search(f"{heading} {words}") or (_READ_OR_RUN.search(words) and not _POINTER.search(words))
            yield line, bool(in_code or ordered or not _POINTER.search(f"{heading} {words}"))


def outside_path(tree: Tree, folder: str, mention: Mention) -> tuple[str, bool] | None:
    """What the source has for a mention outside the skill's `folder`, and whether the skill relies on it."""
    own = posixpath.normpath(posixpath.join(folder, mention.path))
    if mention.path.startswith("../"):
        is_outside = not f"{own}/".startswith(f"{folder}/") and not f"{folder}/".startswith(f"{own}/")
        return (own, mention.relied_on) if is_outside and own != "." and tree.resolve(own) else None
    # A bare name such as `package.json` means the user's own file.
    if ("/" not in mention.path and not mention.from_variable) or tree.resolve(own) is not None:
        return None
    above = folder
    while above:
        above = posixpath.dirname(above)
        path = posixpath.join(above, mention.path)
        if f"{path}/".startswith(f"{folder}/"):
            return None
        if path in tree.entries or (mention.from_variable and tree.count_under(path)):
            return path, mention.relied_on and not _may_be_the_users(mention)
    return None


def _may_be_the_users(mention: Mention) -> bool:
    """`docs/plan.md` or `.github/dependabot.yml` can be in any project, and in the source only by chance."""
    usual = mention.path.startswith((".", "docs/", "src/"))
    return usual and not mention.from_variable and not _SCRIPT.fullmatch(mention.path)
