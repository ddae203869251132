"""The needs that one bundled script shows. Scripts are read as text and never run."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from skillgap.formats.plaintext import decode, with_lines
from skillgap.judge.needs.body import MAX_SENTENCE
from skillgap.judge.needs.clue import SOME_KEY, Clue, Strength
from skillgap.judge.needs.commands import clues_in_command
from skillgap.judge.needs.imports import node_imports, python_imports
from skillgap.judge.needs.programs import KNOWN, PRESENT, kind_of_program
from skillgap.judge.needs.secrets import is_placeholder, is_secret
from skillgap.judge.needs.shell import SCRIPT_SUFFIXES, SHELL_SUFFIXES, read_commands
from skillgap.model import SkillFile
from skillgap.vocabulary.cue import Cue

_SUFFIX_BY_INTERPRETER = {"bash": ".sh", "sh": ".sh", "python": ".py", "uv": ".py", "node": ".js"}
_SHEBANG = re.compile(rf"#!.{{0,80}}?\b({'|'.join(_SUFFIX_BY_INTERPRETER)})3?\b")
_ENVIRONMENT_READ = re.compile(r"""(?:environ(?:\.get)?|getenv|\benv(?:\.get)?)[.\[(]["']?([A-Z][A-Z0-9_]{2,80}+)""")
_SHELL_VARIABLE = re.compile(r"\$(?:\{|env:)?([A-Z][A-Z0-9_]{2,80}+)")
_SHELL_ASSIGNMENT = re.compile(
    r"^[ \t]*+(?:local |export |readonly )?([A-Z][A-Z0-9_]*+)=(?![\"']?\$\{?\1)", re.MULTILINE
)
_FAILURE = Cue("exit\\(? ?[1-9]|sys\\.exit|raise|throw|die|is required|not set")
_EITHER = re.compile(r" or |\|\||\?\?|:-\$")
_LINES_TO_FAIL_IN = 6
_SPAWN = re.compile(
    r"""\b(?:run|call|check_output|check_call|Popen|which|spawn|exec|execFile)(?:Sync)?\(\s{0,40}\[?\s{0,40}["'`]([\w-]{1,40})"""
)
_USED_IF_PRESENT = re.compile(r"\b(?:el)?if (?:command -v|which|type|hash) ([\w-]{1,40})")
_MAC_FOLDER = re.compile(r"Library/(?:Application Support|Containers|Mobile Documents)|/Applications/")
_ASKS_FOR_THE_SYSTEM = re.compile(r"(?i:darwin|linux|uname|platform|ostype)|/usr/bin/(?!env)")


def clues_in_script(path: str, text: str, own_modules: Collection[str]) -> Iterator[Clue]:
    """STATED marks what the script cannot do without, and OFFERED what it reads or probes for."""
    name = path.lower() + _suffix_by_shebang(path, text)
    found = [*_secrets(text, name.endswith((*SHELL_SUFFIXES, ".ps1"))), *_programs(name, text), *_desktop(text)]
    found += (clue for clue in _imports(name, text) if clue.name not in own_modules)
    return (replace(clue, file=path) for clue in found)


def interpreter_of(file: SkillFile) -> str | None:
    """The program that starts the script. None for a file of any other kind."""
    name = file.path.lower() + _suffix_by_shebang(file.path, decode(file.data[:MAX_SENTENCE]))
    if not name.endswith(SCRIPT_SUFFIXES):
        return None
    if name.endswith(SHELL_SUFFIXES):
        return "bash"
    return "python3" if name.endswith(".py") else "pwsh" if name.endswith(".ps1") else "node"


def programs_started(text: str, is_shell: bool) -> set[str]:
    """Also those that every runner has. In shell, an unknown word is most often a function, so it is left out."""
    if is_shell:
        return {command.words[0] for command in read_commands(text) if command.program in KNOWN}
    return set(_SPAWN.findall(text))


def _suffix_by_shebang(path: str, text: str) -> str:
    shebang = None if path.lower().endswith(SCRIPT_SUFFIXES) else _SHEBANG.match(text)
    return _SUFFIX_BY_INTERPRETER[shebang[1]] if shebang else ""


def _secrets(text: str, is_shell: bool) -> Iterator[Clue]:
    own = set(_SHELL_ASSIGNMENT.findall(text)) if is_shell else set()
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if "_" not in line or line.lstrip().startswith(("#", "//")):
            continue
        read = (_SHELL_VARIABLE if is_shell else _ENVIRONMENT_READ).findall(line[:MAX_SENTENCE])
        names = tuple(dict.fromkeys(name for name in read if is_secret(name) and name not in own))
        for name in names:
            following = " ".join(near[:MAX_SENTENCE] for near in lines[index : index + _LINES_TO_FAIL_IN]).lower()
            insists = "environ[" in line or f"{name}:?" in line or _FAILURE.search(following)
            strength = Strength.STATED if insists else Strength.OFFERED
            if is_placeholder(name):
                yield Clue("login", SOME_KEY, strength, index + 1)
            else:
                yield Clue("env", name, strength, index + 1, alternatives=names if _EITHER.search(line) else ())


def _programs(name: str, text: str) -> Iterator[Clue]:
    if name.endswith(".ps1"):
        yield Clue("bin", "pwsh", Strength.STATED, 1)
    elif name.endswith(SHELL_SUFFIXES):
        optional = set(_USED_IF_PRESENT.findall(text))
        for command in read_commands(text):
            if command.program in KNOWN:
                yield from clues_in_command(
                    command, Strength.OFFERED if command.program in optional else Strength.STATED
                )
    else:
        for line, match in with_lines(_SPAWN, text):
            if (program := match[1]) in KNOWN and program not in PRESENT:
                yield Clue(kind_of_program(program), program, Strength.STATED, line)


def _desktop(text: str) -> Iterator[Clue]:
    """A script that looks into the folders of macOS and never asks which system it is on runs nowhere else."""
    for line, _ in islice(with_lines(_MAC_FOLDER, text), 1):
        if not _ASKS_FOR_THE_SYSTEM.search(text):
            yield Clue("desktop", "", Strength.STATED, line)


def _imports(name: str, text: str) -> Iterator[Clue]:
    found = python_imports(text) if name.endswith(".py") else node_imports(text) if name.endswith(("js", "ts")) else ()
    return (Clue("pkg", package, Strength.STATED, line) for package, line in found)
