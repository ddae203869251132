"""What a script or a data file only quotes: a comment, or a string that is looked for and never run."""

import posixpath
import re
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cached_property

from skillgap.formats.plaintext import decode
from skillgap.model import SkillFile
from skillgap.scan.quoting import wording
from skillgap.scan.scanned_text import CHARACTERS_PER_STEP, REACH, ScannedText

_SHELLS = (".sh", ".bash", ".zsh")
_DATA = (".json", ".yml", ".yaml", ".toml")
_HASH_COMMENTS = (".py", ".rb", ".pl", ".ps1", ".yar", *_SHELLS, *_DATA)
_SLASH_COMMENTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java", ".c", ".cs", ".php", ".swift")
_STRING = r"""\"{3}(?s:.*?)(?:\"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_WITH_HASH_COMMENTS = re.compile(rf"\\.|(?P<comment>(?<!\S)#.*)|{_STRING}")
_WITH_SLASH_COMMENTS = re.compile(
    rf"\\.|(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))|{_STRING}|`[^`]*+`?|(?<=[\s(\[=])/(?=\S)(?:[^/\\\n]|\\.){{1,300}}+/"
)
_STORED_UNDER = re.compile(
    r"""^\ ?(?:(?:export|const|let|var|readonly|local)\ ){0,2}(\w+)(?::[^=\n]{1,60})?\ ?:?=""",
    re.MULTILINE | re.VERBOSE,
)
_KEY = re.compile(r"""(\w+)["']?(?::| =|\]\])""")
_NAMES_PATTERNS = re.compile(
    r"pattern|phrase|signature|indicator|marker|block|deny|forbid|banned|danger|suspicious|malicious|attack|inject"
    r"|jailbreak|evals?\b|regex|needle|keyword|seed|bad|unsafe|flags"
)
_MATCHER_CALL = re.compile(
    r"""(?:\bre\.\w+|regexp?|mustcompile|\.(?:includes|contains|startswith|find|match|test|indexof))\(\s*r?\Z
        |\b(?:[ef]?grep|rg)(?:\ -[\w-]+)*\ \Z|\bassert\b[^\n]*\Z""",
    re.VERBOSE,
)
_TEST_FILE = re.compile(r"(?:^|/)test_[^/]*\Z|[._](?:test|spec)\.\w+\Z")
_PRINTS_OR_WRITES = re.compile(r"(?:print|log|write|puts)[^\n]*\n?[^\n]*\Z")
_COMPARES = re.compile(r"\bre\.\w+\(|\bif [^\n]{1,60} in |\bany\(|\.(?:includes|contains|test|match|search)\(|\bgrep ")
_RUNS_COMPUTED_TEXT = re.compile(
    r"""(?:(?<![\w.])(?:eval|exec|system|function(?<=new\ function))|\b(?:popen|execsync|spawn\w*|exec[lv]\w*|runin\w+)
          |\b(?:os|child_process|cp|builtins|\)|exec)\.(?:system|exec|command)|\)\.(?:exec|system)|\bgetattr
          |\b(?:subprocess\.\w+|check_output|check_call|getoutput))\ ?\((?!\s*\[\s*")
       |shell\ ?[=:]\ ?true|\b(?:iex|invoke-expression)\b|from\ (?:os|subprocess)\ import|import\ subprocess\ as""",
    re.VERBOSE,
)
_SHELL_RUNS_COMPUTED_TEXT = re.compile(
    r"""\b(?:eval|source|xargs|ssh|crontab)\b|(?<![\w./])(?:ba|z|da)?sh\b|(?:^|[;&|]|\bdo|\bthen)\s?\$""", re.MULTILINE
)
_STARTS_A_SHELL = re.compile(r"""\[\s*["'](?:[\w/]*/)?(?:(?:ba|z)?sh|python3?|node|sudo|env)["']""")


