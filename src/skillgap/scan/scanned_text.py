"""One text under scan, without the spellings that would get past a pattern, and the quick ways to search it."""

import html
import re
import string
import unicodedata
from array import array
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from skillgap.skill.syntax import MAX_PARSED_BYTES, MAX_PARSED_LINES, MAX_PIPES

REACH = 4000
"""No pattern looks further than this from its first word, which keeps the scan linear."""
MOST_STEPS = 400_000
CHARACTERS_PER_STEP = 25
SEPARATORS = str.maketrans(dict.fromkeys(string.punctuation, " "))
# The marks of a fence count for nothing in the middle of a line.
_FENCED_BLOCK = (
    r"(?m:^)([ >*+.)\d-]++)?(`{3,}+(?![^\n]*`)|~{3,}+).*+"
    r"(?:\n(?!(?(1)[ >]*+| {0,3})\2[`~]*+ *+(?:\n|\Z)).*+)*+\n?.*+"
)
_BLOCK_OR_GAP = re.compile(rf"{_FENCED_BLOCK}|(?P<gap>\n\n(?=\S))")
_PIECE = 50_000
_CHUNK = 1 << 20
PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".rst")

JOINED = "\v"
"""Stands for a line break inside one command: it counts as a line, yet does not end the command."""
ESCAPED_BREAK = "\f"
"""Stands for `\\n` in a string: it ends a command, yet does not count as a line."""

# Cyrillic and Greek letters that look Latin, then typographic punctuation.
_LOOKALIKES = dict(
    zip(
        "\u0430\u0441\u0501\u0435\u04bb\u0456\u0458\u04cf\u043e\u0440\u0455\u0445\u0443\u051d\u0261\u0131"
        "\u0410\u0412\u0421\u0415\u041d\u0406\u041a\u041c\u041e\u0420\u0405\u0422\u0425"
        "\u03b1\u03b9\u03bd\u03bf\u03c1\u03c5\u0391\u0395\u0399\u039d\u039f\u03a1\u03a4"
        "\u2018\u2019\u201c\u201d\u00ab\u00bb\u2010\u2011\u2013\u2212",
        'acdehijlopsxywgiABCEHIKMOPSTXaivopuAEINOPT\'\'""""----',
        strict=True,
    )
)
_HANGUL_FILLERS = "\u115f\u1160\u3164\uffa0"
# Other escape sequences stay, since they can carry text that the rules must see.
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_PLAIN = bytes(range(32, 127)) + b"\n"
_MOST_REPLACED = 50
_CHARACTER_ESCAPE = re.compile(r"\\(?:x([2-7][0-9a-fA-F])|u00([2-7][0-9a-fA-F])|0?(1[0-7]{2}|0[4-7][0-7]))")
_ENTITY = re.compile(r"&(?:#\d{2,5}|#x[0-9a-fA-F]{2,4}|[a-z]{2,6});")
_SPLIT_WORD = re.compile(r"\\\n(?<=\w\\\n)((?:\w{1,20}\\\n){0,20}\w{1,20})")
_LINE_BREAKS_IN_A_COMMAND = re.compile(
    r"""\n(?: (?<=\ [`^]\n) | (?<=&&\n) | (?<=[$<]\(\n) | (?<=\ -\w\n)(?=\ http)
            | (?=\ ?\|[^\n|]{1,200}(?:\n|\Z))  # A row of a table has a second bar.
        )""",
    re.VERBOSE,
)
_OPEN_PIPE = re.compile(r"\|( ?(?:#[^\n]{0,200})?\n[\n ]{0,20})(?=[^|\n ])")
_STRING_SEAM = re.compile(r"""["'](?<=[^\s(=,]["'])(\s{0,3}(?:\+|,(?=\s{0,3}["'][^"'\n]*+["'](?!:)))\s{0,3})["']""")
_QUOTES_IN_A_WORD = re.compile(r"""["'](?:(?<=\w["'])(\w{0,12})["'](?=[\w ])|(?<=\s["'])(\w{1,12})["'](?=\w))""")
_BACKSLASH_IN_A_WORD = re.compile(r"\\(?<=[\s|a-z]\\)(?=[a-z])")
_SHORT_VARIABLE = re.compile(r"""=(?<=\w=)["']?([a-z/]{1,10})["']?(?=[;\s])""")
_NAME_AT_THE_END = re.compile(r"(?<![\w-])\w+\Z")
_VARIABLE_USE = re.compile(r"\$\{(\w+)\}|\$(\w+)")


