"""Whether the words around a thing demand it, offer it or merely speak of it. All patterns read lower case."""

import re
from functools import lru_cache

from skillgap.judge.needs.outline import Context
from skillgap.judge.needs.sighting import Force

_DEMAND = re.compile(
    r"\b(?:requires?|required|requirements?|prerequisites?|mandatory|depends on|relies on|needs"
    r"|(?:you|we)(?:'ll| will)? need|must (?:have|be (?:installed|set|configured|available|running|authenticated|logged))"
    r"|(?:ensure|make sure|verify|confirm|check)\b.{0,80}\b(?:installed|is set|configured|running|authenticated|logged in))\b"
)
_WAIVER = re.compile(
    r"\b(?:optional(?:ly)?|not (?:required|needed|necessary|mandatory)|(?:doesn't|does not|don't|do not) (?:need|require)"
    r"|(?:if|when|where)\b.{0,60}\b(?:available|present|installed|configured|connected|is set)"
    r"|(?:works?|runs?|continue|proceed) (?:fine |well |best )?without|works best|recommended|nice to have"
    r"|fall(?:s|ing)?[ -]?back|degrades?|best.effort|keyless)\b"
)
_ABSENCE = re.compile(
    r"\b(?:(?:not|isn't|aren't) (?:\w+ )?(?:available|present|installed|configured|connected|set)|unavailable|missing|unset|absent)\b"
)
_GIVING_UP = re.compile(
    r"\b(?:stop|abort|exit|halt|fail|install|ask the user|tell the user|prompt the user|guide the user|cannot)\b"
)
_CARRYING_ON = re.compile(r"\b(?:skip|instead|otherwise|continue|proceed|use|omit|fall(?:s|ing)?[ -]?back)\b")
_DENIAL = re.compile(
    r"\b(?:no|not|never|without|don't|doesn't|zero|nor|neither|instead of|rather than)\b(?![^.;:—]{0,200}[.;:—] )"
)
_CHOICE = re.compile(
    r"\b(?:alternative(?:ly|s)?|e\.g|such as|for example|for instance|can also|if you (?:have|use|want|prefer)|only (?:for|if|when|needed)|if using)\b"
)
_PREREQUISITES_HEADING = re.compile(
    r"\b(?:pre-?requisites?|pre-?reqs?|dependencies|before you (?:start|begin)|what you need|required (?:tools|env|secrets|setup))"
    r"|\A\W*(?:(?:system|runtime|environment|tool) )?requirements\W*\Z"
)
_SETUP_HEADING = re.compile(
    r"\b(?:set ?up|install(?:ation)?|auth|authentication|credentials|api keys?|getting started|quick ?start|environment|configuration)\b"
)
_OPTIONAL_HEADING = re.compile(
    r"\b(?:optional|alternatives?|fallbacks?|advanced|troubleshooting|related|see also|integrations?|next steps|option [b-d2-4])\b"
)
_DENIAL_REACH = 50


def force_of_sentence(text: str, position: int, context: Context) -> Force:
    """How a sentence, in lower case, bears on the thing that it names at `position`."""
    if _ABSENCE.search(text):
        if _GIVING_UP.search(text) and not _CARRYING_ON.search(text):
            return Force.OFFERED if is_optional(context) else Force.STATED
        return Force.WAIVED if _CARRYING_ON.search(text) else Force.MENTIONED
    if _WAIVER.search(text) or _DENIAL.search(text[max(0, position - _DENIAL_REACH) : position]):
        return Force.WAIVED
    if _CHOICE.search(text[:position]) or is_optional(context):
        return Force.OFFERED
    if _DEMAND.search(text) or lists_prerequisites(context):
        return Force.STATED
    return Force.USED if is_setup(context) else Force.MENTIONED


def force_of_code(context: Context, remark: str = "") -> Force:
    if is_optional(context) or offers(remark.lower()):
        return Force.OFFERED
    return Force.STATED if lists_prerequisites(context) else Force.USED


def offers(text: str) -> bool:
    return bool(_WAIVER.search(text) or _CHOICE.search(text))


@lru_cache(maxsize=256)
def is_optional(context: Context) -> bool:
    return offers(context.lead.lower()) or any(_OPTIONAL_HEADING.search(heading) for heading in context.headings)


@lru_cache(maxsize=256)
def lists_prerequisites(context: Context) -> bool:
    return any(_PREREQUISITES_HEADING.search(label) for label in (*context.headings, context.lead.lower()[:30]))


@lru_cache(maxsize=256)
def is_setup(context: Context) -> bool:
    return any(_SETUP_HEADING.search(heading) for heading in context.headings)
