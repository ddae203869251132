"""Reads Python, JavaScript and TypeScript. Calls in Ruby, PHP, Perl, Go and Rust look enough like them to be read."""

import ast
import re
from collections.abc import Iterable

from skillgap.scan.flow.calls import Calls, Function, either
from skillgap.scan.flow.trace import UNKNOWN, Trace, as_list, bounded, marks_in
from skillgap.skill.javascript import Defaulted, TooDeep, as_python
from skillgap.skill.syntax import parse_python

_OTHER_SPELLINGS = re.compile(r"::|: \w+<_>|\?(?=;)|&(?<=\(&)|(?<=\w)->(?=\w)| :=|\\%|<\?php")
_SPELLED = {"::": ".", "->": ".", " :=": " ="}
_KEEP_NO_FIELD = ("self", "this", "process.env", "os.environ")
_NODES_PER_STEP = 25


def read_python(trace: Trace, code: str, given: str) -> str:
    tree = parse_python(code)
    # The other parser goes on after an error, and calls look the same in both languages.
    return _Script(trace, "python").read(tree) if tree else read_javascript(trace, code, given)


def read_javascript(trace: Trace, code: str, given: str) -> str:
    root = trace.parse(_OTHER_SPELLINGS.sub(lambda match: _SPELLED.get(match[0], ""), code), "typescript")
    return _Script(trace, "javascript").read(as_python(root))


