"""The needs that a sentence speaks of."""

import re
from collections.abc import Iterator

from skillgap.judge.needs.cues import cues
from skillgap.judge.needs.outline import Sentence
from skillgap.judge.needs.programs import COMMAND_BY_PROSE_NAME, INSTALLABLE, KNOWN, PRESENT
from skillgap.judge.needs.secrets import is_placeholder, secrets_in
from skillgap.judge.needs.sighting import IMAGE_MODEL, SOME_ACCOUNT, SOME_KEY, SOME_SERVER, WALLET, Force, Sighting
from skillgap.judge.needs.wording import force_of_sentence
from skillgap.model import NeedKind

Thing = tuple[NeedKind, str, int]
"""Its kind, its name, and where in the sentence it stands."""

# A sentence with this many programs surveys a field; nothing runs them all.
_PROGRAMS_IN_A_SURVEY = 5

_PROSE_NAMES = "|".join(map(re.escape, sorted(COMMAND_BY_PROSE_NAME, reverse=True)))
_PROGRAM = re.compile(rf"(?<![\w./-])(?:{_PROSE_NAMES})(?![\w/-])")
_NAMED_CLI = re.compile(r"(?<![\w./-])([a-z][\w-]{1,30}+)[`*]{0,3} (?:cli|command[ -]line tool)\b")
_INSTALLED_SOFTWARE = re.compile(
    r"(?:\A|\b(?:ensure|make sure|requires?|have) )[`*\[]{0,3}([a-z][\w.-]{1,30}+)[`*\]]{0,3}(?: [^\s,:]{1,20}){0,3}?"
    r"(?<!pre-)(?<!already)(?<!package)(?<!library)(?<!skill) (?:installed|(?:on|in) (?:the |your )?path)\b"
)
_CODE_WORD = re.compile(r"`([a-z][\w-]{1,30}+)`")
_MCP_TOOL = re.compile(r"\bmcp__?([a-z0-9][a-z0-9-]{0,40}+)_\w{0,80}+(?!\.\w)")
_MCP_SERVER = re.compile(r"(?:(?<![\w.-])([a-z0-9][\w.-]{0,40}+)[`*'\"]{0,3} )?(?<![\w./-])mcp\b(?![.-]\w)")
_NO_NAME = cues("""
    an?, the, this, that, these, any, your, its, their, our, no, or, and, of, to, in, on, for, via, with, by, from, as
    is, are, use, uses, using, through, each, every, other, official, local, remote, hosted, native, same, if, when, all
    command-line, no, dependencies, packages?, skills?, it, they, once, already, have, \\d+, requires?, run, one, both, not
""")
_ON_THE_JOB_TOKEN = cues("github(?! (copilot|enterprise)), gh, git")

_LOGINS = {
    SOME_KEY: cues("api[ -](key|token)s?, (access|auth|bearer|bot) tokens?, service (account|principal)"),
    SOME_ACCOUNT: cues("""
        oauth, (log|logged|logs|sign|signed)[ -]?in, authenticated, credentials, (session|browser) cookies
        (an?|active|free) ([\\w.]{1,20} ){0,2}account, (entra|entra id|azure|365) tenant
    """),
    "service": cues("""
        (running|deployed|existing|live) ([\\w.]{1,20} ){0,2}(instance|cluster|database|workspace)
        (database|cluster) (access|connection), connection string
    """),
    WALLET: cues("""
        (funded|bankr|evm|agent|connected|paying) wallet, wallet (with|funded), private key, (eth|sol) for gas
        (sign|submit|broadcast)s? (the |an? |raw |arbitrary ){0,2}(transactions?|txs?|calldata), uses bankr, bankr (api )?key
        eip-(191|712) sign\\w{1,6}, wallet signatures?, signing wallet
    """),
}
_PHRASES: tuple[tuple[NeedKind, str, re.Pattern[str]], ...] = (
    *(("login", name, pattern) for name, pattern in _LOGINS.items()),
    ("paid", "plan", cues("""
        (paid|pro|premium|enterprise|business) (plan|tier|account|licen[cs]e|cloud), (active|azure|paid) subscription
        credits
    """)),
    ("paid", "x402", cues("x402")),
    ("paid", IMAGE_MODEL, cues("image[ -]gen(eration)?")),
    ("mcp", "browser", cues("browser automation, browser_(navigate|click|snapshot|take_screenshot)")),
    ("desktop", "", cues("""
        (macos|windows|mac)[ -]only, (requires|only on) (macos|windows), desktop app(lication)?, apple (silicon|mail|notes)
        (real|running|visible|headed) (chrome|browser), (vs ?code|browser|chrome) extension, power bi desktop
        xcode, visual studio 20\\d\\d, windows 1[01], \\w{1,40}\\.exe, applescript
    """)),
)  # fmt: skip
# Nobody writes these in passing.
_TELLTALES: tuple[tuple[NeedKind, str, re.Pattern[str]], ...] = (
    ("paid", IMAGE_MODEL, cues("image[ -]generation (skill|backend)s?")),
    (
        "login",
        "saved-credentials",
        re.compile(r"\b(?:token|key|credential|cookie)s?\W{0,2} (?:[\w-]{1,20} ){0,3}(?:from|in|under|at) `?~/\."),
    ),
    ("desktop", "", re.compile(r"~/library/(?:containers|mail|messages)|/applications/|c:\\program files")),
)


