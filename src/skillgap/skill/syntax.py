"""Syntax trees of Python, shell, JavaScript and TypeScript. A grammar is loaded on first use."""

import ast
import warnings
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import count
from textwrap import dedent
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_PARSED_BYTES = 500_000
MAX_PARSED_LINES = 20_000
MAX_PIPES = 2000

_TO_ASCII = bytes(range(128)) + b"_" * 128
_CHUNK = 256
_READS_OF_A_CHUNK = 50
_GRAMMARS = {
    "shell": ("tree_sitter_bash", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}


def parse_python(text: str) -> ast.Module | None:
    """None if it is not valid, or nested too deeply."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(dedent(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse(text: str, language: str) -> "Node":
    """The root. What is not valid becomes nodes of the type ERROR, as does all of a text that is past a limit."""
    from tree_sitter import Parser

    source, parser = text.encode(errors="replace"), Parser(_grammar(language))
    # The shell's grammar crashes the process on some characters outside ASCII, so each of their bytes reads as `_`.
    source = source.translate(_TO_ASCII) if language == "shell" else source
    # It also takes memory by the square of a pipeline's length, and goes over odd text again and again.
    reads = count(-_READS_OF_A_CHUNK * (len(source) // _CHUNK + 1))
    if language != "shell" or text.count("|") - 2 * text.count("||") <= MAX_PIPES:
        tree = parser.parse(lambda start, _: source[start : start + _CHUNK] if next(reads) < 0 else b"")
        if next(reads) <= 0:
            # A tree that was read in chunks fetches the text of its nodes in the same way.
            return parser.parse(source, tree).root_node
    return parser.parse(b")").root_node


def walk(root: "Node") -> Iterator["Node"]:
    """Each named node, in the order of the text."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def text_of(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def row_of(node: "Node") -> int:
    """Counted from 0."""
    return node.start_point[0]


@cache
def _grammar(language: str) -> "Language":
    from tree_sitter import Language

    module, function = _GRAMMARS[language]
    return Language(getattr(import_module(module), function)())
