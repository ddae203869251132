"""Spells JavaScript and TypeScript in the nodes of Python's `ast`, so that one reader serves all three.

Only the flow of values is kept: the result is for reading, and would not compile. An `import` becomes a `require`.
"""

import ast
import re
from typing import TYPE_CHECKING, Any

from skillgap.skill.syntax import row_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = (
    *("arrow_function", "function_expression", "generator_function"),
    *("function_declaration", "generator_function_declaration", "method_definition"),
)
_WITHOUT_VALUE = ("comment", "type_annotation", "type_arguments", "interface_declaration")
_AROUND_A_VALUE = ("expression_statement", "parenthesized_expression", "await_expression", "template_substitution")
_PLAIN_NAME = re.compile(r"(?:\.\.\.)?([\w$]+)")


class Construct(ast.expr):
    """One that Python has no node for, or whose kind does not matter."""

    _fields = ("parts",)

    def __init__(self, parts: list[Any]) -> None:
        self.parts = parts


class Defaulted(ast.BoolOp):
    """What a name is given, and what it gets if that is nothing."""


class TooDeep(ast.stmt):
    """Stands for a statement that is nested too deeply."""


def as_python(node: "Node | None") -> Any:
    return _at(node, _translated(node)) if node else ast.Constant(None)


def _statement(node: "Node") -> Any:
    try:
        return as_python(node)
    except RecursionError:
        return _at(node, TooDeep())


def _at(node: "Node", translated: Any) -> Any:
    translated.lineno, translated.end_lineno = row_of(node) + 1, node.end_point[0] + 1
    return translated


def _children(node: "Node") -> list["Node"]:
    return [child for child in node.named_children if child.type not in _WITHOUT_VALUE]


def _all(nodes: list["Node"]) -> list[Any]:
    return list(map(as_python, nodes))


def _translated(node: "Node") -> Any:
    field, children = node.child_by_field_name, _children(node)
    match node.type:
        case "identifier" | "shorthand_property_identifier" | "this" | "import":
            return ast.Name(text_of(node))
        case "string_fragment" | "number" | "property_identifier":
            return ast.Constant(text_of(node))
        case "null" | "undefined" | "regex":
            return ast.Constant(None)
        case "escape_sequence":
            return ast.Constant({"\\n": "\n", "\\t": "\t"}.get(text_of(node), text_of(node)[1:]))
        case "string" | "template_string":
            parts = _all(children)
            is_plain = all(isinstance(part, ast.Constant) for part in parts)
            return ast.Constant("".join(str(part.value) for part in parts)) if is_plain else ast.JoinedStr(parts)
        case "member_expression":
            return ast.Attribute(as_python(field("object")), text_of(field("property")))
        case "subscript_expression":
            return ast.Subscript(as_python(field("object")), as_python(field("index")))
        case "call_expression" | "new_expression":
            callee, given = as_python(field("function") or field("constructor")), field("arguments")
            if given and given.type == "template_string":
                return ast.Call(callee, [as_python(given)], [ast.keyword("is_a_tag", ast.Constant(None))])
            return ast.Call(callee, _all(_children(given)) if given else [], [])
        case "variable_declarator" | "assignment_expression" | "public_field_definition" | "field_definition":
            return _assignment(node, field("name") or field("left") or field("property"))
        case "augmented_assignment_expression" if text_of(field("operator")) in ("??=", "||=", "&&="):
            return ast.NamedExpr(as_python(field("left")), as_python(field("right")))
        case "augmented_assignment_expression":
            return ast.AugAssign(as_python(field("left")), ast.Add(), as_python(field("right")))
        case "for_in_statement" if pattern := field("left"):
            item = _holder(pattern)
            return ast.For(item, as_python(field("right")), [_binding(pattern, item), as_python(field("body"))], [])
        case "array":
            return ast.List(_all(children))
        case "spread_element" if children:
            return ast.Starred(as_python(children[0]))
        case "object":
            values = _all([each.child_by_field_name("value") or each for each in children])
            return ast.Dict(list(map(_key, children)), values)
        case "binary_expression":
            left, right, operator = as_python(field("left")), as_python(field("right")), text_of(field("operator"))
            if operator in ("||", "??"):
                return ast.BoolOp(ast.Or(), [left, right])
            return ast.BinOp(left, ast.Add(), right) if operator == "+" else ast.Compare(left, [], [right])
        case "ternary_expression":
            return ast.IfExp(*(as_python(field(name)) for name in ("condition", "consequence", "alternative")))
        case "unary_expression":
            return ast.UnaryOp(ast.Not(), as_python(field("argument")))
        case "as_expression" | "satisfies_expression" | "non_null_expression" if children and not node.has_error:
            return as_python(children[0])
        case "import_statement" | "export_statement" | "import_require_clause" if source := field("source"):
            module = _at(node, ast.Call(_at(node, ast.Name("require")), [as_python(source)], []))
            return _binding(children[0], module) if children[0].type in ("import_clause", "identifier") else module
        case "program" | "statement_block" | "class_body":
            # A function may be called above the place where it is declared.
            in_order = sorted(children, key=lambda child: child.type != "function_declaration")
            return ast.Module(list(map(_statement if node.type == "program" else as_python, in_order)), [])
        case kind if kind in _FUNCTIONS:
            return _function(node, text_of(field("name")))
    parts = _all(children)
    value = parts[0] if len(parts) == 1 and node.type in (*_AROUND_A_VALUE, "return_statement") else Construct(parts)
    return ast.Return(value if parts else None) if node.type == "return_statement" else value


