"""Why an agent would skip a skill, or stumble over it."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.plaintext import decode, with_lines
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.skill.facts import readable_text
from skillgap.text import one_line

MAX_NAME = 64
MAX_DESCRIPTION = 1024

_CLAUDE = ".claude/skills"
_VALID_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_SKILL_PATH = re.compile(
    r"(?<![\w./~$}:-])((?:~|\$\{?\w+\}?)?[\w./-]{0,200}?skills|\$\{?CLAUDE_PLUGIN_ROOT\}?)/([\w./-]{3,200}+)"
)
_IN_THE_PROJECT = re.compile(r"\A(?:\.|\$\{?(?:\w*PROJECT\w*|\w*REPO\w*|PWD|GITHUB_WORKSPACE)\}?)/")


@dataclass(frozen=True)
class LoadProblem:
    skipped: bool
    """An agent will not load the skill. Otherwise it may stumble."""
    file: str
    line: int
    cause: str
    """It may quote the skill, so it is escaped wherever it is shown."""

    def __str__(self) -> str:
        return f"{'Will not load' if self.skipped else 'May stumble'}: {self.cause} ({self.file}:{self.line})"


def load_problems(files: Iterable[SkillFile], places: Collection[str]) -> list[LoadProblem]:
    """`places` are the skill's folder and each link or copy, from the project's root: `.agents/skills/kiln`.

    They tell which agents read it. Claude Code forgives much, and Aeon hands it the file in `skills/` as mere text.
    """
    data = {file.path: file.data for file in files}
    folders = {place.rpartition("/")[0] for place in places}
    strict = any(folder != "skills" and not folder.endswith(_CLAUDE) for folder in folders)
    problems = [*_of_frontmatter(data.get(SKILL_FILE, b""), strict, places), *_of_paths(data, places)]
    for path in data:
        if strict and path.endswith(f"/{SKILL_FILE}"):
            problems.append(LoadProblem(False, path, 1, f"Codex and Opencode take a further {SKILL_FILE} for a skill"))
    return sorted(problems, key=lambda problem: not problem.skipped)


def _of_frontmatter(data: bytes, strict: bool, places: Collection[str]) -> Iterator[LoadProblem]:
    def problem(key: str, cause: str, skipped: bool = strict) -> LoadProblem:
        return LoadProblem(skipped, SKILL_FILE, next(iter(document.lines_of(key)), 1), cause)

    text = decode(data)
    try:
        document = parse_document(text, SKILL_FILE)
    except InputError as error:
        yield LoadProblem(True, SKILL_FILE, 1, str(error).partition(": ")[2].rstrip("."))
        return
    name, description = document.text("name"), document.text("description")
    if document.header is None:
        yield problem("", "it has no frontmatter, so no agent knows when to use it")
        return
    if document.header_line > 2:
        yield problem("", "text stands above the frontmatter, which agents look for on the first line")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        yield problem("", "it is saved as UTF-16, and agents read UTF-8", skipped=True)
    if isinstance(document.get("description"), list | dict):
        yield problem("description", "YAML takes its description for a list or a table. It needs quotes")
    if not document.strict:
        yield problem("", "its frontmatter is not valid YAML. A value with `: ` in it needs quotes")
    if not description:
        yield problem("description", "its frontmatter has no description")
    elif strict and len(description) > MAX_DESCRIPTION:
        yield problem(
            "description", f"its description has {len(description):,} characters, and Codex takes {MAX_DESCRIPTION:,}"
        )
    if not strict:
        return
    if not name or len(name) > MAX_NAME:
        yield problem("name", f"its frontmatter needs a name of at most {MAX_NAME} characters")
    elif not _VALID_NAME.fullmatch(name):
        yield problem("name", f"its name, {one_line(name)}, may hold only lower-case letters, digits and hyphens")
    elif all(place.rpartition("/")[2] != name for place in places):
        yield problem("name", f"its name, {name}, is not that of its folder", skipped=False)


def _of_paths(data: dict[str, bytes], places: Collection[str]) -> Iterator[LoadProblem]:
    """The first hard-coded path in each folder that is meant to lead to the skill's own files, and does not."""
    names = {place.rpartition("/")[2] for place in places}
    own = (data.keys() - {SKILL_FILE}) | {path.rpartition("/")[0] for path in data if "/" in path}
    wrong: dict[str, LoadProblem] = {}
    for path, content in data.items():
        is_read = (b"skills/" in content or b"_ROOT" in content) and not path.lower().endswith("readme.md")
        for line, match in with_lines(_SKILL_PATH, readable_text(path, content)) if is_read else ():
            parts = [match[1], *match[2].rstrip(".").split("/")]
            depth = next((n for n in range(1, 5) if "/".join(parts[n:]).rstrip("/") in own), 0)
            # `skills/oven/notes.md` may well be another skill's file of the same name.
            if depth and (parts[depth - 1] in names or "PLUGIN_ROOT" in parts[depth - 1]):
                folder = _IN_THE_PROJECT.sub("", "/".join(parts[:depth]))
                cause = f"it looks for its own file at {match[0].rstrip('.')}, but lies in {min(places)}"
                wrong.setdefault(folder, LoadProblem(False, path, line, cause))
    # A skill may name the folders of several agents, of which one is enough.
    return iter(wrong.values() if wrong.keys().isdisjoint(places) else ())
