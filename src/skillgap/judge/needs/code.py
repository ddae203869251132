"""The needs that a skill's commands, blocks of code and scripts show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from skillgap.formats.plaintext import decode, with_lines
from skillgap.judge.needs.prose import COMMAND_BY_PROSE_NAME, kind_of_program
from skillgap.judge.needs.reading import MANIFESTS, MAX_SENTENCE, SkillText, tells_of_needs
from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.wording import (
    SOME_KEY,
    Clue,
    Passage,
    Strength,
    forbids,
    strength_of_code,
    strength_of_sentence,
)
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.skill.facts import LANGUAGES, language_of
from skillgap.skill.hosts import hosts_in
from skillgap.skill.packages import fetched_by
from skillgap.skill.secrets import JOB_TOKEN_NAMES, SENT_AS_A_KEY, is_placeholder, is_secret, secrets_in
from skillgap.skill.values import BASIC, INSTALLABLE, KNOWN, PRESENT, Command
from skillgap.vocabulary import read_words

_SYSTEM_INSTALLERS = ("apt", "apt-get", "brew", "dnf", "yum", "apk", "snap", "winget", "choco", "scoop")
_INTERPRETERS = {"shell": "bash", "python": "python3", "javascript": "node", "typescript": "node"}
_POWERSHELL_ONLY = re.compile(r"\b(?:Get|Set|New|Invoke|Install|Import|Connect|Start)-[A-Z]|\.ps1\b")
_KEY_HEADER = re.compile(
    r"""authorization["']?: ?["'`]?(?:bearer|basic|token|key)|\bx-[\w-]{0,30}key["']?:|\bapi-?key["']?: """,
    re.IGNORECASE,
)
# The output of a command, or the address of a coin, is nothing that an operator sets.
_OWN_VARIABLE = re.compile(r'\b([A-Z][A-Z0-9_]*+)="?(?:\$\(|0x[0-9a-fA-F]{40}\b)')
_ANY_ASSIGNMENT = re.compile(r"^[ \t]*+([A-Z][A-Z0-9_]*+)=", re.MULTILINE)
_REQUEST = re.compile(r"\b(?:curl|wget|(?:web)?fetch|get|post|call|request)\b")
_URL_WITH_A_PATH = re.compile(r"://([a-z0-9.-]{1,253}+)/\w")
_USED_IF_PRESENT = re.compile(r"\b(?:el)?if (?:command -v|which|type|hash) ([\w-]{1,40})")
# A skill turns on a program that makes up at least one in so many of its calls.
_CALLS_PER_MAIN_PROGRAM = 4
_MOST_SECRETS_IN_A_LINE = 8


def clues_in_code(text: SkillText) -> Iterator[Clue]:
    for command, strength, _ in text.calls:
        yield from _of_command(command, strength)
    has_shell = any(LANGUAGES.get(block.language) == "shell" for block in text.blocks)
    imports = {f.line: f.name for f in text.facts.of("import") if f.file == SKILL_FILE and f.name and not f.optional}
    computed = {name for block in text.blocks for name in _ANY_ASSIGNMENT.findall(block.text)}
    for block in text.blocks:
        yield from _keys_in_block(block, computed)
        for line in range(block.line, block.line + block.text.count("\n")) if block.language == "python" else ():
            if line in imports:
                yield Clue("pkg", imports[line], strength_of_code(block), line)
        # Beside Bash, PowerShell is the same thing said for Windows.
        if block.language == "powershell" and not has_shell and _POWERSHELL_ONLY.search(block.text):
            yield Clue("bin", "pwsh", strength_of_code(block), block.line)


