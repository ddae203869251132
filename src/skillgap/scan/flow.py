"""Follows a value from where it appears to where it is used, through a few variables, files and functions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from skillgap.scan.scanned_text import CHARACTERS_PER_STEP, REACH, ScannedText

_MOST_HOPS = 6
_MOST_LINES = 25
_STEPS_FOR_A_STATEMENT = 6
_RUNS_ON = re.compile(r"""(?<=[(\[{,+])\n|(?<=[(\[{,+] )\n|\n ?(?:[)\]}]|\.\w|--?[a-z]|["']?https?://)""")
_OPEN_HEREDOC = re.compile(r"""<<-? ?["']?(\w+)\b(?!.*\n ?\1\b)""", re.DOTALL)
_ASSIGNED = re.compile(
    r"""(?:^|[;\n\f]|&&)\ ?(?:(?:const|let|var|my|local|export|readonly)\ )?\$?(?:(?:self|this)\.)?
        (\w+)(?:,\ ?\w+|\[[^\]\n]{0,40}\]|:\ ?[\w\[\], ]{1,30})?\ ?[:+.]?=(?![=>])""",
    re.VERBOSE,
)
_STORED = re.compile(r"""\) as (\w+):|(?:(?<![2=>-])>>?|\| ?tee(?: -a)?) ?["']?(?!/dev/)([\w$~./{}-]{3,})""")
_ARCHIVED = re.compile(
    r"""\b(?:(?:tar|zip) -?[a-z]+|bundle create|archive [^\n]{0,40}?(?:-o|--output))[ =]["']?([\w$~./-]{3,})"""
)
_LOOPED_OVER = re.compile(r"\bfor \(?(?:const |let |var )?[\[(]?(\w+)(?:, ?(\w+))?[\])]? (?:in|of|:= range) [^\n;]*\Z")
_COLLECTED = re.compile(r"(\w+)\.(?:append|push|add|extend|update|set|write|set_content|attach)\([^\n;]*\Z")
_RETURNED = re.compile(r"(?:^|[;{:] ?| )return ([^;]*)\Z")
_DEFINITION = re.compile(
    r"\b(?:def|function|func|fn) (\w+) ?\(([^)]{0,200})\)|\b(\w+) = (?:async )?\(([^)]{0,200})\) ?=>"
)
_DEFINING_WORDS = frozenset(("def", "function", "func", "fn", "const"))
_OPEN_SHELL_FUNCTION = re.compile(r"(\w+) ?\(\) ?\{[^}]*\Z")
_OPEN_CALL = re.compile(r"(?<![\w.])(?<!def )(?<!function )(\w+)\((?=([^;]*)\Z)")
_CALL = re.compile(r"\w+(?=\()|(?<=\$\()\w+")
_KEEPS_THE_VALUE = re.compile(
    r"get|getenv|var|fetch|str|string|bytes|dict|list|dumps?|stringify|marshal|format|sprintf|join|from|entries|btoa"
    r"|\w*(?:encode|decode|compress)\w*|quote|open|path|expanduser|home|homedir|read\w*|compile|require|__import__"
    r"|request|urlopen|urlsearchparams|echo|printf|cat|base64|tar|jq|printenv"
    r"|items|keys|values|copy|sorted|map|filter|fromentries|repr|hexlify|r?glob|resolve|expand_path|to_?json|grep|find"
    r"|check_output|getoutput|execsync|cwd|getcwd|dirname"
)


@dataclass(frozen=True)
class Statement:
    """A statement, cut where the value stands in it."""

    offset: int
    before: str
    after: str
    named: bool = False
    """The value stands here as a variable or file that it was stored in."""
    in_function: bool = False
    """The value came here as an argument, so other callers may give the statement other values."""


def statement_at(scanned: ScannedText, offset: int, named: bool = False, in_function: bool = False) -> Statement:
    """The line around `offset`, with the lines that open brackets, commas or a here-document tie to it."""
    text = scanned.lower
    floor, ceiling = max(0, offset - REACH // 4), min(len(text), offset + REACH)
    heredoc = _OPEN_HEREDOC.search(text, floor, offset)
    start, end = heredoc.start() if heredoc else offset, offset
    for _ in range(_MOST_LINES):
        start = text.rfind("\n", floor, start)
        if start < 0 or not _RUNS_ON.match(text, start):
            break
    for _ in range(_MOST_LINES):
        end = text.find("\n", end + 1, ceiling)
        if end < 0 or not _RUNS_ON.match(text, end):
            break
    before, after = text[max(floor, start + 1) : offset], text[offset : ceiling if end < 0 else end]
    scanned.budget.spend(_STEPS_FOR_A_STATEMENT + (len(before) + len(after)) // CHARACTERS_PER_STEP)
    return Statement(offset, before, after, named, in_function)


def uses_of(
    scanned: ScannedText,
    offset: int,
    ends_at: re.Pattern[str] | None = None,
    takes_a_part: Callable[[Statement], bool] | None = None,
) -> Iterator[Statement]:
    """The statement at `offset`, then those that use what it stored.

    A statement with `ends_at` passes nothing on. One that only `takes_a_part` of the value is left out.
    """
    followed: set[str] = set()
    entered: set[tuple[str, int]] = set()
    uses = [statement_at(scanned, offset)]
    for _ in range(_MOST_HOPS):
        next_uses: list[Statement] = []
        for use in uses:
            if takes_a_part and takes_a_part(use):
                continue
            yield use
            end = use.offset + len(re.split("[;\n\f]|&&", use.after, maxsplit=1)[0])
            if ends_at and ends_at.search(use.before + use.after[: end - use.offset]):
                continue
            for name in sorted(_stored_as(scanned, use) - followed):
                followed.add(name)
                places = mentions(scanned, name, end)
                next_uses += (statement_at(scanned, place, True, use.in_function) for place in places)
            if (parameter := _passed_as(scanned, use)) and parameter not in entered:
                entered.add(parameter)
                next_uses += (statement_at(scanned, place, True, True) for place in _uses_in_body(scanned, *parameter))
        uses = next_uses


def mentions(scanned: ScannedText, name: str, start: int) -> Iterator[int]:
    """Where `name` stands as a whole word within reach after `start`, until a `with` gives it another value."""
    text = scanned.lower
    place = text.find(name, start, start + REACH)
    while place >= 0:
        scanned.budget.spend()
        neighbours = text[place - 1 : place] + text[place + len(name) : place + len(name) + 1]
        is_a_string_prefix = name in ("f", "r", "b") and re.fullmatch(r"""[^$]["']""", neighbours)
        if not re.search(r"\w", neighbours) and text[place - 1] not in ".-" and not is_a_string_prefix:
            if text.endswith(") as ", 0, place):
                return
            yield place
        place = text.find(name, place + len(name), start + REACH)


def _stored_as(scanned: ScannedText, use: Statement) -> set[str]:
    names = {*_ARCHIVED.findall(use.before + use.after if use.after.startswith("git ") else use.before)}
    if archive := re.match(r"""make_archive\(["']?([\w/.-]+)""", use.after):
        names.update((archive[1], f"{archive[1]}.zip"))
    if stored := _STORED.search(use.after.partition("\n")[0]):
        names.add(stored[1] or stored[2])
    if assignments := list(_ASSIGNED.finditer(use.before)):
        # What an unknown function returns, such as a client built with a key, is no longer the value.
        outer = assignments[0] if "\n" in use.before else assignments[-1]
        expression = use.before[outer.end() :]
        if ";" not in expression and _keeps_the_value(expression):
            names.add(outer[1])
    lead = use.before[-200:]
    for holder in (_LOOPED_OVER.search(lead), _COLLECTED.search(lead)):
        if holder and _keeps_the_value(holder[0].partition("(")[2]):
            names.update(name for name in holder.groups() if name and name != "_")
    if (returned := _RETURNED.search(lead)) and _keeps_the_value(returned[1]):
        earlier = list(_DEFINITION.finditer(scanned.before(use.offset, REACH // 2)))
        names.update(match[1] or match[3] for match in earlier[-1:])
    elif not names and "() {" in (above := scanned.before(use.offset, 200)):
        names.update(_OPEN_SHELL_FUNCTION.findall(above))
    return names


def _keeps_the_value(expression: str) -> bool:
    if re.search(r"[,{]\s*env[=:]", expression):  # It is handed to another program, which returns something else.
        return False
    is_a_command = re.search(r"""subprocess\.\w+\(\[?["']\Z""", expression)
    return bool(is_a_command) or all(map(_KEEPS_THE_VALUE.fullmatch, _CALL.findall(expression)))


def _passed_as(scanned: ScannedText, use: Statement) -> tuple[str, int] | None:
    """The parameter that takes the value and where its function's body starts, if the text defines that function."""
    for call in _OPEN_CALL.finditer(use.before[-200:]):
        if call[1] in _functions(scanned) and call[2].count(")") <= call[2].count("("):
            body, parameters = _functions(scanned)[call[1]]
            arguments = re.sub(r"""\([^()]*\)|[({\[][^)}\]]*\Z|"[^"]*"|'[^']*'""", "", call[2]).split(",")
            keyword = re.match(r"\s*(\w+)=", arguments[-1])
            names = [keyword[1]] if keyword else parameters[len(arguments) - 1 :]
            return (names[0], body) if names else None
    return None


def _uses_in_body(scanned: ScannedText, parameter: str, body: int) -> Iterator[int]:
    following = _DEFINITION.search(scanned.lower, body, body + REACH)
    end = following.start() if following else body + REACH
    return (place for place in mentions(scanned, parameter, body) if place < end)


@lru_cache(maxsize=1)
def _functions(scanned: ScannedText) -> dict[str, tuple[int, list[str]]]:
    """For each function, in order, where its body starts and the names of its parameters."""
    functions = {}
    for match in _DEFINITION.finditer(scanned.lower) if scanned.words & _DEFINING_WORDS else ():
        parameters = re.findall(r"(?:^|,)\s*(?!self\b)(\w+)", match[2] or match[4] or "")
        functions[match[1] or match[3]] = (match.end(), parameters)
    return functions
