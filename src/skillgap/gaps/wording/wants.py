"""A priority that neither asks outright nor reports a fault, yet names a capability and speaks of lacking it.

These rules are too loose for logs. They hold for priorities because each one is something still to be done.
"""

import re

from skillgap.gaps.judgement import Judgement
from skillgap.gaps.naming.namer import Namer
from skillgap.gaps.naming.phrases import NameInText
from skillgap.gaps.wording.denial import is_denied
from skillgap.gaps.wording.requests import judge_installed
from skillgap.gaps.wording.trouble import NO_ACCESS, text_between
from skillgap.vocabulary.cue import Cue

_REACH = 40
_MOST_COMMAS = 1

# Anywhere in the priority, short of another entry of a list.
_WANTING = Cue(
    r"(?:an?|no|new) skill|nothing (?:\w+ )?(?:does|covers|handles|can)|no way|(?:we|it) (?:can )?only",
    r"not (?:yet )?(?:possible|supported|wired|hooked up|connected|integrated|covered|automated)",
    r"\w+ed (?:by hand|manually)|(?:is|are) still (?:missing|manual)",
    r"(?:can't|cannot|unable to) (?:\w+ )?(?:be \w+ed|see|do|use|handle|open|make|create|tell|track|publish)",
    r"(?:find|need|want)s? (?:something|some way)|(?:figure|work) out how to|would (?:help|be (?:useful|handy|nice))",
    r"(?:teach|let|so|give) (?:that )?(?:the agent|aeon)|^(?:pull|fetch|ingest|scrape|transcribe)(?!-)",
)
_SHUT_OUT = Cue(
    r"workaround|substitute|quota|credentials|(?:free|pro|paid) (?:tier|plan)|rate-limiting (?:us|the)",
    r"no (?:\w+ )?(?:data|api)|(?:refuses|rejects|blocks|drops) (?:us|our|requests|the runner)",
    r"(?:api|signer|access) (?:key|token|access)|key (?:\w+ )?(?:not|never|missing|pending)",
)
_GOES_WRONG = Cue(
    r"error(?:s|ed|ing)|unavailable|(?:been|is|are|still|back) empty|(?:doesn't|does not) (?:expose|cover|support)"
)
_TO_BE_GAINED = Cue(r"^(?:add|set up|automate|start|want|need|wire)|by hand|no (?:\w+ ){1,3}yet|not (?:yet )?set up")
# Right in front of the name.
_HELD_UP_BY = Cue(r"(?:pending|awaiting|waiting (?:for|on)|blocked on|until we have)(?: an?| the)?")
_TO_GAIN = re.compile(
    r"\b(?:integrat(?:e|ing|ion)(?: with)?|connect(?: to)?|hook up|wire (?:up|in)|support(?: for)?|needs?|wants?|lacks?"
    r"|find|look into"
    r"|start (?:\w+ing|using)(?: to| from)?) (?:an? |the |some |live |real )?\Z",
    re.IGNORECASE,
)
_TO_LEAVE = re.compile(r"\b(?:replace|(?:move|migrate|switch) (?:off|away from)) (?:the )?\Z", re.IGNORECASE)
# Right behind it.
_AS_A_MEANS = re.compile(
    r" (?:support|access|integration(?! test)|connector|capability|awareness|monitoring|parsing|ingestion|scraping"
    r"|as an? (?:\w+ )?source)\b",
    re.IGNORECASE,
)


def judge_want(text: str, namer: Namer) -> Judgement | None:
    """None if the text names no capability, or says nothing of lacking one."""
    listed = [mention for mention in namer.mentions(text) if mention.is_listed and not namer.is_in_slug(text, mention)]
    mentions = sorted(listed, key=lambda mention: not namer.is_service(mention))
    for mention in mentions:
        before = text[max(0, mention.start - _REACH) : mention.start]
        if _TO_LEAVE.search(before) or _says(_SHUT_OUT, text, mention) or _says(NO_ACCESS, text, mention):
            return Judgement("it names a service or source, and speaks of being shut out", mention.meaning, "source")
        if _TO_GAIN.search(before) or _AS_A_MEANS.match(text, mention.end) or _says(_WANTING, text, mention):
            if skill := namer.covered_by(mention):
                return judge_installed(skill, mention.meaning, namer)
            return Judgement("it wants a capability that no installed skill is named after", mention.meaning)
    return None


def judge_hint(text: str, namer: Namer) -> Judgement | None:
    """The last resort, and so a weak gap: a name, and a word of trouble or of gain anywhere in the priority."""
    if not (_says_anywhere(_GOES_WRONG, text) or _says_anywhere(_TO_BE_GAINED, text)):
        return None
    listed = [mention for mention in namer.mentions(text) if mention.is_listed]
    if _says_anywhere(_GOES_WRONG, text):
        subject = next(iter(listed or namer.jobs_of_skills_in(text)), None)
        reason = "it names a service or a skill, and speaks of trouble"
        return Judgement(reason, subject.meaning, "source", is_strong=False) if subject else None
    if (subject := next((mention for mention in listed if not namer.is_in_slug(text, mention)), None)) is None:
        return None
    if skill := namer.covered_by(subject):
        return judge_installed(skill, subject.meaning, namer)
    return Judgement("it names something to gain", subject.meaning, is_strong=False)


def _says_anywhere(kind: Cue, text: str) -> bool:
    return any(not is_denied(cue) for cue in kind.finditer(text))


def judge_wait(text: str, namer: Namer) -> Judgement | None:
    """A note that something is left undone until a service can be used: "left out pending a Kalshi feed"."""
    for cue in _HELD_UP_BY.finditer(text):
        awaited = namer.mentions(text[cue.end() : cue.end() + _REACH].lstrip())
        if awaited and awaited[0].start == 0 and awaited[0].is_listed:
            return Judgement("it waits for a service", awaited[0].meaning, "postponed", is_strong=False)
    return None


def _says(kind: Cue, text: str, mention: NameInText) -> bool:
    cues = (cue for cue in kind.finditer(text) if not is_denied(cue))
    return any(text_between(cue, mention).count(",") <= _MOST_COMMAS for cue in cues)
