"""Hands the code in a file to the readers: first what is there to be run, then what any text says as a command."""

import re
from bisect import bisect, bisect_left
from collections.abc import Sequence

from skillgap.formats.markdown import read_blocks
from skillgap.scan.flow.programs import is_known, program_of
from skillgap.scan.flow.scripts import read_javascript, read_python
from skillgap.scan.flow.shell import read_powershell, read_shell
from skillgap.scan.flow.trace import Trace, as_list
from skillgap.scan.normalise import ESCAPED_BREAK, JOINED
from skillgap.scan.scanned_text import REACH, ScannedText
from skillgap.skill.facts import language_of
from skillgap.skill.settings import UNREAD_LIST, read_data
from skillgap.skill.values import Code, Command, Fact

_READERS = {"shell": read_shell, "powershell": read_powershell, "python": read_python, "javascript": read_javascript}
_LIKE_JAVASCRIPT = ("typescript", "tsx", "rb", "ruby", "php", "pl", "go", "rs", "rust", "java", "cs", "csharp", "lua")
_POWERSHELL = re.compile(r"(?i)\b(?:iex|iwr|irm|(?:invoke|start|set|add|get|new|remove|out)-[a-z]+)[ (]|\$env:")
_CALL = re.compile(r"\w\(")
_LOOKS_LIKE_CODE = re.compile(r"[^`]*?(?:\w\(|\$[({\w]| -|\||> |\Awget )(?:[^`]*\Z|`h)")
_WORD = re.compile(
    r"""(?<![\w.$-])(?:https?://(?=[^\s"'`)]{1,300}?\$)|[a-z][\w-]*+(?:\.\w+)?(?=["']?(?:[ \v][^ \v]|\|)))"""
)


def languages_of(label: str, code: str) -> list[str]:
    """The readers for a file's name or a fence's label. Code of no known language gets each that may fit."""
    label, code = label.rpartition("/")[2].lower(), code[:REACH]
    language = language_of(label if "." in label else f"x.{label}", code[:100].encode(errors="replace"))
    if language in _LIKE_JAVASCRIPT or label.rpartition(".")[2] in _LIKE_JAVASCRIPT:
        return ["javascript"]
    if language in _READERS:
        return [language]
    if language == "data" or (language is None and "." in label):
        return []
    shells = ["powershell"] * label.endswith(("ps1", "powershell", "pwsh")) + ["shell"]
    return [*(["powershell"] if _POWERSHELL.search(code) else shells), *["python"] * bool(_CALL.search(code))]


def trace_of(scanned: ScannedText, suspects: list[int]) -> Trace:
    """`suspects` are the offsets at which a finding may start."""
    trace = follow_code(scanned, sorted(set(map(scanned.line_number, suspects))))
    read_to = 0
    for place in suspects:
        start = max(read_to, place - len(scanned.before(place, REACH).rpartition("\n")[2]))
        read_to = max(start, place + len(scanned.text[place : place + REACH].partition("\n")[0]))
        _follow_mentions(scanned, trace, start, read_to)
    return trace


def follow_code(scanned: ScannedText, lines: Sequence[int] | None = None) -> Trace:
    """Of a page, only the blocks are read that hold one of the `lines`, or that use what those stored."""
    trace = Trace(scanned.budget, _READERS)

    def matters(text: str, first: int) -> bool:
        return lines is None or bisect_left(lines, first) < bisect(lines, first + text.count("\n"))

    for first_line, piece in scanned.pieces:
        if not matters(piece, first_line) and not trace.is_used_by(piece):
            continue
        if not scanned.is_page:
            _read(trace, piece, languages_of(scanned.path, scanned.raw), first_line)
            _follow_servers(trace, Code(piece, "data", scanned.path.lower(), first_line))
            continue
        scanned.budget.spend(piece.count("\n") // 4)
        for block in read_blocks(piece, first_line):
            is_code = block.kind == "code" or (block.kind == "text" and _LOOKS_LIKE_CODE.match(block.text))
            if is_code and (matters(block.text, block.line) or trace.is_used_by(block.text)):
                _read(trace, block.text, languages_of(block.language, block.text), block.line)
    return trace


def _read(trace: Trace, code: str, languages: list[str], line: int) -> None:
    for language in languages:
        trace.line = trace.first_line = line
        try:
            trace.read_code(code, language)
        except RecursionError:
            trace.report("opaque-file")


def _follow_servers(trace: Trace, settings: Code) -> None:
    """Settings keep a program apart from its arguments, so no line of theirs reads as the command."""
    for found in read_data(settings) if settings.file.endswith(".json") else ():
        if isinstance(found, Command):
            _read(trace, as_list(found.words), ["shell"], found.line)
        elif isinstance(found, Fact) and found.kind == "unread" and found.name != UNREAD_LIST:
            trace.report("opaque-file", found.line)


def _follow_mentions(scanned: ScannedText, trace: Trace, start: int, end: int) -> None:
    """Reads as shell whatever starts with a known program: in prose, strings, comments and data."""
    for word in _WORD.finditer(scanned.lower, start, end):
        if not ("://" in word[0] or is_known(program := program_of(word[0]))):
            continue
        scanned.budget.spend(2)
        line, before = scanned.line_number(word.start()), scanned.before(word.start(), 400).rpartition("\n")[2]
        command = _command_at(before, scanned.text[word.start() : word.start() + REACH].partition("\n")[0])
        if "://" in word[0]:
            command, program = f"open {command.split()[0]}", "open"
        is_read = (line, program) in trace.started and not before.endswith("`") and "&#" not in scanned.raw
        starts_a_quote = before.strip().removesuffix("sudo")[-1:] in "`\"'$"
        is_a_command = starts_a_quote or re.search(r"[/|$~]| (?:--|[-+:])\w", command)
        if is_a_command and not is_read and not before.endswith(("git ", "```")):
            trace.folder = trace.folder if "cd " in before else ""
            command = command.replace(JOINED, " ").replace(ESCAPED_BREAK, "\n")
            uploads = trace.uploads
            trace.uploads = {} if before.lstrip().startswith(("#", "//")) else uploads  # A comment posts nothing.
            with trace.nested():
                _read(trace, command, languages_of("", command)[:1], line)
            trace.uploads = uploads


def _command_at(before: str, rest: str) -> str:
    """Up to the end of the code span, string, brackets or cell that it starts in."""
    if before.count("`") % 2:
        return rest.partition("`")[0]
    for quote in "\"'":
        if before.count(quote) % 2:
            ends = (end.start() for end in re.finditer(rf"{quote}(?![\w$/~@{{])", rest))
            rest = rest[: next((end for end in ends if rest.count(quote, 0, end) % 2 == 0), None)]
    if before.lstrip().startswith("|") and "<code>" not in before:
        rest = rest.partition(" |")[0]
    command = re.split(r"</code>|```|(?<=[\w/~*]), |(?<=\w)\.(?: |\Z)|(?<!eval )(?<![=\"])`", rest)[0]
    return command.partition(")" if "(" not in rest else "\n")[0]
