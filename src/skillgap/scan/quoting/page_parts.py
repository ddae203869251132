"""Cuts a page into the parts that can quote a danger, each with the words that lead to it.

`formats.markdown` does another job: it leaves out code, and tidies the text. Here code is the subject, and
the text must stay as it was written.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from skillgap.scan.quoting.wording import plain

NEARBY = 400
FRONTMATTER = re.compile(r"\s*---\n.*?\n---", re.DOTALL)
_SUFFIXES = {
    **{name: f".{name}" for name in ("py", "js", "ts", "go", "java", "json", "yaml", "yml", "toml")},
    "python": ".py",
    "javascript": ".js",
    "typescript": ".ts",
    "rust": ".rs",
}


@dataclass(frozen=True)
class PagePart:
    """A paragraph, a list item, a row of a table or a block of code."""

    kind: str
    """`text`, `item`, `row`, `code` or `quote`."""
    line: int
    """Counted from 0."""
    text: str
    headings: tuple[tuple[str, str], ...]
    """The tag and the words of each heading above it, innermost first."""
    introduction: str
    """The paragraph that leads to it, and the head of its table."""
    suffix: str = ""
    """That of a file in the language of a block of code."""


def parts_of(page: str) -> Iterator[PagePart]:
    from markdown_it import MarkdownIt

    lines = page.split("\n")
    tokens = MarkdownIt("commonmark").enable("table").disable(["inline", "lheading", "reference"]).parse(page)
    header_lines = header[0].count("\n") if (header := FRONTMATTER.match(page)) else 0
    headings: tuple[tuple[str, str], ...] = ()
    paragraph = last_text = table_head = ""
    containers: list[str] = []
    for token, following in pairwise([*tokens, *tokens[-1:]]):
        if token.tag in ("li", "blockquote", "thead"):
            containers = [*containers, token.tag] if token.nesting > 0 else containers[:-1]
        line = token.map[0] if token.map else 0
        if token.type == "heading_open" and line >= header_lines:
            outer = tuple(heading for heading in headings if heading[0] < token.tag)
            headings = ((token.tag, plain(following.content[:NEARBY])), *outer)
            paragraph = last_text = ""
        elif token.type == "tr_open":
            table_head = lines[line][:NEARBY] if "thead" in containers else table_head
            yield PagePart("row", line, lines[line], headings, f"{table_head}. {paragraph}")
        elif token.type in ("fence", "code_block") and not token.info.startswith("!"):
            suffix = _SUFFIXES.get(token.info.strip().lower(), "")
            yield PagePart("code", line + (token.type == "fence"), token.content, headings, last_text, suffix)
        elif token.type == "paragraph_open":
            kind = {"li": "item", "blockquote": "quote"}[containers[-1]] if containers else "text"
            yield PagePart(kind, line, following.content, headings, paragraph)
            # Fields of the frontmatter, such as a name, say nothing of the text below.
            last_text = "" if line < header_lines else following.content[-NEARBY:]
            paragraph = last_text if kind == "text" or last_text.rstrip("*").endswith(":") else paragraph
