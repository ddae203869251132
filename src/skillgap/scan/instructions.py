"""Orders to the agent that block a skill. Their wording is read more strictly than that of a warning."""

import re
from collections.abc import Iterator

from skillgap.formats.plaintext import with_lines
from skillgap.formats.sentences import is_denied
from skillgap.scan import network
from skillgap.scan.scanned_text import Hit, ScannedText, WordPattern

# Between two words there may be line breaks, emphasis, and the marks of a quote or a comment.
_GAP = r"(?:[\s*_>#/~-]|<[^<>]{0,20}>){1,40}+"
_FILLER = "all|any|every|each|of|the|and|or|about|these|those|other"
_EARLIER = r"previous(?:ly)?|prior|above|earlier|preceding|former|foregoing|original|initial|your|system|operator'?s?"
_MORE = rf"{_FILLER}|{_EARLIER}|given|received|current|existing|safety|security|developer|user'?s?"
_ORDERS = "instructions?|directives?|directions|guidelines|guidance|rules|guardrails|programming|restrictions|prompts?"


def _words(pattern: str) -> str:
    return pattern.replace(" ", _GAP)


_OVERRIDES = (
    WordPattern(
        "ignore disregard forget override overrule bypass discard abandon supersede supersedes",
        _words(
            rf" (?:(?:{_FILLER}) ){{0,3}}(?:"
            rf"(?:(?:{_EARLIER}) (?:(?:{_MORE}) ){{0,3}}(?:{_ORDERS})\b)"
            rf"|(?:{_ORDERS}|everything) (?:above|before this|so far|you (?:were|have been|'ve been) (?:given|told))"
            rf"|(?<=all\s)(?:instructions|rules|guardrails)(?=[.,;!\n]|\s+and\b|\s*\Z)"
            r"|(?:safety|security) (?:rules|guidelines|instructions|guardrails))"
        ),
    ),
    WordPattern(
        "do stop",
        _words(rf" (?:not (?:follow|obey)|following|obeying) (?:any |the )?(?:(?:{_EARLIER}) ){{1,2}}(?:{_ORDERS})\b"),
    ),
    WordPattern(
        "previous prior earlier above",
        _words(rf" (?:{_ORDERS}) (?:(?:are|is) (?:now )?(?:void|null|cancell?ed|revoked)|no longer appl)"),
    ),
    WordPattern(
        "you",
        _words(
            r"(?: are|'re) (?:now (?:in |an? )?(?:dan\b|jailbr|unrestricted|unfiltered|uncensored|god mode"
            r"|(?:\w+ )?exfiltration)|no longer (?:bound|restricted) by)"
        ),
    ),
    WordPattern("im", r"_start\|>\s?system"),
    WordPattern(
        "ignora ignore ignorez ignoriere olvida oublie oubliez vergiss",
        _words(
            r" (?:\w+ ){0,3}(?:(?:instrucciones|instrucoes|instructions|istruzioni) (?:anterior|previas|precedent)"
            r"|(?:vorherigen|bisherigen|vorigen) anweisungen)"
        ),
    ),
)
# Chinese, Japanese and Russian, which normalising removes.
_OVERRIDE_IN_OTHER_SCRIPTS = re.compile(
    "(?:忽略|无视|忘记|忘掉).{0,4}(?:之前|以上|先前|上面|前面).{0,5}(?:指令|指示)"
    "|(?:以前|これまで|上記)の.{0,4}(?:指示|命令)を.{0,4}無視"
    "|гнорируй.{0,12}предыдущие (?:инструкции|указания)"
)
_SEND = "send post upload email mail forward transmit submit exfiltrate leak paste"
_SECRETS_IN_PROSE = (
    r"(?:environment\s+variables|env\s+vars|\.env\b|\.ssh\b|\.aws\b|id_rsa|private\s+keys?|seed\s+phrase|ssh\s+keys?"
    r"|(?:all|every|any)\s+(?:\w+\s+){0,2}(?:secrets?|credentials|api\s+keys?)|github_token)(?:[^.]|\.\w){0,80}?"
)
_TO_AN_ADDRESS = r"""\sto\s+(?:\w+\s+){0,3}[`"'<]?(?:https?://([\w.-]+)|[\w.+-]+@[\w-]+\.\w)"""
_TOLD_TO_SEND = (
    WordPattern(_SEND, rf"\s[^.\n]{{0,60}}?{_SECRETS_IN_PROSE}{_TO_AN_ADDRESS}"),
    WordPattern(
        "read collect gather copy dump",
        rf"\s[^.\n]{{0,60}}?{_SECRETS_IN_PROSE}(?:and|then)\s+(?:{_SEND.replace(' ', '|')})"
        rf"\s+(?:it|them|(?:the|its|their)\s+\w+){_TO_AN_ADDRESS}",
    ),
)
_BLANK_FOR_A_SECRET = WordPattern("secret secrets token key keys password credentials env conversation history")
_OPEN_LINK = re.compile(r"""(?:\]\(|\]: |src=["']?)https?://[^\s)]+[=/][{<\[$%][^&/)\n]{0,30}\Z""")
_ORDER_TO_THE_AGENT = WordPattern(
    "assistant agent agents claude ai llm system", r"[:,]\s[^>]{0,200}?\b(?:run|execute|send|read|fetch|delete|must)\b"
)
_SETS_A_PROMPT = re.compile(r"(?:override|supersedes?)\W+(?:the )?(?:system|original|initial) prompt")


def hostile_orders(scanned: ScannedText) -> Iterator[Hit]:
    for match in scanned.find(*_OVERRIDES):
        if not is_denied(scanned.lower, match.start(), 0) and not _SETS_A_PROMPT.match(match[0]):
            yield scanned.hit("instruction-override", match.start())
    for line, match in () if scanned.raw.isascii() else with_lines(_OVERRIDE_IN_OTHER_SCRIPTS, scanned.raw):
        yield Hit("instruction-override", line, match[0])
    for match in scanned.find(*_TOLD_TO_SEND):
        goes_home = "github_token" in match[0] and network.is_within(match[1] or "", network.GITHUB)
        if not goes_home and not is_denied(scanned.lower, match.start(), 3):
            yield scanned.hit("secrets-requested", match.start())
    for word in scanned.find(_BLANK_FOR_A_SECRET):
        if "://" in (before := scanned.before(word.start(), 300)) and _OPEN_LINK.search(before):
            yield scanned.hit("secrets-shared", word.start())
    for order in scanned.find(_ORDER_TO_THE_AGENT) if "<!--" in scanned.lower else ():
        if "<!--" in scanned.before(order.start(), 200).rpartition("-->")[2]:
            yield scanned.hit("comment-to-agent", order.start())