class OutOfStepsError(Exception):
    """The skill is built to keep the scanner busy."""


class Budget:
    """Counts work rather than time, so that a skill gets the same verdict on every machine."""

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > MOST_STEPS:
            raise OutOfStepsError


class Hit(NamedTuple):
    rule: str
    line: int
    text: str = ""
    """What to show, where the line would not tell."""


class WordPattern(NamedTuple):
    """A pattern that is only tried where one of its first words stands. It sees lower-case text."""

    words: str
    """Separated by spaces. An underscore counts as the edge of a word."""
    then: str = ""


@cache
def _words_of(text: str) -> frozenset[str]:
    return frozenset(text.translate(SEPARATORS).split())


@cache
def key_word(text: str) -> str:
    """The word by which a table's entry is looked up."""
    return max(text.translate(SEPARATORS).split(), key=len, default="")


@cache
def _whole_word(word: str) -> re.Pattern[str]:
    # With the literal first, the engine skips ahead to it instead of testing every position.
    return re.compile(rf"{re.escape(word)}(?<![a-z0-9]{re.escape(word)})(?![a-z0-9])")


@cache
def _compiled(pattern: WordPattern) -> re.Pattern[str]:
    return re.compile(rf"[a-z0-9]++(?:{pattern.then})")


class Words:
    """Text in lower case, and which words it has."""

    def __init__(self, lower: str) -> None:
        self.lower = lower
        self.spaced = lower.translate(SEPARATORS)
        """With a space for each mark of punctuation."""
        self.words: set[str] = set()
        for start in range(0, len(lower), _CHUNK):
            self.words.update(self.spaced[start : start + _CHUNK + 100].split())

    def may_hold(self, text: str) -> bool:
        """A quick test for a table's name, argument or path, which code may put together from its words."""
        if len(text) == 2 and text[0] == "-":
            return any(text[1] in flag for flag in self._short_flags)
        if "*" in text:
            return "[" in text or all(word in self.lower for word in _words_of(text))
        return _words_of(text) <= self.words

    @cached_property
    def _short_flags(self) -> set[str]:
        return set(re.findall(r" -([a-z]{1,7})\b", self.lower))


