"""Which of a skill's other files matter, and how far their needs are needs of its main job."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from skillgap.formats.plaintext import decode
from skillgap.judge.needs.body import MAX_TEXT, Body, CodeBlock, Sentence
from skillgap.judge.needs.clue import Clue, Strength
from skillgap.judge.needs.manifests import MANIFESTS, clues_in_manifest
from skillgap.judge.needs.scripts import clues_in_script
from skillgap.judge.needs.shell import SCRIPT_SUFFIXES
from skillgap.judge.needs.wording import is_optional
from skillgap.model import SKILL_FILE, SkillFile

_NOT_RUN = frozenset(
    {"assets", "references", "reference", "examples", "templates", "test", "tests", "evals", "node_modules", "vendor"}
)
_TEST_FILE = re.compile(r"\Atest_|[._](?:test|spec|min|d)\.[a-z]+\Z")
_FILE_NAME = re.compile(r"[\w.-]++")
_MODULE_NAME = re.compile(r"[\w-]++")
_IMPORT_LINE = re.compile(
    r"^[ \t]*+(?:from|import|source|\.|\} from|const [^=\n]{1,200}+= require)[ (].{0,200}", re.MULTILINE
)
_MAX_FILES = 100


def tells_of_needs(name: str) -> bool:
    """Whether a file of a skill, named relative to its folder, is worth reading for its needs."""
    *folders, base = name.lower().split("/")
    if _NOT_RUN.intersection(folders) or _TEST_FILE.search(base):
        return False
    is_bare_script = folders in (["scripts"], ["bin"]) and "." not in base
    return name.lower() == SKILL_FILE.lower() or base in MANIFESTS or base.endswith(SCRIPT_SUFFIXES) or is_bare_script


def clues_in_bundle(files: Sequence[SkillFile], body: Body) -> Iterator[Clue]:
    """What half or more of the scripts that SKILL.md calls cannot do without is a prerequisite, the rest an extra."""
    wanted = sorted((f for f in files if f.path != SKILL_FILE and tells_of_needs(f.path)), key=lambda file: file.path)
    texts = {file.path: decode(file.data[:MAX_TEXT]) for file in wanted[:_MAX_FILES]}
    for path, text in texts.items():
        yield from clues_in_manifest(path, text)
    scripts = {path: text for path, text in texts.items() if PurePosixPath(path).name.lower() not in MANIFESTS}
    if not scripts:
        return
    own_modules = {PurePosixPath(part).stem.lower() for path in scripts for part in path.split("/")}
    found = {path: list(clues_in_script(path, text, own_modules)) for path, text in scripts.items()}
    called = _called_scripts(scripts, body)
    imports = _imports(scripts)
    votes: Counter[tuple[str, str]] = Counter()
    for entry in called:
        reached = _reached_from(entry, imports)
        votes.update({(c.kind, c.name) for path in reached for c in found[path] if c.strength is Strength.STATED})
    for clue in (clue for clues in found.values() for clue in clues):
        count = votes[clue.kind, clue.name]
        is_main = count > 0 and (clue.kind == "pkg" or 2 * count >= len(called))
        yield replace(clue, strength=Strength.LISTED if is_main else Strength.OFFERED)


def _called_scripts(scripts: Mapping[str, str], body: Body) -> list[str]:
    parts: list[Sentence | CodeBlock] = [*body.sentences, *body.blocks]
    main_path = "\n".join(part.text for part in parts if not is_optional(part.surroundings))
    named = {name.rstrip(".") for name in _FILE_NAME.findall(main_path)}
    called = [path for path in scripts if PurePosixPath(path).name in named]
    # A PowerShell script beside others is their twin for Windows.
    return [path for path in called if not path.lower().endswith(".ps1")] or called


def _imports(scripts: Mapping[str, str]) -> dict[str, list[str]]:
    """For each script, the others that it loads."""
    stems = {path: PurePosixPath(path).stem for path in scripts}
    words = {path: set(_MODULE_NAME.findall(" ".join(_IMPORT_LINE.findall(text)))) for path, text in scripts.items()}
    return {path: [other for other, stem in stems.items() if stem in words[path]] for path in scripts}


def _reached_from(entry: str, imports: Mapping[str, list[str]]) -> set[str]:
    reached, pending = {entry}, [entry]
    while pending:
        fresh = set(imports[pending.pop()]) - reached
        reached |= fresh
        pending += fresh
    return reached
