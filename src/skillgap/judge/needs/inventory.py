"""Every secret, program, package and MCP server that a skill's files name, needed or not."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from skillgap.judge.needs.body import Body, read_body
from skillgap.judge.needs.clue import SOME_SERVER, Clue, Strength
from skillgap.judge.needs.commands import calls_in, clues_in_code
from skillgap.judge.needs.declared import clues_in_frontmatter
from skillgap.judge.needs.keys import clues_to_keys
from skillgap.judge.needs.manifests import clues_in_manifest
from skillgap.judge.needs.packages import packages_of, runners_in_data
from skillgap.judge.needs.programs import BASIC, KNOWN, usual_name
from skillgap.judge.needs.scripts import clues_in_script, interpreter_of, programs_started
from skillgap.judge.needs.secrets import is_placeholder, secrets_in
from skillgap.judge.needs.shell import read_commands
from skillgap.judge.needs.skill_text import read_skill_text, texts_of
from skillgap.model import SKILL_FILE, NeedKind, SkillFile

_MCP_TOOL = re.compile(r"\bmcp__([\w-]{1,60}?)__\w")


def things_named(files: Sequence[SkillFile]) -> set[tuple[NeedKind, str]]:
    """Programs and packages count where they are declared, called or imported. Prose about them does not."""
    interpreters = {file.path: interpreter_of(file) for file in files}
    own_modules = {PurePosixPath(part).stem.lower() for file in files for part in file.path.split("/")}
    main = read_skill_text(files)
    clues = [*clues_in_frontmatter(main.document), *_in_markdown(main.body)] if main else []
    things: set[tuple[NeedKind, str]] = set()
    for path, text in texts_of(files):
        things.update(("env", name) for name in secrets_in(text) if not is_placeholder(name))
        things.update(("mcp", name.lower()) for name in _MCP_TOOL.findall(text))
        clues += clues_in_manifest(path, text)
        for command in runners_in_data(text):
            things |= {("bin", usual_name(command.words[0])), *(("pkg", name) for name in packages_of(command))}
        if interpreters[path] == "bash":
            things.update(("pkg", name) for command in read_commands(text) for name in packages_of(command))
        if interpreters[path]:
            clues += clues_in_script(path, text, own_modules)
            things.update(("bin", usual_name(name)) for name in programs_started(text, interpreters[path] == "bash"))
        elif path.lower().endswith(".md") and not (main and path == SKILL_FILE):
            clues += _in_markdown(read_body(text))
    things.update((clue.kind, clue.name) for clue in clues if clue.kind in ("env", "bin", "pkg", "mcp"))
    trivial = {("mcp", SOME_SERVER), *(("bin", name) for name in BASIC)}
    return things - trivial


def _in_markdown(body: Body) -> Iterator[Clue]:
    yield from clues_in_code(body)
    yield from clues_to_keys(body)
    for command, _ in calls_in(body):
        yield from (Clue("pkg", name, Strength.USED, command.line) for name in packages_of(command))
        if command.program in KNOWN:
            yield Clue("bin", usual_name(command.words[0]), Strength.USED, command.line)
