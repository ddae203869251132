"""The needs that code shows: the commands, imports, hosts and keys of the main page, and the scripts and manifests."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from skillgap.formats.plaintext import decode, with_lines
from skillgap.judge.needs.prose import COMMAND_BY_PROSE_NAME, clue_of_secret, kind_of_program
from skillgap.judge.needs.reading import MAX_SENTENCE, SkillText
from skillgap.judge.needs.runner import MANIFESTS, Runner
from skillgap.judge.needs.wording import SOME_KEY, Clue, Passage, Strength, strength_in, strength_in_code
from skillgap.model.skills import SKILL_FILE
from skillgap.skill.facts import language_of
from skillgap.skill.hosts import hosts_in
from skillgap.skill.packages import fetched_by
from skillgap.skill.secrets import SENT_AS_A_KEY, is_placeholder, is_secret, secrets_in
from skillgap.skill.values import BASIC, INSTALLABLE, KNOWN, LANGUAGES, PRESENT, Command
from skillgap.vocabulary import Cue, read_words

_SYSTEM_INSTALLERS = ("apt", "apt-get", "brew", "dnf", "yum", "apk", "snap", "winget", "choco", "scoop")
_INTERPRETERS = {"shell": "bash", "python": "python3", "javascript": "node", "typescript": "node"}
_TOLD_TO_RUN = re.compile(r"(?i)\b(?:run|call|use|using|via|with|execute)\W{1,4}\Z")
# The output of a command, or the address of a coin, is nothing that an operator sets.
_OWN_VARIABLE = re.compile(r'\b([A-Z][A-Z0-9_]*+)="?(?:\$\(|0x[0-9a-fA-F]{40}\b)')
_ANY_ASSIGNMENT = re.compile(r"^[ \t]*+([A-Z][A-Z0-9_]*+)=", re.MULTILINE)
_KEY_HEADER = re.compile(
    r"""authorization["']?: ?["'`]?(?:bearer|basic|token|key)|\bx-[\w-]{0,30}key["']?:|\bapi-?key["']?: """,
    re.IGNORECASE,
)
_POWERSHELL_ONLY = re.compile(r"\b(?:Get|Set|New|Invoke|Install|Import|Connect|Start)-[A-Z]|\.ps1\b")
_REQUEST = Cue("curl|wget|(web)?fetch|get|post|call|request")
_URL_WITH_A_PATH = re.compile(r"://([a-z0-9.-]{1,253}+)/\w")
# A skill turns on a program that makes up at least one in so many of its calls.
_CALLS_PER_MAIN_PROGRAM = 4
_MOST_SECRETS_IN_A_LINE = 8
_MOST_SENTENCES_IN_A_LINE = 6
_USED_IF_PRESENT = re.compile(r"\b(?:el)?if (?:command -v|which|type|hash) ([\w-]{1,40})")


class _Call(NamedTuple):
    command: Command
    strength: Strength
    is_in_a_block: bool


def clues_in_page(text: SkillText, runner: Runner) -> Iterator[Clue]:
    calls = list(_calls(text))
    for command, strength, _ in calls:
        yield from clues_of_command(command, strength)
    if runner.restricted:
        yield from _of_forbidden_calls(calls, text, runner)
    for fact in (fact for fact in text.facts.of("import") if fact.file == SKILL_FILE and not fact.optional):
        block = _passage_with(fact.detail, fact.line, text)
        if fact.name and block and LANGUAGES.get(block.language or "") == "python":
            yield Clue("pkg", fact.name, strength_in_code(block, fact.line), fact.line)
    blocks = [passage for passage in text.passages if passage.language is not None]
    has_shell = any(LANGUAGES.get(block.language or "") == "shell" for block in blocks)
    computed = {name for block in blocks for name in _ANY_ASSIGNMENT.findall(block.text)}
    for block in blocks:
        yield from _keys_in(block, computed)
        # Beside Bash, PowerShell is the same thing said for Windows.
        if block.language == "powershell" and not has_shell and _POWERSHELL_ONLY.search(block.text):
            yield Clue("bin", "pwsh", strength_in_code(block, block.line), block.line)


def clues_in_keyless_calls(text: SkillText) -> Iterator[Clue]:
    """Some skills are written for a platform that adds the key on the way. Anywhere else, their requests fail."""
    for passage in text.passages:
        for offset, url in with_lines(_URL_WITH_A_PATH, passage.text):
            if url[1] not in read_words("keyed_hosts"):
                continue
            line = passage.line + offset - 1
            if passage.language is None:
                in_passing = Strength.USED if _REQUEST.search(passage.text) else Strength.MENTIONED
                strength = strength_in(passage, url.start(1), in_passing)
            else:
                strength = strength_in_code(passage, line)
            yield Clue("login", url[1], strength.for_all_that_follows(), line)


