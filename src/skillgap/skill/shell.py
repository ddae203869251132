"""The commands in shell code, and those that other commands start."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from skillgap.formats.plaintext import with_lines
from skillgap.model.skills import SCRIPT_SUFFIXES
from skillgap.skill.secrets import is_secret
from skillgap.skill.syntax import parse, row_of, text_of, walk
from skillgap.skill.values import COMMENT_LINE, COMPUTED, KNOWN, LANGUAGES, NO_PARSER, Code, Command, Fact, Found

if TYPE_CHECKING:
    from tree_sitter import Node

LANGUAGE_BY_INTERPRETER = {
    name: LANGUAGES[name] for name in ("bash", "zsh", "dash", "python3", "node", "bun", "deno", "tsx")
}

# What examples hold and no shell would take: `<owner|org>`, `${{ matrix.os }}`, `json|yaml`, `[options]`.
_PLACEHOLDER = re.compile(
    r"(?<!<)<\w[^<>\n]{0,60}(?<=[^\s\d&])>|\$?\{\{[^{}\n]{1,80}\}\}|(?<= )\[[\w-][^\]\n]{0,60}\]"
    r"|(?<= )--[\w-]++[ =][\w-]++(?:\|[\w-]++)++|(?<= )[\w-]++(?:\|[\w.-]++){2,}+(?= *+(?:$|[-#<\[]))",
    re.MULTILINE,
)
_PROMPT = re.compile(r"^[ \t]*+[$%] (?=\S)((?:.*\\\n)*+.*)|.+", re.MULTILINE)
_LOGICAL_LINE = re.compile(r"(?:.*\\\n)*+.+")
_VARIABLE = re.compile(r"\$\{?(\w+)(?:\[[@*]\])?\}?")
_DEFAULT = re.compile(r"\$\{\w+:?[-=]([^}]+)\}|\$\((?:command -v|which) (\S+)[^)]*\)")
_PROSE = re.compile(r"an?|the|to|is|are|of|and|or|not|sure|it|this|that|for|with|[=:(→—-]|->")
_NOT_PARSED = {"ruby": "-e", "perl": "-e", "osascript": "-e", "Rscript": "-e", "php": "-r", "pwsh": "-Command"}
# These hand what follows `--` to the project's own code.
_PASS_ARGUMENTS_ON = ("npm", "pnpm", "yarn", "cargo", "dotnet", "git")
_LONGEST_WORD = 2000
_MOST_VALUES = 8

# Each program that starts another: its options that take a value, and how many words come before the command.
_WRAPPERS = {
    **dict.fromkeys(("nohup", "exec", "time", "command", "builtin", "setsid", "stdbuf", "caffeinate"), ("", 0)),
    **dict.fromkeys(("sudo", "doas"), ("-u -g -p -C -D --user", 0)),
    **dict.fromkeys(("nice", "ionice", "watch", "xvfb-run"), ("-n -c -s", 0)),
    **dict.fromkeys(("timeout", "gtimeout", "flock"), ("-k -s -w", 1)),
    **dict.fromkeys(("xargs", "parallel"), ("-I -n -P -L -d -a -j", 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "bundle exec", "pnpm exec", "conda run"), ("-n", 0)),
    "uv run": ("--with --python -p --project --directory --group --extra --env-file --package", 0),
    **dict.fromkeys(("claude mcp", "codex mcp"), ("-s -e -t -H --scope --env --transport --header", 2)),
    **dict.fromkeys(("docker exec", "podman exec"), ("-e -u -w --env --user --workdir", 1)),
    "env": ("-u -C", 0),
}


def read_shell(code: Code) -> Iterator[Found]:
    """Of text that may not be shell at all, only the lines that look like calls."""
    if re.match(r"(?:\s*+#.*\n)*+\s*+[$%] [a-z.]", code.text):
        # A session: the lines without a prompt are output.
        code = replace(code, text=_PROMPT.sub(lambda line: line[1] or "", code.text), language="shell")
    for found in _read(code, whole=True):
        if code.language or (isinstance(found, Command) and looks_like_a_call(found.words)):
            yield found


def looks_like_a_call(words: tuple[str, ...]) -> bool:
    if len(words) > 1 and _PROSE.fullmatch(words[1]):
        return False
    has_option = any(re.match(r"--[a-z]|-[a-z]\Z", word) for word in words[1:6])
    has_option = has_option or "login" in words[1:3] or ("install" in words[1:2] and len(words) > 2)
    is_script = words[0] == "/plugin" or ("/" in words[0] and words[0].endswith(SCRIPT_SUFFIXES))
    return is_script or (words[0][:1].islower() and (has_option or (words[0] in KNOWN and len(words) > 1)))


def _read(code: Code, whole: bool) -> Iterator[Found]:
    source = code.text.encode(errors="replace")
    text = _PLACEHOLDER.sub(_masked, code.text) if code.file.lower().endswith(".md") else code.text
    root = parse(text + "\n", "shell")
    if root.has_error and whole:
        error = next((node for node in walk(root) if node.is_error), root)
        yield code.unread("not valid shell", code.line + row_of(error), COMMENT_LINE.sub("", code.text))
        # An example is often a list of lines, of which one that is no shell must not spoil the next.
        if not code.text.startswith("#!") and "<<" not in code.text:
            for line, piece in with_lines(_LOGICAL_LINE, code.text):
                yield from filter(_is_sure, _read(Code(piece[0], "shell", code.file, code.line + line - 1), False))
            return
    values: dict[str, list[str]] = defaultdict(list)
    statement, statement_end = "", 0
    for node in walk(root):
        kind, line = node.type, code.line + row_of(node)
        if kind in ("pipeline", "redirected_statement", "command") and node.start_byte >= statement_end:
            body = node.child_by_field_name("body")
            if body is None or body.type in ("command", "pipeline"):
                statement, statement_end = _written(node, source), node.end_byte
        if kind == "function_definition":
            yield Fact("function", text_of(node.child_by_field_name("name")), code.file, line)
        elif kind == "variable_assignment" and (value := node.child_by_field_name("value")):
            values[text_of(node.child_by_field_name("name"))].append(_word(value, source))
        elif kind == "for_statement":
            words = (_word(each, source) for each in node.children_by_field_name("value"))
            values[text_of(node.child_by_field_name("variable"))].append(" ".join(words))
        elif kind == "command" and (name := node.child_by_field_name("name")):
            first, *rest = (_word(each, source) for each in (name, *node.children_by_field_name("argument")))
            rest = [_VARIABLE.sub(lambda variable: _address(variable, values), word) for word in rest]
            rest = [each for word in rest for each in _literals(word, values)]
            for start in _meanings(first, values):
                yield Command((*start, *rest), code.file, code.line + row_of(name), statement)
        elif kind == "redirected_statement":
            yield from _here_document(node, source, code)


def _is_sure(found: Found) -> bool:
    return isinstance(found, Command) and (found.words[0] in KNOWN or looks_like_a_call(found.words))


def _masked(placeholder: re.Match[str]) -> str:
    is_code = "$(" in placeholder[0] or "`" in placeholder[0] or placeholder[0].count('"') % 2
    return placeholder[0] if is_code else "_" * len(placeholder[0].encode(errors="replace"))


def _written(node: "Node", source: bytes) -> str:
    return source[node.start_byte : min(node.end_byte, node.start_byte + _LONGEST_WORD)].decode(errors="replace")


def _word(node: "Node", source: bytes) -> str:
    word = _written(node, source)
    if len(word) > 1 and word[0] == word[-1] in "\"'":
        inner = source[node.start_byte + 1 : node.end_byte - 1].decode(errors="replace")
        inner = inner if "\n" in inner and "$(" not in inner else word[1:-1]
        return re.sub(r'\\(["$`\\])', r"\1", inner) if word[0] == '"' else inner
    return re.sub(r"""\A\\|["']""", "", word)


