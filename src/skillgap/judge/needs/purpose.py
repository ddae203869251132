"""What a skill is about, and whether it operates the tools that it shows or teaches them."""

import re
from dataclasses import dataclass

from skillgap.formats.frontmatter import Document
from skillgap.judge.needs.body import MAX_SENTENCE, Body
from skillgap.judge.needs.shell import SHELL_LANGUAGES
from skillgap.text import one_line
from skillgap.vocabulary.cue import Cue

_TEACHING = Cue(
    "patterns|best[ -]practices|guidelines|conventions|principles|fundamentals|standards|strategy|strategies",
    "scaffold(s|ing)?|boilerplate|advice|guidance|guide (for|to)|tutorial|reference for|prompts? for|expert on",
    r"when the user wants (help|to)|\A(master|implement|design|write|learn|configure)",
)
_AUTHORING = Cue("when (implementing|building|designing|writing|developing|architecting)")
_ACTING = Cue("deploy|send|post|publish|query|fetch|upload|download|interact|search|buy|swap|trade")
_WORK_ON_MCP_SERVERS = re.compile(
    r"\b(?:build|creat|generat|develop|audit|review|secur|test|scaffold|grade)\w{0,4} "
    r"(?:(?!using |via |with |through )\S{1,30} ){0,5}"
    r"(?:mcp|model context protocol)\S{0,8}(?: \(.{1,30}\))? (?:server|config)"
    r"|\bmcp (?:\w{1,12} )?sdk\b"
)
_WORD = re.compile(r"[a-z0-9]+")
_MEANS = re.compile(r"\b(?:via|through|using|with(?= \S{1,40}+(?: \S{1,40}+){0,2} (?:api|sdk))) (?:the )?([a-z0-9]+)")
_SCRIPT_CALL = re.compile(r"(?:scripts|\})/[\w-]{1,60}+\.(?:py|sh|js|mjs|ts)\b")
_GH_COMMAND = re.compile(r"\bgh(?:` CLI| (?:api|issue|pr|repo|run|CLI))\b")

_NOT_SOURCE_CODE = SHELL_LANGUAGES | {"", "text", "txt", "json", "markdown", "md", "http", "powershell", "xml"}
_CALLS_OF_A_TOOL = 3
_LINES_OF_A_LESSON = 40
_SOURCE_LINES_PER_SHELL_LINE = 3


@dataclass(frozen=True)
class Purpose:
    teaches: bool
    """Its product is advice or source code, so its examples are not commands that it runs."""
    only_advises: bool
    """It says so itself. One that merely holds much source code may still have the agent run it."""
    works_on_mcp_servers: bool
    """It builds or reviews MCP servers, and so speaks of them without calling one."""
    shows_gh: bool
    """It shows `gh` commands, which can stand in for GitHub's MCP server."""
    title: frozenset[str]
    """The words of its name."""
    subject: frozenset[str]
    """The words of its name and description."""
    means: frozenset[str]
    """The words that follow "via", "through" or "using" in its description, and the Foo of "with the Foo API"."""
    description_line: int

    def is_named_after(self, name: str) -> bool:
        return not self.title.isdisjoint(_WORD.findall(name.lower())[:1])

    def is_about(self, name: str) -> bool:
        return not self.subject.isdisjoint(_WORD.findall(name.lower())[:1])

    def works_through(self, name: str) -> bool:
        return not self.means.isdisjoint(_WORD.findall(name.lower())[:1])


def summary_of(document: Document) -> str:
    """The first sentence of the description, in lower case. The rest most often says when to use the skill."""
    return one_line(document.text("description"), MAX_SENTENCE).lower().partition(". ")[0]


def read_purpose(document: Document, body: Body) -> Purpose:
    name, description = (document.text(key).lower()[:MAX_SENTENCE] for key in ("name", "description"))
    summary = summary_of(document)
    says_it_teaches = _TEACHING.search(f"{summary} {name}") or _AUTHORING.search(description)
    acts = _ACTING.pattern.match(summary) or _calls_its_own_scripts(body)
    return Purpose(
        teaches=bool(says_it_teaches) or (_is_mostly_source_code(body) and not acts),
        only_advises=bool(says_it_teaches),
        works_on_mcp_servers=bool(_WORK_ON_MCP_SERVERS.search(description)),
        shows_gh=bool(_GH_COMMAND.search(document.body)),
        title=frozenset(_WORD.findall(name)),
        subject=frozenset(_WORD.findall(f"{name} {description}")),
        means=frozenset(_MEANS.findall(description)),
        description_line=next(iter(document.lines_of("description")), 0),
    )


def _calls_its_own_scripts(body: Body) -> bool:
    shell = "".join(block.text for block in body.blocks if block.language in SHELL_LANGUAGES)
    return len(_SCRIPT_CALL.findall(shell)) >= _CALLS_OF_A_TOOL


def _is_mostly_source_code(body: Body) -> bool:
    source = sum(block.text.count("\n") for block in body.blocks if block.language not in _NOT_SOURCE_CODE)
    shell = sum(block.text.count("\n") for block in body.blocks if block.language in SHELL_LANGUAGES)
    return source > max(_LINES_OF_A_LESSON, _SOURCE_LINES_PER_SHELL_LINE * shell)
