"""Whether a skill operates the tools that it shows, or teaches them."""

import re
from dataclasses import dataclass

from skillgap.formats.frontmatter import Document
from skillgap.judge.needs.cues import cues
from skillgap.judge.needs.outline import MAX_SENTENCE, Outline
from skillgap.judge.needs.shell import SHELL_LANGUAGES
from skillgap.model import NeedKind

_TEACHING = cues("""
    patterns, best[ -]practices, guidelines, conventions, principles, fundamentals, standards, strategy, strategies
    scaffold(s|ing)?, boilerplate, advice, guidance, guide (for|to), tutorial, reference for, prompts? for, expert on, when the user wants (help|to)
    \\A(master|implement|design|write|learn|configure)
""")
_AUTHORING = cues("when (implementing|building|designing|writing|developing|architecting)")
_AUTHORING_SERVERS = cues("""
    (build|creat|generat|develop|audit|review|secur|test|scaffold|grade)\\w{0,4} (\\S{1,30}(?<!using)(?<!via)(?<!with)(?<!through) ){0,5}(mcp|model context protocol)\\S{0,8}( \\(.{1,30}\\))? (server|config)\\w{0,8}
    mcp (\\w{1,12} )?sdk
""")
_MEANS = re.compile(r"\b(?:via|through|using) (?:the )?([a-z0-9]+)")
_GH_COMMAND = re.compile(r"\bgh(?:` CLI| (?:api|issue|pr|repo|run|CLI))\b")
_NOT_SOURCE_CODE = SHELL_LANGUAGES | {"", "text", "txt", "json", "markdown", "md", "http", "powershell", "xml"}


@dataclass(frozen=True)
class Stance:
    teaches: bool
    """Its product is advice or source code, so its examples are not commands that it runs."""
    topics: frozenset[NeedKind]
    """Kinds of thing that it writes about rather than uses."""
    subject: frozenset[str]
    """The words of its name and description."""
    means: frozenset[str]
    """The words that follow "via" or "through" in its description."""
    description_line: int
    shows_gh: bool
    """It shows `gh` commands, which do all that GitHub's MCP server does."""

    def is_about(self, name: str) -> bool:
        return _first_word(name) in self.subject

    def works_through(self, name: str) -> bool:
        return _first_word(name) in self.means


def _first_word(name: str) -> str:
    return re.split(r"[-_]", name.lower())[0]


def read_stance(document: Document, outline: Outline) -> Stance:
    name, description = (document.text(key).lower()[:MAX_SENTENCE] for key in ("name", "description"))
    purpose = description.partition(". ")[0]
    teaches = bool(_TEACHING.search(f"{purpose} {name}") or _AUTHORING.search(description)) or _is_mostly_source_code(
        outline
    )
    topics: frozenset[NeedKind] = frozenset({"mcp"} if _AUTHORING_SERVERS.search(description) else ())
    line = next(iter(document.lines_of("description")), 0)
    subject = frozenset(re.findall(r"[a-z0-9]+", f"{name} {description}"))
    shows_gh = bool(_GH_COMMAND.search(document.body))
    return Stance(teaches, topics, subject, frozenset(_MEANS.findall(description)), line, shows_gh)


def _is_mostly_source_code(outline: Outline) -> bool:
    source = sum(block.text.count("\n") for block in outline.blocks if block.language not in _NOT_SOURCE_CODE)
    shell = sum(block.text.count("\n") for block in outline.blocks if block.language in SHELL_LANGUAGES)
    return source > 40 and source > 3 * shell
