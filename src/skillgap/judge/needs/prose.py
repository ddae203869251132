"""The needs that a sentence speaks of."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillgap.judge.needs.body import Sentence
from skillgap.judge.needs.clue import SOME_KEY, SOME_SERVER, Clue, Strength
from skillgap.judge.needs.phrases import PHRASES
from skillgap.judge.needs.programs import COMMAND_BY_PROSE_NAME, KNOWN, PRESENT, kind_of_program
from skillgap.judge.needs.secrets import is_placeholder, secrets_in
from skillgap.judge.needs.wording import is_setup, speaks_of_absence, strength_of_sentence
from skillgap.model import NeedKind
from skillgap.vocabulary.cue import Cue

# A sentence with this many programs surveys a field; nothing runs them all.
_PROGRAMS_IN_A_SURVEY = 5

_PROSE_NAMES = "|".join(map(re.escape, sorted(COMMAND_BY_PROSE_NAME, reverse=True)))
_KNOWN_PROGRAM = re.compile(rf"(?<![\w./-])({_PROSE_NAMES})(?![\w/-])")
_CODE_WORD = re.compile(r"`([a-z][\w-]{1,30}+)`")
_NAMED_CLI = re.compile(r"(?<![\w./-])([a-z][\w-]{1,30}+)[`*]{0,3} (?:cli|command[ -]line tool)\b")
_INSTALLED_SOFTWARE = re.compile(
    r"(?:\b(?:ensure|make sure|verify|requires?|have) |\A)"
    r"[`*\[]{0,3}([a-z][\w.-]{1,30}+)[`*\]]{0,3}(?: [^\s,:]{1,20}){0,3}?"
    r"(?<!already)(?<!package)(?<!library)(?<!skill) (?:installed|(?:on|in) (?:the |your )?path)\b"
)
_MCP_TOOL = re.compile(r"\bmcp__?([a-z0-9][a-z0-9-]{0,40}+)_\w{0,80}+(?!\.\w)")
_MCP_SERVER = re.compile(r"(?:(?<![\w.-])([a-z0-9][\w.-]{0,40}+)[`*'\"]{0,3} )?(?<![\w./-])mcp\b(?![.-]\w)")
_NO_NAME = Cue(
    "an?|the|this|that|these|any|your|its|their|our|each|every|other|all|both|one|same|no|not|it|they",
    r"or|and|of|to|in|on|for|via|with|by|from|as|through|if|when|once|already|\d+",
    "is|are|have|use|uses|using|requires?|run|official|local|remote|hosted|native|current|older|latest",
    r"\w{2,20}ing|up|over|vs|about|like|than|into|which|what|new|available|external",
    "command-line|developer|platform|dependencies|packages?|skills?",
)
# A skill that names one of these speaks of the agent that reads it, or of what the runner has.
_AGENT_OR_RUNNER = Cue(r"copilot|codex|gemini|cursor|github|node\.js")
_ON_THE_JOB_TOKEN = Cue("github(?! (copilot|enterprise))|gh|git")


class _Thing(NamedTuple):
    kind: NeedKind
    name: str
    position: int
    in_passing: Strength = Strength.MENTIONED


def clues_in_sentence(sentence: Sentence) -> Iterator[Clue]:
    text = sentence.text.lower()
    secrets = secrets_in(sentence.text)
    programs = list(_programs(text))
    if len({program.name for program in programs}) >= _PROGRAMS_IN_A_SURVEY:
        return
    # "Set A or B" offers a choice, but "if A or B is unset, stop" demands both.
    is_a_choice = len(secrets) > 1 and " or " in text and not speaks_of_absence(text)
    for thing in (*_secrets(secrets, sentence), *programs, *_servers(text), *_phrases(text, bool(secrets))):
        strength = strength_of_sentence(text, thing.position, sentence.surroundings)
        if strength in (Strength.MENTIONED, Strength.USED):
            strength = min(strength, thing.in_passing)
        others = tuple(secrets) if thing.kind == "env" and is_a_choice else ()
        yield Clue(thing.kind, thing.name, strength, sentence.line, alternatives=others)


def _secrets(names: list[str], sentence: Sentence) -> Iterator[_Thing]:
    for name in names:
        position = sentence.text.index(name)
        if is_placeholder(name):
            yield _Thing("login", SOME_KEY, position)
        else:
            yield _Thing(
                "env", name, position, Strength.STATED if is_setup(sentence.surroundings) else Strength.MENTIONED
            )


def _programs(text: str) -> Iterator[_Thing]:
    found = {match.start(1): COMMAND_BY_PROSE_NAME[match[1]] for match in _KNOWN_PROGRAM.finditer(text)}
    matches = [match for match in _CODE_WORD.finditer(text) if match[1] in KNOWN]
    if " cli" in text or " command" in text:
        matches += _NAMED_CLI.finditer(text)
    if "installed" in text or " path" in text:
        matches += _INSTALLED_SOFTWARE.finditer(text)
    for match in matches:
        if not (
            match[1] in PRESENT or _NO_NAME.pattern.fullmatch(match[1]) or _AGENT_OR_RUNNER.pattern.fullmatch(match[1])
        ):
            found.setdefault(match.start(1), match[1])
    return (_Thing(kind_of_program(name), name, position) for position, name in found.items())


def _servers(text: str) -> Iterator[_Thing]:
    if "mcp" not in text:
        return
    for match in _MCP_TOOL.finditer(text):
        yield _Thing("mcp", match[1], match.start(), Strength.USED)
    for match in _MCP_SERVER.finditer(text):
        name = match[1] if match[1] and not _NO_NAME.pattern.fullmatch(match[1]) else SOME_SERVER
        yield _Thing("mcp", name, match.end() - len("mcp"))


def _phrases(text: str, names_a_secret: bool) -> Iterator[_Thing]:
    for kind, name, pattern, in_passing in PHRASES:
        match = pattern.search(text)
        # "API key" beside a variable's name speaks of that variable, and the job's token logs in to GitHub.
        if match and not (kind == "login" and (names_a_secret or _ON_THE_JOB_TOKEN.search(text))):
            yield _Thing(kind, name, match.start(), in_passing)
