"""A skill's main page as gate 2 reads it: its sentences, its calls, and what it is for."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from skillgap.formats.frontmatter import Document
from skillgap.formats.markdown import Block
from skillgap.formats.sentences import sentences_as_written
from skillgap.judge.needs.wording import Passage, Strength, passage_under, strength_of_code, strength_of_sentence
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.skill.facts import LANGUAGES, Facts, read_facts
from skillgap.skill.shell import SCRIPT_SUFFIXES
from skillgap.skill.values import KNOWN, Command
from skillgap.text import one_line
from skillgap.vocabulary.cue import Cue

MAX_FIELD = 2000
MAX_SENTENCE = 600
MANIFESTS = ("requirements.txt", "package.json", "pyproject.toml")

_NOT_RUN = frozenset(
    {"assets", "references", "reference", "examples", "templates", "test", "tests", "evals", "node_modules", "vendor"}
)
_TEST_FILE = re.compile(r"\Atest_|[._](?:test|spec|min|d)\.[a-z]+\Z")
_TOLD_TO_RUN = re.compile(r"(?i)\b(?:run|call|use|using|via|with|execute)\W{1,4}\Z")
_LEADS_TO_A_LIST = re.compile(r":\**\Z|\A(?:\*\*[^*\n]{1,80}\*\*|<[\w-]{1,40}>)\Z")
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

_NOT_SOURCE_CODE = ("", "text", "txt", "json", "markdown", "md", "http", "powershell", "xml")
_CALLS_OF_A_TOOL = 3
_LINES_OF_A_LESSON = 40
_SOURCE_LINES_PER_SHELL_LINE = 3


@dataclass(frozen=True)
class SkillText:
    facts: Facts
    document: Document
    sentences: tuple[Passage, ...]
    blocks: tuple[Passage, ...]

    @cached_property
    def calls(self) -> list[tuple[Command, Strength, bool]]:
        """Each command of the page, how the words around it bear on it, and whether it stands in a block."""
        passages = sorted((*self.sentences, *self.blocks), key=lambda passage: passage.line)
        lines, blocks, calls = [passage.line for passage in passages], set(self.blocks), []
        for command in self.facts.commands:
            end = bisect(lines, command.line) if command.file == SKILL_FILE else 0
            if end and (last := passages[end - 1]) in blocks:
                if LANGUAGES.get(last.language) != "data":
                    calls.append((command, strength_of_code(last, command.remark), True))
            elif sentence := next(
                (s for s in passages[max(0, end - 6) : end][::-1] if command.words[0] in s.text), None
            ):
                position = sentence.text.find(f"`{command.words[0]} ") + 1 or sentence.text.index(command.words[0])
                strength = strength_of_sentence(sentence, position)
                if not command.program or command.program in KNOWN or _TOLD_TO_RUN.search(sentence.text, 0, position):
                    calls.append((command, Strength.USED if strength is Strength.MENTIONED else strength, False))
        return calls

    def field(self, key: str) -> str:
        return self.document.text(key)[:MAX_SENTENCE].lower()

    def line_of(self, key: str) -> int:
        return next(iter(self.document.lines_of(key)), self.document.header_line)

    def sentences_of(self, key: str) -> list[Passage]:
        sentences = sentences_as_written(self.document.text(key)[:MAX_FIELD])
        return [Passage(one_line(text, MAX_SENTENCE), self.line_of(key)) for _, text in sentences]

    @cached_property
    def summary(self) -> str:
        """The first sentence of the description, in lower case. The rest most often says when to use the skill."""
        return one_line(self.field("description")).partition(". ")[0]

    @cached_property
    def only_advises(self) -> bool:
        """It says that it teaches."""
        return bool(
            _TEACHING.search(f"{self.summary} {self.field('name')}") or _AUTHORING.search(self.field("description"))
        )

    @cached_property
    def teaches(self) -> bool:
        """Its product is advice or source code, so its examples are not commands that it runs."""
        shell = sum(block.text.count("\n") for block in self.blocks if LANGUAGES.get(block.language) == "shell")
        code = sum(block.text.count("\n") for block in self.blocks if block.language not in _NOT_SOURCE_CODE)
        own_scripts = sum(
            any("/" in word and word.endswith(SCRIPT_SUFFIXES) for word in command.words[:3])
            for command, *_ in self.calls
        )
        acts = _ACTING.pattern.match(self.summary) or own_scripts >= _CALLS_OF_A_TOOL
        is_mostly_source = code - shell > max(_LINES_OF_A_LESSON, _SOURCE_LINES_PER_SHELL_LINE * shell)
        return self.only_advises or (is_mostly_source and not acts)

    @cached_property
    def works_on_mcp_servers(self) -> bool:
        """It builds or reviews them, and so speaks of them without calling one."""
        return bool(_WORK_ON_MCP_SERVERS.search(self.field("description")))

    def is_named_after(self, name: str) -> bool:
        return _first_word(name) in _WORD.findall(self.field("name"))

    def is_about(self, name: str) -> bool:
        return self.is_named_after(name) or _first_word(name) in _WORD.findall(self.field("description"))

    def works_through(self, name: str) -> bool:
        """Its description says "via Foo", "using Foo" or "with the Foo API"."""
        return _first_word(name) in _MEANS.findall(self.field("description"))


def tells_of_needs(name: str) -> bool:
    """Whether a file of a skill, named relative to its folder, is worth reading for its needs."""
    *folders, base = name.lower().split("/")
    if _NOT_RUN.intersection(folders) or _TEST_FILE.search(base):
        return False
    is_bare_script = folders in (["scripts"], ["bin"]) and "." not in base
    return name.lower() == SKILL_FILE.lower() or base in MANIFESTS or base.endswith(SCRIPT_SUFFIXES) or is_bare_script


def read_skill_text(files: Sequence[SkillFile]) -> SkillText | None:
    """None if its SKILL.md cannot be read."""
    return _read(tuple(file for file in files if tells_of_needs(file.path)))


@lru_cache(maxsize=1)
def _read(files: tuple[SkillFile, ...]) -> SkillText | None:
    facts = read_facts(files)
    if facts.document is None:
        return None
    page = [block for block in facts.pages[SKILL_FILE] if not block.text.startswith("<!--")]
    title = page[0].text if page and page[0].kind == "heading" and "# " in facts.document.body.lstrip()[:2] else None
    opening = next((block for block in page if block.kind not in ("heading", "code")), None)
    sentences: list[Passage] = []
    blocks: list[Passage] = []
    under = lru_cache(passage_under)
    for block in page:
        place = under(tuple(each[:MAX_SENTENCE].lower() for each in block.headings if each != title), _lead_of(block))
        if block.kind == "code":
            blocks.append(replace(place, text=block.text, line=block.line, language=block.language))
        else:
            sentences += (
                replace(place, text=text, line=line, is_opening=block is opening) for line, text in _split(block)
            )
    return SkillText(facts, facts.document, tuple(sentences), tuple(blocks))


def _split(block: Block) -> Iterator[tuple[int, str]]:
    """A row of a table counts as one sentence."""
    line, position = block.line, 0
    for start, text in [(0, block.text)] if block.kind == "row" else sentences_as_written(block.text):
        line, position = line + block.text.count("\n", position, start), start
        yield line, text[:MAX_SENTENCE].replace("\n", " ")


def _lead_of(block: Block) -> str:
    leads = (block.lead, *block.parents) if block.kind in ("code", "item") else ()
    last = (text for lead in leads for _, text in list(sentences_as_written(lead[-MAX_SENTENCE:]))[-1:])
    return " ".join(text for text in last if block.kind == "code" or _LEADS_TO_A_LIST.search(text)).lower()


def _first_word(name: str) -> str:
    return "".join(_WORD.findall(name.lower())[:1])