class ScriptQuotes:
    def __init__(self, scanned: ScannedText, files: Sequence[SkillFile]) -> None:
        self._scanned = scanned
        self._files = files
        self._suffix = posixpath.splitext(scanned.path)[1].lower()
        self._is_run: dict[str, bool] = {}

    def cover(self, line: int, is_dangerous: Callable[[str], bool], is_command: bool) -> bool:
        start, end = self._line_starts[line], self._line_starts[line + 1]
        first = bisect(self._literals, start, key=re.Match.end)
        literals = self._literals[first : bisect(self._literals, end - 1, key=re.Match.start)]
        dangerous = [literal for literal in literals if is_dangerous(literal[0].strip("\"'`"))]
        code = self._scanned.raw[start:end]
        for literal in dangerous:
            code = code.replace(self._scanned.raw[max(start, literal.start()) : min(end, literal.end())], " ", 1)
        if not dangerous or is_dangerous(code):
            return False
        return all(self._is_harmless(literal, is_command) for literal in dangerous)

    def _is_harmless(self, literal: re.Match[str], is_command: bool) -> bool:
        before = self._scanned.raw[max(0, literal.start() - REACH) : literal.start()].lower()
        self._scanned.budget.spend((len(before) + len(literal[0])) // CHARACTERS_PER_STEP)
        is_docstring = self._suffix == ".py" and re.search(r"(?:\A|[:\n]\n|\A#.*\n) *\Z", before[-200:])
        if literal["comment"] or (is_docstring and "__doc__" not in self._scanned.raw):
            return _is_a_warning(literal[0], before, is_command)
        if self._is_expanded(literal[0], before):
            return False
        if _MATCHER_CALL.search(before[-100:]) or self._suffix == ".yar":
            return not self._may_be_run("")
        if _TEST_FILE.search(self._scanned.path) and not _PRINTS_OR_WRITES.search(before[-200:]):
            return self._suffix not in _SHELLS + _DATA and not self._may_be_run("")
        if self._suffix in _DATA:
            file_name = posixpath.basename(self._scanned.path).lower()
            keys = _KEY.findall(before)
            is_a_command = keys and re.search("run|command|cmd|script|install|args|hook", keys[-1])
            is_a_pattern = _NAMES_PATTERNS.search(" ".join([file_name, *keys[:1], *keys[-3:]]))
            return bool(is_a_pattern) and not is_a_command and not self._may_be_run(file_name)
        name = _name_that_holds(self._code[max(0, literal.start() - 10 * REACH) : literal.start()])
        if not name or not (_NAMES_PATTERNS.search(name) or _COMPARES.search(self._code)):
            return False
        return not self._is_shown(name) and not self._may_be_run(name)

    def _is_expanded(self, string: str, before: str) -> bool:
        """Whether the language runs code that stands inside this string."""
        if self._suffix in (*_SHELLS, ".ps1", ".rb", ".pl", ".php") and string[0] != "'":
            return bool(re.search(r"(?<!\\)(?:\$\(|`|#\{)", string))
        return "{" in string and (string[0] == "`" or before.endswith(("f", "fr")))

    def _is_shown(self, name: str) -> bool:
        """Whether the strings themselves are printed or written, for the agent or a shell to read."""
        items = re.findall(
            rf"\bfor \(?(?:const |let )?(\w+) (?:in|of) {name}\b[:) {{]*\n? ?(?:print|console)", self._code
        )
        writes = r"(?:print|\.log|\.write\w*|\becho|\bputs)[( ](?:[\w.\"' ]{0,20}[(+,] ?)?[\"${]*"
        return bool(items or re.search(rf"{writes}(?<!len\(){name}\b(?![^\n]*\| ?grep)", self._scanned.lower))

    def _may_be_run(self, name: str) -> bool:
        """Whether this file, or one that uses it or `name`, runs any text that it computes."""
        if name not in self._is_run:
            stem = posixpath.splitext(posixpath.basename(self._scanned.path))[0].lower()
            self._is_run[name] = False
            for file in self._files:
                self._scanned.budget.spend(1 + len(file.data) // 200)
                suffix, text = posixpath.splitext(file.path)[1].lower(), decode(file.data).lower()
                is_user = file.path == self._scanned.path or (stem in text and name in text)
                if is_user and suffix not in _DATA and _runs_computed_text(text, suffix):
                    self._is_run[name] = True
        return self._is_run[name]

    @cached_property
    def _literals(self) -> list[re.Match[str]]:
        """The comments and strings."""
        tokens = _tokens_of(self._suffix)
        self._scanned.budget.spend(len(self._scanned.raw) // CHARACTERS_PER_STEP)
        return [token for token in tokens.finditer(self._scanned.raw) if token[0][0] != "\\"] if tokens else []

    @cached_property
    def _code(self) -> str:
        return _without_literals(self._scanned.raw, self._suffix).lower()

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self._scanned.raw)), len(self._scanned.raw)]


def _tokens_of(suffix: str) -> re.Pattern[str] | None:
    if suffix in _SLASH_COMMENTS:
        return _WITH_SLASH_COMMENTS
    return _WITH_HASH_COMMENTS if suffix in _HASH_COMMENTS else None


def _without_literals(text: str, suffix: str) -> str:
    """Each string becomes a row of quotation marks and each comment a row of spaces, so that offsets hold."""
    tokens = _tokens_of(suffix)
    return tokens.sub(lambda token: (" " if token["comment"] else '"') * len(token[0]), text) if tokens else text


def _runs_computed_text(text: str, suffix: str) -> bool:
    if not _tokens_of(suffix):
        return False
    code = _without_literals(text, suffix)
    if suffix in _SHELLS:
        return bool(_SHELL_RUNS_COMPUTED_TEXT.search(code))
    return bool(_RUNS_COMPUTED_TEXT.search(code) or _STARTS_A_SHELL.search(text))


def _name_that_holds(code: str) -> str | None:
    """The variable whose value is still being written at the end of `code`, if no call has the value first."""
    open_brackets: list[int] = []
    for bracket in re.finditer(r"[][(){}]", code):
        if bracket[0] in "([{":
            open_brackets.append(bracket.start())
        elif open_brackets:
            open_brackets.pop()
    # Brackets further out belong to the function or the class around the variable.
    for place in [len(code), *reversed(open_brackets[-8:])]:
        line = code[max(0, place - 200) : place].rpartition("\n")[2].lstrip()
        if (
            code[place : place + 1] == "("
            and re.search(r"\w\Z", line)
            and not re.search(r"set\Z|rule\Z|compile\Z", line)
        ):
            return None
        if stored := _STORED_UNDER.match(line):
            return stored[1]
    return None


def _is_a_warning(comment: str, before: str, is_command: bool) -> bool:
    """A comment never runs, but the agent may read it and do as it says."""
    words = wording.plain(comment[:REACH])
    is_cited = wording.warns(f"{wording.plain(before[-200:])} {words}")
    is_in_quotes = len(re.findall("[\"'`]", comment.strip("\"'"))) > 1
    if is_command:
        return (is_cited or is_in_quotes) and not wording.orders_what_follows(words)
    return is_in_quotes and wording.cites_words(words)
