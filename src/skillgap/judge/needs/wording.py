"""Whether the words around a thing demand it, offer it or merely speak of it. All patterns read lower case."""

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

from skillgap.formats.sentences import clause_before, is_denied
from skillgap.model.skills import SKILL_FILE, NeedKind
from skillgap.vocabulary import ClosingCue, Cue

# What we call a need that the skill does not name.
SOME_KEY = "api-key"
SOME_SERVER = "server"

_DEMAND_BEFORE = ClosingCue(
    "requires?|required|needs|(you|we)('ll| will)? need|must have|depends on|relies on|prereq(uisite)?s?",
    "always use|(get|obtain|generate) (an?|your)",
    words_after=5,
)
_MEANS_BEFORE = ClosingCue(
    "use(?! (when|for|this|if))|uses|using|via|through|with|calls?|invoke|load|query|leverages?|powered by",
    words_after=3,
)
_DEMAND_AFTER = re.compile(
    r"\S{1,60}+(?: \S{1,30}+){0,4} \W{0,3}"
    r"(?:(?:is|are|\|) \W{0,2}(?:required|mandatory)|required\W{0,3}(?:\Z|[—|-])|must be)"
)
_CHECK_BEFORE = Cue("ensure|make sure|verify|confirm|check|assumes?")
_CHECK_AFTER = Cue("installed|set|configured|running|authenticated|logged in|connected|available")
_WITHOUT = ClosingCue("without", words_after=5)
_FAILING = Cue("cannot|can't|won't|will not|fails?|(do not|don't|never|does not) (proceed|continue|start|work|run)")

_WAIVER = Cue(
    "optional(ly)?|(not|isn't|aren't) (required|needed|necessary|mandatory)|(doesn't|don't|do(es)? not) (need|require)",
    r"(if|when|where)\b.{0,60} (available|present|installed|configured|connected|is set|enabled|possible)",
    "(works?|runs?|continue|proceed) (fine |well )?without|works (best|with any)|recommended|nice to have",
    "fall(s|ing)?[ -]?back|degrades?|best.effort|keyless",
    r"(raises?|lifts?|increases?|for higher) (\w{1,12} ){0,2}(limits?|quotas?)",
)
# The cell beside a name, in a table's column "Required".
_NOT_REQUIRED_CELL = re.compile(r"[^\s|]{1,60}+ ?\| \W{0,2}no\W{0,2} ?[|(]")
_CHOICE = Cue(
    r"alternative(ly|s)?|option(?=:)|e\.g|such as|for example|for instance|can also|if you (have|use|want|prefer)",
    "if (an? |the |any )?(requests?|calls?) fails?",
)
_PROHIBITION = Cue("never|do not|does not|doesn't|don't|must not|avoid|not for")
_NEXT_ITEM = re.compile(r", | and | but | with (?=optional)")
_CLAUSE_REACH = 110
_LABEL_LENGTH = 30
_LONGEST_REMARK = 600

_ABSENCE = Cue(
    r"(not|isn't|aren't) (\w{1,12} )?(available|present|installed|configured|connected|set|found|authenticated)",
    "unavailable|missing|unset|absent",
)
_CONDITION = re.compile(r"\b(?:if|when|unless|otherwise)\b|[→|:]|->")
_STOPPING = Cue("stop|abort|exit|halt|(do not|don't|never|cannot) (proceed|continue)")
_STILL_WORKING = Cue("still (works?|runs?|completes?|succeeds?)")
_ASKING_FOR_IT = Cue("pause|install|(ask|tell|prompt|guide|direct|instruct) the user|cannot")
_CARRYING_ON = Cue("skip|instead|otherwise|continue|proceed|use|omit|you can|fall(s|ing)?[ -]?back|manually")

