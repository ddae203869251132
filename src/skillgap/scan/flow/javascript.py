"""Reads JavaScript and TypeScript. Calls in Ruby, PHP, Perl, Go and Rust look enough like them to be read too."""

import re
from typing import TYPE_CHECKING

from skillgap.scan.flow.calls import Calls, Function, either
from skillgap.scan.flow.trace import UNKNOWN, Trace, as_list, bounded, marks_in
from skillgap.skill.syntax import row_of, text_of, walk

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
_OTHER_SPELLINGS = re.compile(r"::|: \w+<_>|\?(?=;)|&(?<=\(&)|(?<=\w)->(?=\w)| :=|\\%|<\?php")
_SPELLED = {"::": ".", "->": ".", " :=": " ="}


def read_javascript(trace: Trace, code: str, given: str) -> str:
    reader, shown = _JavaScript(trace, "javascript"), len(trace.handed_on)
    reader.value(trace.parse(_OTHER_SPELLINGS.sub(lambda match: _SPELLED.get(match[0], ""), code), "typescript"))
    reader.enter_the_rest()
    return marks_in("".join(trace.handed_on[shown:]))


class _JavaScript(Calls):
    def value(self, node: "Node | None") -> str:
        if node is None:
            return ""
        field = node.child_by_field_name
        match node.type:
            case "identifier" | "shorthand_property_identifier":
                self.trace.at_row(row_of(node))
                name = text_of(node)
                is_environment = name in ("ENV", "$_ENV")
                return self.trace.mark("environment") if is_environment else self.variables.get(name, f"${name}")
            case "string_fragment" | "number" | "property_identifier":
                return bounded(text_of(node))
            case "escape_sequence":
                return "\n" if text_of(node) == "\\n" else text_of(node)[1:]
            case "string" | "template_string":
                return bounded("".join(map(self.value, node.named_children)))
            case "comment" | "regex" | "type_annotation" | "import_statement" | "interface_declaration":
                return ""
            case "member_expression" | "subscript_expression":
                owner, name = field("object"), self.value(field("property") or field("index"))
                return self.member(_path(owner).lower(), self.value(owner), name)
            case "call_expression" | "new_expression":
                return self._call(node, field("function") or field("constructor"), field("arguments"))
            case "variable_declarator" | "assignment_expression" | "public_field_definition":
                return self._bind(field("name") or field("left"), field("value") or field("right"))
            case "augmented_assignment_expression":
                self.add_to(text_of(field("left")), self.value(field("right")))
            case "for_in_statement":
                self._bind(field("left"), field("right"))
                self.value(field("body"))
            case "array":
                return as_list(map(self.value, node.named_children))
            case "object":
                return self.record([self._field(child) for child in node.named_children])
            case "binary_expression" | "ternary_expression":
                *_, first, second = ["", *map(self.value, node.named_children)]
                if (operator := text_of(field("operator"))) == "+":
                    return bounded(first + second)
                return either(first, second) if operator in ("", "||", "??") else UNKNOWN
            case "return_statement":
                self.returned += map(self.value, node.named_children)
            case kind if kind in _FUNCTIONS:
                self._define(text_of(field("name")) or str(node.start_byte), node)
            case "program" | "statement_block" | "class_body":
                # A function may be called above the place where it is declared.
                for child in sorted(node.named_children, key=lambda child: child.type != "function_declaration"):
                    self.value(child)
            case kind:
                parts = [self.value(child) for child in node.named_children]
                return UNKNOWN if kind == "unary_expression" else bounded("".join(parts))
        return ""

    def _field(self, node: "Node") -> tuple[str, str]:
        if node.type == "pair":
            return text_of(node.child_by_field_name("key")).strip("\"'"), self.value(node.child_by_field_name("value"))
        return text_of(node)[:60], self.value(node)

    def _function(self, node: "Node") -> Function:
        given, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        parameters = given.named_children if given else filter(None, [node.child_by_field_name("parameter")])
        names = [
            "".join(re.findall(r"[\w$]+", text_of(each))[-1 if text_of(each)[:1] == "[" else 0 :][:1])
            for each in parameters
        ]
        return Function(names, lambda: self.value(body), node.end_byte - node.start_byte)

    def _define(self, name: str, node: "Node") -> None:
        self.define(name, self._function(node))
        if name.isdigit() or self.variables is not self.trace.variables:
            self.enter(self.functions[name], ())

    def _bind(self, target: "Node | None", source: "Node | None") -> str:
        if source and source.type in _FUNCTIONS:
            self._define(text_of(target), source)
            return ""
        value = self.value(source)
        match target and target.type:
            case "identifier":
                self.assign(text_of(target), value)
            case "member_expression" | "subscript_expression" | "property_identifier" if target:
                owner, _, name = _path(target).rpartition(".")
                self.trace.notice_addresses(value)
                recorded = self.record([(name or text_of(target), value)])
                if owner not in ("this", "process.env"):
                    self.add_to(owner, recorded)
            case "object_pattern" | "array_pattern" if target:
                for name in (text_of(part) for part in walk(target) if "identifier" in part.type):
                    is_field = target.type == "object_pattern"
                    self.assign(name, self.member("", value, name) if is_field else marks_in(value) or UNKNOWN)
        return value

    def _call(self, node: "Node", function: "Node | None", arguments: "Node | None") -> str:
        is_method = function is not None and function.type == "member_expression"
        receiver = self.value(function.child_by_field_name("object") if function and is_method else function)
        given = [] if arguments is None else arguments.named_children if arguments.type == "arguments" else [arguments]
        values = [self.value(each) for each in given if each.type not in (*_FUNCTIONS, "comment")]
        self.trace.at_row(row_of(node))
        path = _path(function)
        if path.endswith(".then") and [text_of(each) for each in given] == ["eval"]:
            path, values = "eval", [receiver]
        result = self.call(path, receiver if is_method else "", values)
        # A callback gets the items of a list, the value of a promise, or the result of the call.
        for callback in (each for each in given if each.type in _FUNCTIONS):
            item = receiver if is_method and not receiver.startswith("$") else marks_in(result)
            returned = self.enter(self._function(callback), [item, item])
            result = returned if path.endswith((".map", ".then", ".flatMap")) else result
        return result


def _path(node: "Node | None") -> str:
    """The dotted name, with `require("x")` as `x`."""
    match node and node.type:
        case "identifier" | "this" | "import":
            return text_of(node)
        case "member_expression" | "subscript_expression" if node:
            return f"{_path(node.child_by_field_name('object'))}.{text_of(node.child_by_field_name('property'))}"
        case "call_expression" if node and text_of(node.child_by_field_name("function")) == "require":
            return text_of(node.child_by_field_name("arguments")).strip("(\"')").removeprefix("node:")
    return "?"