def _passage_with(word: str, line: int, text: SkillText) -> Passage | None:
    """The block or the sentence of the page that has the word in that line."""
    end = bisect(text.passages, line, key=lambda passage: passage.line)
    nearest_first = reversed(text.passages[max(0, end - _MOST_SENTENCES_IN_A_LINE) : end])
    return next((passage for passage in nearest_first if passage.language is not None or word in passage.text), None)


def _calls(text: SkillText) -> Iterator[_Call]:
    """In a sentence, a program that we do not know counts only if the agent is told to run it."""
    for command in (command for command in text.facts.commands if command.file == SKILL_FILE):
        word = command.words[0]
        if not (passage := _passage_with(word, command.line, text)):
            continue
        if passage.language is None:
            position = passage.text.find(f"`{word} ") + 1 or passage.text.index(word)
            if not command.program or command.program in KNOWN or _TOLD_TO_RUN.search(passage.text, 0, position):
                yield _Call(command, strength_in(passage, position, Strength.USED), is_in_a_block=False)
        elif LANGUAGES.get(passage.language) != "data":
            yield _Call(command, strength_in_code(passage, command.line), is_in_a_block=True)


def clues_of_command(command: Command, strength: Strength) -> Iterator[Clue]:
    program, line, packages = command.program, command.line, _packages(command, "pip", "npm")
    yield from (Clue("pkg", package, strength, line) for package in packages)
    installed = [COMMAND_BY_PROSE_NAME.get(name.replace("-", " "), name) for name in _packages(command, "system")]
    for name in (name for name in installed if name not in PRESENT and "." not in name):
        # A long list brings libraries and fonts along, so an unknown name in it counts only if it is also called.
        is_sure = name in KNOWN or len(installed) == 1
        yield Clue(kind_of_program(name), name, strength if is_sure else max(strength, Strength.USED), line)
    if not program or program in _SYSTEM_INSTALLERS:
        return
    if "login" in command.words[1:4] and (packages or program not in PRESENT):
        yield Clue("login", packages[0] if packages else program, strength.for_all_that_follows(), line)
    looks_like_a_program = command.words[1:] and "_" not in program and program[0].islower()
    if program not in PRESENT and (program in KNOWN or looks_like_a_program):
        yield Clue(kind_of_program(program), program, strength, line)


def _packages(command: Command, *managers: str) -> list[str]:
    return [fact.name for fact in fetched_by(command) if fact.detail in managers]


def _keys_in(block: Passage, computed: set[str]) -> Iterator[Clue]:
    own = set(_OWN_VARIABLE.findall(block.text))
    only_calls_github = {host for _, host in hosts_in(block.text)} == {"api.github.com"}
    for line, text in enumerate(block.text.split("\n"), block.line):
        # `${{ }}` belongs to a workflow that the skill writes for someone else.
        if "${{" in text:
            continue
        names = [name for name in secrets_in(text) if name not in own]
        names = names or [name for name in SENT_AS_A_KEY.findall(text[:MAX_SENTENCE]) if name not in computed]
        named = [name for name in names if not is_placeholder(name)]
        for name in named[:_MOST_SECRETS_IN_A_LINE]:
            strength = strength_in_code(block, line)
            if f"export {name}=" in text:
                strength = strength.for_all_that_follows()
            # `${KEY:+-H ...}` adds the header only if the key is set.
            yield Clue("env", name, Strength.WAIVED if f"{name}:+-" in text else strength, line)
        if not (named or only_calls_github) and (names or (":" in text and _KEY_HEADER.search(text))):
            yield Clue("login", SOME_KEY, strength_in_code(block, line), line)


