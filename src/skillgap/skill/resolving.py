"""What an expression of a script may come to, whichever way the script's branches and loops go."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillgap.skill.values import COMPUTED
from skillgap.skill.variables import Item, Outside, Parameter, Script, Variable, dotted

MOST_VALUES = 100
_LONGEST_VALUE = 20_000
_BLANK = re.compile(r"%s|\{\w*\}")
_UNCALLED = "a parameter"
# What a caller is yet to give differs from what is computed, so that a caller who computes it makes a difference.
_SPELLED = {"sys.executable": "python3", "process.execPath": "node", _UNCALLED: f"{COMPUTED}1"}
_GIVES_ITS_ARGUMENT = re.compile(r"(?:.*\.)?(?:which|partial|promisify|freeze|quote)|shlex\.\w+|str|String|list|sorted")
_GIVES_ITS_OWNER = ("split", "strip", "trim", "copy", "filter", "slice")
_GETS_A_DEFAULT = ("get", "getenv")

Value = str | tuple[str, ...]
"""A string or a list of strings, with COMPUTED for each part that only a run would tell."""


class Resolver:
    """For a script and the modules of its own that it imports. Past its steps it raises a RecursionError."""

    def __init__(self, scripts: Sequence[Script], steps: int) -> None:
        self._scripts, self._steps = scripts, steps
        self._sources: dict[Any, list[Any]] = {}
        self._values: dict[Any, list[Value]] = {}

    def defines(self, function: str) -> bool:
        return any(function in script.returns for script in self._scripts)

    def names(self, node: Any) -> list[str]:
        """Those of the things from outside that it may be."""
        return [each.name for each in self.sources(node) if isinstance(each, Outside)]

    def sources(self, node: Any) -> list[Any]:
        """The literals, sums and things from outside that it stands for."""
        if node not in self._sources:
            # A variable that is given itself adds nothing.
            self._sources[node] = []
            nearer = self._nearer(node)
            found = [node] if nearer is None else [source for each in nearer for source in self.sources(each)]
            self._sources[node] = self._limited(found, Outside())
        return self._sources[node]

    def _limited(self, found: list[Any], the_rest: Any) -> list[Any]:
        self._steps -= 1 + len(found)
        if self._steps < 0:
            raise RecursionError
        distinct = list(dict.fromkeys(found))
        return distinct if len(distinct) <= MOST_VALUES else [*distinct[:MOST_VALUES], the_rest]

    def _nearer(self, node: Any) -> list[Any] | None:
        """One step towards its sources. None if it is one."""
        match node:
            case ast.Name(id=name):
                return [self._variable(node, name) or Outside(name)]
            case Variable(given=given):
                return given
            case Parameter():
                return list(self._arguments(node)) or [Outside(_UNCALLED)]
            case ast.Attribute(value=owner, attr=name):
                is_own = dotted(owner) in ("self", "cls")
                variables = (self._variable(node, dotted(node)), is_own and self._variable(node, name))
                return list(filter(None, variables)) or [Item(owner, name)]
            case ast.Subscript(value=owner, slice=ast.Slice()):
                return [owner]
            case ast.Subscript(value=owner, slice=key):
                return [Item(owner, _text(key))]
            case Item():
                return [item for each in self.sources(node.container) for item in self._items(each, node)]
            case ast.Call():
                return self._results(node)
            case ast.IfExp(body=one, orelse=other):
                return [one, other]
            case ast.BoolOp(values=choices):
                return [*choices]
            case ast.FormattedValue() | ast.NamedExpr() | ast.Await() | ast.Starred():
                return [node.value]
            case ast.ListComp(elt=item) | ast.GeneratorExp(elt=item):
                return [ast.List([item])]
            case ast.BinOp(left=ast.Constant(value=str(template)), op=ast.Mod(), right=given):
                return [_filled(template, given.elts if isinstance(given, ast.Tuple) else [given])]
            case ast.Constant(value=None):
                return []
        return None

    def _variable(self, node: Any, name: str) -> Variable | None:
        while isinstance(node, ast.Attribute):
            node = node.value
        return next((script.scopes[node].get(name) for script in self._scripts if node in script.scopes), None)

    def _arguments(self, parameter: Parameter) -> Iterator[Any]:
        for call in (call for script in self._scripts for call in script.calls.get(parameter.function, ())):
            if not parameter.name:
                yield ast.List(call.args[parameter.position :])
            else:
                yield from call.args[parameter.position : parameter.position + 1]
                yield from (each.value for each in call.keywords if each.arg == parameter.name)

    def _items(self, container: Any, item: Item) -> list[Any]:
        key = item.key
        match container:
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts) if not key or key.isdecimal():
                chosen = parts[int(key[:9]) :][:1] if key and len(parts) > 1 else parts
                return [Item(part.value) if isinstance(part, ast.Starred) else part for part in chosen]
            case ast.Dict(keys=keys, values=parts):
                self._steps -= len(keys) // 10
                pairs = [pair for pair in zip(keys, parts, strict=True) if not key or _text(pair[0]) in (key, None)]
                return [Item(part, key) if name is None else name if item.in_a_loop else part for name, part in pairs]
            case ast.BinOp(left=left, right=right):
                return [Item(side, key, item.in_a_loop) for side in (left, right)]
        return [Outside(f"{getattr(container, 'name', '?')}.{key or '?'}"[-200:])]

    def _results(self, call: ast.Call) -> list[Any]:
        written, first = dotted(call.func), call.args[0] if call.args else Outside()
        name, owner = written.rpartition(".")[2], getattr(call.func, "value", Outside())
        owner, callees = first if dotted(owner) == "Object" else owner, self.names(call.func)
        if any(map(is_import, callees)):
            return [Outside(str(_text(first)).removeprefix("node:"))]
        if any(map(_GIVES_ITS_ARGUMENT.fullmatch, callees)) or (name == "join" and _text(owner) == " "):
            return [first]
        if name in _GIVES_ITS_OWNER or (name == "join" and _text(first) == " "):
            return [owner]
        if name in _GETS_A_DEFAULT:
            return [Item(owner, _text(first)), *call.args[1:]]
        if name in ("next", "find", "pop"):
            return [Item(first if name == "next" else owner), *call.args[1:]]
        if name in ("items", "entries", "values", "keys"):
            key, item = Item(owner, in_a_loop=True), Item(owner)
            both: list[Any] = [key, item]
            return [ast.List(both[:1] if name == "keys" else both[1:] if name == "values" else [ast.Tuple(both)])]
        if name == "format" and (template := _text(owner)):
            return [_filled(template, [*call.args, *(each.value for each in call.keywords)])]
        if self.defines(name) and (returned := [e for each in self._scripts for e in each.returns.get(name, ())]):
            return returned
        return [Outside(f"{callee}()"[-200:]) for callee in callees or ["?"]]

    def values(self, node: Any) -> list[Value]:
        found = [value for source in self.sources(node) for value in self._values_of(source)]
        return self._limited(found, COMPUTED) or [COMPUTED]

    def _values_of(self, source: Any) -> list[Value]:
        if source not in self._values:
            self._values[source] = []
            self._values[source] = [value[:_LONGEST_VALUE] for value in self._spelled(source)]
            self._steps -= sum(map(len, self._values[source])) // 100
        return self._values[source]

    def _spelled(self, source: Any) -> list[Value]:
        match source:
            case ast.Constant(value=str(text)):
                return [text]
            case ast.JoinedStr(values=parts):
                return ["".join(" ".join(words_of(part)) for part in row) for row in self.side_by_side(parts)]
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return [tuple(word for part in row for word in words_of(part)) for row in self.side_by_side(parts)]
            case ast.BinOp(left=left, right=right, op=operator):
                rows = self.side_by_side([left, right])
                return [_joined(start, end, isinstance(operator, ast.Div)) for start, end in rows]
        return [_SPELLED.get(getattr(source, "name", ""), COMPUTED)]

    def side_by_side(self, nodes: Sequence[Any]) -> list[tuple[Value, ...]]:
        """The first value of each, then the second, and so on. So the cells of one row of a table stay together."""
        choices = list(map(self.values, nodes[:MOST_VALUES]))
        rows = range(max(map(len, choices), default=1))
        return [tuple(each[min(row, len(each) - 1)] for each in choices) for row in rows]

    def field(self, node: Any, key: str) -> Any:
        """Itself, but that field of it where it is a table."""
        return Variable([Item(each, key) if isinstance(each, ast.Dict) else each for each in self.sources(node)])


def is_import(callee: str) -> bool:
    return callee in ("require", "import", "__import__") or callee.endswith(("createRequire()", ".import_module"))


def words_of(value: Value) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _text(node: Any) -> str | None:
    return str(node.value) if isinstance(node, ast.Constant) else None


def _filled(template: str, given: Sequence[ast.expr]) -> ast.JoinedStr:
    start, *pieces = map(ast.Constant, _BLANK.split(template))
    blanks = [*given, *[ast.Constant(COMPUTED)] * len(pieces)]
    return ast.JoinedStr([start, *(part for pair in zip(blanks, pieces, strict=False) for part in pair)])


def _joined(left: Value, right: Value, is_path: bool) -> Value:
    if isinstance(left, str) and isinstance(right, str):
        return left + "/" * is_path + right
    return words_of(left) + words_of(right)
