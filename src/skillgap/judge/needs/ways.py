"""Skills that show one job in several languages, of which one is enough."""

import re
from collections.abc import Sequence
from dataclasses import replace

from skillgap.judge.needs.body import Body, CodeBlock
from skillgap.judge.needs.clue import Clue, Strength
from skillgap.judge.needs.commands import calls_in
from skillgap.judge.needs.purpose import Purpose
from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.shell import packages_fetched, system_packages
from skillgap.model import SKILL_FILE

_LANGUAGE_IN_A_HEADING = re.compile(r"(?<![a-z])(?:bash|shell|cli|python|node(?:\.?js)?|javascript)(?![a-z])")
_INTERPRETER = {"python": "python3", "javascript": "node", "js": "node"}
_PYTHON = re.compile(r"\.py\b|\bpython3? -[cm]? ")
_PIP = ("pip", "pip3")


def with_one_way_enough(clues: Sequence[Clue], body: Body, purpose: Purpose, runner: Runner) -> list[Clue]:
    """A program is an extra if the runner can take a way that does without it."""
    ways = [block for block in body.blocks if _INTERPRETER.get(block.language) in runner.programs and _job_of(block)]
    programs = {clue.name for clue in clues if clue.kind == "bin" and not purpose.is_about(clue.name)} if ways else ()
    spare = {name for name in programs if _can_do_without(name, ways, body) and not _is_demanded(name, clues, body)}
    return [replace(c, strength=Strength.OFFERED) if c.kind == "bin" and c.name in spare else c for c in clues]


def _job_of(block: CodeBlock) -> str | None:
    """Its heading with the language blanked out, if that names one. Two ways to do a job have the same."""
    heading = "".join(block.surroundings.headings[-1:])
    job = _LANGUAGE_IN_A_HEADING.sub("*", heading)
    return re.sub(r"\d", "", job) if job != heading else None


def _can_do_without(program: str, ways: Sequence[CodeBlock], body: Body) -> bool:
    if program in _PIP:
        # What pip installs serves the Python code, of which a skill may show none.
        installed = {name for call in calls_in(body) for name in packages_fetched(call.command)}
        uses = [b for b in body.blocks if b.language == "python" or _PYTHON.search(b.text) or _calls(b, installed)]
        is_told_to_run_it = any(_PYTHON.search(sentence.text) for sentence in body.sentences)
        other_ways = [way for way in ways if way.language != "python" and not is_told_to_run_it]
    else:
        uses = [block for block in body.blocks if _calls(block, {program})]
        # A library may start a program that is only ever installed.
        other_ways = [way for way in ways if uses and program not in way.text]
    return bool(other_ways) and set(map(_job_of, uses)) <= set(map(_job_of, other_ways))


def _calls(block: CodeBlock, programs: set[str]) -> bool:
    return any(call.command.program in programs for call in calls_in(Body((), (block,))))


def _is_demanded(program: str, clues: Sequence[Clue], body: Body) -> bool:
    """By anything but the command that installs it."""
    installs = {c.line for c, _ in calls_in(body) if packages_fetched(c) or system_packages(c)}
    demands = (clue for clue in clues if clue.name == program and clue.strength <= Strength.STATED)
    return any(clue.file != SKILL_FILE or clue.line not in installs for clue in demands)
