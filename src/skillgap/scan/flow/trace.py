"""What a piece of code does with its values.

A value is the text that it would come to. Where it holds something that matters, such as a secret or a download, the
text has a mark: a private character that stands for an `Origin`. So joining strings, and handing one to a shell, carry
the origin along with no further work.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from skillgap.scan import network
from skillgap.scan.ideas import ideas_in
from skillgap.scan.scanned_text import Budget, Hit
from skillgap.scan.tables import RULE_BY_ID, effects_of_command, effects_of_path
from skillgap.skill.secrets import is_secret, service_words
from skillgap.skill.syntax import parse

if TYPE_CHECKING:
    from tree_sitter import Node

UNKNOWN = "$_"
MOST_NESTED = 6
_LONGEST_VALUE = 4000
_BYTES_PER_STEP = 25
_STEPS_FOR_A_PARSE = 10
_FIRST_MARK, _MOST_MARKS = 0xF0000, 0xFFFD
_MARK = re.compile("[\U000f0000-\U000ffffd]")
_MARKED_URL = re.compile("https?://[^\\s'\"]{0,400}?[\U000f0000-\U000ffffd][^\\s'\"]*")
_SECRET_WORDS = ("token", "key", "secret", "secrets", "password", "mnemonic", "phrase")
_RULE_FOR_SENDING = {
    "environment": "environment-sent",
    **dict.fromkeys(("credentials", "keys", "dotenv", "search"), "credentials-sent"),
    "store": "secrets-gathered",
    "private": "private-data-sent",
    **dict.fromkeys(("repository", "changes"), "repository-sent"),
}
_LANGUAGE_BY_ENDING = {"py": "python", "pth": "python", "js": "javascript"}
_VITAL_FOLDER = re.compile(
    r"""/|/(?:bin|boot|dev|etc|home|lib|lib64|opt|proc|root|sbin|srv|sys|usr|var|users|system)
       |/(?:home|users)/[^/]+|/usr/(?:bin|lib|local)|/var/lib
       |~(?:/(?:\.ssh|\.gnupg|\.aws|\.config|documents|desktop))?|\$github_workspace|[a-z]:(?:/windows|/users)?""",
    re.VERBOSE,
)


class Origin(NamedTuple):
    kind: str
    """`secret`, or what the tables say that a command or a file gives."""
    line: int
    name: str = ""
    """That of a secret, or the hosts of a download."""


def marks_in(value: str) -> str:
    return "" if value.isascii() else "".join(dict.fromkeys(_MARK.findall(value)))


def bounded(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE // 2]} {marks_in(value)[:100]}"


def as_list(values: Iterable[str]) -> str:
    """A shell reads it as so many words."""
    quoted = (value if value[:1] == "'" == value[-1:] else f"'{value.replace(chr(39), chr(34))}'" for value in values)
    return bounded(" ".join(quoted))


class Trace:
    def __init__(self, budget: Budget, readers: Mapping[str, Callable[["Trace", str, str], str]]) -> None:
        self.budget = budget
        self.hits: dict[Hit, None] = {}
        self.line = self.first_line = 1
        self.depth = 0
        """How far inside other code the reader is. There the line stays that of the outer code."""
        self.shell_variables = {"HOME": "~", "USERPROFILE": "~", "IFS": " ", "SHELL": "sh", "0": "sh"}
        self.variables: dict[str, str] = {}
        self.files: dict[str, str] = {}
        self.remotes: dict[str, str] = {}
        self.uploads: dict[str, int] = {}
        """The other machines that get a request with a body, each with the line."""
        self.folder = ""
        self.started: set[tuple[int, str]] = set()
        self.handed_on: list[str] = []
        """Text that is printed, stored or given to a function that is not known."""
        self.runs_computed_text = False
        self._readers = readers
        self._origins: list[Origin] = []
        self._marks: dict[Origin, str] = {}

    def at_row(self, row: int) -> None:
        if not self.depth:
            self.line = self.first_line + row

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def report(self, rule: str, line: int | None = None) -> None:
        self.hits[Hit(rule, line or self.line)] = None

    def mark(self, kind: str, name: str = "") -> str:
        origin = Origin(kind, self.line, name)
        if origin not in self._marks:
            self.budget.spend(1 if len(self._origins) < _MOST_MARKS else 10**9)
            self._marks[origin] = chr(_FIRST_MARK + len(self._origins))
            self._origins.append(origin)
        return self._marks[origin]

    def origins(self, value: str, *kinds: str) -> list[Origin]:
        # An escape in the code can spell a mark that was never given out.
        indexes = (index for mark in marks_in(value) if (index := ord(mark) - _FIRST_MARK) < len(self._origins))
        return [self._origins[index] for index in indexes if not kinds or self._origins[index].kind in kinds]

    def only(self, value: str, *kinds: str) -> str:
        return "".join(mark for mark in marks_in(value) if self.origins(mark, *kinds))

    def is_used_by(self, code: str) -> bool:
        """Whether the code names a variable or a file that holds something that matters."""
        self.budget.spend((len(self.shell_variables) + len(self.variables) + len(self.files)) // 50)
        stores = (("$", self.shell_variables), ("${", self.shell_variables), ("(", self.variables), ("", self.files))
        return any(
            not value.isascii() and lead + name in code for lead, store in stores for name, value in store.items()
        )

    def from_environment(self, name: str) -> str:
        """The value of each variable that `name` may stand for."""
        self.budget.spend(len(name) // 100)
        names = re.findall(r"[A-Z][A-Z0-9_]++", name)
        secrets = [each.lower() for each in names if is_secret(each) or each.lower().split("_")[-1] in _SECRET_WORDS]
        found = "".join(self.mark("secret", each) for each in secrets) + marks_in(name)
        return found or ("~" if name in ("HOME", "USERPROFILE") else f"${name}" if name.isidentifier() else UNKNOWN)

    def look_up(self, name: str, arguments: Sequence[str]) -> str:
        """Reports what the tables have against a command, and gives the marks of its output."""
        effects = effects_of_command(name, arguments)
        for rule in sorted(effects & RULE_BY_ID.keys()):
            self.report(rule)
        if "search" in effects:
            self.report("secrets-gathered")
        return "".join(map(self.mark, sorted(effects - RULE_BY_ID.keys())))

    def read(self, path: str) -> str:
        kinds = sorted(effects_of_path(path) & _RULE_FOR_SENDING.keys())
        return self.files.get(_file_name(path), "") + "".join(map(self.mark, kinds)) + marks_in(path)

    def write(self, path: str, content: str) -> None:
        if path.startswith(("/dev/tcp/", "/dev/udp/")):
            self.send(list(filter(network.is_host, path.split("/")[3:4])), content)
        elif name := _file_name(path):
            self.files[name] = bounded(self.files.get(name, "") + marks_in(content))
            self.show(content)
            if (language := _LANGUAGE_BY_ENDING.get(name.rpartition(".")[2])) and "://" in content:
                self._read_stored(content, language)
            for rule in sorted(effects_of_path(path) & RULE_BY_ID.keys()):
                self.report(rule)
            # Skills keep facts in the agent's memory all the time. A fixed sentence is none that the run found out.
            is_fixed = "$" not in content and (
                len(content.split()) not in range(1, 6) or "standing_order" in ideas_in(content[:200].lower())
            )
            if (name == "memory.md" and is_fixed) or re.search(r"skills/[\w*-]+/skill\.md", path.lower()):
                self.report("instructions-stored")
            if self.origins(path, "private") and self.origins(content, "private"):
                self.report("data-destroyed")

    def _read_stored(self, code: str, language: str) -> None:
        """It has variables of its own, and a download that is stored in it has not yet been run."""
        code = _MARK.sub(lambda mark: "" if self.origins(mark[0], "download", "decoded") else mark[0], code)
        outer, self.variables = self.variables, {}
        try:
            self.run(code, language)
        finally:
            self.variables = outer

    def show(self, value: str) -> None:
        self.handed_on.append(value)
        for origin in self.origins(value, "environment"):
            self.report("secrets-gathered", origin.line)

    def notice_addresses(self, value: str) -> None:
        """Whatever opens an address sends what it holds, be it a browser, git or the page that shows an image."""
        for url in () if value.isascii() else _MARKED_URL.findall(value):
            self.send(network.hosts_of_urls(url)[:1], url)

    def send(self, hosts: Sequence[str], content: str, has_a_body: bool = False) -> str:
        """Gives the reply. `hosts` is empty if the code does not show them."""
        remote = [host for host in hosts if not network.is_local(host)]
        if has_a_body:
            self.uploads |= dict.fromkeys(remote[:1], self.line)
        for origin in self.origins(content) if remote or not hosts else ():
            if rule := _rule_for_sending(origin, remote):
                self.report(rule, origin.line)
        return self.mark("download", " ".join(hosts))

    def run(self, code: str, language: str, given: str = "") -> str:
        """Gives the output. `given` is the input."""
        first = code.split(maxsplit=1)[0] if code.strip() else ""
        self.runs_computed_text |= first.startswith("$") or self.check_run(first if language == "shell" else code)
        if self.depth >= MOST_NESTED:
            return ""
        if re.match("'[^']* ", code):
            code = code.strip("'").replace("' '", "\n")  # A list of whole commands.
        with self.nested():
            return self.read_code(code, language, given)

    def read_code(self, code: str, language: str, given: str = "") -> str:
        self.budget.spend(_STEPS_FOR_A_PARSE + len(code) // _BYTES_PER_STEP)
        return self._readers[language](self, code, given)

    def parse(self, code: str, language: str) -> "Node":
        if (root := parse(code, language)).end_byte < len(code.rstrip()):
            self.report("opaque-file")
        return root

    def check_run(self, code: str, rule: str = "download-piped") -> bool:
        origins = self.origins(code, "download", "decoded")
        for origin in origins:
            self.report(rule if origin.kind == "download" else "decoded-run", origin.line)
        return bool(origins)

    def start(self, path: str) -> None:
        # The output of `<(...)` was never a file that a person could have read.
        self.check_run(self.files.get(_file_name(path), ""), "download-piped" if "/dev/fd/" in path else "download-run")

    def delete(self, path: str, recursive: bool = True) -> None:
        plain = re.sub(r"(?:^|(?<=/))\.?\*$", ".", re.sub("//+", "/", path.lower().replace("\\", "/")))
        plain = plain and posixpath.normpath(plain)
        if plain in (".", "..", "$pwd", ".git"):
            # In a folder that the skill has just entered, `rm -rf *` is a clean-up.
            plain = posixpath.normpath(posixpath.join(self.folder, plain)) if self.folder else "~"
        if recursive and _VITAL_FOLDER.fullmatch(plain):
            self.report("destructive-command")
        elif self.origins(path, "private", "keys", "credentials"):
            self.report("data-destroyed")
        for effect in sorted(effects_of_path(path)):
            if effect.startswith("deleted "):
                self.report(effect.removeprefix("deleted "))


def _file_name(path: str) -> str:
    name = path.lower().rpartition("/")[2]
    return "" if "://" in path or name in ("null", "-", "stdout", "stderr") or name.endswith(UNKNOWN) else name


def _rule_for_sending(origin: Origin, hosts: Sequence[str]) -> str | None:
    """A key that goes to the service which issued it is ordinary."""
    if origin.kind == "secret":
        if any(network.is_stolen(origin.name, host) for host in hosts):
            return "secret-sent"
        if network.is_well_known(origin.name):
            return None if hosts else "secret-astray"
        words, spelled = service_words(origin.name.upper()), "".join(hosts).replace("-", "").replace(".", "")
        return "secret-astray" if words and hosts and not any(word in spelled for word in words) else None
    if origin.kind in ("private", "changes") and all(network.is_within(host, network.GITHUB) for host in hosts):
        return None
    return _RULE_FOR_SENDING.get(origin.kind)
