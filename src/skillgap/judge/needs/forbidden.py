"""The calls that a runner refuses, where it lets a skill call only the programs on a list."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from skillgap.judge.needs.body import Body
from skillgap.judge.needs.clue import Clue, Strength
from skillgap.judge.needs.commands import calls_in
from skillgap.judge.needs.programs import BASIC, INSTALLABLE, PRESENT, usual_name
from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.scripts import interpreter_of
from skillgap.judge.needs.shell import Command, packages_fetched
from skillgap.model import SkillFile

# A skill turns on a program that makes up at least one in so many of its calls.
_CALLS_PER_MAIN_PROGRAM = 4


def clues_in_forbidden_calls(body: Body, files: Sequence[SkillFile], runner: Runner) -> Iterator[Clue]:
    """Only the calls in SKILL.md are checked. A script that may start can go on to call anything."""
    if not runner.restricted:
        return
    scripts = {PurePosixPath(file.path).name: program for file in files if (program := interpreter_of(file))}
    calls = [(call, _program_of(call.command, scripts)) for call in calls_in(body)]
    programs = [program for _, program in calls if program]
    # Prose that quotes a command in passing may only be explaining it.
    in_blocks = {call.command for call in calls_in(Body((), body.blocks))}
    for (command, strength), program in calls:
        if program and program not in runner.programs:
            is_main = programs.count(program) * _CALLS_PER_MAIN_PROGRAM >= len(programs)
            if is_main or packages_fetched(command):
                yield Clue("bin", program, strength.for_all_that_follows(), command.line)
            elif command in in_blocks or strength is not Strength.USED:
                yield Clue("bin", program, strength, command.line)


def _program_of(command: Command, interpreter_by_script: dict[str, str]) -> str | None:
    """What must be allowed for the command to run. A program that no runner has is found without this check."""
    if not command.program:
        return interpreter_by_script.get(command.words[0].strip("\"'").rpartition("/")[2])
    is_ordinary = command.program in PRESENT or command.program in INSTALLABLE
    return usual_name(command.program) if is_ordinary and command.program not in BASIC else None