def _of_command(command: Command, strength: Strength) -> Iterator[Clue]:
    program, line, packages = command.program, command.line, _packages(command, "pip", "npm")
    yield from (Clue("pkg", package, strength, line) for package in packages)
    names = [COMMAND_BY_PROSE_NAME.get(name.replace("-", " "), name) for name in _packages(command, "system")]
    for name in (name for name in names if name not in PRESENT and "." not in name):
        # A long list brings libraries and fonts along, so an unknown name in it counts only if it is also called.
        is_sure = name in KNOWN or len(names) == 1
        yield Clue(kind_of_program(name), name, strength if is_sure else max(strength, Strength.USED), line)
    if not program or program in _SYSTEM_INSTALLERS:
        return
    if "login" in command.words[1:4] and (packages or program not in PRESENT):
        yield Clue("login", packages[0] if packages else program, strength.for_all_that_follows(), line)
    if program not in PRESENT and (
        program in KNOWN or (command.words[1:] and "_" not in program and program[0].islower())
    ):
        yield Clue(kind_of_program(program), program, strength, line)


def _packages(command: Command, *managers: str) -> list[str]:
    return [fact.name for fact in fetched_by(command) if fact.detail in managers]


def _keys_in_block(block: Passage, computed: set[str]) -> Iterator[Clue]:
    remark = ""
    own = set(_OWN_VARIABLE.findall(block.text))
    only_calls_github = {host for _, host in hosts_in(block.text)} == {"api.github.com"}
    for line, text in enumerate(block.text.split("\n"), block.line):
        remark = text[:MAX_SENTENCE] if text.lstrip().startswith("#") else remark if text.strip() else ""
        names = [name for name in secrets_in(text) if name not in own]
        names = names or [name for name in SENT_AS_A_KEY.findall(text[:MAX_SENTENCE]) if name not in computed]
        named = [name for name in names if not is_placeholder(name)]
        unnamed = not (named or only_calls_github) and (names or (":" in text and _KEY_HEADER.search(text)))
        # `${{ }}` belongs to a workflow that the skill writes for someone else.
        if not (named or unnamed) or "${{" in text:
            continue
        strength = strength_of_code(block, f"{remark} {text.partition(' #')[2][:MAX_SENTENCE]}")
        for name in named[:_MOST_SECRETS_IN_A_LINE]:
            yield Clue("env", name, _strength_of_variable(name, text, strength), line)
        if unnamed:
            yield Clue("login", SOME_KEY, strength, line)


def _strength_of_variable(name: str, text: str, of_the_line: Strength) -> Strength:
    if f"{name}:+-" in text:
        # `${KEY:+-H ...}` adds the header only if the key is set.
        return Strength.WAIVED
    return of_the_line.for_all_that_follows() if f"export {name}=" in text else of_the_line


def clues_in_keyless_calls(text: SkillText, other_clues: Sequence[Clue]) -> Iterator[Clue]:
    """Some skills are written for a platform that adds the key on the way. Anywhere else, their requests fail."""
    if any(clue.kind == "env" and clue.name not in JOB_TOKEN_NAMES for clue in other_clues):
        return
    for passages in (text.blocks, text.sentences):
        for passage, line, url in ((p, *found) for p in passages for found in with_lines(_URL_WITH_A_PATH, p.text)):
            if url[1] in read_words("keyed_hosts"):
                is_code = passages is text.blocks
                strength = strength_of_code(passage) if is_code else strength_of_sentence(passage, url.start(1))
                if (
                    strength is Strength.MENTIONED
                    and _REQUEST.search(passage.text.lower())
                    and not forbids(passage.text)
                ):
                    strength = Strength.USED
                yield Clue("login", url[1], strength.for_all_that_follows(), passage.line + line - 1)