def _key(member: "Node") -> Any:
    if member.type == "pair":
        return as_python(member.child_by_field_name("key"))
    return None if member.type == "spread_element" else ast.Constant(text_of(member)[:60])


def _assignment(node: "Node", target: "Node | None") -> Any:
    source = node.child_by_field_name("value") or node.child_by_field_name("right")
    if source and source.type in _FUNCTIONS:
        return _function(source, text_of(target).removeprefix("this."))
    value = as_python(source)
    if node.type.endswith("field_definition"):
        return ast.Assign([ast.Attribute(_at(node, ast.Name("this")), text_of(target))], value)
    # Unlike a declaration, it may change a variable of an outer function.
    is_plain = node.type == "assignment_expression" and target and not target.type.endswith("pattern")
    return ast.NamedExpr(as_python(target), value) if is_plain else _binding(target, value)


def _binding(pattern: "Node | None", value: Any) -> Any:
    """Gives each name in the pattern its part of the value."""
    if pattern is None:
        return value
    field, parts = pattern.child_by_field_name, _children(pattern)
    if not parts or pattern.type.endswith("expression"):
        return ast.Assign([_at(pattern, ast.Name(text_of(pattern)))], value)
    if default := field("right") or (pattern.type.endswith("parameter") and field("value")):
        return _binding(field("pattern") or parts[0], Defaulted(ast.Or(), [value, as_python(default)]))
    if pattern.type == "array_pattern":
        items = list(map(_holder, parts))
        targets = [*items[:-1], ast.Starred(items[-1]) if parts[-1].type == "rest_pattern" else items[-1]]
        return ast.Module([ast.Assign([ast.Tuple(targets)], value), *map(_binding, parts, items)], [])
    if pattern.type in ("object_pattern", "named_imports", "import_clause"):
        whole = _holder(pattern)
        names = (ast.Attribute(whole, text_of(next(iter(part.named_children), part))) for part in parts)
        pieces = [whole] * len(parts) if pattern.type == "import_clause" else names
        return ast.Module([ast.Assign([whole], value), *map(_binding, parts, pieces)], [])
    return _binding(field("alias") or field("value") or field("pattern") or parts[0], value)


def _holder(pattern: "Node") -> Any:
    """A variable for the whole of what a pattern takes apart. A plain name is its own."""
    name = None if pattern.type == "import_clause" else _PLAIN_NAME.match(text_of(pattern))
    return _at(pattern, ast.Name(name[1] if name else f"_{pattern.type}_{pattern.start_byte}"))


def _function(node: "Node", name: str) -> Any:
    listed, body = node.child_by_field_name("parameters"), as_python(node.child_by_field_name("body"))
    body = body if isinstance(body, ast.Module) else ast.Return(body)
    patterns = _children(listed) if listed else node.children_by_field_name("parameter")
    holders = list(map(_holder, patterns))
    steps: list[Any] = [*map(_binding, patterns, holders), body]
    names = [ast.arg(each.id) for each in holders]
    rest = names.pop() if patterns and text_of(patterns[-1]).startswith("...") else None
    decorators = _all(node.children_by_field_name("decorator"))
    return ast.FunctionDef(name, ast.arguments([], names, rest, [], [], None, []), steps, decorators)
