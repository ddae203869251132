"""What Python, JavaScript and TypeScript import, and which programs they start."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from skillgap.skill.javascript import as_python
from skillgap.skill.packages import remote_name
from skillgap.skill.resolving import Resolver, Value, is_import, words_of
from skillgap.skill.settings import STARTING_KEYS, read_settings
from skillgap.skill.shell import looks_like_a_call
from skillgap.skill.syntax import parse, parse_python, row_of, walk
from skillgap.skill.values import COMPUTED, Code, Command, Fact, Found
from skillgap.skill.variables import Script, dotted
from skillgap.vocabulary import read_groups, read_words

_STARTS = re.compile(
    r"subprocess\.(?:run|call|check_call|check_output|Popen|get(?:status)?output)|os\.(?:system|popen|exec[lv]p?e?)"
    r"|asyncio\.create_subprocess_\w+|(?:pty|pexpect)\.(?:spawn|run)"
    r"|(?:child_process|execa|shelljs|zx|bun|Bun|Deno|cross-spawn)\.(?:(?:exec|spawn)\w*|fork|sync|Command)"
    r"|execa|cross-spawn|(?:.*\.)?(?:\$(?:\(\)|\.sync)?|(?:exec|execFile|spawn)Sync)"
)
_MAY_START = re.compile(r"(?i)run|call|check_|popen|get.*output|system|exec|spawn|fork|create_sub|sync|command|\$")
_RUNS_TEXT = re.compile(r"exec|eval|Function|vm\.Script|(?:vm\.)?runIn\w*Context")
# What people call a function for it that comes from a library or another skill.
_HELPER = re.compile(r"(?i)_?(?:run|sh|shell|exec|execute|sudo)(?:_?(?:cmd|command|shell))?")
# Each of these has its own way to start programs or fetch code.
_OWN_WAYS = ("sh", "plumbum", "delegator", "nox", "invoke", "fabric", "pip", "docker", "dockerode", "degit")
_NODE_PACKAGE = re.compile(r"(?:npm:|jsr:)?((?:@\w[\w.-]*+/)?\w[\w.-]*+)(?:[/@]|\Z)")
_BUILT_IN = read_words("builtin_modules")
_STANDARD_LIBRARY = {name.lower() for name in sys.stdlib_module_names} | _BUILT_IN
_PACKAGE_BY_MODULE = {module: package for package, module in read_groups("programs_modules")}
_COMPUTED_CODE = "the code to run is computed"
_FEWEST_STEPS = 20_000
_MOST_MODULES = 8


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


@lru_cache(maxsize=2 * _MOST_MODULES)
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
    modules = _own_modules(code, script)
    resolver, lines = Resolver([script, *modules], _FEWEST_STEPS + len(code.text)), code.text.split("\n")
    for call in (call for calls in script.calls.values() for call in calls if call.args or call.keywords):
        written = "\n".join(each[:500] for each in lines[call.lineno - 1 : call.end_lineno][:20]).strip()
        for found in _in_call(call, resolver, code, code.line + call.lineno - 1, written):
            yield _where_it_is_named(found, script, code, written)
    for value in _started_for(script, modules, resolver):
        yield _where_it_is_named(_started(value, code, code.line, ""), script, code, "")
    for table in script.tables:
        keys = (str(getattr(key, "value", "")) for key in table.keys)
        fields = {key: part for key, part in zip(keys, table.values, strict=True) if key in STARTING_KEYS}
        for row in resolver.side_by_side(list(fields.values())) if fields else ():
            values = (value if isinstance(value, str) else list(value) for value in row)
            yield from read_settings(dict(zip(fields, values, strict=True)), code, is_live=False)


def _own_modules(code: Code, script: Script) -> list[Script]:
    """Those that it imports, and that they import in turn."""
    found = {code.file: script}
    for importer in (waiting := [script]):
        required = (str(getattr(call.args[0], "value", "")) for call in importer.calls.get("require", ()) if call.args)
        for name in re.findall(r"[\w-]+", " ".join((*required, *(module for _, module in importer.imports)))):
            module = code.modules.get(name)
            if module and module.file not in found and len(found) <= _MOST_MODULES:
                found[module.file] = _parsed(module.text, module.language).script
                waiting.append(found[module.file])
    return waiting[1:]


def _in_call(call: ast.Call, resolver: Resolver, code: Code, line: int, written: str) -> Iterator[Found]:
    first, callees = call.args[0] if call.args else call.keywords[0].value, resolver.names(call.func)
    name, trusts = dotted(call.func).rpartition(".")[2], any(map(_trusts_remote_code, call.keywords))
    if started := _started_by(call, resolver):
        yield from (_started(value, code, line, written) for value in started)
    elif trusts or any(is_import(each) or _RUNS_TEXT.fullmatch(each) or each == "torch.hub.load" for each in callees):
        for value in resolver.values(first):
            is_own_module = isinstance(value, str) and value.startswith(".")
            if not isinstance(value, str) or (COMPUTED in value and not is_own_module):
                yield code.unread(_COMPUTED_CODE, line, written)
            elif trusts or "torch.hub.load" in callees:
                yield Fact("remote", remote_name(value), code.file, line)
            elif any(map(is_import, callees)):
                yield from _imported(value, code, line, optional="import" in name)
            else:
                yield Code(value, code.language, code.file, line)
    elif callees and _HELPER.fullmatch(name) and not resolver.defines(name):
        for value in resolver.values(first):
            if isinstance(value, str):
                yield Code(value, "", code.file, line)
            elif value and COMPUTED not in value[0] and (isinstance(call.func, ast.Name) or looks_like_a_call(value)):
                yield Command(value, code.file, line, " ".join(value))


def _started_by(call: ast.Call, resolver: Resolver) -> list[Value]:
    """Each command, if the call starts one."""
    name = next(filter(_STARTS.fullmatch, (*resolver.names(call.func), dotted(call.func))), None)
    # Before a template, `$` starts a shell. With brackets, it looks for a part of a web page.
    if name is None or not (call.args or call.keywords) or ("$" in name and call.args):
        return []
    named = [each.value for each in call.keywords if each.arg in ("args", "cmd", "command")]
    first, *rest = call.args or named or [call.keywords[0].value]
    if name.endswith("_exec"):
        return resolver.values(ast.List(call.args))
    parts = [resolver.field(first, "cmd"), *(resolver.field(each, "args") for each in rest[:1] if "os." not in name)]
    rows = resolver.side_by_side(parts)
    return [(*words_of(row[0]), *row[1]) if row[1:] and isinstance(row[1], tuple) else row[0] for row in rows]


def _started_for(script: Script, modules: list[Script], resolver: Resolver) -> Iterator[Value]:
    """What its modules start on its behalf. The rest is told when they are read."""
    alone = Resolver(modules, _FEWEST_STEPS)
    calls = (each.calls[name] for each in modules for name in filter(_MAY_START.match, each.calls))
    for call in chain.from_iterable(calls):
        own = _started_by(call, alone)
        is_computed_anyway = any(words_of(value)[:1] == (COMPUTED,) for value in own)
        for value in _started_by(call, resolver) if own else ():
            if value not in own and not (is_computed_anyway and words_of(value)[:1] == (COMPUTED,)):
                yield value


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
