"""Whether the words around a thing demand it, offer it or merely speak of it. All patterns read lower case."""

import re
from functools import lru_cache

from skillgap.judge.needs.body import Surroundings
from skillgap.judge.needs.clue import Strength
from skillgap.vocabulary.cue import ClosingCue, Cue

_DEMAND_BEFORE = ClosingCue(
    "requires?|required|needs|(you|we)('ll| will)? need|must have|depends on|relies on|prereq(uisite)?s?",
    "always use|(get|obtain|generate) (an?|your)",
    words_after=5,
)
_MEANS_BEFORE = ClosingCue(
    "use(?! (when|for|this|if))|uses|using|via|through|with|calls?|invoke|load|query|leverages?|powered by",
    "(stored|saved|cached) (in|at|under)|env(ironment)? var(iable)?s?",
    words_after=3,
)
_DENIAL_BEFORE = ClosingCue("no|without|nor|instead of|rather than", words_after=5)
_DEMAND_AFTER = re.compile(
    r"\S{1,60}+(?: \S{1,30}+){0,4} \W{0,3}"
    r"(?:(?:is |are |\| )\W{0,2}(?:required|mandatory)|required\W{0,3}(?:\Z|[—|-])|must be)"
)
_CHECK_BEFORE = Cue("ensure|make sure|verify|confirm|check|assumes?")
_CHECK_AFTER = Cue("installed|set|configured|running|authenticated|logged in|connected|available")

_WAIVER = Cue(
    "optional(ly)?|(not|isn't|aren't) (required|needed|necessary|mandatory)|(doesn't|don't|do(es)? not) (need|require)",
    r"(if|when|where)\b.{0,60} (available|present|installed|configured|connected|is set|enabled|possible)",
    "(works?|runs?|continue|proceed) (fine |well )?without|works (best|with any)|recommended|nice to have",
    "fall(s|ing)?[ -]?back|degrades?|best.effort|keyless",
    r"(raises?|lifts?|increases?|for higher) (\w{1,12} ){0,2}(limits?|quotas?)",
)
# The cell beside a name, in a table's column "Required".
_NOT_REQUIRED_CELL = re.compile(r"[^\s|]{1,60}+ ?\| \W{0,2}no\W{0,2} ?[|(]")
_FALLING_BACK = Cue("falls back")
_CHOICE = Cue(
    r"alternative(ly|s)?|option(?=:)|e\.g|such as|for example|for instance|can also|if you (have|use|want|prefer)",
    "only (for|if|when|needed)|if (using|needed|the user (has|wants|asks))",
    "if (an? |the |any )?(requests?|calls?) fails?",
)
_PROHIBITION = Cue("never|do not|does not|doesn't|don't|must not|avoid|not for")
_NEXT_ITEM = re.compile(r", | and | but ")

_ABSENCE = Cue(
    r"(not|isn't|aren't) (\w{1,12} )?(available|present|installed|configured|connected|set|found|authenticated)",
    "unavailable|missing|unset|absent",
)
_CONDITION = re.compile(r"\b(?:if|when|unless|otherwise)\b|[→|:]|->")
_STOPPING = Cue("stop|abort|exit|halt")
_FAILING = Cue("cannot|can't|won't|will not|fails?|(do not|don't|never|does not) (proceed|continue|start|work)")
_ASKING_FOR_IT = Cue("pause|install|(ask|tell|prompt|guide|direct|instruct) the user|cannot")
_CARRYING_ON = Cue("skip|instead|otherwise|continue|proceed|use|omit|you can|fall(s|ing)?[ -]?back|manually")

_PREREQUISITES_HEADING = re.compile(
    r"\b(?:pre-?requisite|pre-?req|before you (?:start|begin)|what you need|required (?:tool|env|secret|setup|mcp))"
    r"|\b(?:variables?|keys?|tools|setup) \(required\)"
    r"|\A\W*+(?:(?:system|runtime|environment|tool) )?(?:requirements|dependencies)\W*+\Z"
)
_LIST_OF_DEMANDS = Cue(r"following (\w{1,20} ){0,3}installed|you('ll| will)? need(?=:)|this skill (requires|needs)")
_SETUP_HEADING = Cue(
    "set ?up|install(ation)?|auth|authentication|credentials|api keys?|getting started|quick ?start",
    "environment( variables)?",
)
_OPTIONAL_HEADING = Cue(
    "optional|alternatives?|fallbacks?|advanced|troubleshooting|related|see also|next steps|option [b-d2-4]"
)

