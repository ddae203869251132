"""Whether the words around a thing demand it, offer it or merely speak of it. All patterns read lower case."""

import re
from dataclasses import dataclass
from enum import IntEnum, auto

from skillgap.formats.sentences import is_denied
from skillgap.model.skills import SKILL_FILE, NeedKind
from skillgap.vocabulary.cue import ClosingCue, Cue

_DEMAND_BEFORE = ClosingCue(
    "requires?|required|needs|(you|we)('ll| will)? need|must have|depends on|relies on|prereq(uisite)?s?",
    "always use|ensure|make sure|(get|obtain|generate) (an?|your)",
    words_after=5,
)
_MEANS_BEFORE = ClosingCue(
    "use(?! (when|for|this|if))|uses|using|via|through|with|calls?|invoke|load|query|leverages?|powered by",
    words_after=3,
)
_DEMAND_AFTER = re.compile(
    r"\S{1,60}+(?: \S{1,30}+){0,4} \W{0,3}(?:(?:is|are|\|) \W{0,2}required|required\W{0,3}(?:\Z|[—|-])|must be)"
)
_WAIVER = Cue(
    "optional(ly)?|(not|isn't|aren't) (required|needed|necessary|mandatory)|(doesn't|don't|do(es)? not) (need|require)",
    r"(if|when|where)\b.{0,60} (available|present|installed|configured|connected|is set|enabled|possible)",
    "(works?|runs?|continue|proceed) (fine |well )?without|works (best|with any)|recommended|nice to have",
    r"fall(s|ing)?[ -]?back|degrades?|best.effort|keyless|(?<=\| )no(?= [|(])",
    r"(raises?|lifts?|increases?|for higher) (\w{1,12} ){0,2}(limits?|quotas?)",
)
_CHOICE = Cue(
    r"alternative(ly|s)?|option(?=:)|e\.g|such as|for example|for instance|can also|if you (have|use|want|prefer)"
)
_PROHIBITION = Cue("never|do not|does not|doesn't|don't|must not|avoid|not for")
# In "requires A and optionally B", the waiver does not reach back to A.
_CLAUSE_END = re.compile(r"; | and (?=optional)")
_CLAUSE_REACH = 110

_ABSENCE = Cue(
    r"(not|isn't|aren't) (\w{1,12} )?(available|present|installed|configured|connected|set|found|authenticated)",
    "unavailable|missing|unset|absent",
)
_CONDITION = re.compile(r"\b(?:if|when|unless|otherwise)\b|[→|:]|->")
_STOPPING = Cue("(?<!not )(?<!n't )(?<!never )(stop|abort|exit|halt)")
_ASKING_FOR_IT = Cue("pause|install|(ask|tell|prompt|guide|direct|instruct) the user|cannot")
_CARRYING_ON = Cue("skip|instead|otherwise|continue|proceed|use|omit|you can|fall(s|ing)?[ -]?back|manually")

_PREREQUISITES_HEADING = re.compile(
    r"\b(?:pre-?req|before you (?:start|begin)|you(?:'ll| will)? need\W*+\Z|required (?:tool|env|secret|setup|mcp))"
    r"|\A\W*+(?:(?:system|runtime|environment|tool) )?(?:requirements|dependencies)\W*+\Z"
)
_SETUP_HEADING = Cue(
    "set ?up|install(ation)?|auth|authentication|credentials|api keys?|getting started|quick ?start|environment"
)
_OPTIONAL_HEADING = Cue(
    "optional|alternatives?|fallbacks?|advanced|troubleshooting|related|see also|next steps|option [b-d2-4]"
)


class Strength(IntEnum):
    """How a clue bears on the need. The first in this order is the one that a need cites."""

    DECLARED = auto()
    """The frontmatter or a manifest lists it."""
    DECLARED_OPTIONAL = auto()
    LISTED = auto()
    """It stands among the prerequisites, or the description names it as the means."""
    STATED = auto()
    """A sentence demands it, or all that follows depends on it, as on a login."""
    USED = auto()
    """A command or a step relies on it."""
    WAIVED = auto()
    """A sentence says that the job can be done without it."""
    OFFERED = auto()
    """It appears in an optional step, or as one way of several."""
    MENTIONED = auto()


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
    """A sentence or a block of code."""

    text: str
    line: int
    headings: tuple[str, ...] = ()
    lead: str = ""
    """The sentence that introduces its list or its block of code."""
    language: str | None = None
    """None for a sentence."""
    is_opening: bool = False
    """It is in the first paragraph, where a skill says how it works."""

    @property
    def is_optional(self) -> bool:
        return offers(self.lead) or any(map(_OPTIONAL_HEADING.search, self.headings))

    @property
    def is_setup(self) -> bool:
        return any(map(_SETUP_HEADING.search, self.headings))

    @property
    def lists_prerequisites(self) -> bool:
        return any(map(_PREREQUISITES_HEADING.search, (*self.headings, self.lead)))


def strength_in(passage: Passage, position: int, in_passing: Strength) -> Strength:
    """How a passage bears on the thing at `position`: as `in_passing`, unless its words or its place say more."""
    # The words of code say nothing.
    text = passage.text.lower() if passage.language is None else ""
    before = _CLAUSE_END.split(text[max(0, position - _CLAUSE_REACH) : position])[-1]
    after = _CLAUSE_END.split(text[position : position + _CLAUSE_REACH])[0]
    if _ABSENCE.search(before + after) and _CONDITION.search(text):
        return _strength_of_absence(text, passage)
    if _WAIVER.search(before + after) or "falls back" in text[position:]:
        return Strength.WAIVED
    if _PROHIBITION.search(before) or _PROHIBITION.pattern.match(text):
        return Strength.MENTIONED
    if is_denied(text, position):
        return Strength.WAIVED
    if _CHOICE.search(before) or passage.is_optional:
        return Strength.OFFERED
    if passage.lists_prerequisites:
        return Strength.LISTED
    if _DEMAND_BEFORE.search(before) or _DEMAND_AFTER.match(after):
        return Strength.STATED
    if means := _MEANS_BEFORE.search(before):
        return Strength.STATED if passage.is_opening and means[1] != "with" else min(in_passing, Strength.USED)
    return in_passing


def _strength_of_absence(text: str, sentence: Passage) -> Strength:
    """What a skill does when a thing is missing is the surest sign of whether it needs it."""
    if _CARRYING_ON.search(text) and not _STOPPING.search(text):
        return Strength.WAIVED
    if _STOPPING.search(text) or _ASKING_FOR_IT.search(text):
        return Strength.OFFERED if sentence.is_optional else Strength.LISTED
    return Strength.MENTIONED


def offers(text: str) -> bool:
    return bool(_WAIVER.search(text) or _CHOICE.search(text))
