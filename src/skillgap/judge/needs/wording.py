"""Whether the words around a thing demand it, offer it or merely speak of it. All patterns read lower case."""

import re
from dataclasses import dataclass
from enum import IntEnum, auto

from skillgap.formats.sentences import is_denied
from skillgap.model.skills import SKILL_FILE, NeedKind
from skillgap.vocabulary.cue import ClosingCue, Cue

# What we call a need that the skill does not name.
SOME_KEY = "api-key"
SOME_ACCOUNT = "account"
SOME_SERVER = "server"
PAID_PLAN = "plan"
WALLET = "wallet"
IMAGE_MODEL = "image-model"

_DEMAND_BEFORE = ClosingCue(
    "requires?|required|needs|(you|we)('ll| will)? need|must have|depends on|relies on|prereq(uisite)?s?",
    "always use|(get|obtain|generate) (an?|your)",
    words_after=5,
)
_MEANS_BEFORE = ClosingCue(
    "use(?! (when|for|this|if))|uses|using|via|through|with|calls?|invoke|load|query|leverages?|powered by",
    words_after=3,
)
_WITHOUT = ClosingCue("without", words_after=5)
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


class Strength(IntEnum):
    """How a clue bears on the need. The first in this order is the one that a need cites."""

    DECLARED = auto()
    """The frontmatter or a manifest lists it."""
    DECLARED_OPTIONAL = auto()
    LISTED = auto()
    """It stands among the prerequisites, or the description names it as the means."""
    STATED = auto()
    """A sentence demands it."""
    USED = auto()
    """A command or a step relies on it."""
    WAIVED = auto()
    """A sentence says that the job can be done without it."""
    OFFERED = auto()
    """It appears in an optional step, or as one way of several."""
    MENTIONED = auto()

    def for_all_that_follows(self) -> "Strength":
        """For a step that is shown once and that the rest depends on, such as a login."""
        return Strength.STATED if self is Strength.USED else self


@dataclass(frozen=True)
class Clue:
    kind: NeedKind
    name: str
    strength: Strength
    line: int
    file: str = SKILL_FILE
    alternatives: tuple[str, ...] = ()
    """Other names, any of which would do as well."""


@dataclass(frozen=True)
class Passage:
    """A sentence or a block of code, and what its headings and its introduction say of it."""

    text: str
    line: int
    language: str = ""
    heading: str = ""
    is_optional: bool = False
    lists_prerequisites: bool = False
    is_setup: bool = False
    is_opening: bool = False
    """It is in the first paragraph, where a skill says how it works."""


def passage_under(headings: tuple[str, ...], lead: str) -> Passage:
    """One without text. `lead` is what introduces its list or its block of code."""
    labels = (*headings, lead[:_LABEL_LENGTH])
    return Passage(
        "",
        0,
        heading="".join(headings[-1:]),
        is_optional=offers(lead) or any(map(_OPTIONAL_HEADING.search, headings)),
        lists_prerequisites=any(map(_PREREQUISITES_HEADING.search, labels)) or bool(_LIST_OF_DEMANDS.search(lead)),
        is_setup=any(map(_SETUP_HEADING.search, headings)),
    )


def strength_of_sentence(sentence: Passage, position: int) -> Strength:
    """How a sentence bears on the thing that it names at `position`."""
    text = sentence.text.lower()
    before = text[max(0, position - _CLAUSE_REACH) : position].rpartition("; ")[2]
    after = text[position : position + _CLAUSE_REACH].partition("; ")[0]
    if _ABSENCE.search(before + after) and _CONDITION.search(text):
        return _strength_of_absence(text, sentence)
    if _WITHOUT.search(before) and _FAILING.search(text):
        return Strength.STATED
    if _is_waived(before, after) or _NOT_REQUIRED_CELL.match(after) or _FALLING_BACK.search(text[position:]):
        return Strength.WAIVED
    if _PROHIBITION.search(before) or _PROHIBITION.pattern.match(text):
        return Strength.MENTIONED
    if is_denied(text, position):
        return Strength.WAIVED
    if _CHOICE.search(before) or sentence.is_optional:
        return Strength.OFFERED
    if sentence.lists_prerequisites and position <= _CLAUSE_REACH:
        return Strength.LISTED
    if _is_demanded(before, after):
        return Strength.STATED
    if means := _MEANS_BEFORE.search(before):
        return Strength.STATED if sentence.is_opening and means[1] != "with" else Strength.USED
    return Strength.USED if sentence.is_setup else Strength.MENTIONED


def _strength_of_absence(text: str, sentence: Passage) -> Strength:
    """What a skill does when a thing is missing is the surest sign of whether it needs it."""
    stops = _STOPPING.search(text) and not _PROHIBITION.search(text)
    if _CARRYING_ON.search(text) and not stops:
        return Strength.WAIVED
    if stops or _ASKING_FOR_IT.search(text):
        return Strength.OFFERED if sentence.is_optional else Strength.LISTED
    return Strength.MENTIONED


def _is_waived(before: str, after: str) -> bool:
    """In "requires A and optionally B", the waiver does not reach back to A."""
    own_words = _NEXT_ITEM.split(after, maxsplit=1)[0] if _DEMAND_BEFORE.search(before) else after
    return bool(_WAIVER.search(before + own_words))


def _is_demanded(before: str, after: str) -> bool:
    checked = _CHECK_BEFORE.search(before) and _CHECK_AFTER.search(after)
    return bool(checked or _DEMAND_BEFORE.search(before) or _DEMAND_AFTER.match(after))


def strength_of_code(block: Passage, remark: str = "") -> Strength:
    """How a code block bears on what it calls. `remark` is the comment on the line."""
    if block.is_optional or offers(remark.lower()):
        return Strength.OFFERED
    return Strength.LISTED if block.lists_prerequisites else Strength.USED


def speaks_of_absence(text: str) -> bool:
    return bool(_ABSENCE.search(text))


def offers(text: str) -> bool:
    return bool(_WAIVER.search(text) or _CHOICE.search(text))


def forbids(text: str) -> bool:
    return bool(_PROHIBITION.search(text))
