"""Syntax trees of shell, JavaScript and TypeScript. A grammar is loaded on first use."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_GRAMMARS = {
    "shell": ("tree_sitter_bash", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}


def parse(text: str, language: str) -> "Node":
    """The root. What is not valid becomes nodes of the type ERROR."""
    from tree_sitter import Parser

    return Parser(_grammar(language)).parse(text.encode(errors="replace")).root_node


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
