"""Undoes the spellings that a shell or a model reads through but a pattern would not."""

import html
import re
import unicodedata
from functools import lru_cache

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
