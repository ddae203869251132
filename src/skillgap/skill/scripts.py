"""What Python, JavaScript and TypeScript import, and which programs they start."""

import ast
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from textwrap import dedent
from typing import TYPE_CHECKING

from skillgap.skill.packages import remote_name
from skillgap.skill.syntax import parse, row_of, text_of, walk
from skillgap.skill.values import COMPUTED, Code, Command, Fact, Found
from skillgap.vocabulary import read_groups, read_words

if TYPE_CHECKING:
    from tree_sitter import Node

_PYTHON_STARTS = re.compile(
    r"subprocess\.(?:run|call|check_call|check_output|Popen|get(?:status)?output)|os\.(?:system|popen|exec[lv]p?e?)"
    r"|asyncio\.create_subprocess_\w+|(?:pty|pexpect)\.(?:spawn|run)"
)
_NODE_STARTS = re.compile(r"(?:exec|execFile|spawn|execa)(?:Sync|Async)?|\$|Command")
_PROCESS_MODULE = re.compile(
    r"""child_process|promisify\([\w.]*exec|["'](?:execa|shelljs|zx|bun|cross-spawn)["']|\A(?:Bun|Deno)\Z"""
)
# What people call their own function for it, which may lie in another file.
_HELPER = re.compile(r"(?i)_?(?:run|sh|shell|exec|execute)(?:_?(?:cmd|command|shell))?")
_RUNS_TEXT = re.compile(r"eval|Function|vm\.Script|(?:vm\.)?runIn\w*Context")
_NODE_IMPORTS = ("import_statement", "export_statement", "import_require_clause")
_NODE_PACKAGE = re.compile(r"(?:npm:|jsr:)?((?:@\w[\w.-]*+/)?\w[\w.-]*+)(?:[/@]|\Z)")
_BUILT_IN = read_words("builtin_modules")
_STANDARD_LIBRARY = {name.lower() for name in sys.stdlib_module_names} | _BUILT_IN
_PACKAGE_BY_MODULE = {module: package for package, module in read_groups("programs_modules")}
_MOST_VALUES = 8
_LONGEST_NAME = 200

Value = str | list[str]
"""A string or a list of strings, with COMPUTED for each part that is no literal."""


def read_python(code: Code) -> Iterator[Found]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(tree := ast.parse(dedent(code.text))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        yield code.unread("not valid Python", code.line, code.text)
        for line, text in enumerate(code.text.split("\n"), code.line):
            if written := re.match(r"(?:from (\w[\w.]*+) import |import (\w[\w.]*+))", text):
                yield from _python_import(written[1] or written[2], code.file, line, optional=False)
        return
    at_the_top = set(tree.body)
    names: dict[str, str] = {}
    values: dict[str, list[ast.expr]] = defaultdict(list)
    for node in sorted(nodes, key=lambda node: getattr(node, "lineno", 0)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            parent = "." * node.level + f"{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                module = names[alias.asname or alias.name] = parent + alias.name
                yield from _python_import(module, code.file, code.line + node.lineno - 1, node not in at_the_top)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            values[_dotted(node.targets[0] if isinstance(node, ast.Assign) else node.target)].append(node.value)
        elif isinstance(node, ast.AugAssign):
            _extend(values[_dotted(node.target)], node.value)
        elif isinstance(node, ast.Call) and node.args and _dotted(node.func).endswith((".append", ".extend")):
            _extend(values[_dotted(node.func).rpartition(".")[0]], ast.List(node.args))
    yield from _python_calls(code, nodes, names, values)


def _extend(given: list[ast.expr], more: ast.expr) -> None:
    """Adds to the value that a variable was last given."""
    for last in given[-1:]:
        given[-1] = (
            ast.List([*last.elts[:50], more]) if isinstance(last, ast.List) else ast.BinOp(last, ast.Add(), more)
        )


def _python_calls(
    code: Code, nodes: list[ast.AST], names: dict[str, str], values: dict[str, list[ast.expr]]
) -> Iterator[Found]:
    def callee(call: ast.Call) -> str:
        first, dot, rest = _dotted(call.func).partition(".")
        return names.get(first, first) + dot + rest

    calls = {node: callee(node) for node in nodes if isinstance(node, ast.Call) and (node.args or node.keywords)}
    starts = {call for call, name in calls.items() if _PYTHON_STARTS.fullmatch(name)}
    # A function that starts whatever it is given stands for `subprocess.run`.
    wrappers = set()
    for function in [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and starts]:
        given = [each.arg for each in function.args.args if each.arg != "self"][:1]
        if inner := {c for c in ast.walk(function) if c in starts and [_dotted(each) for each in c.args[:1]] == given}:
            wrappers.add(function.name)
            starts -= inner
    starts |= {call for call, name in calls.items() if name.removeprefix("self.") in wrappers}
    lines = code.text.split("\n")
    for call, name in calls.items():
        line, first = code.line + call.lineno - 1, call.args[0] if call.args else call.keywords[0].value
        if call not in starts and name != "exec" and _HELPER.fullmatch(_dotted(call.func)):
            yield from _given_to_a_helper(_python_values(first, values)[0], code.file, line)
        elif name == "torch.hub.load" or any(map(_trusts_remote_code, call.keywords)):
            if isinstance(model := _python_values(first, values)[0], str) and COMPUTED not in model:
                yield Fact("remote", remote_name(model), code.file, line)
            else:
                yield code.unread("the code to run is computed", line, lines[call.lineno - 1])
        elif call in starts or name in ("exec", "eval", "__import__", "importlib.import_module"):
            written = "\n".join(each[:500] for each in lines[call.lineno - 1 : call.end_lineno][:20]).strip()
            spread = ast.List(call.args) if name.endswith("_exec") else first
            for value in _python_values(spread, values):
                if call in starts:
                    yield _started(value, code.file, line, written)
                elif isinstance(value, str) and COMPUTED not in value:
                    yield Code(f"import {value}" if "import" in name else value, "python", code.file, line)
                else:
                    yield code.unread("the code to run is computed", line, written)


def _trusts_remote_code(option: ast.keyword) -> bool:
    return option.arg == "trust_remote_code" and bool(getattr(option.value, "value", True))


def _dotted(node: ast.AST) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "?", *reversed(parts)])


