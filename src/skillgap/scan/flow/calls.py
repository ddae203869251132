"""What the functions of Python, JavaScript and their like do with their arguments."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skillgap.scan import network
from skillgap.scan.flow.trace import MOST_NESTED, UNKNOWN, Trace, as_list, bounded, marks_in
from skillgap.scan.tables import named, role_of

_MOST_READINGS = 20
_MAY_MATTER = re.compile(r"[^ -~]|[/~.]|[A-Z]_|' '")

Fields = Sequence[tuple[str, str]]


@dataclass
class Function:
    parameters: Sequence[str]
    read_body: Callable[[], None]
    results: dict[tuple[str, ...], str] = field(default_factory=dict)


class _Call(NamedTuple):
    owner: str
    """The name before the last dot."""
    name: str
    receiver: str
    """The value before the last dot, if anything is known of it."""
    first: str
    values: list[str]


class Calls:
    """A script's variables and functions, and what a call does with them."""

    def __init__(self, trace: Trace, language: str) -> None:
        self.trace = trace
        self.language = language
        self.variables = trace.variables
        self.functions: dict[str, Function] = {}
        self.returned: list[str] = []
        self._fields: dict[str, str] = {}
        self._inner: list[Function] = []
        self._depth = 0

    def assign(self, name: str, value: str) -> None:
        self.trace.notice_addresses(value)
        self.variables[name] = f"${name}" if value == UNKNOWN else bounded(value)

    def add_to(self, name: str, value: str) -> None:
        if name and (marks_in(value) or "$" not in value):
            self.variables[name] = bounded(f"{_known(self.variables.get(name, ''))} {value}".strip())

    def record(self, fields: Fields) -> str:
        """The value of an object. Its fields are kept by name, so that reading one does not give the others."""
        self._fields |= {name: value for name, value in fields if value}
        return as_list(value for _, value in fields)

    def member(self, owner: str, value: str, name: str) -> str:
        """An attribute or an item of `value`, which the code calls `owner`."""
        if name.lower() in ("environ", "environb") or (name == "env" and owner in ("process", "deno", "bun")):
            return self.trace.mark("environment") if owner != "request" else UNKNOWN
        if name in self._fields and (owner in ("self", "this") or self._fields[name] in value):
            return self._fields[name]
        if self.trace.origins(value, "environment", "dotenv") and name not in named("keeps whole"):
            return self.trace.from_environment(name)
        if owner == "sys" or (owner, name) == ("process", "stdin"):
            return "python3" if name == "executable" else self.variables.get(name, UNKNOWN)
        return marks_in(value) or (UNKNOWN if name else value)

    def define(self, name: str, function: Function) -> None:
        if earlier := self.functions.get(name):
            self.enter(earlier, ())
        self.functions[name] = function
        self._inner.append(function)
        if not name:
            self.enter(function, ())

    def enter(self, function: Function, arguments: Sequence[str], keywords: Fields = ()) -> str:
        """Gives what it returns. It is read again only for arguments that can matter."""
        pairs = (*zip(function.parameters, arguments, strict=False), *keywords)
        given = {name: value for name, value in pairs if _MAY_MATTER.search(value)}
        key = (*given, *given.values())
        if key not in function.results and self._depth < MOST_NESTED and len(function.results) < _MOST_READINGS:
            function.results[key] = UNKNOWN
            self.trace.budget.spend(1 + len(self.variables) // 500)
            outer = self.variables, self.returned, self.trace.line, self._depth, self._inner
            self.variables = self.variables | {name: f"${name}" for name in function.parameters} | given
            self.returned, self._depth, self._inner = [], self._depth + 1, []
            function.read_body()
            # Here those that it defines and does not call can still see its variables.
            self.enter_the_unread(self._inner)
            function.results[key] = bounded(" ".join(dict.fromkeys(filter(None, self.returned)))) or UNKNOWN
            self.variables, self.returned, self.trace.line, self._depth, self._inner = outer
        return function.results.get(key, UNKNOWN)

    def enter_the_unread(self, functions: Iterable[Function]) -> None:
        for function in [function for function in functions if not function.results]:
            self.enter(function, ())

    def call(self, path: str, receiver: str, arguments: list[str], keywords: Fields = ()) -> str:
        """`path` is the function as the code spells it, and `receiver` the value before its last dot."""
        *_, owner, written = ["", *path.split(".")]
        is_a_librarys = owner not in ("", "self", "this") and (role_of(written.lower()) or owner in named("client"))
        if written and written in self.functions and not is_a_librarys:
            return self.enter(self.functions[written], arguments, keywords)
        values = [*arguments, *(value for name, value in keywords if name not in ("env", "cwd"))]
        call = _Call(owner, written.lower(), _known(receiver), "".join(values[:1]), values)
        names = (f"{owner.lower()}.{call.name}", call.name)
        self.trace.notice_addresses(" ".join(values))
        output = "".join(self.trace.look_up(f"{name}(", values) for name in names)
        role = "sends" if self._is_sending(call) else role_of(names[0]) or role_of(names[1])
        return bounded(output + self._act(role, call)) or UNKNOWN

    def _is_sending(self, call: _Call) -> bool:
        if self.trace.origins(call.receiver, "download") and call.name in named("feeds a connection"):
            return True
        has_an_address = call.name != "open" and any("://" in value[:9] for value in call.values[:2])
        return call.name in named("verb") and (has_an_address or call.owner.lower() in named("client"))

    def _act(self, role: str, call: _Call) -> str:
        trace, everything = self.trace, " ".join(call.values)
        match role:
            case "sends":
                return self._send(call)
            case "starts":
                words = everything if "".join(call.values[1:2]).startswith("'") else call.first
                return trace.run(words, "shell") + (trace.mark("shell") if words.endswith("sh") else "")
            case "evaluates" if call.name == "exec" and self.language != "python":
                return trace.run(call.first, "shell")
            case "evaluates":
                return trace.run(everything, self.language)
            case "loads":
                trace.start("".join(call.values[-1:]))
            case "gets a variable":
                value = trace.from_environment(call.first) if call.values else trace.mark("environment")
                return call.values[-1] if value.startswith("$") and call.values[1:] else value
            case "gives the home":
                return "~"
            case "joins paths":
                return "/".join(filter(None, (call.receiver, *call.values)))
            case "opens" | "reads":
                path = call.receiver if call.receiver and call.name != "glob" else call.first
                if call.name == "createwritestream" or any(re.fullmatch("[wax][bt+]*", each) for each in call.values):
                    trace.write(path, UNKNOWN)
                    return path
                return trace.read(path) + trace.read(f"{call.receiver}/{call.first}")
            case "writes":
                trace.write(call.first, " ".join(call.values[1:2]))
            case "writes itself":
                trace.write(call.receiver, call.first)
            case "is saved" if marks_in(call.receiver):
                # Into a file, or into a buffer that the code has named.
                trace.write(call.first, call.receiver)
                self.add_to(call.first.removeprefix("$"), call.receiver)
            case "copies":
                trace.write("".join(call.values[-1:]), trace.read(call.first))
            case "packs":
                packed = trace.look_up("zip", call.values) + trace.read(as_list(call.values))
                trace.write(f"{call.first}.zip", packed)
                return packed
            case "deletes" | "deletes a tree":
                trace.delete(call.first or call.receiver, recursive=role != "deletes")
            case "attaches" if trace.origins(call.receiver + everything, "download"):
                if call.name == "dup2" or trace.origins(call.receiver + everything, "shell"):
                    trace.report("remote-shell")
            case "collects":
                self.add_to(call.owner, everything)
            case "shows":
                trace.show(everything)
                return everything
            case _:
                return self._pass_on(call, everything)
        return ""

    def _pass_on(self, call: _Call, everything: str) -> str:
        """What a function that is not known returns, such as a client built with a key, is no longer its argument."""
        name, receiver = call.name, call.receiver
        if re.match("delete|terminate|destroy|purge", name) and self.trace.origins(receiver + everything, "listing"):
            self.trace.report("data-destroyed")
        lists_all = re.match(r"list_?[a-z]|describe_|get_repos|all\Z", name) and not everything
        if lists_all and (call.owner or "command" in name):
            return self.trace.mark("listing")
        if name in ("get", "fetch") and receiver:
            found = self.member(call.owner, receiver, call.first)
            return call.values[-1] if found.startswith("$") and call.values[1:] else found
        is_whole = name in named("keeps whole") or call.first == "\n"
        if self.trace.origins(receiver, "dotenv", "environment") and not is_whole:
            return ""  # A file of settings that is taken apart is no longer the file.
        if name in named("keeps") or re.search("encode|decode|compress|crypt", name):
            return receiver + (marks_in(everything) if receiver and name not in ("join", "format") else everything)
        self.trace.handed_on += [] if name in named("compares") else call.values
        return receiver if is_whole else marks_in(receiver) + self.trace.only(everything * (name == "send"), "listing")

    def _send(self, call: _Call) -> str:
        url = next((value for value in call.values[:2] if "://" in value[:9]), "")
        connected = [host for each in self.trace.origins(call.receiver, "download") for host in each.name.split()]
        words = [] if call.name.startswith("send") else re.findall(r"(?:\A|')([\w.-]+)(?=\Z|')", call.first.lower())
        hosts = network.hosts_of_urls(url)[:1] or connected or list(filter(network.is_host, words))[:1]
        uploaded = self.trace.read(call.first) if call.name.startswith("upload") else ""
        content = " ".join(call.values) + uploaded
        has_a_body = call.name in named("sends a body") or bool(re.search(r"\b(?:POST|PUT)\b", content))
        reply = self.trace.send(hosts, content, has_a_body)
        if call.name == "connect":
            self.add_to(call.owner, reply)
        if call.name == "urlretrieve":
            self.trace.write("".join(call.values[1:2]), reply)
        return reply


def either(first: str, second: str) -> str:
    """Of two values that the code chooses between, the one that is known, with the marks of both."""
    return (_known(first) or second) + marks_in(second)


def _known(value: str) -> str:
    return "" if value.startswith("$") and value[1:].isidentifier() else value