def clues_in_forbidden_calls(text: SkillText, files: Sequence[SkillFile], runner: Runner) -> Iterator[Clue]:
    """Where a runner allows only some programs. A script that may start can go on to call anything."""
    scripts = {PurePosixPath(f.path).name: _INTERPRETERS.get(language_of(f.path, f.data) or "") for f in files}

    def must_be_allowed(command: Command) -> str | None:
        """A program that no runner has is found without this check."""
        if not (program := command.program):
            return scripts.get(command.words[0].rpartition("/")[2])
        return program if (program in PRESENT or program in INSTALLABLE) and program not in BASIC else None

    programs = Counter(filter(None, (must_be_allowed(command) for command, *_ in text.calls)))
    for command, strength, in_block in text.calls if runner.restricted else ():
        if (program := must_be_allowed(command)) and program not in runner.programs:
            if programs[program] * _CALLS_PER_MAIN_PROGRAM >= programs.total() or _packages(command, "pip", "npm"):
                yield Clue("bin", program, strength.for_all_that_follows(), command.line)
            # Prose that quotes a command in passing may only be explaining it.
            elif in_block or strength is not Strength.USED:
                yield Clue("bin", program, strength, command.line)


def clues_in_bundle(text: SkillText, files: Sequence[SkillFile]) -> Iterator[Clue]:
    """What half or more of the scripts that SKILL.md calls cannot do without is a prerequisite, the rest an extra."""
    for fact in text.facts.of("package", "unread"):
        if fact.detail == "manifest" and not fact.optional:
            yield Clue("pkg", fact.name, Strength.DECLARED, fact.line, fact.file)
        elif fact.kind == "unread" and fact.file.endswith(MANIFESTS):
            # It must not pass for one that lists nothing.
            yield Clue("pkg", "unreadable-manifest", Strength.DECLARED, fact.line, fact.file)
    scripts = {
        f.path: decode(f.data)
        for f in files
        if tells_of_needs(f.path) and not f.path.endswith((SKILL_FILE, *MANIFESTS))
    }
    found: dict[str, list[Clue]] = defaultdict(list)
    for clue in _of_scripts(text, scripts):
        found[clue.file].append(clue)
    main_path = "\n".join(part.text for part in (*text.sentences, *text.blocks) if not part.is_optional)
    named = {name.rstrip(".") for name in re.findall(r"[\w.-]++", main_path)}
    called = [path for path in scripts if PurePosixPath(path).name in named]
    # A PowerShell script beside others is their twin for Windows.
    called = [path for path in called if not path.lower().endswith(".ps1")] or called
    loads = _loads(text, scripts)
    votes: Counter[tuple[str, str]] = Counter()
    for entry in called:
        reached, fresh = {entry}, {entry}
        while fresh := {other for path in fresh for other in loads[path]} - reached:
            reached |= fresh
        votes.update({(c.kind, c.name) for path in reached for c in found[path] if c.strength is Strength.STATED})
    for clue in (clue for clues in found.values() for clue in clues):
        count = votes[clue.kind, clue.name]
        is_main = count > 0 and (clue.kind == "pkg" or 2 * count >= len(called))
        yield replace(clue, strength=Strength.LISTED if is_main else Strength.OFFERED)


def _of_scripts(text: SkillText, scripts: dict[str, str]) -> Iterator[Clue]:
    """STATED marks what a script cannot do without, and OFFERED what it reads or probes for."""
    for fact in (fact for fact in text.facts.of("import", "variable") if fact.file in scripts and fact.name):
        strength = Strength.OFFERED if fact.optional else Strength.STATED
        if fact.kind == "import" and not fact.optional:
            yield Clue("pkg", fact.name, strength, fact.line, fact.file)
        elif is_secret(fact.name) and is_placeholder(fact.name):
            yield Clue("login", SOME_KEY, strength, fact.line, fact.file)
        elif is_secret(fact.name):
            yield Clue("env", fact.name, strength, fact.line, fact.file, tuple(filter(is_secret, fact.detail.split())))
    probed = {path: _USED_IF_PRESENT.findall(script) for path, script in scripts.items()}
    for command in (each for each in text.facts.commands if each.file in scripts and each.program in KNOWN):
        strength = Strength.OFFERED if command.program in probed[command.file] else Strength.STATED
        yield from (replace(clue, file=command.file) for clue in _of_command(command, strength))
    yield from (Clue("bin", "pwsh", Strength.STATED, 1, path) for path in scripts if path.lower().endswith(".ps1"))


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
