"""Reads Python."""

import ast
import warnings
from textwrap import dedent

from skillgap.scan.flow.calls import Calls, Function, either
from skillgap.scan.flow.javascript import read_javascript
from skillgap.scan.flow.trace import UNKNOWN, Trace, as_list, bounded, marks_in


def read_python(trace: Trace, code: str, given: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(dedent(code))
    except (SyntaxError, ValueError, MemoryError):
        # That parser goes on after an error, and calls look the same in both languages.
        return read_javascript(trace, code, given)
    reader, shown = _Python(trace), len(trace.handed_on)
    reader.block(tree.body)
    reader.enter_the_rest()
    return marks_in("".join(trace.handed_on[shown:]))


class _Python(Calls):
    def __init__(self, trace: Trace) -> None:
        super().__init__(trace, "python")
        self._imports: dict[str, str] = {}

    def block(self, statements: list[ast.stmt]) -> str:
        for statement in statements:
            self._statement(statement)
        return ""

    def _statement(self, node: ast.AST) -> None:
        match node:
            case (
                ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                self._bind(target, self._value(value))
            case ast.AugAssign(target=target, value=value):
                self._bind(target, self._value(target) + self._value(value))
            case ast.For(target=target, iter=value) | ast.AsyncFor(target=target, iter=value):
                self._bind(target, self._value(value))
                self.block(node.body + node.orelse)
            case ast.withitem(context_expr=value, optional_vars=ast.expr() as target):
                self._bind(target, self._value(value))
            case (
                ast.FunctionDef(name=name, args=args, body=body) | ast.AsyncFunctionDef(name=name, args=args, body=body)
            ):
                parameters = [each.arg for each in (*args.args, *args.kwonlyargs) if each.arg not in ("self", "cls")]
                size = 40 * ((node.end_lineno or 0) - node.lineno)
                self.define(name, Function(parameters, lambda: self.block(body), size))
            case ast.Return(value=ast.expr() as value):
                self.returned.append(self._value(value))
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self._imports |= {each.asname or each.name: module + each.name for each in names}
            case ast.expr():
                self._value(node)
            case _:
                for child in ast.iter_child_nodes(node):
                    self._statement(child)

    def _bind(self, target: ast.expr, value: str) -> None:
        match target:
            case ast.Name(id=name):
                self.assign(name, value)
            case ast.Attribute(attr=name):
                self.record([(name, value)])
            case ast.Subscript(value=ast.Name(id=name), slice=key):
                self.add_to(name, self.record([(self._value(key), value)]))
            case ast.Tuple(elts=parts):
                for part in parts:
                    self._bind(part, marks_in(value) or UNKNOWN)

    def _path(self, node: ast.expr) -> str:
        match node:
            case ast.Name(id=name):
                return self._imports.get(name, name)
            case ast.Attribute(value=owner, attr=name):
                return f"{self._path(owner)}.{name}"
            case ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module))]):
                return module
        return "?"

    def _value(self, node: ast.AST) -> str:
        match node:
            case ast.Constant(value=value):
                return bounded(str(value)) if isinstance(value, str | bool) else ""
            case ast.Name(id=name):
                self.trace.at_row(node.lineno - 1)
                is_environment = self._imports.get(name) == "os.environ"
                return self.trace.mark("environment") if is_environment else self.variables.get(name, f"${name}")
            case ast.Attribute(value=owner, attr=name):
                return self.member(self._path(owner), self._value(owner), name)
            case ast.Subscript(value=owner, slice=ast.Slice()):
                whole = self._value(owner)
                return UNKNOWN if self.trace.origins(whole, "dotenv") else marks_in(whole) or UNKNOWN
            case ast.Subscript(value=owner, slice=key):
                return self.member(self._path(owner), self._value(owner), self._value(key))
            case ast.Call(func=function, args=arguments, keywords=keywords):
                receiver = self._value(function.value) if isinstance(function, ast.Attribute) else ""
                values = list(map(self._value, arguments))
                named = [(each.arg or "", self._value(each.value)) for each in keywords]
                self.trace.at_row(node.lineno - 1)
                return self.call(self._path(function), receiver, values, named)
            case ast.BinOp(left=left, op=operator, right=right):
                start, end = self._value(left), self._value(right)
                return bounded(start + ("/" if isinstance(operator, ast.Div) else " " * start.endswith("'")) + end)
            case ast.JoinedStr(values=parts):
                return bounded("".join(map(self._value, parts)))
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
                return as_list(map(self._value, parts))
            case ast.Dict(keys=keys, values=parts):
                items = zip(keys, parts, strict=True)
                return self.record([(self._value(key) if key else "", self._value(part)) for key, part in items])
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                for generator in node.generators:
                    self._bind(generator.target, self._value(generator.iter))
                return self._value(node.value if isinstance(node, ast.DictComp) else node.elt)
            case ast.IfExp(body=one, orelse=other) | ast.BoolOp(values=[one, other]):
                return either(self._value(one), self._value(other))
            case ast.NamedExpr(target=target, value=value):
                self._bind(target, result := self._value(value))
                return result
        parts_read = [self._value(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return UNKNOWN if isinstance(node, ast.Compare | ast.UnaryOp) else bounded("".join(parts_read)) or UNKNOWN
