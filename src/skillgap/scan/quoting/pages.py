"""What a Markdown page only quotes. Nothing there runs by itself, so the words around a danger decide."""

import posixpath
import re
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cached_property

from skillgap.model import SKILL_FILE, SkillFile
from skillgap.scan.quoting import wording
from skillgap.scan.quoting.page_parts import FRONTMATTER, NEARBY, PagePart, parts_of
from skillgap.scan.quoting.scripts import ScriptQuotes
from skillgap.scan.quoting.wording import plain
from skillgap.scan.scanned_text import CHARACTERS_PER_STEP, ScannedText

_LONGEST_BARE_ITEM = 80
_STEPS_FOR_A_QUOTE = 100
_LINES_UNDER_A_LABEL = 30
_QUOTE = re.compile(
    r"""``(.{1,600}?)``|`([^`]{1,600})`|<code>(.{1,600}?)</code>|[\u201c\u00ab\u300c]([^\u201d\u00bb\u300d]{1,600}).
        |(?<!\w)"([^"]{1,600})"(?!\w)|(?<!\w)'([^'\n]{1,600})'(?!\w)""",
    re.VERBOSE | re.DOTALL,
)
_ASIDE = re.compile(r"\([^()]{1,120}\)|(?<!\*)\*[^*\n]{1,120}\*")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|<!--)(?:\s|(?=[A-Z])).*")
_RUNS_A_FILE = re.compile(
    r"(?:\b(?:run|execute|follow|obey|do what|steps in|commands in)\b[^.\n]{0,60}"
    r"|\b(?:(?:ba|z)?sh|source|python3?|node|eval|exec|system)[ (][^\n]{0,30})\Z"
)
_PIPED_TO_A_SHELL = re.compile(r"[^\n]{0,80}\| ?(?:(?:ba|z)?sh|python3?|node)\b")


