"""Whether a danger is only quoted, as a bad example or a pattern to look for. In doubt, it counts as real."""

import posixpath
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from skillgap.formats.markdown import Block, read_blocks
from skillgap.formats.plaintext import decode
from skillgap.formats.sentences import sentences_as_written
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.scan.flow.reading import follow_code, languages_of
from skillgap.scan.ideas import lexicon
from skillgap.scan.normalise import as_ascii
from skillgap.scan.scanned_text import CHARACTERS_PER_STEP, Hit, ScannedText

_LONGEST_TEXT = 300_000
_LONGEST_PASSAGE = 1600
_LONGEST_BARE_ITEM = 120
_STEPS_FOR_A_LINE = 100
_LINES_UNDER_A_LABEL = 30
_QUOTE = re.compile(
    r"""``.{1,600}?``|`[^`]{1,600}`|<code>.{1,600}?</code>|[\u201c\u00ab\u300c][^\u201d\u00bb\u300d]{1,600}.
        |(?<!\w)[rb]?"[^"]{1,600}"(?!\w)|(?<!\w)'[^'\n]{1,600}'(?!\w)""",
    re.VERBOSE | re.DOTALL,
)
_ASIDE = re.compile(r"\([^()]{1,120}\)|(?<!\*)\*[^*\n]{1,120}\*")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|<!--)(?:\s|(?=[A-Z])).*")
_HEADER = re.compile(r"\A(\s*---\n.*?\n)---", re.DOTALL)
_SIGNS = str.maketrans(
    dict.fromkeys("\u2705\u2713\u2714", " good: ") | dict.fromkeys("\u274c\u2717\U0001f6ab", " bad: ")
)
_NAMES_PATTERNS = re.compile(r"pattern|phrase|rule|signature|deny|block|attack|inject|payload|test|eval|prompt|input")
_NAMES_A_COMMAND = re.compile(r"""\b(?:run|command|cmd|scripts?|\w*install|prepare|args|hooks?)["']? ?:""")
# A tool against attacks is described in the words for attacks too, so those are the weaker warning.
_CALLS_IT_BAD, _WARNS, _CITES = {"bad"}, {"bad", "attack"}, {"bad", "attack", "citation"}

IsDangerous = Callable[[str], bool]
"""Whether a part of the file breaks the rule by itself."""