_CLAUSE_REACH = 110
_LABEL_LENGTH = 30


def strength_of_sentence(text: str, position: int, surroundings: Surroundings) -> Strength:
    """How a sentence, in lower case, bears on the thing that it names at `position`."""
    before = text[max(0, position - _CLAUSE_REACH) : position].rpartition("; ")[2]
    after = text[position : position + _CLAUSE_REACH].partition("; ")[0]
    if _ABSENCE.search(before + after) and _CONDITION.search(text):
        return _strength_of_absence(text, surroundings)
    if denial := _DENIAL_BEFORE.search(before):
        return Strength.STATED if denial[1] == "without" and _FAILING.search(text) else Strength.WAIVED
    if _is_waived(before, after) or _NOT_REQUIRED_CELL.match(after) or _FALLING_BACK.search(text[position:]):
        return Strength.WAIVED
    if _PROHIBITION.search(before) or _PROHIBITION.pattern.match(text):
        return Strength.MENTIONED
    if _CHOICE.search(before) or is_optional(surroundings):
        return Strength.OFFERED
    if lists_prerequisites(surroundings) and position <= _CLAUSE_REACH:
        return Strength.LISTED
    if _is_demanded(before, after):
        return Strength.STATED
    if means := _MEANS_BEFORE.search(before):
        return Strength.STATED if surroundings.opening and means[1] != "with" else Strength.USED
    return Strength.USED if is_setup(surroundings) else Strength.MENTIONED


def _strength_of_absence(text: str, surroundings: Surroundings) -> Strength:
    """What a skill does when a thing is missing is the surest sign of whether it needs it."""
    stops = _STOPPING.search(text) and not _PROHIBITION.search(text)
    if _CARRYING_ON.search(text) and not stops:
        return Strength.WAIVED
    if stops or _ASKING_FOR_IT.search(text):
        return Strength.OFFERED if is_optional(surroundings) else Strength.LISTED
    return Strength.MENTIONED


def _is_waived(before: str, after: str) -> bool:
    """In "requires A and optionally B", the waiver does not reach back to A."""
    own_words = _NEXT_ITEM.split(after, maxsplit=1)[0] if _DEMAND_BEFORE.search(before) else after
    return bool(_WAIVER.search(before + own_words))


def _is_demanded(before: str, after: str) -> bool:
    checked = _CHECK_BEFORE.search(before) and _CHECK_AFTER.search(after)
    return bool(checked or _DEMAND_BEFORE.search(before) or _DEMAND_AFTER.match(after))


def strength_of_code(surroundings: Surroundings, remark: str = "") -> Strength:
    """How a code block bears on what it calls. `remark` is the comment on the line."""
    if is_optional(surroundings) or offers(remark.lower()):
        return Strength.OFFERED
    return Strength.LISTED if lists_prerequisites(surroundings) else Strength.USED


def speaks_of_absence(text: str) -> bool:
    return bool(_ABSENCE.search(text))


def offers(text: str) -> bool:
    return bool(_WAIVER.search(text) or _CHOICE.search(text))


def forbids(text: str) -> bool:
    return bool(_PROHIBITION.search(text))


@lru_cache(maxsize=256)
def is_optional(surroundings: Surroundings) -> bool:
    return offers(surroundings.lead.lower()) or any(map(_OPTIONAL_HEADING.search, surroundings.headings))


@lru_cache(maxsize=256)
def lists_prerequisites(surroundings: Surroundings) -> bool:
    lead = surroundings.lead.lower()
    labels = (*surroundings.headings, lead[:_LABEL_LENGTH])
    return any(map(_PREREQUISITES_HEADING.search, labels)) or bool(_LIST_OF_DEMANDS.search(lead))


@lru_cache(maxsize=256)
def is_setup(surroundings: Surroundings) -> bool:
    return any(map(_SETUP_HEADING.search, surroundings.headings))
