"""Tells a formatter's work from an edit, by comparing what parsers make of two files."""

import ast
import hashlib
import json
import posixpath
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.markdown import WORD
from skillgap.formats.plaintext import decode, with_lf
from skillgap.formats.safe_yaml import load_yaml
from skillgap.skill.syntax import parse, text_of, walk

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LARGEST_PARSED = 256 * 1024
_PAGES = ("md", "markdown", "mdx", "mdc")
_FREE_FORM = ("json", "jsonc", "json5", "vue", "js", "javascript", "jsx", "ts", "typescript", "tsx")
_LEXEME = re.compile(r"""//[^\n]*+|"(?:[^"\\\n]|\\.){0,500}+"|'(?:[^'\\\n]|\\.){0,500}+'|`[^`]{0,5000}+`|\w++|\S""")
_LIST_NUMBER = re.compile(r"^[ \t>]*\d+[.)](?=\s)", re.MULTILINE)


def same_but_for_formatting(path: str, one: bytes, other: bytes) -> bool:
    """`path` tells the kind of file."""
    return one == other or essence(path, one) == essence(path, other)


def essence(path: str, data: bytes) -> str:
    """A digest that no formatter changes: not its tables, list markers, quotes, line breaks or line endings."""
    if len(data) > LARGEST_PARSED:
        data = with_lf(data)
    elif b"\0" not in data:
        data = repr(_essence(decode(data), posixpath.splitext(path)[1][1:].lower())).encode()
    return hashlib.sha256(data).hexdigest()


def _essence(text: str, kind: str) -> object:
    """A parser drops comments and surplus cells, so the words must be the same too."""
    if read := _page if kind in _PAGES else _PARSERS.get(kind):
        try:
            return read(text), sorted(WORD.findall(_LIST_NUMBER.sub("", text)))
        except (InputError, ValueError, SyntaxError, RecursionError, MemoryError):
            pass
    if kind in _FREE_FORM:
        return _lexemes(text)
    return [line.rstrip() for line in text.strip("\n").split("\n")]


def _lexemes(text: str) -> list[str]:
    """Of code in which space means nothing, where no parser takes it: a fragment, JSON with comments, a component."""
    found = [f'"{each[1:-1]}"' if each[0] == "'" and len(each) > 1 else each for each in _LEXEME.findall(text)]
    is_idle = (a == ";" or (a == "," and b in ("}", "]", ")")) for a, b in pairwise([*found, ""]))
    return [each for each, idle in zip(found, is_idle, strict=True) if not idle]


def without_formatting(path: str, edited: bytes, original: bytes) -> bytes:
    """An edited page in which each block that was only reformatted is spelled as in the original again."""
    if not path.lower().endswith(_PAGES) or max(len(edited), len(original)) > LARGEST_PARSED:
        return edited
    spelling = {essence(path, block): block for block in _blocks(original)}
    untouched = set(_blocks(original))
    return b"".join(b if b in untouched else spelling.get(essence(path, b), b) for b in _blocks(edited))


def _blocks(page: bytes) -> list[bytes]:
    """The frontmatter and each top-level block or list item, with the blank lines after it."""
    lines = page.splitlines(keepends=True)
    try:
        document = parse_document(decode(page), "the page")
    except InputError:
        return [page]
    tokens = _markdown().parse(document.body)
    outermost = (t for t in tokens if t.level == 0 or (t.level == 1 and t.type == "list_item_open"))
    starts = sorted({0, len(lines), *(token.map[0] + document.body_line - 1 for token in outermost if token.map)})
    return [b"".join(lines[start:end]) for start, end in pairwise(starts)]


def _page(text: str) -> object:
    document = parse_document(text, "the page")
    fields = {key: _squeezed(value) if isinstance(value, str) else value for key, value in document.fields.items()}
    return sorted(fields.items()), list(_tokens(_markdown().parse(document.body)))


def _tokens(tokens: Sequence["Token"]) -> Iterator[object]:
    for is_text, run in groupby(
        tokens, lambda t: t.type in ("text", "softbreak", "hardbreak") or t.markup == "autolink"
    ):
        if is_text:
            yield _squeezed("".join(token.content or " " * (token.markup != "autolink") for token in run))
            continue
        for token in run:
            if token.type in ("fence", "code_block"):
                yield "code", _essence(token.content, token.info.strip().partition(" ")[0].lower())
            elif token.children is not None:
                yield token.attrs, list(_tokens(token.children))
            else:
                yield token.tag, token.nesting, token.attrs, _squeezed(token.content)


def _squeezed(text: str) -> str:
    return " ".join(text.split())


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _python(text: str) -> object:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            node.value.value = _squeezed(node.value.value)
    return ast.dump(tree)


def _script(text: str) -> object:
    """JavaScript and TypeScript, as the shape of the tree, which says what brackets and semicolons said."""
    roots = (parse(text, language) for language in ("typescript", "tsx"))
    if (root := next((root for root in roots if not root.has_error), None)) is None:
        raise SyntaxError
    # A key means the same with and without quotes.
    keys = {node.children[0].id for node in walk(root) if node.type == "pair"}
    found, pending = list[tuple[int, str, str]](), [(root, 0)]
    while pending:
        node, depth = pending.pop()
        is_layout = node.type in _ONLY_LAYOUT
        if node.type in ("comment", "jsx_text"):
            found += [(0, "words", word) for word in text_of(node).split()]
        elif node.id in keys:
            found.append((depth, "key", text_of(node).strip("'\"")))
        else:
            pending += ((child, depth + (not is_layout)) for child in reversed(node.children))
            found += [] if is_layout else [(depth, node.type, "" if node.children else text_of(node))]
    return found


def _markup(text: str) -> object:
    """CSS and HTML, in which the space around punctuation means nothing."""
    tight = re.sub(r" ?([{};,<>/]) ?|(:) ", r"\1\2", _squeezed(text))
    return tight.replace(";}", "}").replace("/>", ">").replace("'", '"')


_ONLY_LAYOUT = frozenset({*"();,'\"", "parenthesized_expression", "formal_parameters", "required_parameter"})
_PARSERS: dict[str, Callable[[str], object]] = {
    "json": json.loads,
    **dict.fromkeys(("css", "scss", "html"), _markup),
    **dict.fromkeys(("yaml", "yml"), lambda text: load_yaml(text, "the file")),
    **dict.fromkeys(("py", "python"), _python),
    **dict.fromkeys(("js", "mjs", "cjs", "jsx", "javascript", "ts", "mts", "tsx", "typescript"), _script),
}