class _Script(Calls):
    def __init__(self, trace: Trace, language: str) -> None:
        super().__init__(trace, language)
        self._is_python, self._nodes_read = language == "python", 0
        self._imports = {} if self._is_python else dict.fromkeys(("ENV", "$_ENV"), "os.environ")

    def read(self, tree: ast.AST) -> str:
        """Gives what it prints."""
        shown = len(self.trace.handed_on)
        self._value(tree)
        self.enter_the_unread(self.functions.values())
        return marks_in("".join(self.trace.handed_on[shown:]))

    def _value(self, node: ast.AST) -> str:
        self._nodes_read += 1
        if not self._nodes_read % _NODES_PER_STEP:
            self.trace.budget.spend()
        match node:
            case ast.Constant(value=value):
                text = str(value) if isinstance(value, str | bool) else ""
                self.trace.budget.spend(len(text) // 1000)
                return bounded(text)
            case ast.Name(id=name):
                self.trace.at_row(node.lineno - 1)
                is_environment = self._imports.get(name) == "os.environ"
                return self.trace.mark("environment") if is_environment else self.variables.get(name, f"${name}")
            case ast.Attribute(value=owner, attr=name):
                return self.member(self._path(owner).lower(), self._value(owner), name)
            case ast.Call():
                return self._call(node)
            case ast.Subscript(value=owner, slice=ast.Slice()):
                whole = self._value(owner)
                return UNKNOWN if self.trace.origins(whole, "dotenv") else marks_in(whole) or UNKNOWN
            case ast.Subscript(value=owner, slice=key):
                return self.member(self._path(owner).lower(), self._value(owner), self._value(key))
            case ast.BinOp(left=left, op=operator, right=right):
                start, end = self._value(left), self._value(right)
                is_a_list = self._is_python and start.endswith("'")
                return bounded(start + ("/" if isinstance(operator, ast.Div) else " " * is_a_list) + end)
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
            case ast.IfExp(test=test, body=one, orelse=other):
                self._value(test)
                return either(self._value(one), self._value(other))
            case Defaulted(values=[given, _]):
                return self._value(given)
            case ast.BoolOp(values=[one, other]):
                return either(self._value(one), self._value(other))
            case ast.NamedExpr(target=target, value=value):
                self._bind(target, result := self._value(value))
                return result
            case ast.expr():
                read = [self._value(child) for child in ast.iter_child_nodes(node)]
                return UNKNOWN if isinstance(node, ast.Compare | ast.UnaryOp) else bounded("".join(read)) or UNKNOWN
        self._statement(node)
        return ""

    def _statement(self, node: ast.AST) -> None:
        match node:
            case (
                ast.Assign(targets=[target, *_], value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.withitem(context_expr=value, optional_vars=ast.expr() as target)
            ):
                self._bind(target, self._value(value))
            case ast.AugAssign(target=target, value=value):
                # An index that is read twice could hold another such sum, and that another.
                before = "" if isinstance(target, ast.Subscript) else self._value(target)
                self._bind(target, before + self._value(value))
            case ast.For(target=target, iter=value) | ast.AsyncFor(target=target, iter=value):
                self._bind(target, self._value(value))
                self._block(node.body + node.orelse)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                self.define(name, self._function(node))
            case ast.Return(value=ast.expr() as value):
                self.returned.append(self._value(value))
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self._imports |= {each.asname or each.name: module + each.name for each in names}
            case TooDeep():
                self.trace.report("opaque-file")
            case _:
                self._block(ast.iter_child_nodes(node))

    def _block(self, nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            self._value(node)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Function:
        listed = (*node.args.args, *node.args.kwonlyargs) if self._is_python else (*node.args.args, node.args.vararg)
        parameters = [each.arg for each in listed if each and not (self._is_python and each.arg in ("self", "cls"))]
        return Function(parameters, lambda: self._block(node.body))

    def _call(self, node: ast.Call) -> str:
        is_method, path = isinstance(node.func, ast.Attribute), self._path(node.func)
        receiver = self._value(node.func.value if isinstance(node.func, ast.Attribute) else node.func)
        callbacks = [each for each in node.args if isinstance(each, ast.FunctionDef)]
        values = [self._value(each) for each in node.args if not isinstance(each, ast.FunctionDef)]
        named = [(each.arg or "", self._value(each.value)) for each in node.keywords]
        self.trace.at_row(node.lineno - 1)
        if path.endswith(".then") and list(map(self._path, node.args)) == ["eval"]:
            path, values = "eval", [receiver]
        result = self.call(path, receiver if is_method else "", values, named)
        # A callback gets the items of a list, the value of a promise, or the result of the call.
        for callback in callbacks:
            item = receiver if is_method and not receiver.startswith("$") else marks_in(result)
            returned = self.enter(self._function(callback), [item, item])
            result = returned if path.endswith((".map", ".then", ".flatMap")) else result
        return result

    def _bind(self, target: ast.expr, value: str) -> None:
        match target:
            case ast.Name(id=name) | ast.Starred(value=ast.Name(id=name)):
                self.assign(name, value)
            case ast.Attribute(value=owner) | ast.Subscript(value=owner):
                self.trace.notice_addresses(value)
                name = target.attr if isinstance(target, ast.Attribute) else self._value(target.slice)
                recorded = self.record([(name, value)])
                # In JavaScript, an object is a table.
                is_a_table = isinstance(target, ast.Subscript) or not self._is_python
                if is_a_table and (path := self._path(owner)) not in _KEEP_NO_FIELD:
                    self.add_to(path, recorded)
            case ast.Tuple(elts=parts):
                for part in parts:
                    is_a_name = part is not parts[-1] and len(parts) == 2 and self.trace.origins(value, "environment")
                    self._bind(part, UNKNOWN if is_a_name else marks_in(value) or UNKNOWN)

    def _path(self, node: ast.expr, parts: int = 3) -> str:
        """The end of the dotted name, with `require("x")` as `x`."""
        match node:
            case ast.Name(id=name):
                return self._imports.get(name, name)
            case ast.Attribute(value=owner, attr=name) if parts > 1:
                return f"{self._path(owner, parts - 1)}.{name}"
            case ast.Call(func=ast.Name(id="__import__" | "require"), args=[ast.Constant(value=str(module))]):
                return module.removeprefix("node:")
        return "?"