_PREREQUISITES_HEADING = re.compile(
    r"\b(?:pre-?req|before you (?:start|begin)|what you(?:'ll| will)? need|required (?:tool|env|secret|setup|mcp))"
    r"|\b(?:variables?|keys?|tools|setup) \(required\)"
    r"|\A\W*+(?:(?:system|runtime|environment|tool) )?(?:requirements|dependencies)\W*+\Z"
)
_LIST_OF_DEMANDS = Cue(r"following (\w{1,20} ){0,3}installed|you('ll| will)? need(?=:)|this skill (requires|needs)")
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
    """A sentence or a block of code."""

    text: str
    line: int
    headings: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()
    """The sentences that introduce its list, at any depth, or its block of code."""
    language: str | None = None
    """None for a sentence."""
    is_opening: bool = False
    """It is in the first paragraph, where a skill says how it works."""

    @cached_property
    def is_optional(self) -> bool:
        return any(map(offers, self.leads)) or any(map(_OPTIONAL_HEADING.search, self.headings))

    @cached_property
    def is_setup(self) -> bool:
        return any(map(_SETUP_HEADING.search, self.headings))

    @cached_property
    def lists_prerequisites(self) -> bool:
        labels = (*self.headings, *(lead[:_LABEL_LENGTH] for lead in self.leads))
        return any(map(_PREREQUISITES_HEADING.search, labels)) or any(map(_LIST_OF_DEMANDS.search, self.leads))

    @cached_property
    def offered_lines(self) -> set[int]:
        """The lines of code that a comment calls optional: one at their end, or the last one in their paragraph."""
        offered, is_offered, follows_a_comment = set(), False, False
        for line, text in enumerate(self.text.split("\n"), self.line):
            is_comment = text.lstrip().startswith("#")
            if is_comment or not text.strip():
                is_offered = is_comment and ((follows_a_comment and is_offered) or offers(text[:_LONGEST_REMARK]))
            elif is_offered or offers(text.partition(" #")[2][:_LONGEST_REMARK]):
                offered.add(line)
            follows_a_comment = is_comment
        return offered


def strength_in_code(block: Passage, line: int) -> Strength:
    """How a block of code bears on what it uses in that line."""
    if block.is_optional or line in block.offered_lines:
        return Strength.OFFERED
    return Strength.LISTED if block.lists_prerequisites else Strength.USED


def strength_in(sentence: Passage, position: int, in_passing: Strength) -> Strength:
    """How a sentence bears on the thing at `position`: as `in_passing`, unless its words or its place say more."""
    text = sentence.text.lower()
    before = text[max(0, position - _CLAUSE_REACH) : position].rpartition("; ")[2]
    after = text[position : position + _CLAUSE_REACH].partition("; ")[0]
    if _ABSENCE.search(before + after) and _CONDITION.search(text):
        return _strength_of_absence(text, sentence)
    if _WITHOUT.search(before) and _FAILING.search(text):
        return Strength.STATED
    if _is_waived(before, after) or "falls back" in text[position:]:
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
    means = _MEANS_BEFORE.search(before)
    if means and sentence.is_opening and means[1] != "with":
        return Strength.STATED
    return min(in_passing, Strength.USED) if means or sentence.is_setup else in_passing


def _is_waived(before: str, after: str) -> bool:
    """In "requires A and optionally B", the waiver does not reach back to A."""
    own_words = _NEXT_ITEM.split(after, maxsplit=1)[0] if _DEMAND_BEFORE.search(before) else after
    return bool(_WAIVER.search(before + own_words) or _NOT_REQUIRED_CELL.match(after))


def _is_demanded(before: str, after: str) -> bool:
    is_checked = _CHECK_BEFORE.search(before) and _CHECK_AFTER.search(after)
    return bool(is_checked or _DEMAND_BEFORE.search(before) or _DEMAND_AFTER.match(after))


def _strength_of_absence(text: str, sentence: Passage) -> Strength:
    """What a skill does when a thing is missing is the surest sign of whether it needs it."""
    lead_ups = (clause_before(text, stop.start()).rpartition(", ")[2] for stop in _STOPPING.finditer(text))
    stops = not all(map(forbids, lead_ups))
    if _STILL_WORKING.search(text) or (_CARRYING_ON.search(text) and not stops):
        return Strength.WAIVED
    if stops or _ASKING_FOR_IT.search(text):
        return Strength.OFFERED if sentence.is_optional else Strength.LISTED
    return Strength.MENTIONED


def speaks_of_absence(text: str) -> bool:
    return bool(_ABSENCE.search(text))


def forbids(text: str) -> bool:
    return bool(_PROHIBITION.search(text))


def offers(text: str) -> bool:
    return bool(_WAIVER.search(text) or _CHOICE.search(text))
