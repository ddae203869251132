"""The needs that shell commands show."""

import re
from collections.abc import Iterator

from skillgap.judge.needs.hosts import hosts_in
from skillgap.judge.needs.outline import MAX_SENTENCE, Block, Sentence
from skillgap.judge.needs.programs import DESKTOP, INSTALLABLE, KNOWN, PRESENT
from skillgap.judge.needs.secrets import is_placeholder, secrets_in
from skillgap.judge.needs.shell import (
    SHELL_LANGUAGES,
    Command,
    functions_defined,
    is_system_installer,
    packages_fetched,
    read_commands,
    system_packages,
)
from skillgap.judge.needs.sighting import SOME_KEY, Force, Sighting
from skillgap.judge.needs.wording import force_of_code, force_of_sentence

_CODE_SPAN = re.compile(r"`([^`]++)`")
_KEY_HEADER = re.compile(
    r"""(?:authorization["']?: ?["'`]?(?:bearer|basic|token|key)|\bx-[\w-]{0,30}key["']?:|\bapi-?key["']?: )""",
    re.IGNORECASE,
)
_COMPUTED_VARIABLE = re.compile(r'\b([A-Z][A-Z0-9_]*+)="?(?:\$\(|0x)')
_RUN = re.compile(r"\b(?:run|call|use|using|via|with|execute)\W{1,4}\Z", re.IGNORECASE)
_ARGUMENT = re.compile(r"[\w\"'$<./~@+-]")


def sight_in_block(block: Block) -> Iterator[Sighting]:
    is_shell = block.language in SHELL_LANGUAGES
    if is_shell or block.language in ("", "powershell"):
        own = functions_defined(block.text)
        for command in read_commands(block.text, block.line):
            if command.program not in own and (is_shell or command.program in KNOWN or _has_option(command)):
                yield from sight_in_command(command, force_of_code(block.context, command.remark))
    yield from _secrets(block)


def sight_in_code_spans(sentence: Sentence) -> Iterator[Sighting]:
    for span in _CODE_SPAN.finditer(sentence.text):
        for command in read_commands(span[1], sentence.line) if " " in span[1] else ():
            is_told_to_run = _RUN.search(sentence.text[: span.start()]) and (_has_option(command) or _logs_in(command))
            if command.program in KNOWN or is_told_to_run:
                force = force_of_sentence(sentence.text.lower(), span.start(), sentence.context)
                yield from sight_in_command(command, Force.USED if force is Force.MENTIONED else force)


def sight_in_command(command: Command, force: Force) -> Iterator[Sighting]:
    program, line = command.program, command.line
    for package in packages_fetched(command):
        yield Sighting("pkg", package, force, line)
    for package in system_packages(command):
        if package not in PRESENT:
            yield Sighting("pkg" if package in INSTALLABLE else "bin", package, force, line)
    if not program or is_system_installer(command):
        return
    if _logs_in(command) and (program not in PRESENT or program == "npx"):
        yield Sighting("login", next(iter(packages_fetched(command)), program), force, line)
    if program in DESKTOP:
        yield Sighting("desktop", program, force, line)
    elif program in INSTALLABLE:
        yield Sighting("pkg", program, force, line)
    elif program not in PRESENT and (program in KNOWN or _looks_like_a_call(command)):
        yield Sighting("bin", program, force, line)


def _logs_in(command: Command) -> bool:
    return "login" in command.words[1:4]


def _has_option(command: Command) -> bool:
    return any(word.startswith("--") and word[2:3].isalpha() for word in command.words[1:6])


def _looks_like_a_call(command: Command) -> bool:
    return len(command.words) > 1 and "_" not in command.words[0] and bool(_ARGUMENT.match(command.words[1]))


def _secrets(block: Block) -> Iterator[Sighting]:
    remark = ""
    computed = set(_COMPUTED_VARIABLE.findall(block.text))
    calls_others = bool(hosts_in(block.text) - {"api.github.com"}) or "://" not in block.text
    for line, text in enumerate(block.text.split("\n"), block.line):
        remark = text if text.lstrip().startswith("#") else remark if text.strip() else ""
        names = [name for name in secrets_in(text) if name not in computed]
        named = [name for name in names if not is_placeholder(name)]
        unnamed = not named and calls_others and (names or (":" in text and _KEY_HEADER.search(text)))
        # `${{ }}` belongs to a workflow that the skill writes for someone else.
        if not (named or unnamed) or "${{" in text:
            continue
        force = force_of_code(block.context, f"{remark} {text.partition(' #')[2]}"[:MAX_SENTENCE])
        for name in named:
            yield Sighting("env", name, Force.WAIVED if f"{name}:+-" in text else force, line)
        if unnamed:
            yield Sighting("login", SOME_KEY, force, line)