def _of_forbidden_calls(calls: list[_Call], text: SkillText, runner: Runner) -> Iterator[Clue]:
    """Where a runner allows only some programs. A script that may start can go on to call anything."""
    scripts = {PurePosixPath(f.path).name: _INTERPRETERS.get(language_of(f.path, f.data) or "") for f in text.files}

    def must_be_allowed(command: Command) -> str | None:
        """A program that no runner has is found without this check."""
        if not (program := command.program):
            return scripts.get(command.words[0].rpartition("/")[2])
        return program if (program in PRESENT or program in INSTALLABLE) and program not in BASIC else None

    programs = Counter(filter(None, (must_be_allowed(command) for command, *_ in calls)))
    for command, strength, is_in_a_block in calls:
        if (program := must_be_allowed(command)) and program not in runner.programs:
            if programs[program] * _CALLS_PER_MAIN_PROGRAM >= programs.total() or _packages(command, "pip", "npm"):
                yield Clue("bin", program, strength.for_all_that_follows(), command.line)
            # Prose that quotes a command in passing may only be explaining it.
            elif is_in_a_block or strength is not Strength.USED:
                yield Clue("bin", program, strength, command.line)


def clues_in_bundle(text: SkillText) -> Iterator[Clue]:
    """What half or more of the scripts that SKILL.md calls cannot do without is a prerequisite, the rest an extra."""
    for fact in text.facts.of("package", "unread"):
        if fact.detail == "manifest" and not fact.optional:
            yield Clue("pkg", fact.name, Strength.DECLARED, fact.line, fact.file)
        elif fact.kind == "unread" and fact.file.endswith(MANIFESTS):
            # It must not pass for one that lists nothing.
            yield Clue("pkg", "unreadable-manifest", Strength.DECLARED, fact.line, fact.file)
    scripts = {file.path: decode(file.data) for file in text.files if not file.path.endswith((SKILL_FILE, *MANIFESTS))}
    clues = list(_of_scripts(text, scripts))
    if not clues:
        return
    called, loads = _called(text, scripts), _loads(text, scripts)
    vital = [clue for clue in clues if clue.strength is Strength.STATED]
    votes: Counter[tuple[str, str]] = Counter()
    for script in called:
        reached, fresh = {script}, {script}
        while fresh := {other for path in fresh for other in loads[path]} - reached:
            reached |= fresh
        votes.update({(clue.kind, clue.name) for clue in vital if clue.file in reached})
    for clue in clues:
        count = votes[clue.kind, clue.name]
        is_main = count > 0 and (clue.kind == "pkg" or 2 * count >= len(called))
        yield replace(clue, strength=Strength.LISTED if is_main else Strength.OFFERED)


def _called(text: SkillText, scripts: dict[str, str]) -> list[str]:
    main_path = "\n".join(passage.text for passage in text.passages if not passage.is_optional)
    named = {name.rstrip(".") for name in re.findall(r"[\w.-]++", main_path)}
    called = [path for path in scripts if PurePosixPath(path).name in named]
    # A PowerShell script beside others is their twin for Windows.
    return [path for path in called if not path.lower().endswith(".ps1")] or called


def _loads(text: SkillText, scripts: dict[str, str]) -> dict[str, set[str]]:
    """For each script, the others that it imports or sources."""
    modules = [(fact.file, fact.detail) for fact in text.facts.of("import") if not fact.name]
    modules += ((each.file, each.words[-1]) for each in text.facts.commands if each.words[0] in ("source", "."))
    by_stem: dict[str, set[str]] = defaultdict(set)
    loads: dict[str, set[str]] = defaultdict(set)
    for path in scripts:
        by_stem[PurePosixPath(path).stem].add(path)
    for path, module in modules:
        loads[path].update(*(by_stem[word] for word in re.findall(r"[\w-]++", module)))
    return loads


def _of_scripts(text: SkillText, scripts: dict[str, str]) -> Iterator[Clue]:
    """STATED marks what a script cannot do without, and OFFERED what it reads or probes for."""
    for fact in (fact for fact in text.facts.of("import", "variable") if fact.file in scripts and fact.name):
        if fact.kind == "import" and not fact.optional:
            yield Clue("pkg", fact.name, Strength.STATED, fact.line, fact.file)
        elif is_secret(fact.name):
            clue = clue_of_secret(fact.name, Strength.OFFERED if fact.optional else Strength.STATED, fact.line)
            yield replace(clue, file=fact.file, alternatives=tuple(filter(is_secret, fact.detail.split())))
    probed = {path: _USED_IF_PRESENT.findall(script) for path, script in scripts.items()}
    for command in (each for each in text.facts.commands if each.file in scripts and each.program in KNOWN):
        strength = Strength.OFFERED if command.program in probed[command.file] else Strength.STATED
        yield from (replace(clue, file=command.file) for clue in clues_of_command(command, strength))
    yield from (Clue("bin", "pwsh", Strength.STATED, 1, path) for path in scripts if path.lower().endswith(".ps1"))