def _python_values(node: ast.expr, values: dict[str, list[ast.expr]], depth: int = 4) -> list[Value]:
    """What the expression may come to."""

    def inner(*parts: ast.expr) -> list[Value]:
        return [value for part in parts[: _MOST_VALUES + 1] for value in _python_values(part, values, depth - 1)]

    def word(part: ast.expr) -> str:
        return next((value for value in inner(part) if isinstance(value, str)), COMPUTED)

    found: list[Value] = []
    match node if depth else None:
        case ast.Constant(value=str(text)):
            found = [text]
        case ast.JoinedStr(values=parts):
            found = ["".join(map(word, parts))]
        case ast.List(elts=[first, *rest]) | ast.Tuple(elts=[first, *rest]):
            others = [each for part in rest[:50] for each in _words(inner(part)[0])]
            found = [[*_words(start), *others[:50]] for start in inner(first)]
        case ast.BinOp(left=part, op=ast.Mod()) | ast.Call(func=ast.Attribute(value=part, attr="format")):
            found = [re.sub(r"%s|\{\w*\}", COMPUTED, word(part))]
        case ast.BinOp(left=left, right=right, op=operator):
            found = [_joined(start, inner(right)[0], isinstance(operator, ast.Div)) for start in inner(left)]
        case ast.IfExp(body=body, orelse=other) | ast.BoolOp(values=[body, other]):
            found = inner(body, other)
        case ast.Starred(value=part) | ast.FormattedValue(value=part):
            found = _python_values(part, values, depth)
        case ast.Call(func=ast.Attribute(value=ast.Constant() as part, attr="split")):
            found = inner(part)
        case ast.Call(func=function, args=[part]) if _dotted(function).endswith(("which", "split", "str")):
            found = inner(part)
        case ast.Name() | ast.Attribute():
            found = ["python3"] if _dotted(node) == "sys.executable" else inner(*values.get(_dotted(node), ()))
    return found if 0 < len(found) <= _MOST_VALUES else [*found[:_MOST_VALUES], COMPUTED]


def _python_import(module: str, file: str, line: int, optional: bool) -> Iterator[Fact]:
    if (name := module.partition(".")[0].lower()) not in _STANDARD_LIBRARY:
        yield Fact("import", _PACKAGE_BY_MODULE.get(name, name), file, line, optional, module)