def _address(variable: re.Match[str], values: dict[str, list[str]]) -> str:
    """The URL, or the plain part of one, that the variable was last given. Else the variable."""
    value = _with_defaults(values.get(variable[1], [""])[-1])
    is_part = variable.string.startswith("https://") and len(values.get(variable[1], ())) == 1
    is_part = is_part and not is_secret(variable[1]) and bool(re.fullmatch(r"[\w./-]+", value))
    return value[:200] if is_part or value.startswith(("http://", "https://")) else variable[0]


def _literals(word: str, values: dict[str, list[str]]) -> list[str]:
    """The plain words that a variable was given, if it was given only one value. Else the word itself."""
    given = values.get(variable[1], []) if (variable := _VARIABLE.fullmatch(word)) else []
    is_plain = len(given) == 1 and re.fullmatch(r"\(?[\w\s@/.:=-]+\)?", given[0])
    return given[0].strip("()").split()[:50] if is_plain else [word]


def _with_defaults(value: str) -> str:
    return _DEFAULT.sub(lambda default: default[1] or default[2], value)


def _meanings(first: str, values: dict[str, list[str]]) -> list[list[str]]:
    """The words that a command begins with, for each value that its variable was given."""
    variable = _VARIABLE.fullmatch(first)
    meanings = values.get(variable[1], [])[-_MOST_VALUES:] if variable else []
    defaults = map(_with_defaults, meanings or [first])
    return [words for each in defaults if (words := each.strip("()").split() if meanings else [each]) and words[0]]


