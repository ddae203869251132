"""The commands in a piece of shell. Examples in skills are rarely valid shell, so this skims and never fails."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

SHELL_LANGUAGES = frozenset({"bash", "sh", "shell", "zsh", "console", "terminal", "shell-session"})
SHELL_SUFFIXES = (".sh", ".bash")
SCRIPT_SUFFIXES = (*SHELL_SUFFIXES, ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".ps1")

_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]?["']?([A-Za-z_]\w{0,30})""")
_TOKEN = re.compile(
    r"""(?P<comment> \#[^\n]*+ )
    | (?P<data>
        \$?\(\([^()\n]{0,200}+\)\)          # arithmetic
        | (?<==)\([^()]{0,2000}+\)          # the items of an array
        | \[\[[^\]\n]{0,300}+\]\] )         # a test
    | (?P<separator> \n | && | \|\| | \|(?=\s) | [;`] | "?\$\( )
    | (?P<continuation> \\\n )
    | (?P<word> (?:
        "(?!\$\()(?:[^"\\]|\\.){0,4000}+" | '[^']{0,4000}+'
        | <[\w |-]{1,60}+>                  # a placeholder, such as <owner|org>
        | (?<=\S)\|(?=\w)                   # a choice, such as json|yaml
        | \\[^\n] | \$(?!\() | (?<!=)\((?!\()
        | [^\s"'\\$;&|`(] )++ )""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+\+?=")
_PROGRAM_NAME = re.compile(r"[a-z][a-z0-9]*+(?:[-_][a-z0-9]++)*+")
_FUNCTION = re.compile(r"^[ \t]*+(?:function[ \t]++([\w-]++)|([\w-]++)[ \t]*+\(\))", re.MULTILINE)
_PREFIXES = frozenset({"$", "!", "{", "if", "then", "elif", "else", "do", "while", "until", "sudo", "time", "exec"})
_PACKAGE_NAME = re.compile(r"(?:@[\w.-]++/)?[A-Za-z][\w.-]*+")
_VERSION_SPEC = re.compile(r"\Z|[@=<>~!#\[]")
_INSTALLERS = (
    *(("pip", "install"), ("pip3", "install"), ("pipx", "install"), ("uv", "add"), ("uv", "pip", "install")),
    *(("uv", "tool", "install"), ("python", "-m", "pip", "install"), ("python3", "-m", "pip", "install")),
    *(("npm", "install"), ("npm", "i"), ("pnpm", "add"), ("yarn", "add"), ("bun", "add"), ("bun", "install")),
)
_RUNNERS = (("npx",), ("bunx",), ("uvx",), ("pipx", "run"), ("pnpm", "dlx"))
_SYSTEM_INSTALLERS = frozenset({"apt", "apt-get", "brew", "dnf", "yum", "apk", "snap", "winget", "choco", "scoop"})
_OPTIONS_WITH_A_VALUE = frozenset({"-r", "-e", "-c", "-i", "--index-url", "--prefix", "--python", "--target", "--id"})


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    line: int
    remark: str = ""
    """The comment above it."""

    @property
    def program(self) -> str | None:
        """What it calls from the PATH; None for a path, a variable or a line of prose."""
        return self.words[0] if _PROGRAM_NAME.fullmatch(self.words[0]) else None

    @property
    def text(self) -> str:
        return " ".join(self.words)


def read_commands(text: str, line: int = 1) -> Iterator[Command]:
    text = _without_here_documents(text)
    words: list[str] = []
    start, remark = line, ""
    for token in _TOKEN.finditer(text + "\n"):
        if token.lastgroup == "separator" and words:
            yield Command(tuple(words), start, remark)
            words = []
        elif token.lastgroup == "comment" and not words:
            remark = token[0][:200]
        elif token.lastgroup == "word" and (words or not (token[0] in _PREFIXES or _ASSIGNMENT.match(token[0]))):
            start = start if words else line
            words.append(token[0])
        line += token[0].count("\n")


def _without_here_documents(text: str) -> str:
    if "<<" not in text:
        return text
    kept, terminator = [], None
    for line in text.split("\n"):
        kept.append("" if terminator else line)
        if terminator:
            terminator = None if line.strip() == terminator else terminator
        elif opening := _HERE_DOCUMENT.search(line.replace("<<<", "")):
            terminator = opening[1]
    return "\n".join(kept)


def functions_defined(text: str) -> set[str]:
    return {keyword_form or bracket_form for keyword_form, bracket_form in _FUNCTION.findall(text)}


def packages_fetched(command: Command) -> list[str]:
    """The pip or npm packages that the command installs or runs."""
    for prefixes, limit in ((_INSTALLERS, None), (_RUNNERS, 1)):
        for prefix in prefixes:
            if command.words[: len(prefix)] == prefix:
                return _package_names(command.words[len(prefix) :])[:limit]
    return []


def is_system_installer(command: Command) -> bool:
    return command.words[0] in _SYSTEM_INSTALLERS


def system_packages(command: Command) -> list[str]:
    """What the command installs with a package manager of the operating system."""
    if not is_system_installer(command) or "install" not in command.words:
        return []
    arguments = command.words[command.words.index("install") + 1 :]
    # Homebrew writes a package of a third party as `owner/tap/name`.
    return _package_names(tuple(word.rpartition("/")[2] for word in arguments))


def package_name(requirement: str) -> str | None:
    """The name in `name`, `name>=1`, `name[extra]` or `@scope/name@latest`; None for a path or a URL."""
    requirement = "".join(requirement.strip("\"'").split())
    requirement = requirement.rpartition("/")[2] if requirement.startswith("github:") else requirement
    name = _PACKAGE_NAME.match(requirement)
    return name[0].lower() if name and _VERSION_SPEC.match(requirement, name.end()) else None


def _package_names(arguments: tuple[str, ...]) -> list[str]:
    wanted = (
        word for before, word in zip(("", *arguments), arguments, strict=False) if before not in _OPTIONS_WITH_A_VALUE
    )
    return [name for word in wanted if (name := package_name(word))]
