"""The needs that a skill's facts show: the commands, imports, hosts and keys of its page, and its scripts."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from skillgap.judge.needs.prose import COMMAND_BY_PROSE_NAME, clue_of_secret, kind_of_program
from skillgap.judge.needs.reading import MAX_SENTENCE, SkillText
from skillgap.judge.needs.runner import MANIFESTS, Runner
from skillgap.judge.needs.wording import Clue, Passage, Strength, offers, strength_in
from skillgap.model.skills import SKILL_FILE
from skillgap.skill.facts import LANGUAGES, language_of
from skillgap.skill.packages import fetched_by
from skillgap.skill.secrets import JOB_TOKEN_NAMES, is_secret, secrets_in
from skillgap.skill.values import BASIC, INSTALLABLE, KNOWN, MISSING, PRESENT, Command
from skillgap.vocabulary import read_words

_SYSTEM_INSTALLERS = ("apt", "apt-get", "brew", "dnf", "yum", "apk", "snap", "winget", "choco", "scoop")
_INTERPRETERS = {"shell": "bash", "python": "python3", "javascript": "node", "typescript": "node"}
_TOLD_TO_RUN = re.compile(r"(?i)\b(?:run|call|use|using|via|with|execute)\W{1,4}\Z")
# The output of a command, or the address of a coin, is nothing that an operator sets.
_OWN_VARIABLE = re.compile(r'\b([A-Z][A-Z0-9_]*+)="?(?:\$\(|0x[0-9a-fA-F]{40}\b)')
# A skill that shows several takes whichever the project at hand already uses.
_TOOLCHAINS = frozenset({"bundle", "cargo", "composer", "dotnet", "go", "gradle", "mvn", "swift"})
_TOOLCHAINS_OF_A_MENU = 3
# A skill turns on a program that makes up at least one in so many of its calls.
_CALLS_PER_MAIN_PROGRAM = 4
_MOST_SECRETS_IN_A_LINE = 8
_MOST_SENTENCES_IN_A_LINE = 6


def clues_in_page(text: SkillText, runner: Runner) -> Iterator[Clue]:
    calls = list(_calls(text))
    toolchains = _TOOLCHAINS.intersection(command.program for command, *_ in calls)
    for command, passage, position in calls:
        if command.program not in toolchains or len(toolchains) < _TOOLCHAINS_OF_A_MENU:
            yield from _of_command(command, strength_in(passage, position, Strength.USED))
    if runner.restricted:
        yield from _of_forbidden_calls(calls, text, runner)
    names_a_key = any(fact.name not in JOB_TOKEN_NAMES for fact in text.facts.of("secret"))
    for fact in (fact for fact in text.facts.of("import", "host") if fact.file == SKILL_FILE and not fact.optional):
        passage, position = _place_of(fact.detail or fact.name, fact.line, text)
        if fact.kind == "import" and fact.name and LANGUAGES.get(passage.language or "") == "python":
            yield Clue("pkg", fact.name, strength_in(passage, position, Strength.USED), fact.line)
        # Some skills are written for a platform that adds the key on the way. Anywhere else, their requests fail.
        elif fact.kind == "host" and fact.name in read_words("keyed_hosts") and not names_a_key:
            yield Clue("login", fact.name, strength_in(passage, position, Strength.STATED), fact.line)
    yield from (clue for passage in text.passages if passage.language is not None for clue in _keys_in(passage))


def _place_of(word: str, line: int, text: SkillText) -> tuple[Passage, int]:
    """The block or the sentence of the page that has the word in that line, and its position there."""
    end = bisect(text.passages, line, key=lambda passage: passage.line)
    for passage in reversed(text.passages[max(0, end - _MOST_SENTENCES_IN_A_LINE) : end]):
        if passage.language is not None:
            return passage, 0
        if word in passage.text:
            return passage, passage.text.find(f"`{word} ") + 1 or passage.text.index(word)
    return Passage("", line), 0


def _calls(text: SkillText) -> Iterator[tuple[Command, Passage, int]]:
    """In a sentence, a program that we do not know counts only if the agent is told to run it."""
    for command in (command for command in text.facts.commands if command.file == SKILL_FILE):
        passage, position = _place_of(command.words[0], command.line, text)
        if passage.language is None:
            is_unknown = command.program is not None and command.program not in KNOWN
            is_call = not is_unknown or bool(_TOLD_TO_RUN.search(passage.text, 0, position))
        else:
            is_call = LANGUAGES.get(passage.language) != "data"
        if is_call and passage.text:
            yield command, passage, position


def _of_command(command: Command, strength: Strength) -> Iterator[Clue]:
    program, line, fetched = command.program, command.line, list(fetched_by(command))
    packages = [fact.name for fact in fetched if fact.detail in ("pip", "npm")]
    yield from (Clue("pkg", package, strength, line) for package in packages)
    installed = (COMMAND_BY_PROSE_NAME.get(fact.name, fact.name) for fact in fetched if fact.detail == "system")
    yield from (Clue("bin", name, strength, line) for name in installed if name in MISSING)
    if not program or program in _SYSTEM_INSTALLERS:
        return
    # A program that has a login command needs it, wherever the skill happens to show it.
    if "login" in command.words[1:4] and (packages or program not in PRESENT):
        yield Clue("login", packages[0] if packages else program, min(strength, Strength.STATED), line)
    looks_like_a_program = command.words[1:] and "_" not in program and program[0].islower()
    if program not in PRESENT and (program in KNOWN or looks_like_a_program):
        yield Clue(kind_of_program(program), program, strength, line)


def _keys_in(block: Passage) -> Iterator[Clue]:
    own, lines = set(_OWN_VARIABLE.findall(block.text)), block.text.split("\n")
    for line, (above, text) in enumerate(zip(["", *lines], lines, strict=False), block.line):
        # `${{ }}` belongs to a workflow that the skill writes for someone else.
        names = [] if "${{" in text else [name for name in secrets_in(text) if name not in own]
        for name in names[:_MOST_SECRETS_IN_A_LINE]:
            strength = strength_in(block, 0, Strength.STATED if f"export {name}=" in text else Strength.USED)
            # `${KEY:+-H ...}` adds the header only if the key is set.
            is_offered = f"{name}:+-" in text or offers(f"{above[:MAX_SENTENCE]} {text[:MAX_SENTENCE]}")
            yield clue_of_secret(name, Strength.OFFERED if is_offered else strength, line)


def _of_forbidden_calls(calls: list[tuple[Command, Passage, int]], text: SkillText, runner: Runner) -> Iterator[Clue]:
    """Where a runner allows only some programs. A script that may start can go on to call anything."""
    scripts = {PurePosixPath(f.path).name: _INTERPRETERS.get(language_of(f.path, f.data) or "") for f in text.files}

    def must_be_allowed(command: Command) -> str | None:
        """A program that no runner has is found without this check."""
        if not (program := command.program):
            return scripts.get(command.words[0].rpartition("/")[2])
        return program if (program in PRESENT or program in INSTALLABLE) and program not in BASIC else None

    programs = Counter(filter(None, (must_be_allowed(command) for command, *_ in calls)))
    for command, passage, position in calls:
        if (program := must_be_allowed(command)) and program not in runner.programs:
            installs = any(fact.detail in ("pip", "npm") for fact in fetched_by(command))
            is_main = installs or programs[program] * _CALLS_PER_MAIN_PROGRAM >= programs.total()
            strength = strength_in(passage, position, Strength.STATED if is_main else Strength.USED)
            # Prose that quotes a command in passing may only be explaining it.
            if passage.language is not None or strength is not Strength.USED:
                yield Clue("bin", program, strength, command.line)


def clues_in_bundle(text: SkillText) -> Iterator[Clue]:
    """What half or more of the scripts that SKILL.md calls cannot do without is a prerequisite, the rest an extra."""
    for fact in text.facts.of("package", "unread"):
        if fact.detail == "manifest" and not fact.optional:
            yield Clue("pkg", fact.name, Strength.DECLARED, fact.line, fact.file)
        elif fact.kind == "unread" and fact.file.endswith(MANIFESTS):
            # It must not pass for one that lists nothing.
            yield Clue("pkg", "unreadable-manifest", Strength.DECLARED, fact.line, fact.file)
    scripts = {file.path for file in text.files if not file.path.endswith((SKILL_FILE, *MANIFESTS))}
    main_path = "\n".join(passage.text for passage in text.passages if scripts and not passage.is_optional)
    named = {name.rstrip(".") for name in re.findall(r"[\w.-]++", main_path)}
    called = {path for path in scripts if PurePosixPath(path).name in named}
    modules = {word for fact in text.facts.of("import") if not fact.name for word in re.findall(r"[\w-]+", fact.detail)}
    clues = list(_of_scripts(text, scripts))
    needed_by: dict[tuple[str, str], set[str]] = defaultdict(set)
    for clue in (clue for clue in clues if clue.strength is Strength.STATED):
        # Any of the scripts may rest on a module of the skill's own.
        needed_by[clue.kind, clue.name] |= called if PurePosixPath(clue.file).stem in modules else called & {clue.file}
    for clue in clues:
        count = len(needed_by[clue.kind, clue.name])
        is_main = count > 0 and (clue.kind == "pkg" or 2 * count >= len(called))
        yield replace(clue, strength=Strength.LISTED if is_main else Strength.OFFERED)


def _of_scripts(text: SkillText, scripts: set[str]) -> Iterator[Clue]:
    """STATED marks what a script cannot do without, and OFFERED what it reads if it is there."""
    for fact in (fact for fact in text.facts.of("import", "variable") if fact.file in scripts and fact.name):
        if fact.kind == "import" and not fact.optional:
            yield Clue("pkg", fact.name, Strength.STATED, fact.line, fact.file)
        elif is_secret(fact.name):
            others = tuple(filter(is_secret, fact.detail.split()))
            is_vital = not fact.optional and others[:1] in ((), (fact.name,))
            clue = clue_of_secret(fact.name, Strength.STATED if is_vital else Strength.OFFERED, fact.line)
            yield replace(clue, file=fact.file, alternatives=others)
    for command in (each for each in text.facts.commands if each.file in scripts and each.program in KNOWN):
        yield from (replace(clue, file=command.file) for clue in _of_command(command, Strength.STATED))
