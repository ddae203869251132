"""The needs that a skill's sentences, description and compatibility speak of. All patterns read lower case."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.sentences import clause_before
from skillgap.judge.needs.reading import SkillText
from skillgap.judge.needs.wording import (
    SOME_KEY,
    SOME_SERVER,
    Clue,
    Passage,
    Strength,
    forbids,
    offers,
    speaks_of_absence,
    strength_in,
)
from skillgap.model.skills import NeedKind
from skillgap.skill.secrets import is_placeholder, secrets_in
from skillgap.skill.values import DESKTOP, INSTALLABLE, KNOWN, PRESENT
from skillgap.vocabulary import Cue, read_groups

COMMAND_BY_PROSE_NAME = {name: group[0] for group in read_groups("programs_missing") for name in group[1:]}
# A sentence with this many programs surveys a field; nothing runs them all.
_PROGRAMS_IN_A_SURVEY = 5

_PROSE_NAMES = "|".join(map(re.escape, sorted(COMMAND_BY_PROSE_NAME, reverse=True)))
_PROGRAM = re.compile(rf"(?<![\w./-])({_PROSE_NAMES})(?![\w/-])|(?<=`)([a-z][\w-]{{1,30}}+)(?=`)")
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
    "command-line|developer|platform|dependencies|packages?|skills?|you|we|ensure|make|verify|check|confirm|assumes?",
)
# The CLI of one of these is the agent that reads the skill, or what the runner has.
_AGENT_OR_RUNNER = ("copilot", "codex", "gemini", "cursor", "github", "node.js")
_ON_THE_JOB_TOKEN = Cue("github(?! (copilot|enterprise))|gh|git")

_KEY = Cue("api[ -](key|token)s?|(access|auth|bearer|bot) tokens?|service (account|principal)")
_NO_KEY_AT_ALL = re.compile(
    r"\bno (?:api )?(?:credentials?|keys?|authentication) (?:is |are )?(?:required|needed)(?:[.;,]|\Z)"
)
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
_ANYWHERE = Cue("linux|cross-platform|android")


def kind_of_program(name: str) -> NeedKind:
    return "desktop" if name in DESKTOP else "pkg" if name in INSTALLABLE else "bin"


def clue_of_secret(name: str, strength: Strength, line: int) -> Clue:
    return Clue("login", SOME_KEY, strength, line) if is_placeholder(name) else Clue("env", name, strength, line)


def clues_in_prose(text: SkillText) -> Iterator[Clue]:
    yield from _in_compatibility(text)
    description = text.sentences_of("description")
    for sentence in (*description, *(passage for passage in text.passages if passage.language is None)):
        for clue in _in_sentence(sentence):
            # "Explores a site using the Foo MCP server" holds even where the rest of the skill only teaches.
            is_means = sentence in description[:1] and clue.strength in (Strength.STATED, Strength.USED)
            yield replace(clue, strength=Strength.LISTED) if is_means and clue.kind == "mcp" else clue
    for kind, name in _implied(text.summary, text.field("description"), text.document.body):
        yield Clue(kind, name, Strength.STATED, description[0].line)


def _in_compatibility(text: SkillText) -> Iterator[Clue]:
    """All that this field names is a need, unless it says otherwise."""
    needs_no_key = _NO_KEY_AT_ALL.search(text.field("compatibility"))
    for clue in (clue for sentence in text.sentences_of("compatibility") for clue in _in_sentence(sentence)):
        if needs_no_key and clue.kind == "env" and clue.strength is not Strength.STATED:
            yield replace(clue, strength=Strength.DECLARED_OPTIONAL)
        else:
            is_optional = clue.strength in (Strength.WAIVED, Strength.OFFERED)
            yield clue if is_optional else replace(clue, strength=Strength.DECLARED)


def _in_sentence(sentence: Passage) -> Iterator[Clue]:
    text, secrets = sentence.text.lower(), secrets_in(sentence.text)
    programs = _programs(text)
    if len(set(programs.values())) >= _PROGRAMS_IN_A_SURVEY:
        return
    for position, name in programs.items():
        yield Clue(kind_of_program(name), name, strength_in(sentence, position, Strength.MENTIONED), sentence.line)
    for kind, name, position, in_passing in _services(text):
        # "API key" beside a variable's name speaks of that variable, and the job's token logs in to GitHub.
        if not (kind == "login" and (secrets or _ON_THE_JOB_TOKEN.search(text))):
            yield Clue(kind, name, strength_in(sentence, position, in_passing), sentence.line)
    positions = [sentence.text.index(name) for name in secrets]
    # "Set A or B" offers a choice, but "if A or B is unset, stop" and "set A and B here or there" demand both.
    is_a_choice = secrets and " or " in text[positions[0] : positions[-1]] and not speaks_of_absence(text)
    for name, position in zip(secrets, positions, strict=True):
        in_passing = Strength.STATED if sentence.is_setup and not is_placeholder(name) else Strength.MENTIONED
        clue = clue_of_secret(name, strength_in(sentence, position, in_passing), sentence.line)
        yield replace(clue, alternatives=tuple(secrets)) if is_a_choice else clue


def _programs(text: str) -> dict[int, str]:
    """By position, those that a bare runner lacks."""
    programs = {match.start(): COMMAND_BY_PROSE_NAME.get(match[0], match[0]) for match in _PROGRAM.finditer(text)}
    programs = {position: name for position, name in programs.items() if name in KNOWN}
    unknown = list(_NAMED_CLI.finditer(text)) if " cli" in text or " command" in text else []
    if "installed" in text or " path" in text:
        unknown += _INSTALLED_SOFTWARE.finditer(text)
    for match in unknown:
        if not _NO_NAME.pattern.fullmatch(match[1]) and match[1] not in _AGENT_OR_RUNNER:
            programs.setdefault(match.start(1), match[1])
    return {position: name for position, name in programs.items() if name not in PRESENT}


def _services(text: str) -> Iterator[tuple[NeedKind, str, int, Strength]]:
    """Each need that is no program and no variable, with its position and what it counts as in passing."""
    if "mcp" in text:
        yield from (("mcp", match[1], match.start(), Strength.USED) for match in _MCP_TOOL.finditer(text))
        for match in _MCP_SERVER.finditer(text):
            name = match[1] if match[1] and not _NO_NAME.pattern.fullmatch(match[1]) else SOME_SERVER
            yield "mcp", name, match.end() - len("mcp"), Strength.MENTIONED
    for kind, name, pattern, in_passing in _PHRASES:
        if phrase := pattern.search(text):
            yield kind, name, phrase.start(), in_passing


def _implied(summary: str, description: str, body: str) -> Iterator[tuple[NeedKind, str]]:
    """Jobs that cannot be done on a bare runner. Most take two signs, as advice on the job has only the first."""

    def body_says(phrase: Cue) -> bool:
        return any(not forbids(clause_before(body, match.start())) for match in phrase.finditer(body))

    service = _ACCOUNT_SERVICE.search(summary)
    if service and not offers(summary[: service.start()]) and body_says(_REACHING_A_SERVICE):
        yield "login", _SERVICE_BY_SPELLING[service[0]]
    if _BLOCKCHAIN.search(description) and (_SPENDING.search(description) or body_says(_SIGNING)):
        yield "login", "wallet"
    if _DRAWING.search(description) and body_says(_IMAGE_MODEL):
        yield "paid", "image-model"
    if _ON_A_DESKTOP.search(summary) and not _ANYWHERE.search(description):
        yield "desktop", ""
