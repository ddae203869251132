"""What an expression of a script may come to, whichever way the script's branches and loops go.

A table or an object can be changed in ways that are not followed. So what comes out of one is also computed.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from skillgap.skill.values import COMPUTED
from skillgap.skill.variables import Item, Outside, Parameter, Script, Variable, dotted, last_name, literal

MOST_VALUES = 100
_FEWEST_STEPS = 1000
_STEPS_FOR_A_CHARACTER = 2
_BLANK = re.compile(r"%s|\{\}")
_WORD = re.compile(r""""([^"]*+)"|'([^']*+)'|(\S++)""")
_INTERPRETERS = {"sys.executable": "python3", "process.execPath": "node"}
_IMPORTS = ("createRequire()", ".import_module", ".getBuiltinModule")
_GIVES_ITS_ARGUMENT = re.compile(
    r"(?:.*\.)?(?:which|partial|promisify|pify|freeze)|Promise\.all|str|String|list|__import[A-Z]\w+"
)

Value = str | tuple[str, ...]
"""A string or a list of strings, with COMPUTED for each part that only a run would tell."""


@dataclass(frozen=True)
class _Split:
    text: Any


class Resolver:
    """Past a number of steps that grows with the script's `size`, it raises a RecursionError."""

    def __init__(self, script: Script, size: int, *, as_a_module: bool = False) -> None:
        """In a module, a parameter is also what another script may give, spelled `$_ function position`."""
        self._script, self._as_a_module = script, as_a_module
        self._steps = _FEWEST_STEPS + _STEPS_FOR_A_CHARACTER * size
        self._sources: dict[Any, list[Any]] = {}
        self._values: dict[Any, list[Value]] = {}

    def names(self, node: Any) -> list[str]:
        """Those of the things from outside that it may be."""
        return [each.name for each in dict.fromkeys(self.sources(node)) if isinstance(each, Outside)]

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
        self._spend(1 + len(found))
        return found if len(found) <= MOST_VALUES else [*found[:MOST_VALUES], the_rest]

    def _spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise RecursionError

    def _nearer(self, node: Any) -> list[Any] | None:
        """One step towards its sources. None if it is one."""
        match node:
            case ast.Name(id=name):
                return [self._script.variable(node, name) or Outside(name)]
            case Variable(given=given):
                return given
            case Parameter():
                return list(self._arguments(node)) or [Outside()]
            case ast.Attribute(value=owner, attr=name):
                if field := self._script.variable(node, dotted(node)):
                    return [field] if dotted(owner) in ("self", "cls", "this") else [field, Item(owner, name)]
                of_the_class = dotted(owner) in ("self", "cls") and self._script.variable(node, name)
                return [owner] if name == "default" else [Item(owner, name), *filter(None, [of_the_class])]
            case ast.Subscript(value=owner, slice=key) if not isinstance(key, ast.Slice):
                return [Item(owner, literal(key))]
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
            case ast.BinOp(left=template, op=ast.Mod(), right=given):
                return self._filled(template, given.elts if isinstance(given, ast.Tuple) else [given])
            case ast.Constant(value=None):
                return []
        return None

    def _arguments(self, parameter: Parameter) -> Iterator[Any]:
        function, position = parameter.function, parameter.position
        for call in self._script.calls.get(function, ()):
            self._spend(1)
            owner = self._script.variable(call.func, dotted(call.func).rpartition(".")[0])
            if owner and all(isinstance(each, Outside) for each in owner.given):
                continue  # `subprocess.run` is not the script's own `run`.
            is_spread = any(not each.arg for each in call.keywords) and len(call.args) <= position
            if is_spread or any(isinstance(each, ast.Starred) for each in call.args[: position + 1]):
                yield Outside()
            elif not parameter.name:
                yield ast.List(call.args[position:])
            else:
                yield from call.args[position : position + 1]
                yield from (each.value for each in call.keywords if each.arg == parameter.name)
        if self._as_a_module:
            yield ast.Constant(f"{COMPUTED} {function} {position}")
        elif function in self._script.handed_on:
            yield Outside()

    def _items(self, container: Any, item: Item) -> list[Any]:
        key = item.key
        match container:
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts) if not key or key.isdecimal():
                chosen = parts[int(key[:9]) :][:1] if key and len(parts) > 1 else parts
                return [Item(part.value) if isinstance(part, ast.Starred) else part for part in chosen]
            case ast.ListComp(elt=part) | ast.GeneratorExp(elt=part):
                return [part]
            case ast.Dict(keys=keys, values=parts):
                self._spend(len(keys) // 10)
                pairs = ((name, part) for name, part in zip(keys, parts, strict=True) if name)
                chosen = [name if item.in_a_loop else part for name, part in pairs if key in (None, literal(name))]
                return [*chosen, Outside()]
            case ast.BinOp(left=left, right=right):
                return [Item(side, key, item.in_a_loop) for side in (left, right)]
        return [Outside(f"{getattr(container, 'name', '?')}.{key or '?'}"[-200:])]

    def _results(self, call: ast.Call) -> list[Any]:
        first: Any = call.args[0] if call.args else Outside()
        name, callees = last_name(call.func), self.names(call.func)
        is_static = any(callee.startswith(("Object.", "shlex.")) for callee in callees)
        owner: Any = first if is_static else getattr(call.func, "value", Outside())
        if any(map(is_import, (dotted(call.func), *callees))):
            return [Outside(str(literal(first)).removeprefix("node:"))]
        if any(map(_GIVES_ITS_ARGUMENT.fullmatch, callees)):
            return [first]
        if name in ("strip", "trim", "copy", "filter", "bind"):
            return [owner]
        if name == "split" and (owner is first or not call.args or literal(first) == " "):
            return [_Split(owner)]
        if name == "join" and " " in (literal(owner), literal(first)):
            return [ast.JoinedStr([first if literal(owner) else owner])]
        if name in ("get", "getenv"):
            return [Item(owner, literal(first)), *call.args[1:]]
        if name in ("next", "find"):
            return [Item(first if name == "next" else owner), *call.args[1:]]
        if name in ("items", "entries", "values", "keys"):
            both: list[Any] = [Item(owner, in_a_loop=True), Item(owner)]
            return [ast.List(both[:1] if name == "keys" else both[1:] if name == "values" else [ast.Tuple(both)])]
        if name == "format":
            return self._filled(owner, call.args)
        if name == "quote":
            return self._filled(ast.Constant("'%s'"), [first])
        # A library may have a function of the same name as one of the script's.
        returned = self._script.returns.get(name, ())
        return [*returned, *(Outside(f"{callee}()"[-200:]) for callee in callees or ["?"])]

    def _filled(self, template: Any, given: Sequence[ast.expr]) -> list[Any]:
        found: list[Any] = []
        for text in (literal(each) or COMPUTED for each in self.sources(template)):
            self._spend(len(text) // 10)
            start, *pieces = map(ast.Constant, _BLANK.split(re.sub(r"\{\w+\}", COMPUTED, text)))
            pairs = zip(chain(given, repeat(ast.Constant(COMPUTED))), pieces, strict=False)
            found.append(ast.JoinedStr([start, *chain.from_iterable(pairs)]))
        return found

    def values(self, node: Any) -> list[Value]:
        """One that comes about in two ways is there twice, so that `side_by_side` keeps its rows."""
        found = [value for source in self.sources(node) for value in self._values_of(source)]
        self._spend(sum(len(word) + 1 for value in found for word in words_of(value)) // 4)
        return self._limited(found, COMPUTED) or [COMPUTED]

    def _values_of(self, source: Any) -> list[Value]:
        if source not in self._values:
            self._values[source] = []
            self._values[source] = self._spelled(source)
        return self._values[source]

    def _spelled(self, source: Any) -> list[Value]:
        match source:
            case ast.Constant(value=str(text)):
                return [text]
            case _Split(text=whole):
                return [tuple(map("".join, _WORD.findall(" ".join(words_of(each))))) for each in self.values(whole)]
            case ast.JoinedStr(values=parts):
                return ["".join(" ".join(words_of(part)) for part in row) for row in self.side_by_side(parts)]
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return [tuple(word for part in row for word in words_of(part)) for row in self.side_by_side(parts)]
            case ast.BinOp(left=left, right=right, op=operator):
                rows = self.side_by_side([left, right])
                return [_joined(start, end, isinstance(operator, ast.Div)) for start, end in rows]
        return [_INTERPRETERS.get(getattr(source, "name", ""), COMPUTED)]

    def side_by_side(self, nodes: Sequence[Any]) -> list[tuple[Value, ...]]:
        """The first value of each, then the second, and so on, as the arguments of one call belong together."""
        choices = list(map(self.values, nodes))
        count = max(map(len, choices), default=1)
        self._spend(count * len(choices) + sum(len(each[-1]) for each in choices) * count // 100)
        rows = [tuple(each[min(row, len(each) - 1)] for each in choices) for row in range(count)]
        # Which of several programs gets which of several arguments, that is only a guess.
        varies = [len(set(each)) > 1 for each in choices]
        return [*rows, (COMPUTED,) * len(choices)] if any(varies[1:]) and varies[0] else rows

    def field(self, node: Any, key: str) -> Any:
        """Itself, but that field of it where it is a table."""
        tables = [each for each in self.sources(node) if isinstance(each, ast.Dict)]
        self._spend(sum(len(table.keys) for table in tables) // 10)
        pairs = (pair for table in tables for pair in zip(table.keys, table.values, strict=True))
        return Variable([part for name, part in pairs if literal(name) == key]) if tables else node


def is_import(callee: str) -> bool:
    return callee in ("require", "import", "__import__") or callee.endswith(_IMPORTS)


def words_of(value: Value) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _joined(left: Value, right: Value, is_path: bool) -> Value:
    if isinstance(left, str) and isinstance(right, str):
        return left + "/" * is_path + right
    return words_of(left) + words_of(right)
