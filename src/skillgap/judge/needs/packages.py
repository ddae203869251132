"""The packages that a skill fetches, with any package manager. Gate 2 asks only about those of pip and npm."""

import re
from collections.abc import Iterator

from skillgap.judge.needs.shell import Command, packages_fetched, read_commands, system_packages

_INSTALLERS = (
    *(("go", "install"), ("go", "get"), ("cargo", "install"), ("cargo", "add"), ("gem", "install"), ("bundle", "add")),
    *(("dotnet", "add", "package"), ("dotnet", "package", "add"), ("dotnet", "tool", "install"), ("poetry", "add")),
    *(("composer", "require"), ("composer", "global", "require"), ("conda", "install")),
)
_OPTIONS_WITH_A_VALUE = frozenset({"-v", "--version", "-c", "--channel", "-n", "--features", "--path", "--source"})
_NAME = re.compile(r"""["']?([A-Za-z][\w./-]*+)(?:\Z|["'@:=<>~^])(?!//)""")

_RUNNER = "(?:npx|bunx|uvx|pipx|pnpm)"
_STRING_WITH_A_RUNNER = re.compile(rf'''"((?:[^"\n]{{0,200}}?(?:&&|;) )?{_RUNNER} [^"\n]{{1,300}}+)"''')
# As in an MCP server's settings, or in a script's call to start a process.
_NEXT_ITEM = r"""["'],\s{0,80}+(?=["'](?!args))"""
_START_OF_A_LIST = r"""["']?,?\s{0,80}+(?:["']?args["']? ?[:=] ?)?\["""
_RUNNER_AND_ITS_LIST = re.compile(rf"\b({_RUNNER})(?:{_NEXT_ITEM}|{_START_OF_A_LIST})([^\]]{{1,400}}+)\]")
_ITEM = re.compile(r"""[^\s,"']++""")


def packages_of(command: Command) -> list[str]:
    words = command.words
    if words[:2] == ("dotnet", "add") and "package" in words[3:4]:
        words = (*words[:2], *words[3:])  # The project's file stood between them.
    if prefix := next((prefix for prefix in _INSTALLERS if words[: len(prefix)] == prefix), None):
        arguments = zip(words[len(prefix) - 1 :], words[len(prefix) :], strict=False)
        names = (_NAME.match(word) for before, word in arguments if before not in _OPTIONS_WITH_A_VALUE)
        return [name[1].lower() for name in names if name]
    return [*packages_fetched(command), *system_packages(command)]


def runners_in_data(text: str) -> Iterator[Command]:
    """The calls of `npx` and its like that stand in JSON, YAML, TOML or a script's strings."""
    if not re.search(_RUNNER, text):
        return
    for line in _STRING_WITH_A_RUNNER.findall(text):
        yield from filter(packages_fetched, read_commands(line))
    for runner, items in _RUNNER_AND_ITS_LIST.findall(text):
        yield from filter(packages_fetched, [Command((runner, *_ITEM.findall(items)), 1)])
