"""One walk over a script, which notes what each variable is given and where each function is called."""

import ast
from collections import ChainMap, defaultdict
from dataclasses import dataclass, field
from typing import Any

from skillgap.skill.javascript import TooDeep


@dataclass(frozen=True)
class Outside:
    """What the script does not define, by its dotted name: `subprocess.run`, `docker.from_env().images`."""

    name: str = "?"


@dataclass(frozen=True)
class Parameter:
    function: str
    name: str
    """Empty for one that takes all further arguments."""
    position: int


@dataclass(frozen=True)
class Item:
    """Of a list or a table. Without a key, any."""

    container: Any
    key: str | None = None
    in_a_loop: bool = False


@dataclass(eq=False)
class Variable:
    given: list[Any] = field(default_factory=list)


_Scope = ChainMap[str, Variable]
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def dotted(node: Any) -> str:
    """As it is written."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


def last_name(node: Any) -> str:
    """`run` for `subprocess.run`."""
    return dotted(node).rpartition(".")[2]


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(each.value for each in call.keywords)]


def literal(node: Any) -> str | None:
    """The text of a string, or of a small number."""
    value = node.value if isinstance(node, ast.Constant) else None
    return str(value) if isinstance(value, str) or (isinstance(value, int) and abs(value) < 1000) else None


class Script:
    def __init__(self, tree: ast.AST) -> None:
        self._scopes: dict[ast.AST, _Scope] = {}
        self.calls: dict[str, list[ast.Call]] = defaultdict(list)
        """By the last part of the name that is called."""
        self.handed_on = {"__init__", "constructor"}
        """The functions that may be called unseen: also any that is given to a call, a decorator or a table."""
        self.returns: dict[str, list[ast.expr]] = {}
        self.tables: list[ast.Dict] = []
        self.imports: list[tuple[ast.stmt, str]] = []
        self.settings: list[ast.Name] = []
        """The fields that pydantic fills from the environment."""
        self.lines: dict[str, int] = {}
        """The first line on which each word starts a string."""
        self.is_whole = True
        self._scope, self._function = _Scope(), ""
        self._waiting: list[tuple[_Function, _Scope, Any]] = []
        self._visit(tree)
        # A function sees the variables that are set below it too.
        for function, outer, first in self._waiting:
            self._enter(function, outer, first)

    def variable(self, node: Any, name: str) -> Variable | None:
        """The one of that name which the code sees at `node`."""
        while isinstance(node, ast.Attribute):
            node = node.value
        return self._scopes[node].get(name) if node in self._scopes else None

    def _enter(self, function: _Function, outer: _Scope, first: Any) -> None:
        """`first` is what a callback gets."""
        self._scope, self._function, listed = outer.new_child(), function.name.rpartition(".")[2], function.args
        names = [each.arg for each in (*listed.args, *listed.kwonlyargs) if each.arg not in ("self", "cls")]
        for position, name in enumerate(names):
            self._scope[name] = Variable([(not position and first) or Parameter(self._function, name, position)])
        if listed.vararg:
            rest = Parameter(self._function, "", len(names) - len(listed.kwonlyargs))
            self._scope[listed.vararg.arg] = Variable([rest])
        defaults = zip(listed.args[::-1], listed.defaults[::-1], strict=False)
        for parameter, default in (*defaults, *zip(listed.kwonlyargs, listed.kw_defaults, strict=True)):
            self._bind(ast.Name(parameter.arg), default)
        for node in (*listed.defaults, *filter(None, listed.kw_defaults), *function.body):
            self._visit(node)

    def _visit(self, node: ast.AST) -> None:
        match node:
            case ast.Name():
                self._scopes[node] = self._scope
                return
            case ast.Constant(value=str(value)):
                self.lines.setdefault(value[:200].partition(" ")[0], getattr(node, "lineno", 1))
                return
            case ast.Call():
                self._visit_call(node)
                return
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._waiting.append((node, self._scope, None))
                self.handed_on.update([node.name] if node.decorator_list else [])
                node = ast.Tuple(node.decorator_list)
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._bind(target, value)
            case ast.AnnAssign(target=target, value=value) | ast.withitem(optional_vars=target, context_expr=value):
                self._bind(target, value)
            case ast.NamedExpr(target=target, value=value):
                self._bind(target, value, declares=False)
            case ast.AugAssign(target=target, value=value):
                self._extend(target, value)
            case ast.For() | ast.AsyncFor() | ast.comprehension():
                self._bind(node.target, Item(node.iter, in_a_loop=True))
            case ast.Return(value=ast.expr() as value):
                self.returns.setdefault(self._function, []).append(value)
            case ast.ClassDef(bases=bases, body=body) if any(dotted(base).endswith("BaseSettings") for base in bases):
                self.settings += (name for each in body if isinstance(name := getattr(each, "target", None), ast.Name))
            case TooDeep():
                self.is_whole = False
            case ast.Dict():
                self.tables.append(node)
                self.handed_on.update(map(last_name, node.values))
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                self.handed_on.update(map(last_name, parts))
            case ast.Global(names=names):
                self._scope.update({name: self._scope.maps[-1].setdefault(name, Variable()) for name in names})
            case ast.Nonlocal(names=names):
                self._scope.update({name: self._variable(ast.Name(name), declares=False) for name in names})
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                parent = "." * node.level + f"{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
                for alias in names:
                    self.imports.append((node, parent + alias.name))
                    self._bind(ast.Name(alias.asname or alias.name), Outside(parent + alias.name))
        for child in ast.iter_child_nodes(node):
            self._visit(child)

    def _visit_call(self, call: ast.Call) -> None:
        name, owner = last_name(call.func), getattr(call.func, "value", None)
        self.calls[name].append(call)
        self.handed_on.update(map(last_name, arguments_of(call)))
        if call.keywords:
            keys = [ast.Constant(each.arg) if each.arg else None for each in call.keywords]
            self.tables.append(ast.Dict([*keys], [each.value for each in call.keywords]))
        if owner and name in ("append", "push", "add"):
            self._extend(owner, ast.List(call.args))
        elif owner and name in ("extend", "splice"):
            self._extend(owner, call.args[0] if name == "extend" and call.args else Outside())
        elif owner and name in ("insert", "unshift"):
            self._extend(owner, ast.List(call.args[name == "insert" :]), at_the_start=True)
        for child in ast.iter_child_nodes(call):
            if owner and isinstance(child, ast.FunctionDef):
                self._waiting.append((child, self._scope, Item(owner)))
            else:
                self._visit(child)

    def _variable(self, target: Any, *, declares: bool = True) -> Variable:
        """A field, such as `self.tool`, is one variable in the whole script."""
        name, scopes = dotted(target), self._scope.maps
        if "." in name:
            return scopes[-1].setdefault(name, Variable())
        return scopes[0].setdefault(name, Variable()) if declares else self._scope.setdefault(name, Variable())

    def _bind(self, target: Any, value: Any, *, declares: bool = True) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for position, part in enumerate(target.elts):
                self._bind(part, Item(value, str(position)))
        elif isinstance(target, ast.Starred):
            self._bind(target.value, Outside())
        elif isinstance(target, ast.Subscript):
            self._extend(target.value, ast.Dict([target.slice], [value]))
        elif isinstance(getattr(value, "op", None), ast.Add) and dotted(value.left) == dotted(target):
            self._extend(target, value.right)
        elif value and "?" not in dotted(target):
            self._variable(target, declares=declares).given.append(value)

    def _extend(self, target: Any, more: Any, *, at_the_start: bool = False) -> None:
        given = self._variable(target, declares=False).given
        last: Any = Variable(given[:]) if given[1:] else given[0] if given else Outside()
        given.clear()
        if isinstance(last, ast.List) and isinstance(more, ast.List) and not at_the_start:
            given.append(ast.List(last.elts + more.elts))
        else:
            given.append(ast.BinOp(more, ast.Add(), last) if at_the_start else ast.BinOp(last, ast.Add(), more))
