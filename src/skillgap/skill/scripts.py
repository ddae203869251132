"""What Python, JavaScript and TypeScript import, and which programs they start."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from skillgap.skill.javascript import as_python
from skillgap.skill.packages import remote_name
from skillgap.skill.resolving import Resolver, Value, is_import, words_of
from skillgap.skill.settings import STARTING_KEYS, read_settings
from skillgap.skill.shell import looks_like_a_call
from skillgap.skill.syntax import parse, parse_python, row_of, walk
from skillgap.skill.values import COMPUTED, Code, Command, Fact, Found
from skillgap.skill.variables import Script, arguments_of, dotted, last_name, literal
from skillgap.vocabulary import read_groups, read_words

_STARTS = re.compile(
    r"subprocess\.(?:run|call|check_call|check_output|Popen|get(?:status)?output)|os\.(?:system|popen|exec[lv]p?e?)"
    r"|asyncio\.create_subprocess_\w+|(?:pty|pexpect)\.(?:spawn|run)"
    r"|(?:child_process|execa|shelljs|zx|bun|Bun|Deno|cross-spawn)\.(?:(?:exec|spawn)\w*|fork|sync|Command)"
    r"|execa|cross-spawn|(?:.*\.)?(?:\$(?:\(\)|\.sync)?|(?:exec|execFile|spawn)(?:Sync|Async))"
)
_MAY_START = re.compile(r"subprocess|os\.system|child_process|execa|Bun\.spawn")
_RUNS_TEXT = re.compile(r"eval|Function|vm\.Script|(?:vm\.)?runIn\w*Context")
# What people call a function for it that comes from a library or another skill.
_HELPER = re.compile(r"(?i)_?(?:run|sh|shell|exec|execute|sudo)(?:_?(?:cmd|command|shell))?")
# Each of these has its own way to start programs or fetch code.
_OWN_WAYS = ("sh", "plumbum", "delegator", "nox", "invoke", "fabric", "pip", "docker", "dockerode", "degit")
_NODE_PACKAGE = re.compile(r"(?:npm:|jsr:)?((?:@\w[\w.-]*+/)?\w[\w.-]*+)(?:[/@]|\Z)")
_BUILT_IN = read_words("builtin_modules")
_STANDARD_LIBRARY = {name.lower() for name in sys.stdlib_module_names} | _BUILT_IN
_PACKAGE_BY_MODULE = {module: package for package, module in read_groups("programs_modules")}
_GIVEN = re.compile(rf"{re.escape(COMPUTED)} (\S+) (\d{{1,4}})")


class _Parsed(NamedTuple):
    script: Script
    at_the_top: set[ast.stmt]
    fault: int | None
    """The row of the first thing that is not valid."""


def read_script(code: Code) -> Iterator[Found]:
    try:
        yield from _read(code)
    except RecursionError:
        yield code.unread("too tangled to follow", code.line, code.text)


@lru_cache(maxsize=4)
def _parsed(text: str, language: str) -> _Parsed:
    if language == "python":
        tree = parse_python(text)
        written = re.findall(r"(?m)^(?:from \w[\w.]*+(?= import )|import \w[\w.]*+)|\n", "" if tree else text)
        # Of what is not valid, the imports still count.
        imports = "".join(line if line == "\n" else f"import {line.split()[1]}" for line in written)
        module = tree or parse_python(imports) or ast.Module([], [])
        return _Parsed(Script(module), set(module.body), None if tree else 0)
    root = parse(text, language)
    # Pages call TypeScript with JSX in it TypeScript too.
    root = parse(text, "tsx") if root.has_error and language == "typescript" else root
    errors = (row_of(node) for node in walk(root) if node.is_error) if root.has_error else iter(())
    return _Parsed(Script(as_python(root)), set(), next(errors, None))


def _read(code: Code) -> Iterator[Found]:
    script, at_the_top, fault = _parsed(code.text, code.language)
    is_python, is_an_example = code.language == "python", code.file.lower().endswith(".md")
    # Examples in JavaScript are fragments by design.
    if fault is not None and (is_python or not is_an_example):
        language = "Python" if is_python else "JavaScript or TypeScript"
        yield code.unread(f"not valid {language}", code.line + fault, code.text)
    for node, module in script.imports:
        yield from _imported(module, code, code.line + node.lineno - 1, node not in at_the_top)
    for name in script.settings:
        yield Fact("variable", name.id.upper(), code.file, code.line + name.lineno - 1, optional=True)
    resolver, lines = Resolver(script, len(code.text)), code.text.split("\n")
    for call in (call for calls in script.calls.values() for call in calls if call.args or call.keywords):
        written = "\n".join(each[:500] for each in lines[call.lineno - 1 : call.end_lineno][:20]).strip()
        for found in _in_call(call, resolver, code, code.line + call.lineno - 1, written):
            yield _where_it_is_named(found, script, code, written)
    for table in script.tables:
        pairs = zip(map(literal, table.keys), table.values, strict=True)
        fields = {key: part for key, part in pairs if key in STARTING_KEYS and not (is_python and key == "plugins")}
        for row in resolver.side_by_side(list(fields.values())) if fields else ():
            values = (value if isinstance(value, str) else list(value) for value in row)
            yield from read_settings(dict(zip(fields, values, strict=True)), code, is_live=False)
    if not script.is_whole:
        raise RecursionError


def starters_in(modules: list[Code]) -> dict[str, tuple[str, int]]:
    """The functions that start what they are given, or hand it to one that does. Each with its module and the
    place of that parameter."""
    direct = dict(pair for code in modules if _MAY_START.search(code.text) for pair in _starters(code))
    stems = {stem for stem, _ in direct.values()}
    users = (replace(code, starters=direct) for code in modules if any(stem in code.text for stem in stems))
    return dict(chain.from_iterable(map(_starters, users))) | direct


def _starters(code: Code) -> Iterator[tuple[str, tuple[str, int]]]:
    with suppress(RecursionError):
        script = _parsed(code.text, code.language).script
        resolver = Resolver(script, len(code.text), as_a_module=True)
        for call in chain.from_iterable(script.calls.values()):
            for value in _started_by(call, resolver, code):
                if given := _GIVEN.match(" ".join(words_of(value))):
                    yield given[1], (PurePosixPath(code.file).stem, int(given[2]))


def _in_call(call: ast.Call, resolver: Resolver, code: Code, line: int, written: str) -> Iterator[Found]:
    callees, name, arguments = resolver.names(call.func), last_name(call.func), arguments_of(call)
    imports = dotted(call.func) == "require" or any(map(is_import, callees))
    fetches = "torch.hub.load" in callees or any(map(_trusts_remote_code, call.keywords))
    runs_text = any(map(_RUNS_TEXT.fullmatch, callees)) or (code.language == "python" and "exec" in callees)
    if started := _started_by(call, resolver, code):
        yield from (_started(value, code, line, written) for value in started)
    elif imports or fetches or runs_text:
        for value in resolver.values(arguments[-1 if name == "Function" else 0]):
            if not isinstance(value, str) or (COMPUTED in value and not value.startswith(".")):
                yield code.unread("the code to run is computed", line, written)
            elif imports:
                yield from _imported(value, code, line, optional="import" in name)
            elif fetches:
                yield Fact("remote", remote_name(value), code.file, line)
            else:
                yield replace(code, text=value, line=line)
    elif callees and _HELPER.fullmatch(name):
        is_a_method = isinstance(call.func, ast.Attribute)
        for value in resolver.values(arguments[0]):
            if isinstance(value, str) and not (is_a_method and name == "run"):
                yield Code(value, "", code.file, line)
            elif isinstance(value, tuple) and value and (looks_like_a_call(value) or not is_a_method):
                yield from [] if COMPUTED in value[0] else [Command(value, code.file, line, " ".join(value))]


def _started_by(call: ast.Call, resolver: Resolver, code: Code) -> list[Value]:
    """Each command, if the call starts one."""
    callees, arguments = [*resolver.names(call.func), dotted(call.func)], arguments_of(call)
    if last_name(call.func) in ("spawn", "execFile") and "child_process" in code.text:
        callees.append("child_process.spawn")
    name = next(filter(_STARTS.fullmatch, callees), "")
    for callee in () if name else callees:
        module, position = code.starters.get(callee.rpartition(".")[2], ("", 0))
        if module and module in callee.rpartition(".")[0]:
            name, arguments = callee, arguments[position:]
    # Before a template, `$` starts a shell. With brackets, it looks for a part of a web page.
    if not (name and arguments) or ("$" in name and not call.keywords):
        return []
    if name.endswith("_exec"):
        return resolver.values(ast.List(call.args))
    first = next((each.value for each in call.keywords if each.arg in ("args", "cmd")), arguments[0])
    more = [] if code.language == "python" else arguments[1:2]
    more = [resolver.field(each, "args") for each in more] if name == "Deno.Command" else more
    rows = resolver.side_by_side([resolver.field(first, "cmd"), *more])
    return [(*words_of(row[0]), *row[1]) if row[1:] and isinstance(row[1], tuple) else row[0] for row in rows]


def _started(value: Value, code: Code, line: int, written: str) -> Found:
    if isinstance(value, str) and not value.startswith(COMPUTED):
        return Code(value, "shell", code.file, line)
    return Command(tuple(value.split() if isinstance(value, str) else value) or (COMPUTED,), code.file, line, written)


def _where_it_is_named(found: Found, script: Script, code: Code, written: str) -> Found:
    """A command may stand in a table, far from the call that starts it."""
    word = found.words[0] if isinstance(found, Command) else getattr(found, "text", "").partition(" ")[0]
    is_elsewhere = word in script.lines and word not in written
    return replace(found, line=code.line + script.lines[word] - 1) if is_elsewhere else found


def _trusts_remote_code(option: ast.keyword) -> bool:
    return option.arg == "trust_remote_code" and bool(getattr(option.value, "value", True))


def _imported(module: str, code: Code, line: int, optional: bool) -> Iterator[Fact]:
    if code.language == "python":
        name = module.partition(".")[0].lower()
        package = None if name in _STANDARD_LIBRARY else _PACKAGE_BY_MODULE.get(name, name)
    elif "://" in module and not module.startswith("file:"):
        yield Fact("remote", remote_name(module), code.file, line)
        return
    else:
        found = _NODE_PACKAGE.match(module)
        package = found[1].lower() if found and found[1] not in _BUILT_IN else "" if module.startswith(".") else None
    if package is not None:
        yield Fact("import", package, code.file, line, optional, module)
    if package in _OWN_WAYS:
        yield code.unread(f"what it starts through {package}", line, code.text)