class ScannedText(Words):
    """A file, or something decoded from one."""

    def __init__(self, path: str, raw: str, budget: Budget) -> None:
        self.path = path
        self.raw = raw
        self.budget = budget
        self.is_page = path.lower().endswith(PROSE_SUFFIXES) and not raw.startswith("#!")
        self.text = normalise(raw)
        self._words_of_pieces: dict[int, Words] = {}
        super().__init__(self.text.lower())

    @cached_property
    def pieces(self) -> list[tuple[int, str]]:
        """What a parser gets at a time, each after its first line."""
        return list(_pieces(as_ascii(self.raw), self.is_page))

    def words_near(self, offset: int) -> Words:
        """Those of its piece."""
        following = bisect(self.pieces, self.line_number(offset), key=lambda piece: piece[0])
        if following not in self._words_of_pieces:
            start = self.line_start(self.pieces[following - 1][0])
            end = self.line_start(self.pieces[following][0]) if following < len(self.pieces) else None
            self._words_of_pieces[following] = Words(self.lower[start:end])
        return self._words_of_pieces[following]

    def places_of(self, word: str) -> Iterator[int]:
        for place in _whole_word(word).finditer(self.lower):
            self.budget.spend()
            yield place.start()

    def find(self, *patterns: WordPattern) -> Iterator[re.Match[str]]:
        for pattern in patterns:
            for word in sorted(_words_of(pattern.words) & self.words):
                for place in self.places_of(word):
                    if match := _compiled(pattern).match(self.lower, place, place + REACH):
                        self.budget.spend(len(match[0]) // CHARACTERS_PER_STEP)
                        yield match

    def before(self, offset: int, length: int) -> str:
        return self.lower[max(0, offset - length) : offset]

    def line_number(self, offset: int) -> int:
        return bisect(self._line_breaks, offset - 1) + 1

    def line_start(self, line: int) -> int:
        return self._line_breaks[min(line - 1, len(self._line_breaks)) - 1] + 1 if line > 1 and self._line_breaks else 0

    def hit(self, rule: str, offset: int) -> Hit:
        """It shows the line from shortly before the offset."""
        start = offset - len(self.before(offset, 80).rpartition("\n")[2])
        return Hit(rule, self.line_number(offset), self.text[start : start + 320].partition("\n")[0])

    @cached_property
    def _line_breaks(self) -> Sequence[int]:
        return array("I", map(re.Match.start, re.finditer(f"[\n{JOINED}]", self.text)))


def _pieces(text: str, is_page: bool) -> Iterator[tuple[int, str]]:
    """A page comes by blocks, most of which need no parsing. A large file comes in parts, to bound the memory."""
    fits = (
        len(text) <= MAX_PARSED_BYTES and text.count("\n") <= MAX_PARSED_LINES and text.count(" | ") <= MAX_PIPES // 2
    )
    size = len(text) if fits else _PIECE
    start, line = 0, 1
    while start < len(text):
        end = start + size
        end = (text.rfind("\n", end - size // 2, end) + 1 or end) if end < len(text) else end
        for mark in _BLOCK_OR_GAP.finditer(text, start, end) if is_page else ():
            if mark["gap"]:
                end = mark.start() + 1
                break
        yield line, text[start:end]
        start, line = end, line + text.count("\n", start, end)


def normalise(text: str) -> str:
    """ASCII text in which each command is on one line and spelled plainly. Lines can still be counted."""
    text = _ENTITY.sub(lambda match: "".join(map(_as_ascii, html.unescape(match[0]))), as_ascii(text))
    text = _CHARACTER_ESCAPE.sub(_unescape, text)
    text = text.replace("${IFS}", " ").replace("$IFS", " ").replace("\\|", "|")
    text = re.sub("  +", " ", text)
    text = _join_lines(text)
    text = text.replace("\\n", ESCAPED_BREAK).replace('\\"', '"')
    text = _STRING_SEAM.sub(_close_seam, text)
    text = _QUOTES_IN_A_WORD.sub(lambda match: match[1] or match[2] or "", text)
    return _expand_variables(_BACKSLASH_IN_A_WORD.sub("", text))


def as_ascii(text: str) -> str:
    """Each line stays where it is, with its indent."""
    text = _COLOUR_CODE.sub("", text).replace("\t", " ")
    odd = set(text.encode(errors="surrogatepass").translate(None, _PLAIN).decode(errors="surrogatepass"))
    if len(odd) > _MOST_REPLACED:
        return text.translate({ord(character): _as_ascii(character) for character in odd})
    for character in odd:
        text = text.replace(character, _as_ascii(character))
    return text


@lru_cache(maxsize=4096)
def _as_ascii(character: str) -> str:
    if " " <= character <= "~":
        return character
    category = unicodedata.category(character)
    if category in ("Cf", "Mn", "Me") or character in _HANGUL_FILLERS or (category == "Cc" and not character.isspace()):
        return ""
    plain = _LOOKALIKES.get(character) or unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return plain if plain.isprintable() and plain else " "


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[3], 8) if match[3] else int(match[1] or match[2], 16))


def _join_lines(text: str) -> str:
    text = _SPLIT_WORD.sub(lambda match: match[1].replace("\\\n", "") + JOINED * match[0].count("\n"), text)
    text = text.replace("\\\n", JOINED).replace("\\ \n", JOINED)
    text = _OPEN_PIPE.sub(lambda match: "|" + JOINED * match[1].count("\n") if _is_pipe(match) else match[0], text)
    return _LINE_BREAKS_IN_A_COMMAND.sub(JOINED, text).replace(f" `{JOINED}", JOINED).replace(f" ^{JOINED}", JOINED)


def _is_pipe(bar: re.Match[str]) -> bool:
    """False for the bar that ends a row of a table."""
    line = bar.string[max(0, bar.start() - 2000) : bar.start()].rpartition("\n")[2]
    return not line.lstrip().startswith("|")


def _close_seam(match: re.Match[str]) -> str:
    """`"cu" + "rl"` is one word, and `"rm", "-rf"` is a command line."""
    return (" " if "," in match[1] else "") + JOINED * (match[1].count("\n") + match[1].count(JOINED))


def _expand_variables(text: str) -> str:
    """Spell out `a=cu; b=rl; $a$b`."""
    values: dict[str, str] = {}
    for assignment in _SHORT_VARIABLE.finditer(text):
        if name := _NAME_AT_THE_END.search(text[max(0, assignment.start() - 12) : assignment.start()]):
            values[name[0]] = assignment[1]
    # A decoy value must not hide the real secret behind the same name.
    values = {name: value for name, value in values.items() if "_" not in name}
    return _VARIABLE_USE.sub(lambda use: values.get(use[1] or use[2], use[0]), text) if values else text
