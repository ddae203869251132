"""The one reader of Markdown: a page as blocks, and notes as people write them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

WORD = re.compile(r"[^\W_]+")

# People leave out the space in `##Title` and paste `•` for `-`; CommonMark would read both as prose.
_TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^\W\d])", re.MULTILINE)
_UNDERLINED_HEADING = re.compile(r"^([^\W\d][\w ]{0,40})\n(?:-{3,}|={3,})[ \t]*$", re.MULTILINE)
_PASTED_BULLET = re.compile(r"^([ \t]*)[•◦▪][ \t]*", re.MULTILINE)
MOST_KEYWORDS = 200
_MOST_CHARACTERS = 20_000
_WORD = re.compile(r"[^\W_]{2,30}")


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["heading", "text", "item", "quote", "row", "code"]
    text: str
    """As written, without the marks of its heading, list, quotation or fence."""
    line: int
    headings: tuple[str, ...] = ()
    """Those above it, outermost first. A heading stands under itself."""
    parents: tuple[str, ...] = ()
    """The list items that it is nested in, or the head of its table."""
    lead: str = ""
    """The paragraph before its list or table. For code, whatever text stands right before it."""
    language: str = ""
    """The first word after a fence, in lower case."""


def plain_words(text: str) -> str:
    """Lower-case words and nothing else, so that `**Next-Priorities:**` equals `next priorities`."""
    return " ".join(WORD.findall(text.lower()))


def read_blocks(text: str, first_line: int = 1, *, notes: bool = False) -> Iterator[Block]:
    """An agent reads HTML as it reads any text. In `notes` it is left out, and indented text is no code."""
    lines = text.split("\n")
    headings: dict[str, str] = {}
    items: dict[int, str] = {}
    containers: list[Literal["item", "quote"]] = []
    paragraph = previous = ""
    for token, inline in pairwise([*(tokens := _parser(notes).parse(text)), *tokens[-1:]]):
        start, above = token.map[0] if token.map else 0, tuple(headings.values())
        line = first_line + start
        if token.tag in ("li", "blockquote"):
            containers = [*containers, "item" if token.tag == "li" else "quote"] if token.map else containers[:-1]
        elif token.type == "fence":
            language = "".join(token.info.lower().split()[:1]).strip("{.}")
            yield Block("code", token.content, line + 1, above, lead=previous, language=language)
            previous, paragraph = "", paragraph if containers else ""
        elif token.type == "heading_open":
            headings = {tag: title for tag, title in headings.items() if tag < token.tag} | {token.tag: inline.content}
            yield Block("heading", inline.content, line, tuple(headings.values()))
            items, paragraph, previous = {}, "", ""
        elif token.type == "paragraph_open":
            items = {level: item for level, item in items.items() if level < token.level}
            parents, rows = tuple(items.values()), inline.content.split("\n")
            if not (notes or containers) and lines[start].startswith(("    ", "\t")):
                yield Block("code", inline.content, line, above, lead=previous)
            elif sum("|" in row for row in rows) > 1:
                for index, row in enumerate(rows):
                    yield Block("row", row, line + index, above, parents if notes else (rows[0],), paragraph)
            elif containers:
                yield Block(containers[-1], inline.content, line, above, parents, paragraph)
            else:
                yield Block("text", inline.content, line, above)
            previous = inline.content
            if containers:
                items[token.level] = previous
            else:
                paragraph = previous


def read_notes(text: str) -> list[Block]:
    """Each paragraph, list item and row of a table, on one line and with its headings as `plain_words`."""
    return [block for block in read_outline(text) if block.kind != "heading"]


def read_outline(text: str) -> list[Block]:
    """The notes, and the headings among them."""
    # Without notes the parser is not even loaded.
    if not text:
        return []
    tidy = _PASTED_BULLET.sub(r"\1- ", _TIGHT_HEADING.sub(r"\1 ", text))
    blocks = list(read_blocks(_UNDERLINED_HEADING.sub(r"## \1\n", tidy), notes=True))
    titles = {block.text: plain_words(block.text) for block in blocks if block.kind == "heading"}
    return [
        replace(block, text=" ".join(block.text.split()), headings=tuple(titles[above] for above in block.headings))
        for block in blocks
        if block.kind != "code"
    ]


@cache
def _parser(html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without the `code` rule an indented list is still a list; without `lheading` a rule under a table is a rule.
    return MarkdownIt("commonmark", {"html": html}).disable(["inline", "text_join", "code", "lheading", "reference"])


def keywords_of(body: str) -> str:
    """The commonest words of a text, each once, in lower case and with spaces between them."""
    counts = Counter(_WORD.findall(body[:_MOST_CHARACTERS].lower()))
    return " ".join(word for word, _ in counts.most_common(MOST_KEYWORDS))
