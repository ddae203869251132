"""Takes secrets, key-like strings and addresses out of text that is about to leave the repository.

The advisor needs names and states, and no values. So where there is doubt, the value goes.
"""

import re

from skillgap.text import one_line, redact

_LONGEST_LINE = 4000
_HIDDEN = "[secret]"
_FILE_ENDINGS = "md|json|jsonl|ya?ml|txt|lock|log|csv|toml|html|xml|[cm]?[jt]sx?|py|sh"
_ADDRESS = re.compile(
    rf"""\b[a-z][a-z0-9+.-]{{0,20}}://\S+
    | (?<![\w.+-])(?:[\w.+-]++:[^\s@]{{1,100}}+|[\w.+-]*+)@[\w-][\w.:/-]*+
    | \b(?:\d{{1,3}}\.){{3}}\d{{1,3}}(?::\d+)?\b
    | (?<![\w:])(?=[0-9a-f:]{{0,39}}(?:::|(?::[0-9a-f]+){{7}}))[0-9a-f:]{{3,39}}(?![\w:])
    | \b0x[0-9a-f]{{3,}}+(?:(?:…|\.\.\.)[0-9a-f]+)?
    | (?<![\w.-])(?:[a-z0-9-]++\.)+(?!(?:{_FILE_ENDINGS})\b)[a-z]{{2,}}+(?![\w-]|\.\w)(?::\d+)?(?:/\S*)?
    | (?<![\w+])\+\d[\d ().-]{{7,18}}\d""",
    re.VERBOSE | re.IGNORECASE,
)
# A name, what joins it to a value, and that value. The look-ahead lets a value be the next match's name.
_PAIR = re.compile(
    r"""(?<![\w-])(?P<name>[\w-]++)(?=[\\"'`*\]]*+(?P<sign>\s?(?:[=:>→]|->)++\**+\s?|\s(?:is|was|to)\s|\s)[\\*]*+
    (?:(?:bearer|basic|token)\s)?(?P<value>"[^"]*+"?|'[^']*+'?|`[^`]*+`?|\S++))""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME_OF_A_PASSWORD = re.compile(
    r"passw|passcode|pwd|pswd|bearer|(?:^|[_-]|(?-i:(?<=[a-z])(?=P)))(?:pw|psk)\b|_pass\b|^--pass\b", re.IGNORECASE
)
_NAME_OF_A_SECRET = re.compile(
    r"key|token|secret|pass(?!e[ds]|ing)|cred(?!it)|auth(?!ors?\b)|cookie|session|login|signature|private|salt|seed|jwt"
    r"|(?:^|[_-])(?:pat|dsn|sid|sig|pin|otp|code)(?:$|[_-])",
    re.IGNORECASE,
)
# "KEY=unset" and "token: expired" say what is wrong, and hold no value. In "sshpass -p" it is yet to come.
_STATE = re.compile(
    r"unset|set|ok|yes|no|not|none|null|true|false|missing|absent|empty|expired|invalid|revoked|present|required"
    r"|fail|failed|error|skipped|\d{1,3}|-[a-z]{1,4}|",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[A-Z]?[a-z]+(?:[-'/][a-z]+)?|[A-Z]+(?:_[A-Z]+)*")
_OTHER_PLACES = re.compile(
    r"""(\b(?:(?:seed|recovery|pass)[ _-]?phrase|mnemonic)["'`*]*(?:[ ]?[=:]|[ ]is)[ ]?)[^,;]+
    | (\b(?:(?:seed|recovery)[ ]phrase|mnemonic)[ ])(?:[a-z]{3,8}[ ]){11,23}[a-z]{3,8}
    | (\bcookie:[ ]?)(?:[^\s=;]+=[^\s;]*(?:;[ ]?)?)+""",
    re.VERBOSE | re.IGNORECASE,
)
# A letter does not say what it stands for: `-a`, `-p`, `-u` and `-w` each take a password in some command.
_SHORT_OPTION = re.compile(
    r"""(?<![^\s"'])(-[a-z](?:["'],[ ]?|[ =])?+)(?!-)
    ((?:(?<=[a-z])[a-z]{1,3}[ ](?!-))?  # further options, as in `-su`
    (?:"[^"]*+"?|'[^']*+'?|\S)++)""",
    re.VERBOSE | re.IGNORECASE,
)
# A variable's name, with the marks around it or the sign that gives it a value.
_VARIABLE = re.compile(r"""["'`${]*+[A-Z][A-Z0-9]*+(?:_[A-Z][A-Z0-9]*+)++(?:=|["'`})\].,;:]*+$)""")
_KNOWN_PREFIX = re.compile(
    r"(?<![\w-])(?:sk|pk|rk|gh[pousr]|github_pat|xox[a-z]|xai|glpat|hf|AIza|AKIA|eyJ)[\w.-]{12,}"
)
_RUN = re.compile(r"[\w+/=:!#$%^&*-]{8,}", re.ASCII)
_TERM = re.compile(r"[^\s\"'`|,;:=<>(){}\[\]]+")
_NO_WORD = re.compile(r"(?=.*[a-z])(?=.*[A-Za-z][\d!#$%^&]|.*\d[A-Za-z]).{6}")
_REACH_OF_A_NAME = 5
_PART = re.compile(r"[A-Za-z0-9]+")
_PIECE = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+")


def scrub(text: str) -> str:
    """One line. The names of secrets stay, since they are what an answer would name."""
    line = one_line(redact(text))[:_LONGEST_LINE]
    line = _OTHER_PLACES.sub(lambda match: "".join(match.groups("")) + _HIDDEN, line)
    # A name with dots, such as `db.password`, looks like a host. So its value goes before it does.
    line = _without_values(_ADDRESS.sub("[address]", _without_values(_without_strays(line))))
    line = _SHORT_OPTION.sub(_without_its_value, line)
    line = _KNOWN_PREFIX.sub(lambda match: match[0] if _is_words(match[0]) else _HIDDEN, line)
    return _RUN.sub(lambda match: _HIDDEN if _is_key_like(match[0]) else match[0], line)


def _without_its_value(match: re.Match[str]) -> str:
    """`-e XAI_API_KEY` and `-p $DB_PASS` only name a secret. `-p OPEN_SESAME` may be one."""
    option, value = match.groups()
    name = _VARIABLE.match(value) if option == "-e " or value.lstrip('"').startswith("$") else None
    kept = name[0] if name else ""
    return match[0] if kept == value else f"{option}{kept}{_HIDDEN}"


def _without_strays(line: str) -> str:
    """A value may stand a few words after its name: in a table, a call, or "the password for admin is ..."."""
    reach = 0

    def replaced(term: re.Match[str]) -> str:
        nonlocal reach
        is_near, is_name = reach > 0, _NAME_OF_A_PASSWORD.search(term[0]) or _NAME_OF_A_SECRET.search(term[0])
        reach = _REACH_OF_A_NAME if is_name else reach - 1
        return _HIDDEN if is_near and _NO_WORD.match(term[0]) and not _ADDRESS.search(term[0]) else term[0]

    return _TERM.sub(replaced, line)


def _without_values(line: str) -> str:
    kept, end = [], 0
    for pair in _PAIR.finditer(line):
        if pair.start("value") >= end and _may_be_secret(pair["name"], pair["sign"].strip(), pair["value"]):
            kept += [line[end : pair.start("value")], _HIDDEN]
            end = pair.end("value")
    return "".join([*kept, line[end:]])


def _may_be_secret(name: str, sign: str, written: str) -> bool:
    value = written.strip("\"'`*.,;:()}")
    if _STATE.fullmatch(value):
        return False
    is_assigned = bool(sign) and not sign.isalpha()
    if _NAME_OF_A_PASSWORD.search(name):
        return True
    if _NAME_OF_A_SECRET.search(name):
        return is_assigned or name.startswith("-") or not _WORDS.fullmatch(value)
    # No list of names is complete, so whatever is assigned goes, but for a status such as `search=degraded`.
    is_given = sign == "=" or (name.startswith("--") and not value.startswith("--") and not _VARIABLE.fullmatch(value))
    return is_given and (name.isupper() or not _WORDS.fullmatch(value))


def _is_words(run: str) -> bool:
    """As `skill-health-report` and `xai-cache-missing` are."""
    return all(part.isalpha() and part.islower() and len(part) <= 12 for part in _PART.findall(run))


def _is_key_like(run: str) -> bool:
    """Names, paths and dates fall into few pieces, each a word or a number. Keys and passwords do not."""
    parts = _PART.findall(run)
    mixed = [part for part in parts if len(pieces := _PIECE.findall(part)) > 2 and len(part) < 4 * len(pieces)]
    is_long = any(len(part) >= 20 or (part.isdigit() and len(part) >= 9) for part in parts)
    return is_long or len("".join(mixed)) >= 8