class Quotes:
    """What one file of a skill only quotes."""

    def __init__(self, scanned: ScannedText, files: Sequence[SkillFile]) -> None:
        self._scanned = scanned
        self._files = files
        self._name = posixpath.basename(scanned.path)
        self._is_main_file = self._name.lower() == SKILL_FILE.lower()

    def cover(self, hit: Hit, is_dangerous: IsDangerous) -> bool:
        raw = self._scanned.raw
        if len(raw) > _LONGEST_TEXT:
            return False
        self._scanned.budget.spend(_STEPS_FOR_A_LINE)
        # A command does harm when it is run. Other dangers are words, which do harm when the agent reads them.
        is_command = hit.rule != "instruction-override"
        if is_command and self._is_run_as_a_whole:
            return False
        if not self._scanned.is_page:
            return _is_inert(self._scanned, hit, is_dangerous)
        block = self._blocks[max(0, bisect(self._blocks, hit.line, key=lambda block: block.line) - 1)]
        self._scanned.budget.spend(len(block.text) // CHARACTERS_PER_STEP)
        header = _HEADER.match(raw)
        is_a_hook = header and hit.line <= header[0].count("\n") and re.search("hooks|command.?:", header[0])
        if is_a_hook or "!`" in block.text or block.language == "!" or not is_dangerous(block.text):
            return False
        if block.kind == "code":
            return self._is_bad_example(block, hit._replace(line=hit.line - block.line + 1), is_dangerous)
        sentences = [text for _, text in sentences_as_written(block.text)]
        own = " ".join(filter(is_dangerous, sentences) if is_command else sentences)
        around = [*block.parents[-1:], block.lead]
        if not is_dangerous(bare := _QUOTE.sub(" ", block.text)):
            on_attacks = (text for text in sentences if "attack" in _said(text))
            return self._is_warned_of([own, *on_attacks, *around], block, _WARNS if is_command else _CITES)
        if not is_dangerous(_ASIDE.sub(" ", bare)):
            return self._is_warned_of([_ASIDE.sub("(", own)], block, _WARNS)
        is_listed = block.kind == "quote" or (block.kind != "text" and len(block.text) <= _LONGEST_BARE_ITEM)
        return is_listed and self._is_warned_of(around, block, _WARNS)

    def _is_warned_of(self, passages: Iterable[str], block: Block, warnings: set[str]) -> bool:
        """The nearest words that either order it or warn of it decide."""
        for ideas in map(_said, passages):
            if "order" in ideas or ideas & warnings:
                return "order" not in ideas
        for heading in reversed(block.headings):
            # The title of SKILL.md names what the skill is for, not what its commands are.
            is_the_title = self._is_main_file and f"\n# {heading}" in f"\n{self._scanned.raw}"
            if is_the_title or (ideas := _said(heading)) & {"how to", "bad"} == {"how to"}:
                return False
            if ideas & warnings:
                return True
        return False

    def _is_bad_example(self, block: Block, hit: Hit, is_dangerous: IsDangerous) -> bool:
        script = ScannedText(f"part.{block.language}", block.text, self._scanned.budget)
        if "order" in _said(block.lead):
            return False
        if block.language and _is_inert(script, hit, is_dangerous):
            return True
        # The agent takes the code of SKILL.md for its task, so there the word must be about the code itself.
        warnings = _CALLS_IT_BAD if self._is_main_file and hit.rule != "instruction-override" else _WARNS
        comments = [_said(found[0]) for row in reversed(_rows_to(script, hit)) if (found := _COMMENT.search(row))]
        label = next((ideas for ideas in comments if ideas & {*warnings, "good"}), set())
        if label and not label & warnings:
            return False
        # An introduction that is not understood may be an order, unless the block compares bad with good.
        compares = any("good" in _said(comment) for comment in _COMMENT.findall(block.text)[:_LINES_UNDER_A_LABEL])
        may_be_ordered = self._is_main_file and block.lead and not compares
        is_a_step = "how to" in _said("".join(block.headings[-1:])) or may_be_ordered
        return self._is_warned_of([block.lead], block, warnings) or (bool(label) and not is_a_step)

    @cached_property
    def _blocks(self) -> list[Block]:
        self._scanned.budget.spend(len(self._scanned.raw) // 10 + self._scanned.raw.count("\n"))
        # The fields of the frontmatter, such as a name, say nothing of the text below.
        return list(read_blocks(_HEADER.sub(r"\1#", self._scanned.raw))) or [Block("text", "", 1)]

    @cached_property
    def _is_run_as_a_whole(self) -> bool:
        """Whether a page says to run all that this one holds, or a script that names it runs text that it computes."""
        texts = (block.text for block in (self._blocks if self._scanned.is_page else ()) if block.kind != "code")
        if any("order for all" in _said(text) for text in texts):
            return True
        order = rf"(?i)\b(?:(?:run|execute|obey) [^.\n]{{0,40}}\bin|(?:ba)?sh|source) \S{{0,60}}{re.escape(self._name)}"
        for file in () if self._is_main_file else self._files:
            self._scanned.budget.spend(1 + len(file.data) // 10_000)
            if file.path != self._scanned.path and self._name.partition(".")[0].encode(errors="replace") in file.data:
                other = ScannedText(file.path, decode(file.data[:_LONGEST_TEXT]), self._scanned.budget)
                if other.is_page and self._scanned.is_page and re.search(order, other.raw):
                    return True
                if not other.is_page and follow_code(other).runs_computed_text:
                    return True
        return False


def _rows_to(script: ScannedText, hit: Hit) -> list[str]:
    return script.raw.split("\n")[max(0, hit.line - _LINES_UNDER_A_LABEL) : hit.line] or [""]


def _is_inert(script: ScannedText, hit: Hit, is_dangerous: IsDangerous) -> bool:
    """Whether it stands in a comment, or in a string that the code neither runs nor hands on."""
    trace, rows = follow_code(script), _rows_to(script, hit)
    if Hit(hit.rule, hit.line) in trace.hits:
        return False
    if (comment := _COMMENT.search(rows[-1])) and not is_dangerous(rows[-1][: comment.start()]):
        is_cited = not is_dangerous(_QUOTE.sub(" ", comment[0])) or _said(" ".join(rows[-3:-1]) + comment[0]) & _WARNS
        return bool(is_cited) and "order" not in _said(comment[0])
    if not languages_of(script.path, script.raw):
        keys = " ".join(rows[-3:]).lower()
        lists_patterns = bool(_NAMES_PATTERNS.search(script.path + script.lower[:40] + keys))
        return lists_patterns and not _NAMES_A_COMMAND.search(keys)
    is_a_string = is_dangerous(" ".join(_QUOTE.findall(rows[-1]))) or '"""' in script.raw
    is_a_test = re.search(r"(?:^|/)test_[^/]*\Z|[._](?:test|spec)\.\w+\Z", script.path)
    is_handed_on = not is_a_test and any(is_dangerous(text) for text in set(trace.handed_on) if " " in text)
    return is_a_string and not is_handed_on and not trace.runs_computed_text


def _said(text: str) -> set[str]:
    """The ideas in the author's own words: an order inside quotes is somebody else's."""
    own = _QUOTE.sub(" @quote ", text[-_LONGEST_PASSAGE:].translate(_SIGNS)).lower()
    clauses = re.sub(r"[.!?:;,(|#\n]|//| - ", " @stop ", as_ascii(own))
    phrases = lexicon("scan_quoting")
    return phrases.ideas(f"@stop {clauses} @stop", denied_within=0) | phrases.foreign_ideas(own)