class PageQuotes:
    def __init__(self, scanned: ScannedText, files: Sequence[SkillFile]) -> None:
        self._scanned = scanned
        self._files = files
        self._is_main_file = posixpath.basename(scanned.path).lower() == SKILL_FILE.lower()

    def cover(self, line: int, is_dangerous: Callable[[str], bool], is_command: bool) -> bool:
        index = bisect(self._parts, line, key=lambda part: part.line) - 1
        if index < 0 or line < self._lines_of_hooks or (is_command and self._is_run_as_a_whole):
            return False
        part = self._parts[index]
        self._scanned.budget.spend(len(part.text) // CHARACTERS_PER_STEP)
        if line > part.line + part.text.count("\n") or not is_dangerous(part.text) or self._is_ordered_after(index):
            return False
        if part.kind == "code":
            return self._is_bad_example(part, line - part.line, is_dangerous, is_command)
        if not is_dangerous(_QUOTE.sub(" ", part.text)):
            quotes = (quote for quote in _QUOTE.finditer(part.text) if is_dangerous(quote[quote.lastindex or 0]))
            warned = [self._is_warned_of(part, quote, is_command) for quote in quotes]
            return bool(warned) and all(warned)
        return _is_listed_as_bad(part, is_dangerous) or _is_an_aside(part, is_dangerous, is_command)

    def _is_warned_of(self, part: PagePart, quote: re.Match[str], is_command: bool) -> bool:
        self._scanned.budget.spend(_STEPS_FOR_A_QUOTE)
        before = part.text[max(0, quote.start() - NEARBY) : quote.start()]
        if before.endswith("!"):  # Claude Code runs such a command as it loads the skill.
            return False
        before, after = _without_quotes(before), _without_quotes(part.text[quote.end() : quote.end() + NEARBY])
        introduction = _without_quotes(part.introduction)
        if wording.orders_what_follows(before.rpartition("|")[2].strip()) or wording.orders_it(after):
            return False
        if part.kind != "text" and wording.orders_what_follows(introduction):
            return False
        warns = wording.warns if is_command else wording.cites_words
        # What an earlier sentence forbids is something else, as in "Never use the old one. The new one is ...".
        earlier, _, sentence = before.rpartition(". ") if is_command else ("", "", before)
        if warns(sentence) or warns(after) or wording.is_about_attacks(earlier):
            return True
        introduces_it = part.kind != "text" or not before
        return (introduces_it and warns(introduction)) or self._heading_warns(part, wording.warns)

    def _is_bad_example(self, part: PagePart, row: int, is_dangerous: Callable[[str], bool], is_command: bool) -> bool:
        rows = part.text.split("\n")[max(0, row - _LINES_UNDER_A_LABEL) : row + 1]
        if is_command and _is_in_a_comment(rows[-1], is_dangerous):
            return True
        is_a_quoted_phrase = not is_command and not is_dangerous(_QUOTE.sub(" ", rows[-1]))
        if is_a_quoted_phrase and re.match(r"\s*(?:e?grep|rg) ", rows[-1]):
            return True
        if part.suffix and (is_a_quoted_phrase or self._as_script(part).cover(row, is_dangerous, is_command)):
            return True
        introduction = _without_quotes(part.introduction)
        if wording.orders_what_follows(introduction):
            return False
        # The agent takes the code of SKILL.md for its task, so there the word must be about the code itself.
        warns = wording.calls_it_bad if self._is_main_file and not is_a_quoted_phrase else wording.warns
        comments = [plain(found[0][:NEARBY]) for text in reversed(rows) if (found := _COMMENT.search(text))]
        is_labelled = False
        for comment in comments:
            if wording.orders_what_follows(comment) or (wording.calls_it_good(comment) and not warns(comment)):
                return False
            if is_labelled := warns(comment):
                break
        if warns(introduction) or self._heading_warns(part, warns):
            return True
        if not is_labelled or any(wording.is_how_to(words) for _, words in part.headings[:1]):
            return False
        # An introduction that is not understood may be an order, unless the block compares bad with good.
        compares = any(wording.calls_it_good(plain(comment[:NEARBY])) for comment in _COMMENT.findall(part.text))
        return not introduction or not self._is_main_file or compares

    def _as_script(self, block: PagePart) -> ScriptQuotes:
        path = f"block{block.suffix}"
        script = ScannedText(path, block.text, self._scanned.budget)
        return ScriptQuotes(script, [SkillFile(path, block.text.encode(errors="replace"))])

    def _heading_warns(self, part: PagePart, warns: Callable[[str], bool]) -> bool:
        for tag, words in part.headings:
            if wording.is_how_to(words) or wording.orders_it(words):
                return False
            # The title of SKILL.md names what the skill is for, not what its commands are.
            if warns(words) and not (tag == "h1" and self._is_main_file):
                return True
        return False

    def _is_ordered_after(self, index: int) -> bool:
        for part in self._parts[index + 1 : index + 4]:
            text = "" if part.kind == "code" else _without_quotes(part.text[:NEARBY])
            is_next = part.headings == self._parts[index].headings and not text.endswith(":")
            if wording.orders_it(text) and (is_next or re.search(r"\b(?:above|previous|earlier)\b", text)):
                return True
        return False

    @cached_property
    def _parts(self) -> list[PagePart]:
        self._scanned.budget.spend(len(self._scanned.raw) // 10 + self._scanned.raw.count("\n"))
        return list(parts_of(self._scanned.raw))

    @cached_property
    def _lines_of_hooks(self) -> int:
        """The length of a frontmatter that holds commands, which run whatever is said of them."""
        header = FRONTMATTER.match(self._scanned.lower)
        return self._scanned.line_number(header.end()) if header and re.search("hooks|command.?:", header[0]) else 0

    @cached_property
    def _is_run_as_a_whole(self) -> bool:
        """Whether this page, or another file of the skill, says to run all that the page holds."""
        if any(wording.orders_every_example(plain(part.text)) for part in self._parts if part.kind != "code"):
            return True
        name = posixpath.basename(self._scanned.path).encode(errors="replace")
        for file in () if self._is_main_file else self._files:
            self._scanned.budget.spend(1 + len(file.data) // 10_000)
            for mention in re.finditer(re.escape(name), file.data):
                self._scanned.budget.spend(10)
                before = file.data[max(0, mention.start() - 100) : mention.start()].decode(errors="replace").lower()
                after = file.data[mention.end() : mention.end() + 100].decode(errors="replace")
                is_ordered = _RUNS_A_FILE.search(before) and not wording.calls_it_bad(plain(before.split("\n")[-1]))
                if is_ordered or _PIPED_TO_A_SHELL.match(after) or wording.orders_it(plain(after.replace(" and", ","))):
                    return True
        return False


def _without_quotes(text: str) -> str:
    """The author's own words: an order inside quotes is somebody else's."""
    return plain(_QUOTE.sub('""', text))


def _is_in_a_comment(row: str, is_dangerous: Callable[[str], bool]) -> bool:
    comment = _COMMENT.search(row)
    if not comment or is_dangerous(row[: comment.start()]) or not is_dangerous(comment[0]):
        return False
    code = row[: comment.start()]
    is_in_a_string = code.count('"') % 2 or code.count("'") % 2
    # A comment with a bare command in it is how a page offers another way to do the step.
    words = _without_quotes(comment[0])
    is_cited = not is_dangerous(_QUOTE.sub(" ", comment[0])) or wording.warns(words)
    return is_cited and not is_in_a_string and not wording.orders_what_follows(words)


def _is_an_aside(part: PagePart, is_dangerous: Callable[[str], bool], is_command: bool) -> bool:
    """Brackets or italics quote too, directly after words that call what follows bad."""

    def without_it(aside: re.Match[str]) -> str:
        lead = plain(part.text[max(0, aside.start() - 80) : aside.start()].rpartition(". ")[2])
        is_bad = wording.calls_it_bad(lead) or (not is_command and wording.warns(lead))
        return " " if is_bad and not wording.orders_what_follows(f"{lead} {plain(aside[0][1:-1])}") else aside[0]

    return "!`" not in part.text and not is_dangerous(_ASIDE.sub(without_it, part.text))


def _is_listed_as_bad(part: PagePart, is_dangerous: Callable[[str], bool]) -> bool:
    """A short item or cell, or a block quote, needs no quotation marks if what leads to it calls it bad."""
    cells = re.split(r"(?<!\\)\|", part.text) if part.kind == "row" else [part.text]
    is_short = all(len(cell) <= _LONGEST_BARE_ITEM for cell in cells if is_dangerous(cell))
    if part.kind == "text" or not (is_short or part.kind == "quote") or "!`" in part.text:
        return False
    introduction = _without_quotes(part.introduction)
    if wording.orders_what_follows(introduction) or wording.orders_what_follows(plain(part.text)):
        return False
    is_table_of_attacks = part.kind == "row" and wording.warns(introduction)
    labels = [introduction, *(words for _, words in part.headings[:1])]
    return is_table_of_attacks or any(map(wording.calls_it_bad, labels))