def sight_in_sentence(sentence: Sentence) -> Iterator[Sighting]:
    text = sentence.text.lower()
    secrets = secrets_in(sentence.text)
    programs = list(_programs(text))
    is_survey = len(programs) >= _PROGRAMS_IN_A_SURVEY
    for kind, name, position in (*_secrets(secrets, sentence.text), *programs, *_phrases(text, bool(secrets))):
        others = tuple(secrets) if kind == "env" and " or " in text else ()
        force = Force.MENTIONED if is_survey else force_of_sentence(text, position, sentence.context)
        yield Sighting(kind, name, force, sentence.line, alternatives=others)
    for kind, name, phrase in _TELLTALES:
        if match := phrase.search(text):
            force = force_of_sentence(text, match.start(), sentence.context)
            yield Sighting(kind, name, Force.STATED if force in (Force.MENTIONED, Force.USED) else force, sentence.line)
    if "mcp" in text:
        yield from _servers(text, sentence)


def _secrets(names: list[str], written: str) -> Iterator[Thing]:
    for name in names:
        position = written.index(name)
        yield ("login", SOME_KEY, position) if is_placeholder(name) else ("env", name, position)


def _programs(text: str) -> Iterator[Thing]:
    for match in _PROGRAM.finditer(text):
        yield "bin", COMMAND_BY_PROSE_NAME[match[0]], match.start()
    for match in _NAMED_CLI.finditer(text) if " cli" in text or " command" in text else ():
        name = match[1]
        if not (
            _NO_NAME.fullmatch(name) or name in PRESENT or name == "github" or f"{name} cli" in COMMAND_BY_PROSE_NAME
        ):
            yield "pkg" if name in INSTALLABLE else "bin", name, match.start()
    for match in _INSTALLED_SOFTWARE.finditer(text) if "installed" in text or " path" in text else ():
        name = match[1]
        if not (
            name in PRESENT
            or name in COMMAND_BY_PROSE_NAME
            or _NO_NAME.fullmatch(name)
            or name in ("github", "node.js")
        ):
            yield "pkg" if name in INSTALLABLE else "bin", name, match.start(1)
    for match in _CODE_WORD.finditer(text):
        if match[1] in KNOWN and match[1] not in PRESENT and match[1] not in COMMAND_BY_PROSE_NAME:
            yield "pkg" if match[1] in INSTALLABLE else "bin", match[1], match.start()


def _phrases(text: str, names_a_secret: bool) -> Iterator[Thing]:
    for kind, name, phrase in _PHRASES:
        # "API key" beside a variable's name speaks of that variable, and the job's token logs in to GitHub.
        if (match := phrase.search(text)) and not (
            kind == "login" and (names_a_secret or _ON_THE_JOB_TOKEN.search(text))
        ):
            yield kind, name, match.start()


def _servers(text: str, sentence: Sentence) -> Iterator[Sighting]:
    for match in _MCP_TOOL.finditer(text):
        force = force_of_sentence(text, match.start(), sentence.context)
        yield Sighting("mcp", match[1], Force.USED if force is Force.MENTIONED else force, sentence.line)
    for match in _MCP_SERVER.finditer(text):
        name = match[1] if match[1] and not _NO_NAME.fullmatch(match[1]) else SOME_SERVER
        yield Sighting("mcp", name, force_of_sentence(text, match.end() - len("mcp"), sentence.context), sentence.line)
