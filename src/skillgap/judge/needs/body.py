"""A skill's Markdown as sentences and code blocks, each with its line and with what introduces it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

# Needs are stated early and briefly. These bounds keep a huge or hostile file cheap.
MAX_TEXT = 150_000
MAX_FIELD = 2000
MAX_SENTENCE = 600

_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable(["inline", "text_join", "reference", "code"])
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\**\s++(?=[A-Z*`\[])|\n(?=\||\*\*|<)")
_LABEL = re.compile(r"\*\*[^*\n]{1,80}\*\*:?|<[\w-]{1,40}>")


@dataclass(frozen=True)
class Surroundings:
    headings: tuple[str, ...] = ()
    """In lower case, outermost first, without the title."""
    lead: str = ""
    """The sentence that introduces the list or the code block."""
    opening: bool = False
    """It is the first paragraph, where a skill says how it works."""


@dataclass(frozen=True)
class Sentence:
    text: str
    line: int
    surroundings: Surroundings = Surroundings()


@dataclass(frozen=True)
class CodeBlock:
    language: str
    text: str
    line: int
    surroundings: Surroundings


@dataclass(frozen=True)
class Body:
    sentences: tuple[Sentence, ...]
    blocks: tuple[CodeBlock, ...]


def read_body(markdown: str, first_line: int = 1) -> Body:
    sentences: list[Sentence] = []
    blocks: list[CodeBlock] = []
    trail: dict[int, str] = {}
    list_leads: list[str] = []
    previous, opening = "", True
    tokens = _BLOCKS.parse(markdown[:MAX_TEXT])
    for index, token in enumerate(tokens):
        line = first_line + (token.map[0] if token.map else 0)
        if token.type.endswith("list_open"):
            list_leads.append(previous if previous.rstrip("*").endswith(":") or _LABEL.fullmatch(previous) else "")
        elif token.type.endswith("list_close"):
            list_leads.pop()
            previous = ""
        elif token.type == "fence":
            language = token.info.lower().strip().partition(" ")[0]
            blocks.append(CodeBlock(language, token.content, line + 1, Surroundings(tuple(trail.values()), previous)))
            previous = ""
        elif token.type == "inline" and tokens[index - 1].type == "heading_open":
            level = int(tokens[index - 1].tag[1])
            trail = {outer: heading for outer, heading in trail.items() if outer < level}
            if sentences or level > 1:
                trail[level] = token.content[:MAX_SENTENCE].lower()
            sentences.append(Sentence(token.content[:MAX_SENTENCE], line, Surroundings(tuple(trail.values()))))
            previous = ""
        elif token.type == "inline" and not token.content.startswith("<!--"):
            surroundings = Surroundings(tuple(trail.values()), " ".join(list_leads), opening)
            opening = False
            sentences += split_sentences(token.content, line, surroundings)
            previous = sentences[-1].text
    return Body(tuple(sentences), tuple(blocks))


def split_sentences(paragraph: str, line: int, surroundings: Surroundings) -> Iterator[Sentence]:
    """At least one sentence. A table row counts as one."""
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(paragraph)), len(paragraph)]:
        text = paragraph[start:end]
        yield Sentence(text[:MAX_SENTENCE].replace("\n", " ").strip(), line, surroundings)
        line += text.count("\n")
        start = end
