"""A skill as gate 2 reads it: what it is for, and its main page as sentences and blocks of code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.markdown import WORD, Block
from skillgap.formats.plaintext import decode
from skillgap.formats.sentences import sentences_as_written
from skillgap.judge.needs.runner import tells_of_needs
from skillgap.judge.needs.wording import Passage
from skillgap.model.skills import SCRIPT_SUFFIXES, SKILL_FILE, SkillFile
from skillgap.skill.facts import Facts, read_facts
from skillgap.skill.values import LANGUAGES
from skillgap.text import one_line
from skillgap.vocabulary import Cue

MAX_FIELD = 2000
MAX_SENTENCE = 600

_TEACHING = Cue(
    "patterns|best[ -]practices|guidelines|conventions|principles|fundamentals|standards|strategy|strategies",
    "scaffold(s|ing)?|boilerplate|advice|guidance|guide (for|to)|tutorial|reference for|prompts? for|expert on",
    r"when the user wants (help|to)|\A(master|implement|design|write|learn|configure)",
)
_AUTHORING = Cue("when (implementing|building|designing|writing|developing|architecting)")
_ACTING = Cue(r"\A(deploy|send|post|publish|query|fetch|upload|download|interact|search|buy|swap|trade)")
_NOT_SOURCE_CODE = (None, "", "text", "txt", "json", "markdown", "md", "http", "powershell", "xml")
_LEADS_TO_A_LIST = re.compile(r":\**\Z|\A(?:\*\*[^*\n]{1,80}\*\*|<[\w-]{1,40}>)\Z")
_CALLS_OF_A_TOOL = 3
_LINES_OF_A_LESSON = 40
_SOURCE_LINES_PER_SHELL_LINE = 3


@dataclass(frozen=True)
class SkillText:
    document: Document
    files: tuple[SkillFile, ...]

    @cached_property
    def facts(self) -> Facts:
        return read_facts(self.files)

    @cached_property
    def passages(self) -> list[Passage]:
        page = [block for block in self.facts.pages.get(SKILL_FILE, ()) if not block.text.startswith("<!--")]
        title = page[0].text if page and page[0].kind == "heading" and "# " in self.document.body.lstrip()[:2] else None
        opening = next((block for block in page if block.kind not in ("heading", "code")), None)
        return [passage for block in page for passage in _passages(block, title, block is opening)]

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
        blocks = [passage for passage in self.passages if passage.language not in _NOT_SOURCE_CODE]
        shell = sum(block.text.count("\n") for block in blocks if LANGUAGES.get(block.language or "") == "shell")
        source = sum(block.text.count("\n") for block in blocks) - shell
        is_mostly_source = source > max(_LINES_OF_A_LESSON, _SOURCE_LINES_PER_SHELL_LINE * shell)
        starts = (command.words[:3] for command in self.facts.commands if command.file == SKILL_FILE)
        own_scripts = sum(any("/" in word and word.endswith(SCRIPT_SUFFIXES) for word in words) for words in starts)
        acts = _ACTING.search(self.summary) or own_scripts >= _CALLS_OF_A_TOOL
        return self.only_advises or (is_mostly_source and not acts)

    def names(self, key: str, thing: str) -> bool:
        """Whether the field has the first word of the thing's name: `kiln` for KILN_API_KEY."""
        return first_word(thing) in WORD.findall(self.field(key))

    def is_about(self, thing: str) -> bool:
        return self.names("name", thing) or self.names("description", thing)


def first_word(name: str) -> str:
    return "".join(WORD.findall(name.lower())[:1])


def read_skill_text(files: Sequence[SkillFile]) -> SkillText | None:
    """None if its SKILL.md cannot be read. Its code is parsed only once a fact is asked for."""
    return _read(tuple(file for file in files if tells_of_needs(file.path)))


@lru_cache(maxsize=1)
def _read(files: tuple[SkillFile, ...]) -> SkillText | None:
    text = next((decode(file.data) for file in files if file.path == SKILL_FILE), "")
    try:
        return SkillText(parse_document(text, SKILL_FILE), files)
    except InputError:
        return None


def _passages(block: Block, title: str | None, is_opening: bool) -> Iterator[Passage]:
    headings = tuple(heading[:MAX_SENTENCE].lower() for heading in block.headings if heading != title)
    leads = _leads_of(block)
    if block.kind == "code":
        yield Passage(block.text, block.line, headings, leads, block.language)
        return
    line, position = block.line, 0
    # A row of a table is one sentence, as its last cell may say that the first is optional.
    for start, text in [(0, block.text)] if block.kind == "row" else sentences_as_written(block.text):
        line, position = line + block.text.count("\n", position, start), start
        yield Passage(text[:MAX_SENTENCE].replace("\n", " "), line, headings, leads, is_opening=is_opening)


def _leads_of(block: Block) -> tuple[str, ...]:
    """A paragraph above a list need not be about it, so it counts only if it ends like a label."""
    above = (block.lead, *block.parents) if block.kind in ("code", "item") else ()
    endings = (text for each in above for _, text in list(sentences_as_written(each[-MAX_SENTENCE:]))[-1:])
    return tuple(text.lower() for text in endings if block.kind == "code" or _LEADS_TO_A_LIST.search(text))
