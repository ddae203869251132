"""The needs that commands and code blocks show."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillgap.judge.needs.body import Body, CodeBlock, Sentence
from skillgap.judge.needs.clue import Clue, Strength
from skillgap.judge.needs.imports import python_imports
from skillgap.judge.needs.programs import COMMAND_BY_PROSE_NAME, KNOWN, PRESENT, kind_of_program
from skillgap.judge.needs.shell import (
    SCRIPT_SUFFIXES,
    SHELL_LANGUAGES,
    Command,
    functions_defined,
    is_system_installer,
    packages_fetched,
    read_commands,
    system_packages,
)
from skillgap.judge.needs.wording import strength_of_code, strength_of_sentence

_CODE_SPAN = re.compile(r"`([^`]++)`")
_TOLD_TO_RUN = re.compile(r"\b(?:run|call|use|using|via|with|execute)\W{1,4}\Z")
_ARGUMENT = re.compile(r"[\w\"'$<./~@+-]")
_MCP_CALL = re.compile(r"[ \t]*+(?:await )?mcp__([A-Za-z0-9-]{1,40}+)_")
_POWERSHELL_ONLY = re.compile(r"\b(?:Get|Set|New|Invoke|Install|Import|Connect|Start)-[A-Z]|\.ps1\b")


class Call(NamedTuple):
    command: Command
    strength: Strength


def calls_in(body: Body) -> Iterator[Call]:
    """The commands in code spans and code blocks, other than those of functions that the skill defines."""
    own_functions = {name for block in body.blocks for name in functions_defined(block.text)}
    for sentence in body.sentences:
        yield from _code_spans(sentence)
    for block in body.blocks:
        yield from _commands(block, own_functions)


def clues_in_code(body: Body) -> Iterator[Clue]:
    has_shell = any(block.language in SHELL_LANGUAGES for block in body.blocks)
    for command, strength in calls_in(body):
        yield from clues_in_command(command, strength)
    for block in body.blocks:
        yield from _tool_calls(block)
        for package, line in python_imports(block.text) if block.language == "python" else ():
            yield Clue("pkg", package, strength_of_code(block.surroundings), block.line + line - 1)
        # Beside Bash, PowerShell is the same thing said for Windows.
        if block.language == "powershell" and not has_shell and _POWERSHELL_ONLY.search(block.text):
            yield Clue("bin", "pwsh", strength_of_code(block.surroundings), block.line)


def clues_in_command(command: Command, strength: Strength) -> Iterator[Clue]:
    program, line, packages = command.program, command.line, packages_fetched(command)
    for package in packages:
        yield Clue("pkg", package, strength, line)
    yield from _installed_by_the_system(command, strength)
    if not program or is_system_installer(command):
        return
    if _logs_in(command) and (packages or program not in PRESENT):
        yield Clue("login", packages[0] if packages else program, strength.for_all_that_follows(), line)
    if program not in PRESENT and (program in KNOWN or _looks_like_a_call(command)):
        yield Clue(kind_of_program(program), program, strength, line)


def _installed_by_the_system(command: Command, strength: Strength) -> Iterator[Clue]:
    """A long list brings libraries and fonts along, so an unknown name in it counts only if it is also called."""
    names = [COMMAND_BY_PROSE_NAME.get(package.replace("-", " "), package) for package in system_packages(command)]
    for name in names:
        if name not in PRESENT and "." not in name:
            is_sure = name in KNOWN or len(names) == 1
            yield Clue(kind_of_program(name), name, strength if is_sure else max(strength, Strength.USED), command.line)


def _commands(block: CodeBlock, own_functions: set[str]) -> Iterator[Call]:
    is_shell = block.language in SHELL_LANGUAGES
    if is_shell or block.language in ("", "powershell"):
        for command in read_commands(block.text, block.line):
            is_call = is_shell or command.program in KNOWN or _has_option(command) or _starts_a_script(command)
            if is_call and command.program not in own_functions:
                yield Call(command, strength_of_code(block.surroundings, command.remark))


def _tool_calls(block: CodeBlock) -> Iterator[Clue]:
    for line, text in enumerate(block.text.split("\n"), block.line) if "mcp_" in block.text else ():
        if call := _MCP_CALL.match(text):
            yield Clue("mcp", call[1].lower(), strength_of_code(block.surroundings), line)


def _code_spans(sentence: Sentence) -> Iterator[Call]:
    text = sentence.text.lower()
    for span in _CODE_SPAN.finditer(sentence.text):
        for command in read_commands(span[1], sentence.line) if " " in span[1] or "/" in span[1] else ():
            is_call = _has_option(command) or _logs_in(command) or _starts_a_script(command)
            is_known = " " in span[1] and (command.program in KNOWN or is_system_installer(command))
            if is_known or (is_call and _TOLD_TO_RUN.search(text, 0, span.start())):
                strength = strength_of_sentence(text, span.start(), sentence.surroundings)
                yield Call(command, Strength.USED if strength is Strength.MENTIONED else strength)


def _starts_a_script(command: Command) -> bool:
    return "/" in command.words[0] and command.words[0].endswith(SCRIPT_SUFFIXES)


def _logs_in(command: Command) -> bool:
    return "login" in command.words[1:4]


def _has_option(command: Command) -> bool:
    return any(word.startswith("--") and word[2:3].isalpha() for word in command.words[1:6])


def _looks_like_a_call(command: Command) -> bool:
    return len(command.words) > 1 and "_" not in command.words[0] and bool(_ARGUMENT.match(command.words[1]))
