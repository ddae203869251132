"""The needs that a skill's sentences, description and compatibility speak of. All patterns read lower case."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.sentences import is_denied
from skillgap.judge.needs.reading import SkillText
from skillgap.judge.needs.wording import Clue, Passage, Strength, strength_in
from skillgap.model.skills import NeedKind
from skillgap.skill.secrets import is_placeholder, secrets_in
from skillgap.skill.values import DESKTOP, INSTALLABLE, KNOWN, PRESENT
from skillgap.vocabulary import read_groups
from skillgap.vocabulary.cue import Cue

# What we call a need that the skill does not name.
SOME_KEY = "api-key"
SOME_SERVER = "server"
COMMAND_BY_PROSE_NAME = {name: group[0] for group in read_groups("programs_missing") for name in group[1:]}

_PROSE_NAMES = "|".join(map(re.escape, sorted(COMMAND_BY_PROSE_NAME, reverse=True)))
_PROGRAM = re.compile(rf"(?<![\w./-])({_PROSE_NAMES})(?![\w/-])|(?<=`)([a-z][\w-]{{1,30}}+)(?=`)")
_NAMED_CLI = re.compile(r"(?<![\w./-])([a-z][\w-]{1,30}+)[`*]{0,3} (?:cli|command[ -]line tool)\b")
_MCP_TOOL = re.compile(r"\bmcp__?([a-z0-9][a-z0-9-]{0,40}+)_\w{0,80}+(?!\.\w)")
_MCP_SERVER = re.compile(r"(?:(?<![\w.-])([a-z0-9][\w.-]{0,40}+)[`*'\"]{0,3} )?(?<![\w./-])mcp\b(?![.-]\w)")
_NO_NAME = Cue(
    "an?|the|this|that|these|any|your|its|their|our|each|every|other|all|both|one|same|no|not|it|they",
    r"or|and|of|to|in|on|for|via|with|by|from|as|through|if|when|once|already|\d+",
    "is|are|have|use|uses|using|requires?|run|official|local|remote|hosted|native|current|older|latest",
    r"\w{2,20}ing|up|over|vs|about|like|than|into|which|what|new|available|external|command-line|developer|platform",
)
# The CLI of one of these is the agent that reads the skill, or what the runner has.
_AGENT_OR_RUNNER = ("copilot", "codex", "gemini", "cursor", "github")
_ON_THE_JOB_TOKEN = Cue("github(?! (copilot|enterprise))|gh|git")

_KEY = Cue("api[ -](key|token)s?|(access|auth|bearer|bot) tokens?|service (account|principal)")
_ACCOUNT = Cue("oauth|(log|sign|signed)[ -]?in(?!-free)|logged[ -]in(?! (`|the |memory))|authenticated|credentials")
# A shell's profile only sets a variable, which a secret of the runner does as well.
_SAVED_LOGIN = Cue(r"(token|key|credential|cookie)s?\W{0,2} (\S+ ){0,3}(from|in|under|at) `?~/\.(?!bash|z|prof)\w+")
_RUNNING_SERVICE = Cue(r"(?<=requires )(an? )?(?!mcp|web|dev)\w{1,20} server")
_WALLET = Cue("(funded|bankr|evm|agent|connected|paying|signing) wallet|wallet (with|funded|signatures?)|private key")
_PLAN = Cue(
    "(paid|pro|premium|enterprise|business) (plan|tier|account|licen[cs]e|cloud)|(active|azure|paid) subscription"
)
_DESKTOP = Cue(
    "(macos|windows|mac)[ -]only|(requires|only on) (macos|windows)|desktop app(lication)?|power bi desktop",
    "(real|running|visible|headed) (chrome|browser)|(vs ?code|browser|chrome) extension|apple (silicon|mail|notes)",
    r"(connected|plugged in) (via|over|by) (usb|bluetooth)|xcode|applescript|visual studio 20\d\d|windows 1[01]",
)
_DESKTOP_PATH = re.compile(r"~/library/(?:containers|mail|messages)|/applications/|c:\\program files")
# The last of each row is what it counts as where the sentence neither demands nor waives it.
_PHRASES: tuple[tuple[NeedKind, str, Cue | re.Pattern[str], Strength], ...] = (
    ("login", SOME_KEY, _KEY, Strength.MENTIONED),
    ("login", "account", _ACCOUNT, Strength.MENTIONED),
    ("login", "saved-credentials", _SAVED_LOGIN, Strength.STATED),
    ("login", "service", _RUNNING_SERVICE, Strength.MENTIONED),
    ("login", "wallet", _WALLET, Strength.MENTIONED),
    ("paid", "plan", _PLAN, Strength.MENTIONED),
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


def kind_of_program(name: str) -> NeedKind:
    return "desktop" if name in DESKTOP else "pkg" if name in INSTALLABLE else "bin"


def clue_of_secret(name: str, strength: Strength, line: int) -> Clue:
    return Clue("login", SOME_KEY, strength, line) if is_placeholder(name) else Clue("env", name, strength, line)


def clues_in_prose(text: SkillText) -> Iterator[Clue]:
    # All that this field names is a need, unless it says otherwise.
    for clue in (clue for sentence in text.sentences_of("compatibility") for clue in _in_sentence(sentence)):
        is_optional = clue.strength in (Strength.WAIVED, Strength.OFFERED)
        yield clue if is_optional else replace(clue, strength=Strength.DECLARED)
    description = text.sentences_of("description")
    for sentence in (*description, *(passage for passage in text.passages if passage.language is None)):
        for clue in _in_sentence(sentence):
            # "Explores a site using the Foo MCP server" holds even where the rest of the skill only teaches.
            is_means = sentence in description[:1] and clue.strength in (Strength.STATED, Strength.USED)
            yield replace(clue, strength=Strength.LISTED) if is_means and clue.kind == "mcp" else clue
    for kind, name in _implied(text.summary, text.field("description"), text.document.body):
        yield Clue(kind, name, Strength.STATED, description[0].line)


def _in_sentence(sentence: Passage) -> Iterator[Clue]:
    for kind, name, position, in_passing in _things(sentence.text.lower()):
        yield Clue(kind, name, strength_in(sentence, position, in_passing), sentence.line)
    secrets = secrets_in(sentence.text)
    for name in secrets:
        in_passing = Strength.STATED if sentence.is_setup else Strength.MENTIONED
        clue = clue_of_secret(name, strength_in(sentence, sentence.text.index(name), in_passing), sentence.line)
        # "Set A or B" offers a choice, but "if A or B is unset, stop" demands both.
        if " or " in sentence.text and not sentence.text.lower().startswith("if "):
            strength = clue.strength if name == secrets[0] else max(clue.strength, Strength.OFFERED)
            clue = replace(clue, strength=strength, alternatives=tuple(secrets))
        yield clue


def _things(text: str) -> Iterator[tuple[NeedKind, str, int, Strength]]:
    """Each with its position, and what it counts as in passing."""
    programs = {match.start(): COMMAND_BY_PROSE_NAME.get(match[0], match[0]) for match in _PROGRAM.finditer(text)}
    programs = {position: name for position, name in programs.items() if name in KNOWN}
    for match in _NAMED_CLI.finditer(text) if " cli" in text or " command" in text else ():
        if not _NO_NAME.pattern.fullmatch(match[1]) and match[1] not in _AGENT_OR_RUNNER:
            programs.setdefault(match.start(), match[1])
    for position, name in programs.items():
        if name not in PRESENT:
            yield kind_of_program(name), name, position, Strength.MENTIONED
    if "mcp" in text:
        yield from (("mcp", match[1], match.start(), Strength.USED) for match in _MCP_TOOL.finditer(text))
        for match in _MCP_SERVER.finditer(text):
            name = match[1] if match[1] and not _NO_NAME.pattern.fullmatch(match[1]) else SOME_SERVER
            yield "mcp", name, match.end() - len("mcp"), Strength.MENTIONED
    for kind, name, pattern, in_passing in _PHRASES:
        if (phrase := pattern.search(text)) and not (kind == "login" and _ON_THE_JOB_TOKEN.search(text)):
            yield kind, name, phrase.start(), in_passing


def _implied(summary: str, description: str, body: str) -> Iterator[tuple[NeedKind, str]]:
    """Jobs that cannot be done on a bare runner. Most take two signs, as advice on the job has only the first."""

    def body_says(phrase: Cue) -> bool:
        return any(not is_denied(body, match.start()) for match in phrase.finditer(body))

    service = _ACCOUNT_SERVICE.search(summary)
    if service and body_says(_REACHING_A_SERVICE):
        yield "login", _SERVICE_BY_SPELLING[service[0]]
    if _BLOCKCHAIN.search(description) and (_SPENDING.search(description) or body_says(_SIGNING)):
        yield "login", "wallet"
    if _DRAWING.search(description) and body_says(_IMAGE_MODEL):
        yield "paid", "image-model"
    if _ON_A_DESKTOP.search(summary) and "linux" not in description:
        yield "desktop", ""
