"""The needs that a sentence speaks of."""

import re
from collections.abc import Iterator

from skillgap.judge.needs.outline import Sentence
from skillgap.judge.needs.programs import COMMAND_BY_PROSE_NAME, INSTALLABLE, KNOWN, PRESENT
from skillgap.judge.needs.secrets import is_placeholder, is_secret, variables_in
from skillgap.judge.needs.sighting import SOME_ACCOUNT, SOME_KEY, SOME_SERVER, WALLET, Force, Sighting
from skillgap.judge.needs.wording import force_of_sentence
from skillgap.model import NeedKind

Thing = tuple[NeedKind, str, int]
"""Its kind, its name, and where in the sentence it stands."""

_PROGRAM = re.compile(
    rf"(?<![\w./-])(?:{'|'.join(map(re.escape, sorted(COMMAND_BY_PROSE_NAME, reverse=True)))})(?![\w/-])"
)
_NAMED_CLI = re.compile(r"(?<![\w./-])([a-z][\w-]{1,30}+)[`*]{0,3} (?:cli|binary)\b")
_CODE_WORD = re.compile(r"`([a-z][\w-]{1,30}+)`")
_MCP_TOOL = re.compile(r"\bmcp__?([a-z0-9][a-z0-9-]{0,40}+)_")
_MCP_SERVER = re.compile(r"(?:(?<![\w.-])([a-z0-9][\w.-]{0,40}+)[`*'\"]{0,3} )?(?<![\w./-])mcp\b(?![./-]\w)")
_NO_NAME = frozenset(
    "a an the this that these any your its their our no or and of to in on for via with by from as is are use uses using "
    "through each every other official local remote hosted github gh git command-line native same if when all".split()
)
_PHRASES: tuple[tuple[NeedKind, str, re.Pattern[str]], ...] = (
    (
        "login",
        SOME_KEY,
        re.compile(r"\b(?:api[ -](?:key|token)s?|(?:access|auth|bearer|bot) tokens?|service account)\b"),
    ),
    (
        "login",
        SOME_ACCOUNT,
        re.compile(
            r"\b(?:oauth|(?:log|logged|sign|signed)[ -]?in|authenticated|credentials|(?:an?|active|free) (?:[\w.]+ ){0,2}account|tenant)\b"
        ),
    ),
    (
        "login",
        WALLET,
        re.compile(
            r"\b(?:(?:funded|bankr|evm|agent|connected) wallet|wallet (?:with|funded)|private key|(?:sign|submit)s? (?:the |a )?transactions?|(?:eth|sol) for gas)\b"
        ),
    ),
    (
        "paid",
        "plan",
        re.compile(
            r"\b(?:(?:paid|pro|premium|enterprise|business) (?:plan|tier|account|licen[cs]e|cloud)|(?:active|azure|paid) subscription|credits)\b"
        ),
    ),
    ("paid", "x402", re.compile(r"\bx402\b")),
    (
        "desktop",
        "",
        re.compile(
            r"\b(?:(?:macos|windows|mac)[ -]only|desktop app(?:lication)?|apple silicon|xcode|(?:real|running|visible) (?:chrome|browser)"
            r"|(?:vs ?code|browser|chrome) extension|power bi desktop|visual studio 20\d\d|windows 1[01])\b|~/library/|/applications/"
        ),
    ),
)


def sight_in_sentence(sentence: Sentence) -> Iterator[Sighting]:
    text = sentence.text.lower()
    for kind, name, position in _things(sentence.text, text):
        force = force_of_sentence(text, position, sentence.context)
        if kind == "mcp" and force is Force.MENTIONED and "mcp_" in text:
            force = Force.USED
        yield Sighting(kind, name, force, sentence.line)


def _things(written: str, text: str) -> Iterator[Thing]:
    secrets = [name for name in variables_in(written) if is_secret(name)]
    for name in secrets:
        position = written.index(name)
        yield ("login", SOME_KEY, position) if is_placeholder(name) else ("env", name, position)
    yield from _programs(text)
    if "mcp" in text:
        yield from _servers(text)
    with_job_token = "github" in text or "`gh" in text or "gh cli" in text
    for kind, name, phrase in _PHRASES:
        if (match := phrase.search(text)) and not (kind == "login" and (secrets or with_job_token)):
            yield kind, name, match.start()


def _programs(text: str) -> Iterator[Thing]:
    for match in _PROGRAM.finditer(text):
        yield "bin", COMMAND_BY_PROSE_NAME[match[0]], match.start()
    if " cli" in text or " binary" in text:
        for match in _NAMED_CLI.finditer(text):
            if match[1] not in _NO_NAME and f"{match[1]} cli" not in COMMAND_BY_PROSE_NAME:
                yield "bin", match[1], match.start()
    for match in _CODE_WORD.finditer(text):
        if match[1] in KNOWN and match[1] not in PRESENT:
            yield "pkg" if match[1] in INSTALLABLE else "bin", match[1], match.start()


def _servers(text: str) -> Iterator[Thing]:
    for match in (*_MCP_TOOL.finditer(text), *_MCP_SERVER.finditer(text)):
        named = match[1] and (match[1] == "github" or match[1] not in _NO_NAME)
        yield "mcp", match[1] if named else SOME_SERVER, match.start() if named else match.end()