def read_javascript(code: Code) -> Iterator[Found]:
    root = parse(code.text, code.language)
    # Pages call TypeScript with JSX in it TypeScript too.
    nodes = list(walk(parse(code.text, "tsx") if root.has_error and code.language == "typescript" else root))
    values: dict[str, list[Node]] = defaultdict(list)
    for node in nodes:
        if node.type in ("variable_declarator", "assignment_expression") and node.named_child_count > 1:
            values[text_of(node.named_children[0])].append(node.named_children[-1])
        elif node.type == "call_expression" and node.named_children[0].end_byte - node.start_byte < _LONGEST_NAME:
            values[f"{text_of(node.named_children[0])}()"] += node.named_children[-1].named_children
    # The names that the script gives to a module that starts programs, or to its functions.
    starters = {
        text_of(name)
        for node in nodes
        if node.type in ("import_statement", "variable_declarator") and node.end_byte - node.start_byte < _LONGEST_NAME
        for name in (walk(node.named_children[0]) if _PROCESS_MODULE.search(text_of(node)) else ())
    }
    for node in nodes:
        kind = node.type
        if kind in _NODE_IMPORTS and (source := node.child_by_field_name("source")):
            yield from _node_import(text_of(source)[1:-1], code.file, code.line + row_of(node), optional=False)
        elif kind in ("call_expression", "new_expression") and (given := node.child_by_field_name("arguments")):
            callee, line = node.named_children[0], code.line + row_of(node)
            name = text_of(callee) if callee.end_byte - callee.start_byte < _LONGEST_NAME else ""
            owner, _, method = name.rpartition(".")
            is_its_method = (owner in starters or _PROCESS_MODULE.search(owner)) and _NODE_STARTS.fullmatch(method)
            arguments = given.named_children if given.type == "arguments" else [given]
            if arguments and name in ("require", "import") and isinstance(to := _node_value(arguments[0], values), str):
                yield from _node_import(to, code.file, line, optional=name == "import")
                if to == COMPUTED:
                    yield code.unread("the code to run is computed", line, text_of(node))
            elif name == "$" and given.type == "template_string":
                yield _started(_node_value(given, values), code.file, line, text_of(node)[:2000])
            elif arguments and (is_its_method or name in starters or re.fullmatch(r"(exec|spawn)\w*Sync", method)):
                for first, more in product(*(_node_choices(each, values) for each in (*arguments, None)[:2])):
                    value = [*_words(first), *more] if isinstance(more, list) else first
                    yield _started(value, code.file, line, text_of(node)[:2000])
            elif arguments and _HELPER.fullmatch(name):
                yield from _given_to_a_helper(_node_value(arguments[0], values), code.file, line)
            elif arguments and _RUNS_TEXT.fullmatch(name):
                yield code.unread("the code to run is computed", line, text_of(node))
    # Examples on a page are fragments by design.
    if not code.file.lower().endswith(".md") and (error := next((n for n in nodes if n.type == "ERROR"), None)):
        yield code.unread("not valid JavaScript or TypeScript", code.line + row_of(error), code.text)


def _node_choices(node: "Node | None", values: dict[str, list["Node"]]) -> list[Value]:
    """Each value that a variable is given, with what is pushed onto it, and both sides of a `?:`."""
    given = values.get(text_of(node)) or ([node] if node else [])
    sides = [
        part for each in given for part in (each.named_children[1:] if each.type == "ternary_expression" else [each])
    ]
    pushed = [
        word for each in values.get(f"{text_of(node)}.push()", [])[:50] for word in _words(_node_value(each, values))
    ]
    found = [_node_value(each, values) for each in sides[:_MOST_VALUES]]
    found += [COMPUTED] * (not 0 < len(sides) <= _MOST_VALUES)
    return [each + pushed if isinstance(each, list) else each for each in found]


def _node_value(node: "Node | None", values: dict[str, list["Node"]], depth: int = 4) -> Value:
    if node is None or not depth:
        return COMPUTED
    if node.type in ("string", "template_string"):
        return re.sub(r"\$\{[^{}]*\}", COMPUTED, text_of(node)[1:-1])
    if node.type == "identifier":
        given = values.get(text_of(node), [])
        return _node_value(given[0] if len(given) == 1 else None, values, depth - 1)
    if node.type not in ("array", "binary_expression", "ternary_expression"):
        return "node" if text_of(node) == "process.execPath" else COMPUTED
    parts = [_node_value(child, values, depth - 1) for child in node.named_children[:50] if child.type != "comment"]
    if node.type == "array":
        return [part if isinstance(part, str) else COMPUTED for part in parts]
    return _joined(parts[0], parts[-1]) if text_of(node.child_by_field_name("operator")) == "+" else parts[-1]


def _node_import(module: str, file: str, line: int, optional: bool) -> Iterator[Fact]:
    package = _NODE_PACKAGE.match(module)
    if "://" in module and not module.startswith("file:"):
        yield Fact("remote", remote_name(module), file, line)
    elif module.startswith(".") or (package and package[1] not in _BUILT_IN):
        yield Fact("import", package[1].lower() if package else "", file, line, optional, module)


def _words(value: Value) -> list[str]:
    return [value] if isinstance(value, str) else value


def _joined(left: Value, right: Value, is_path: bool = False) -> Value:
    if isinstance(left, str) and isinstance(right, str):
        return left + "/" * is_path + right
    return _words(left) + _words(right)


def _given_to_a_helper(value: Value, file: str, line: int) -> Iterator[Found]:
    if isinstance(value, str):
        yield Code(value, "", file, line)
    elif value and value[0] != COMPUTED:
        yield _started(value, file, line, " ".join(value))


def _started(value: Value, file: str, line: int, written: str) -> Found:
    if isinstance(value, str) and not value.startswith(COMPUTED):
        return Code(value, "shell", file, line)
    return Command(tuple((value.split() if isinstance(value, str) else value) or [COMPUTED]), file, line, written)
