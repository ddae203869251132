"""Markdown as people write it: sections, and the list items and paragraphs in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt

WORD = re.compile(r"[^\W_]+")

# People leave out the space in `##Title` and paste `•` for `-`; CommonMark would read both as prose.
_TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^\W\d])", re.MULTILINE)
_UNDERLINED_HEADING = re.compile(r"^([^\W\d][\w ]{0,40})\n(?:-{3,}|={3,})[ \t]*$", re.MULTILINE)
_PASTED_BULLET = re.compile(r"^([ \t]*)[•◦▪][ \t]*", re.MULTILINE)


@dataclass(frozen=True)
class Paragraph:
    """A list item or a paragraph, on one line."""

    text: str
    line: int
    headings: tuple[str, ...]
    """The headings that it stands under, outermost first, as `plain_words`."""
    parents: tuple[str, ...] = ()
    """The list items that it is nested in."""


@dataclass(frozen=True)
class MarkdownOutline:
    headings: tuple[str, ...]
    paragraphs: tuple[Paragraph, ...]


def plain_words(text: str) -> str:
    """Lower-case words and nothing else, so that `**Next-Priorities:**` equals `next priorities`."""
    return " ".join(WORD.findall(text.lower()))


def parse_outline(text: str) -> MarkdownOutline:
    """Code blocks and comments are left out. Each row of a table is a paragraph of its own."""
    tidy = _PASTED_BULLET.sub(r"\1- ", _TIGHT_HEADING.sub(r"\1 ", text))
    tokens = _block_parser().parse(_UNDERLINED_HEADING.sub(r"## \1\n", tidy))
    headings: list[str] = []
    paragraphs: list[Paragraph] = []
    open_headings: dict[str, str] = {}
    open_items: dict[int, str] = {}
    for opener, token in pairwise(tokens):
        if token.type != "inline" or not token.map:
            continue
        if opener.type == "heading_open":
            headings.append(plain_words(token.content))
            open_headings = {tag: title for tag, title in open_headings.items() if tag < opener.tag}
            open_headings[opener.tag] = headings[-1]
            open_items = {}
            continue
        open_items = {level: item for level, item in open_items.items() if level < token.level}
        for offset, content in _rows_or_whole(token.content):
            line = token.map[0] + offset + 1
            paragraphs.append(Paragraph(content, line, tuple(open_headings.values()), tuple(open_items.values())))
        if opener.level:
            open_items[token.level] = token.content
    return MarkdownOutline(tuple(headings), tuple(paragraphs))


def _rows_or_whole(paragraph: str) -> Iterator[tuple[int, str]]:
    lines = paragraph.split("\n")
    is_table = sum("|" in line for line in lines) > 1
    for offset, content in enumerate(lines if is_table else [paragraph]):
        yield offset, " ".join(content.split())


@cache
def _block_parser() -> MarkdownIt:
    # Without the `code` rule an indented list is still a list; without `lheading` a rule under a table is a rule.
    return MarkdownIt("commonmark").disable(["inline", "code", "lheading", "reference"])
