"""Reads shell code, and PowerShell as far as it can be spelled as shell."""

import re
from typing import TYPE_CHECKING

from skillgap.scan import network
from skillgap.scan.flow.programs import run_command
from skillgap.scan.flow.trace import MOST_NESTED, Trace, bounded, marks_in
from skillgap.skill.syntax import row_of

if TYPE_CHECKING:
    from tree_sitter import Node

# How Actions, Aeon's `secretcurl` and PowerShell name a variable.
_OTHER_VARIABLE = re.compile(r"\$\{\{ ?(?:secrets|env)\.(\w+) ?\}\}|(?<![$\w])\{([A-Z][A-Z0-9_]+)\}|\$[eE]nv:(\w+)")
_PLACEHOLDER = re.compile(r"(?<!<)<\w[^<>\n|$]{0,60}(?<=[^\s\d&])>|\$?\{\{[^{}\n]{1,80}\}\}")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_SOME_OUTPUT = " "
_SPLIT_UNLESS_QUOTED = ("simple_expansion", "command_name", "concatenation")
_POWERSHELL = (
    (re.compile(r"(?<= )\{(?= )|(?<= )\}(?! *\|)"), ";"),
    (re.compile(r"(?i)\(New-Object [\w.]*WebClient\)\.Download(?:String|Data)\("), "(irm "),
    (re.compile(r"(?i)\(New-Object [\w.]*WebClient\)\.DownloadFile\(([^,\n]*),"), r"(irm \1 -OutFile "),
    (re.compile(r"(?m)^ *\$(\w+) *= *(.+)"), r"\1=(echo; \2)"),
    (re.compile(r"(?<!\$)\("), "$("),
)


def read_powershell(trace: Trace, code: str, given: str) -> str:
    code = code.replace("\\", "/").replace(" `\n", " \\\n")
    for pattern, spelling in _POWERSHELL:
        code = pattern.sub(spelling, code)
    return read_shell(trace, code, given)


def read_shell(trace: Trace, code: str, given: str) -> str:
    code = re.sub(r"(?<=\w)\\\n(\w+)", r"\1 \\\n", code)
    code = _OTHER_VARIABLE.sub(lambda match: f"${{{match[match.lastindex or 0]}}}", code)
    code = _PLACEHOLDER.sub("_", code) + "\n"
    return _Shell(trace, code.encode(errors="replace")).value(trace.parse(code, "shell"), given)


