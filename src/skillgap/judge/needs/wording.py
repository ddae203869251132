"""Whether the words around a thing demand it, offer it or merely speak of it. All text here is in lower case."""

import re
from functools import lru_cache

from skillgap.judge.needs.cues import cues
from skillgap.judge.needs.outline import Context
from skillgap.judge.needs.sighting import Force

_DEMAND_BEFORE = re.compile(
    r"\b(?:requires?|required|needs|(?:you|we)(?:'ll| will)? need|must have|depends on|relies on|prereq(?:uisite)?s?"
    r"|always use|(?:get|obtain|generate) (?:an?|your))\W{1,6}(?:\S{1,30} ){0,5}\W{0,4}\Z"
)
_DEMAND_AFTER = re.compile(
    r"\S{1,60}(?: \S{1,30}){0,4} \W{0,3}(?:(?:is |are |\| )\W{0,2}(?:required|mandatory)|required\W{0,3}(?:\Z|[—|-])|must be)"
)
_CHECK_BEFORE = cues("ensure, make sure, verify, confirm, check, assumes?")
_CHECK_AFTER = cues("installed, set, configured, running, authenticated, logged in, connected, available")
_WAIVER = cues("""
    optional(ly)?, (not|isn't|aren't) (required|needed|necessary|mandatory), (doesn't|does not|don't|do not) (need|require)
    (if|when|where)\\b.{0,60} (available|present|installed|configured|connected|is set|enabled)
    (works?|runs?|continue|proceed) (fine |well )?without, works best, recommended, nice to have
    fall(s|ing)?[ -]?back, degrades?, best.effort, keyless
""")
_FALLING_BACK = cues("falls back")
_CHOICE = cues("""
    alternative(ly|s)?, option(?=:), e\\.g, such as, for example, for instance, can also, if you (have|use|want|prefer)
    only (for|if|when|needed), if (using|needed|the user (has|wants|asks))
""")
_MEANS = re.compile(
    r"\b(?:use|uses|using|via|through|with|calls?|invoke|leverages?|powered by|(?:stored|saved|cached) (?:in|at|under)|env(?:ironment)? var(?:iable)?s?:?) (?:\S{1,30} ){0,3}\W{0,4}\Z"
)
_DENIAL = re.compile(r"\b(?:no|without|zero|nor|instead of|rather than)[ -](?:[^\s.;:]{1,30} ){0,5}\W{0,4}\Z")
_PROHIBITION = cues("never, do not, does not, doesn't, don't, must not, avoid, not for")

_ABSENCE = cues("""
    (not|isn't|aren't) (\\w{1,12} )?(available|present|installed|configured|connected|set|found|authenticated)
    unavailable, missing, unset, absent
""")
_GIVING_UP = cues("stop, abort, exit, halt, pause, install, (ask|tell|prompt|guide|direct|instruct) the user, cannot")
_CARRYING_ON = cues("skip, instead, otherwise, continue, proceed, use, omit, fall(s|ing)?[ -]?back, manually")

_PREREQUISITES_HEADING = re.compile(
    r"\b(?:pre-?requisite|pre-?req|before you (?:start|begin)|what you need|required (?:tool|env|secret|setup|mcp))"
    r"|\A\W*+(?:(?:system|runtime|environment|tool) )?(?:requirements|dependencies)\W*+\Z"
)
_SETUP_HEADING = cues("""
    set ?up, install(ation)?, auth, authentication, credentials, api keys?, getting started, quick ?start
    environment( variables)?
""")
_OPTIONAL_HEADING = cues("""
    optional, alternatives?, fallbacks?, advanced, troubleshooting, related, see also, next steps, option [b-d2-4]
""")

_CLAUSE_REACH = 110
_LABEL_LENGTH = 30


def force_of_sentence(text: str, position: int, context: Context) -> Force:
    """How a sentence bears on the thing that it names at `position`."""
    before = text[max(0, position - _CLAUSE_REACH) : position].rpartition("; ")[2]
    after = text[position : position + _CLAUSE_REACH].partition("; ")[0]
    clause = before + after
    if _ABSENCE.search(clause):
        return _force_of_absence(text, context)
    if _DENIAL.search(before) or _WAIVER.search(clause) or _FALLING_BACK.search(text, position):
        return Force.WAIVED
    if _PROHIBITION.search(before):
        return Force.MENTIONED
    if _CHOICE.search(before) or is_optional(context):
        return Force.OFFERED
    if lists_prerequisites(context) and position <= _CLAUSE_REACH:
        return Force.LISTED
    if _demands(before, after):
        return Force.STATED
    if means := _MEANS.search(before):
        return Force.STATED if context.opening and not means[0].startswith("with") else Force.USED
    return Force.USED if _is_setup(context) else Force.MENTIONED


def _demands(before: str, after: str) -> bool:
    checked = _CHECK_BEFORE.search(before) and _CHECK_AFTER.search(after)
    return bool(checked or _DEMAND_BEFORE.search(before) or _DEMAND_AFTER.match(after))


def _force_of_absence(text: str, context: Context) -> Force:
    """What a skill does when a thing is missing is the surest sign of whether it needs it."""
    if _CARRYING_ON.search(text):
        return Force.WAIVED
    if _GIVING_UP.search(text):
        return Force.OFFERED if is_optional(context) else Force.LISTED
    return Force.MENTIONED


def force_of_code(context: Context, remark: str = "") -> Force:
    """How a code block bears on what it calls. `remark` is the comment on the line."""
    if is_optional(context) or offers(remark.lower()):
        return Force.OFFERED
    return Force.LISTED if lists_prerequisites(context) else Force.USED


def offers(text: str) -> bool:
    return bool(_WAIVER.search(text) or _CHOICE.search(text))


@lru_cache(maxsize=256)
def is_optional(context: Context) -> bool:
    return offers(context.lead.lower()) or any(_OPTIONAL_HEADING.search(heading) for heading in context.headings)


@lru_cache(maxsize=256)
def lists_prerequisites(context: Context) -> bool:
    labels = (*context.headings, context.lead.lower()[:_LABEL_LENGTH])
    return any(_PREREQUISITES_HEADING.search(label) for label in labels)


@lru_cache(maxsize=256)
def _is_setup(context: Context) -> bool:
    return any(_SETUP_HEADING.search(heading) for heading in context.headings)
