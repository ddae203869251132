"""The needs that a skill's sentences and its description speak of. All patterns read lower case."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from skillgap.formats.sentences import clause_before
from skillgap.judge.needs.reading import SkillText
from skillgap.judge.needs.wording import (
    IMAGE_MODEL,
    PAID_PLAN,
    SOME_ACCOUNT,
    SOME_KEY,
    SOME_SERVER,
    WALLET,
    Clue,
    Passage,
    Strength,
    forbids,
    offers,
    speaks_of_absence,
    strength_of_sentence,
)
from skillgap.model.skills import NeedKind
from skillgap.skill.secrets import is_placeholder, secrets_in
from skillgap.skill.values import DESKTOP, INSTALLABLE, KNOWN, PRESENT
from skillgap.vocabulary import read_groups
from skillgap.vocabulary.cue import Cue

COMMAND_BY_PROSE_NAME = {name: group[0] for group in read_groups("programs_missing") for name in group[1:]}
# A sentence with this many programs surveys a field; nothing runs them all.
_PROGRAMS_IN_A_SURVEY = 5

_PROSE_NAMES = "|".join(map(re.escape, sorted(COMMAND_BY_PROSE_NAME, reverse=True)))
_KNOWN_PROGRAM = re.compile(rf"(?<![\w./-])({_PROSE_NAMES})(?![\w/-])")
_CODE_WORD = re.compile(r"`([a-z][\w-]{1,30}+)`")
_NAMED_CLI = re.compile(r"(?<![\w./-])([a-z][\w-]{1,30}+)[`*]{0,3} (?:cli|command[ -]line tool)\b")
_INSTALLED_SOFTWARE = re.compile(
    r"(?:\b(?:ensure|make sure|verify|requires?|have) |\A)"
    r"[`*\[]{0,3}([a-z][\w.-]{1,30}+)[`*\]]{0,3}(?: [^\s,:]{1,20}){0,3}?"
    r"(?<!already)(?<!package)(?<!library)(?<!skill) (?:installed|(?:on|in) (?:the |your )?path)\b"
)
_MCP_TOOL = re.compile(r"\bmcp__?([a-z0-9][a-z0-9-]{0,40}+)_\w{0,80}+(?!\.\w)")
_MCP_SERVER = re.compile(r"(?:(?<![\w.-])([a-z0-9][\w.-]{0,40}+)[`*'\"]{0,3} )?(?<![\w./-])mcp\b(?![.-]\w)")
_NO_NAME = Cue(
    "an?|the|this|that|these|any|your|its|their|our|each|every|other|all|both|one|same|no|not|it|they",
    r"or|and|of|to|in|on|for|via|with|by|from|as|through|if|when|once|already|\d+",
    "is|are|have|use|uses|using|requires?|run|official|local|remote|hosted|native|current|older|latest",
    r"\w{2,20}ing|up|over|vs|about|like|than|into|which|what|new|available|external",
    "command-line|developer|platform|dependencies|packages?|skills?",
)
# A skill that names one of these speaks of the agent that reads it, or of what the runner has.
_AGENT_OR_RUNNER = Cue(r"copilot|codex|gemini|cursor|github|node\.js")
_ON_THE_JOB_TOKEN = Cue("github(?! (copilot|enterprise))|gh|git")

_KEY = Cue("api[ -](key|token)s?|(access|auth|bearer|bot) tokens?|service (account|principal)")
_GO_BETWEEN = "(connector|proxy|platform|firewall|gateway)s?"
_CREDENTIAL = "(auth|authentication|authorization|keys?|tokens?|credentials?)"
_ADDED_ON_THE_WAY = Cue(
    rf"{_GO_BETWEEN} (\w+ ){{0,2}}(injects?|adds|attaches|supplies) (\w+ ){{0,4}}{_CREDENTIAL}",
    rf"{_CREDENTIAL} (is|are) (\w+ )?(injected|added|attached|supplied) (\w+ )?by (\w+ ){{1,2}}{_GO_BETWEEN}",
)
_ACCOUNT = Cue("oauth|(log|sign|signed)[ -]?in(?!-free)|logged[ -]in(?! (`|the |memory))|authenticated|credentials")
# A shell's profile only sets a variable, which a secret of the runner does as well.
_SAVED_LOGIN = Cue(
    r"(token|key|credential|cookie)s?\W{0,2} ([\w-]{1,20} ){0,3}(from|in|under|at) "
    r"`?~/\.(?!(bash|zsh)(rc|env)\b|(bash_|z)?profile\b)\w+"
)
_RUNNING_SERVICE = Cue(r"(?<=requires )(an? )?(?!mcp|web|dev)\w{1,20} server")
_WALLET = Cue("(funded|bankr|evm|agent|connected|paying|signing) wallet|wallet (with|funded|signatures?)|private key")
_PLAN = Cue(
    "(paid|pro|premium|enterprise|business) (plan|tier|account|licen[cs]e|cloud)|(active|azure|paid) subscription"
)
_DESKTOP = Cue(
    "(macos|windows|mac)[ -]only|(requires|only on) (macos|windows)|desktop app(lication)?|power bi desktop",
    "(real|running|visible|headed) (chrome|browser)|(vs ?code|browser|chrome) extension|apple (silicon|mail|notes)",
    "(connected|plugged in) (via|over|by) (usb|bluetooth)|xcode|applescript",
    r"visual studio 20\d\d|windows 1[01]|\w{1,40}+\.exe",
)
_DESKTOP_PATH = re.compile(r"~/library/(?:containers|mail|messages)|/applications/|c:\\program files")
# The last of each row is what it counts as where the sentence neither demands nor waives it.
_PHRASES: tuple[tuple[NeedKind, str, Cue | re.Pattern[str], Strength], ...] = (
    ("login", SOME_KEY, _KEY, Strength.MENTIONED),
    ("login", SOME_KEY, _ADDED_ON_THE_WAY, Strength.STATED),
    ("login", SOME_ACCOUNT, _ACCOUNT, Strength.MENTIONED),
    ("login", "saved-credentials", _SAVED_LOGIN, Strength.STATED),
    ("login", "service", _RUNNING_SERVICE, Strength.MENTIONED),
    ("login", WALLET, _WALLET, Strength.MENTIONED),
    ("paid", PAID_PLAN, _PLAN, Strength.MENTIONED),
    ("paid", "x402", Cue("x402"), Strength.USED),
    ("mcp", "browser", Cue("browser automation|browser_(navigate|click|snapshot|take_screenshot)"), Strength.MENTIONED),
    ("desktop", "", _DESKTOP, Strength.MENTIONED),
    ("desktop", "", _DESKTOP_PATH, Strength.STATED),
)

_SERVICE_BY_SPELLING = {name: group[0] for group in read_groups("account_services") for name in group}
_ACCOUNT_SERVICE = Cue(*map(re.escape, _SERVICE_BY_SPELLING))
_REACHING_A_SERVICE = Cue(r"mcp|oauth|(?<!\.)log ?in|sign in|api (key|token)|access token|bearer|credentials")

_BLOCKCHAIN = Cue(r"on-?chain|on base|usdc|erc-?\d+|ethereum|solana|defi|dao|bankr|evm|nfts?|x402|wallets?")
_SPENDING = Cue("buy|sell|swap|trade|stake|mint|bridge|deposit|withdraw|claim|bet|bid|tip|pay|send|transfer|donate")
_SIGNING = Cue("(sign|submit|broadcast|execute)s? (the |an? |raw |arbitrary ){0,2}(transactions?|txs?)|eip-(191|712)")

_DRAWING = Cue(
    r"(generat|creat)\w{1,3} (\S{1,30} ){0,4}(images?|illustrations?|infographics?|comics?|logos?|banners?)",
    "image generation|(illustration|poster) style|(editorial|spot) illustration",
)
_IMAGE_MODEL = Cue("image[ -]gen(eration)?|generate (the |all )?images?|image model|text-to-image|gpt-image")

_ON_A_DESKTOP = Cue(
    "macos|apple (mail|notes|reminders|calendar|music|photos)|imessage",
    r"(operate|control|automate)s? (\S{1,30} ){0,2}(desktop|gui)",
)
_ANYWHERE = Cue("linux|cross-platform|android")


class _Thing(NamedTuple):
    kind: NeedKind
    name: str
    position: int
    in_passing: Strength = Strength.MENTIONED


def kind_of_program(name: str) -> NeedKind:
    return "desktop" if name in DESKTOP else "pkg" if name in INSTALLABLE else "bin"


def clues_in_sentence(sentence: Passage) -> Iterator[Clue]:
    text = sentence.text.lower()
    secrets = secrets_in(sentence.text)
    programs = list(_programs(text))
    if len({program.name for program in programs}) >= _PROGRAMS_IN_A_SURVEY:
        return
    # "Set A or B" offers a choice, but "if A or B is unset, stop" demands both.
    is_a_choice = len(secrets) > 1 and " or " in text and not speaks_of_absence(text)
    for thing in (*_secrets(secrets, sentence), *programs, *_servers(text), *_phrases(text, bool(secrets))):
        strength = strength_of_sentence(sentence, thing.position)
        if strength in (Strength.MENTIONED, Strength.USED):
            strength = min(strength, thing.in_passing)
        others = tuple(secrets) if thing.kind == "env" and is_a_choice else ()
        yield Clue(thing.kind, thing.name, strength, sentence.line, alternatives=others)


def _secrets(names: list[str], sentence: Passage) -> Iterator[_Thing]:
    for name in names:
        position = sentence.text.index(name)
        if is_placeholder(name):
            yield _Thing("login", SOME_KEY, position)
        else:
            yield _Thing("env", name, position, Strength.STATED if sentence.is_setup else Strength.MENTIONED)


def _programs(text: str) -> Iterator[_Thing]:
    found = {match.start(1): COMMAND_BY_PROSE_NAME[match[1]] for match in _KNOWN_PROGRAM.finditer(text)}
    matches = [match for match in _CODE_WORD.finditer(text) if match[1] in KNOWN]
    if " cli" in text or " command" in text:
        matches += _NAMED_CLI.finditer(text)
    if "installed" in text or " path" in text:
        matches += _INSTALLED_SOFTWARE.finditer(text)
    for match in matches:
        if not (
            match[1] in PRESENT or _NO_NAME.pattern.fullmatch(match[1]) or _AGENT_OR_RUNNER.pattern.fullmatch(match[1])
        ):
            found.setdefault(match.start(1), match[1])
    return (_Thing(kind_of_program(name), name, position) for position, name in found.items())


def _servers(text: str) -> Iterator[_Thing]:
    if "mcp" not in text:
        return
    for match in _MCP_TOOL.finditer(text):
        yield _Thing("mcp", match[1], match.start(), Strength.USED)
    for match in _MCP_SERVER.finditer(text):
        name = match[1] if match[1] and not _NO_NAME.pattern.fullmatch(match[1]) else SOME_SERVER
        yield _Thing("mcp", name, match.end() - len("mcp"))


def _phrases(text: str, names_a_secret: bool) -> Iterator[_Thing]:
    for kind, name, pattern, in_passing in _PHRASES:
        match = pattern.search(text)
        # "API key" beside a variable's name speaks of that variable, and the job's token logs in to GitHub.
        if match and not (kind == "login" and (names_a_secret or _ON_THE_JOB_TOKEN.search(text))):
            yield _Thing(kind, name, match.start(), in_passing)


def clues_in_description(text: SkillText) -> Iterator[Clue]:
    for index, sentence in enumerate(text.sentences_of("description")):
        for clue in clues_in_sentence(sentence):
            # "Explores a site using the Foo MCP server" holds even where the rest of the skill only teaches.
            is_means = index == 0 and clue.kind == "mcp" and clue.strength in (Strength.STATED, Strength.USED)
            yield replace(clue, strength=Strength.LISTED) if is_means else clue
    for kind, name in _implied(text.summary, text.field("description"), text.document.body):
        yield Clue(kind, name, Strength.STATED, text.line_of("description"))


def _implied(summary: str, description: str, body: str) -> Iterator[tuple[NeedKind, str]]:
    """Jobs that cannot be done on a bare runner. Most take two signs, as advice on the job has only the first."""
    service = _ACCOUNT_SERVICE.search(summary)
    if service and not offers(summary[: service.start()]) and _says(body, _REACHING_A_SERVICE):
        yield "login", _SERVICE_BY_SPELLING[service[0]]
    if _BLOCKCHAIN.search(description) and (_SPENDING.search(description) or _says(body, _SIGNING)):
        yield "login", WALLET
    if _DRAWING.search(description) and _says(body, _IMAGE_MODEL):
        yield "paid", IMAGE_MODEL
    if _ON_A_DESKTOP.search(summary) and not _ANYWHERE.search(description):
        yield "desktop", ""


def _says(body: str, phrase: Cue) -> bool:
    return any(not forbids(clause_before(body, match.start())) for match in phrase.finditer(body))