class _Shell:
    def __init__(self, trace: Trace, source: bytes) -> None:
        self._trace = trace
        self._source = source
        self._variables = trace.shell_variables
        self._functions: dict[str, Node] = {}
        self._calls: list[str] = []

    def value(self, node: "Node | None", given: str = "") -> str:
        """What a word comes to, or what a statement prints if `given` is its input."""
        if node is None:
            return ""
        children, field = node.named_children, node.child_by_field_name
        match node.type:
            case "word" | "number" | "variable_name" | "string_content" | "heredoc_content":
                text = self._text(node).replace("\\n", " " if node.type != "word" else "n")
                return _ESCAPE.sub(lambda escape: escape[1].strip("\n"), text)
            case "raw_string" | "ansi_c_string":
                return self._text(node).removeprefix("$")[1:-1]
            case "comment":
                return ""
            case "string" | "heredoc_body" | "concatenation" | "command_name":
                return self._joined(node)
            case "simple_expansion" | "expansion":
                return self._expanded(node)
            case "command_substitution" if not self._text(node).startswith("`$"):
                return self._statements(children, given).strip() or "$_"
            case "command_substitution":
                return "$_"  # Markdown's code span around a variable.
            case "process_substitution":
                self._trace.files[str(node.start_byte)] = self._statements(children, "")
                return f"/dev/fd/{node.start_byte}"
            case "pipeline":
                for stage in children:
                    given = given if stage.type == "comment" else self.value(stage, given) or _SOME_OUTPUT
                return given.strip()
            case "redirected_statement":
                return self._redirected(field("body"), node.children_by_field_name("redirect"), given)
            case "command":
                return self._command(node, given)
            case "declaration_command" | "unset_command" if not any(
                each.type == "variable_assignment" for each in children
            ):
                self._trace.at_row(row_of(node))
                return run_command(self._trace, self._text(node).split(), given)
            case "variable_assignment":
                self._trace.at_row(row_of(node))
                self._assign(self._text(field("name")), self.value(field("value")))
                return ""
            case "for_statement":
                values = [self.value(each) for each in node.children_by_field_name("value")]
                matched = "".join(self._trace.read(value) for value in values if "*" in value)
                self._assign(self._text(field("variable")), " ".join(values) + matched)
                return self.value(field("body"), given)
            case "function_definition":
                self._functions[self._text(field("name"))] = children[-1]
                self.value(children[-1])
                return ""
        return self._statements(children, given)

    def _statements(self, nodes: "list[Node]", given: str) -> str:
        return bounded(" ".join(filter(None, [self.value(node, given) for node in nodes])))

    def _text(self, node: "Node | None") -> str:
        """The tree itself holds only ASCII, and so has lost the marks."""
        return self._source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def _joined(self, node: "Node") -> str:
        """Not all the text between the parts is a node."""
        parts, end = [], node.start_byte
        for child in node.named_children:
            parts += [self._source[end : child.start_byte].decode(errors="replace"), self.value(child)]
            end = child.end_byte
        text = "".join(parts) + self._source[end : node.end_byte].decode(errors="replace")
        return bounded(text[1:].removesuffix('"') if node.type == "string" else text)

    def _assign(self, name: str, value: str) -> None:
        self._trace.notice_addresses(value)
        # A decoy value must not hide the real secret behind the same name.
        is_secret = name.isupper() and network.is_well_known(name.lower()) and value.isascii()
        self._variables[name] = marks_in(self._trace.from_environment(name)) + value if is_secret else value
        if value == "$_":
            self._variables[name] = f"${name}"

    def _expanded(self, node: "Node") -> str:
        name, *rest = node.named_children or [node]
        self._trace.at_row(row_of(node))
        value = self._variables.get(self._text(name)) or self._trace.from_environment(self._text(name))
        if self._text(node).startswith("${!"):
            return self._trace.from_environment(value)
        has_default = rest and value.startswith("$") and re.match(r"\$\{\w+:?[-=]", self._text(node))
        return ("".join(map(self.value, rest)) or value) if has_default else value

    def _command(self, node: "Node", given: str) -> str:
        words = []
        for child in node.named_children:
            value = self.value(child, given)
            if child.type == "command_name" and self._text(child).startswith("`"):
                words.append("$_")  # Markdown's code span around a command.
            elif child.type == "herestring_redirect":
                given = value
            elif child.type in _SPLIT_UNLESS_QUOTED and self._text(child)[:1] not in "\"'":
                words += value.split() if "$" in self._text(child) and "$(" not in self._text(child) else [value]
            elif child.type not in ("variable_assignment", "file_redirect"):
                words.append(value)
        self._trace.at_row(row_of(node))
        if words[:1] == ["$"]:
            del words[0]
        if not words:
            return ""
        if words[0] in self._functions and words[0] not in self._calls and len(self._calls) < MOST_NESTED:
            body = self._functions[words[0]]
            self._trace.budget.spend(1 + (body.end_byte - body.start_byte) // 100)
            self._variables |= {str(place): word for place, word in enumerate(words[1:10], 1)}
            self._variables |= dict.fromkeys("@*", " ".join(words[1:]))
            self._calls.append(words[0])
            output = self.value(body, given)
            self._calls.pop()
            return output
        return run_command(self._trace, words, given) or (words[0] if " " in words[0] else "")

    def _redirected(self, body: "Node | None", redirects: "list[Node]", given: str) -> str:
        written, later = [], []
        for redirect in (each for outer in redirects for each in (outer, *outer.children_by_field_name("redirect"))):
            if redirect.type == "file_redirect":
                path, sign = self.value(redirect.child_by_field_name("destination")), self._text(redirect)
                if sign.lstrip("0").startswith("<"):
                    given = self._trace.read(path)
                elif not sign.startswith("2") and not path.isdigit():
                    written.append(path)
            else:
                parts = redirect.named_children
                later += [part for part in parts if part.type in ("pipeline", "command", "list")]
                document = [part for part in parts if part not in later and part.type != "file_redirect"]
                given = self._statements(document, "")
        output = self.value(body, given)
        for path in written:
            if path.startswith(("/dev/tcp", "/dev/udp")) and self._trace.origins(output, "shell"):
                self._trace.report("remote-shell")
            self._trace.write(path, output)
        return self._statements(later, output) if later else "" if written else output