def _here_document(statement: "Node", source: bytes, code: Code) -> Iterator[Code]:
    """One that an interpreter runs. Any other is data."""
    for redirect in statement.children_by_field_name("redirect"):
        body = next((child for child in redirect.children if child.type == "heredoc_body"), None)
        words = _written(statement, source).partition("<<")[0].split() if body else []
        # After a lone `-` come the arguments of the code.
        words = words[: words.index("-")] if "-" in words else words
        last = next((word for word in reversed(words) if not word.startswith("-")), "")
        piped = re.search(r"\|\s*(\S+)(?: -)?\s*$", _written(redirect, source).partition("\n")[0])
        last = piped[1] if piped and last == "cat" else last
        if body and (language := LANGUAGE_BY_INTERPRETER.get(Command((last,), "", 0).program or "")):
            text = source[body.start_byte - body.start_point[1] : body.end_byte].decode(errors="replace")
            yield Code(text, language, code.file, code.line + row_of(body))


def started_by(command: Command) -> Iterator[Found]:
    """The command behind a wrapper, the code behind `-c`, or the news that the program is computed."""
    program, words = command.program or "", command.words
    if re.fullmatch(r"\$[\w@*]+|\$\{[^}]*\}|\$\(.*\)|`.*`", words[0], re.DOTALL):
        what = command.statement if words[0].startswith(COMPUTED) else words[0]
        yield command.unread("the program to start is computed", what)
    elif program in ("eval", "trap") and words[1:]:
        yield command.holding(" ".join(words[1:]) if program == "eval" else words[1], "shell")
    elif language := LANGUAGE_BY_INTERPRETER.get(program):
        flag = r"-[a-z]{0,3}c" if language in ("shell", "python") else r"-[pe]|(?:--)?eval"
        for option, text in pairwise(words[1 : _end_of_options(words) + 1 + (program == "deno")]):
            if re.fullmatch(flag, option):
                yield command.holding(text, language)
            elif (program, option) == ("python3", "-m"):
                inner = words[words.index("-m") + 1 :]
                yield replace(command, words=inner) if text in KNOWN else command.holding(f"import {text}", language)
    elif code := [text for flag, text in pairwise(words) if flag == _NOT_PARSED.get(program or words[0])]:
        yield command.unread(NO_PARSER, " ".join(code))
    elif program == "concurrently":
        yield from (command.holding(words[index], "shell") for index in operands(words, "-n -c --names")[1:])
    elif program == "find":
        starts = [index + 1 for index, word in enumerate(words[:-1]) if word in ("-exec", "-execdir", "-ok")]
        yield from (replace(command, words=words[start:]) for start in starts[:_MOST_VALUES])
    elif name := next((each for each in (program, " ".join(words[:2])) if each in _WRAPPERS), None):
        options, before = _WRAPPERS[name]
        rest = words[name.count(" ") + 1 :]
        places = [index for index in operands(rest, options) if not re.match(r"\w+=", rest[index])][before:]
        if places and not (program == "command" and rest[0] in ("-v", "-V")):
            inner = rest[places[0] :]
            yield command.holding(inner[0], "shell") if " " in inner[0] else replace(command, words=inner)


def started_elsewhere(command: Command) -> Iterator[Found]:
    """What may run on another machine, as in `ssh host ls` and `kubectl exec pod -- psql -l`."""
    words = command.words
    if command.program == "ssh" and (places := operands(words, "-i -p -o -l -J -F -L -R -D")[2:]):
        yield command.holding(" ".join(words[places[0] :]), "shell")
    elif "--" in words[1:-1] and command.program not in _PASS_ARGUMENTS_ON:
        inner = words[words.index("--", 1) + 1 :]
        yield from [replace(command, words=inner)] if looks_like_a_call(inner) else []


def _end_of_options(words: tuple[str, ...]) -> int:
    """The place of an interpreter's script, code or module."""
    return next(iter(operands(words, "-o -W -X -r --require --import")[1:]), len(words))


def operands(words: tuple[str, ...], options: str) -> list[int]:
    """The places of the words that are neither options, nor the values of those in `options`."""
    with_a_value = options.split()
    return [
        index
        for index, word in enumerate(words)
        if word and not word.startswith("-") and not (index and words[index - 1] in with_a_value)
    ]
