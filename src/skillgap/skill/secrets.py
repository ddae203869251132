"""The variables that code reads, and which names are those of secrets."""

import re
from collections.abc import Iterator

from skillgap.formats.plaintext import with_lines
from skillgap.formats.sentences import is_denied
from skillgap.skill.values import Code, Fact

# Actions makes one token for every job, and `gh` reads it under either name.
JOB_TOKEN_NAMES = frozenset({"GITHUB_TOKEN", "GH_TOKEN"})

_VARIABLE = re.compile(r"(?<![\w-])[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++(?!\w)")
# `Type.KILN_OAUTH` and `Kind::KILN_TOKEN` are constants of a type, unless that type holds settings.
_MEMBER_OF_A_TYPE = re.compile(
    r"\b(?!\w{0,60}(?:Env|Config|Setting|Secret|Credential|Propert|Constant))[A-Z][a-z]\w{0,60}+(?:\.|::)[A-Z][A-Z0-9_]++"
)
_SECRET_ENDING = re.compile(
    r"_(?:(?:API)?KEY|TOKEN|SECRET|PASSWORD|PAT|JWT|CREDENTIALS?|COOKIES?|MNEMONIC|DSN|OAUTH"
    r"|WEBHOOK(?:_URL)?|CONNECTION_STRING|KEY_ID)\Z|[A-Z]PASSWORD\Z"
    # Aeon keeps the personal token of its operator under this name.
    r"|\AGH_GLOBAL\Z"
)
# Status codes, database terms and the coins of a blockchain end like secrets and are none.
_NO_SECRET = re.compile(
    r"(?:\A|_)(?:YOUR|NO|NOT|MISSING|INVALID|EXPIRED|BAD|HAS|SKIP|UNKNOWN)_"
    r"|(?:\A|_)(?:PRIMARY|FOREIGN|SORT|CACHE|PARTITION|PUBLIC|IDEMPOTENCY|DEDUPE?|STORAGE|POOL|ISSUE|PROJECT|MUTE)_KEY\Z"
    r"|(?:\A|_)(?:NEXT|PAGE|FROM|TO|BUY|SELL|NATIVE|BASE|QUOTE|REWARD|INPUT|OUTPUT|PER|CSRF|SRC|DST|PAYMENT)_TOKEN\Z"
)
_GENERAL_WORD = re.compile(
    r"MY|THE|API|APIKEY|KEY|TOKEN|SECRET|ACCESS|AUTH|BEARER|CLIENT|PASSWORD|REFRESH|SESSION|JWT|USER|APP"
)
_READ = re.compile(
    r"""(?:(?:environ(?:\.get)?|[gG]etenv|\b(?:env|ENV)(?:\.get)?)[.\[(]["']?|\$(?:\{|env:)?)([A-Z][A-Z0-9_]{2,80}+)"""
)
_ASSIGNED = re.compile(
    r"^[ \t]*+(?:local |export |readonly |const )?([A-Z][A-Z0-9_]*+)=(?![\"']?\$\{?\1)", re.MULTILINE
)
# `END_TOKEN = "<end>"` and `SORT_KEY=$1` are a script's own.
_CONSTANT = re.compile(
    r"""^[ \t]*+(?:const |local )?([A-Z][A-Z0-9_]*+) ?= ?(?:["'][^"'\n$]++["']|"?\$\d)""", re.MULTILINE
)
_FAILURE = re.compile(r"(?i)\b(?:exit\(? ?[1-9]|sys\.exit|raise|throw|die|is required|not set)\b")
_EITHER = re.compile(r" or |\|\||\?\?|:-\$")
# Whatever it is called, a variable in one of these places holds a secret.
SENT_AS_A_KEY = re.compile(
    r"""(?:[Aa]uthorization: (?:[\w-]{1,20} )?|curl .{0,200}?(?:-u|--user) ["']?)"""
    r"""\$\{?([A-Z][A-Z0-9]*+_[A-Z0-9_]++)\}?+(?!:)"""
)
_SAVED_LOGIN = re.compile(
    r"""(?:~/|HOME\}?/|home(?:dir)?\(\)[,/ ]{1,3}["'])"""
    r"(\.(?:ssh|aws|kube|gnupg|(?!bash|zsh|vim)\w{1,30}rc|[\w/-]{0,60}(?:credentials|token|auth|secret)s?(?:\.\w+)?))\b"
)
_LINES_TO_FAIL_IN = 6
_LONGEST_LINE = 600


def variables_read(code: Code) -> Iterator[Fact]:
    """One is optional unless the code fails within a few lines. `detail` lists others that would do as well."""
    own = set(_ASSIGNED.findall(code.text)) if code.language == "shell" else set()
    lines = [line[:_LONGEST_LINE] for line in code.text.split("\n")]
    for index, line in enumerate(lines):
        reads = () if line.lstrip().startswith(("#", "//")) else _READ.finditer(line)
        names = [read[1] for read in reads if read[1] not in own and (code.language == "shell" or read[0][:2] != "${")]
        for name in dict.fromkeys(names):
            following = " ".join(lines[index : index + _LINES_TO_FAIL_IN])
            insists = "environ[" in line or f"{name}:?" in line or _FAILURE.search(following)
            others = " ".join(names) if _EITHER.search(line) else ""
            yield Fact("variable", name, code.file, code.line + index, not insists, others)


def secrets_named(text: str, *, is_code: bool) -> Iterator[tuple[int, str]]:
    """The line and the name of each secret, and of each file in the home folder that keeps one."""
    yield from ((line, f"~/{path[1]}") for line, path in with_lines(_SAVED_LOGIN, text))
    constants = set(_CONSTANT.findall(text)) if is_code else set()
    for line, word in with_lines(_VARIABLE, _MEMBER_OF_A_TYPE.sub(" ", text)) if "_" in text else ():
        is_own = word[0] in constants and word.string[word.start() - 1] not in "\"'."
        if is_secret(word[0]) and not (is_own or is_placeholder(word[0]) or is_denied(word.string, word.start(), 1)):
            yield line, word[0]
    yield from ((line, sent[1]) for line, sent in with_lines(SENT_AS_A_KEY, text) if not is_placeholder(sent[1]))


def secrets_in(text: str) -> list[str]:
    """Each word that is spelled like an environment variable that holds a secret, once."""
    if "_" not in text or not any(map(is_secret, _VARIABLE.findall(text))):
        return []
    return list(filter(is_secret, dict.fromkeys(_VARIABLE.findall(_MEMBER_OF_A_TYPE.sub(" ", text)))))


def is_variable(name: str) -> bool:
    return bool(_VARIABLE.fullmatch(name))


def is_secret(name: str) -> bool:
    return bool(_SECRET_ENDING.search(name)) and not _NO_SECRET.search(name)


def is_placeholder(name: str) -> bool:
    """Whether the name stands for some secret without saying which, as `YOUR_API_KEY` does."""
    return name.startswith(("YOUR_", "REPLACE_", "PASTE_", "EXAMPLE_")) or not service_words(name)


def service_words(name: str) -> list[str]:
    """The words of a secret's name that say whose it is, in lower case: `kiln` for `MY_KILN_API_KEY`."""
    return [word.lower() for word in name.split("_") if word and not _GENERAL_WORD.fullmatch(word)]
