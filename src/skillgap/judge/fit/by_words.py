"""Grades a skill by its words alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from skillgap.judge.fit.profile import Profile
from skillgap.judge.fit.query import Closeness, Concept, Reading, Role
from skillgap.judge.fit.sentences import Place
from skillgap.judge.fit.words import terms

_SUBJECTS_APART = 2
_ACTION_APART = 5
_MOST_WORDS_AHEAD = {Closeness.SAME: 3, Closeness.ALIAS: 1, Closeness.RELATED: 1}
_MOST_OTHER_NAME_WORDS = 2
_COST_OF_OTHER_NAME_WORD = 0.03
_ROLE_WEIGHT = {Role.SERVICE: 1.3, Role.SUBJECT: 1.0, Role.ACTION: 0.5, Role.IMPLIED: 0.25}
_PLACE_WEIGHT = {Place.NAME: 1.0, Place.PURPOSE: 0.9, Place.OFFER: 0.7, Place.PASSING: 0.45}
_CLOSENESS_WEIGHT = {Closeness.SAME: 1.0, Closeness.ALIAS: 0.9, Closeness.RELATED: 0.7}


class Match(Enum):
    PURPOSE = auto()
    OFFERED = auto()
    REWORDED = auto()
    OTHER_ACTION = auto()
    SERVICE_ONLY = auto()
    SCATTERED = auto()
    PASSING = auto()
    PART = auto()
    REVERSED = auto()
    OTHER_SERVICE = auto()
    NONE = auto()


@dataclass(frozen=True)
class WordGrade:
    match: Match
    strength: float = 0.0
    """From 0 to 1: how much of the query the skill says, and how prominently."""
    unsaid: tuple[str, ...] = ()
    """The query's subjects that the skill does not mention in any wording."""


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    place: Place
    closeness: Closeness


def grade_words(reading: Reading, profile: Profile) -> WordGrade:
    comparison = _Comparison(reading, profile)
    unsaid = tuple(concept.text for concept in comparison.subjects if not comparison.mentions[concept])
    return WordGrade(comparison.match(), comparison.strength(), unsaid)


def grade_stranger(reading: Reading) -> WordGrade:
    """The grade of any skill that shares no word with the query."""
    names_service = any(concept.role is Role.SERVICE for concept in reading)
    unsaid = tuple(concept.text for concept in reading if concept.is_specific)
    return WordGrade(Match.OTHER_SERVICE if names_service else Match.NONE, unsaid=unsaid)


class _Comparison:
    def __init__(self, reading: Reading, profile: Profile) -> None:
        self.words = profile.words
        self.subjects = [concept for concept in reading if concept.is_specific]
        self.actions = [concept for concept in reading if concept.role is Role.ACTION]
        self.needed = self.subjects + self.actions
        self.mentions = {
            concept: [
                _Mention(start, start + len(phrase), self.words[start].place, closeness)
                for phrase, closeness in concept.wordings.items()
                for start in profile.find(phrase)
            ]
            for concept in reading
        }

    def match(self) -> Match:
        services = [concept for concept in self.subjects if concept.role is Role.SERVICE]
        if not self.says(services, Place.PASSING, Closeness.RELATED):
            return Match.OTHER_SERVICE
        if self.is_reversed():
            return Match.REVERSED
        if self.is_main_purpose():
            return Match.PURPOSE
        if self.says_together(self.needed, Place.OFFER, Closeness.ALIAS):
            return Match.OFFERED
        if self.is_reworded():
            return Match.REWORDED
        if self.is_named_for_subjects():
            return Match.OTHER_ACTION
        if services and self.says(services, Place.NAME, Closeness.SAME) and not self.other_name_terms:
            return Match.SERVICE_ONLY
        if self.says(self.subjects, Place.OFFER, Closeness.RELATED):
            return Match.SCATTERED
        if not self.says_any(Place.OFFER) and self.says_any(Place.PASSING):
            return Match.PASSING
        return Match.PART if self.says_any(Place.OFFER) else Match.NONE

    def strength(self) -> float:
        said = sum(_ROLE_WEIGHT[concept.role] * _prominence(found) for concept, found in self.mentions.items())
        coverage = said / sum(_ROLE_WEIGHT[concept.role] for concept in self.mentions)
        return coverage * (1 - _COST_OF_OTHER_NAME_WORD * min(len(self.other_name_terms), _MOST_OTHER_NAME_WORDS + 1))

    def is_main_purpose(self) -> bool:
        if self.is_named_for_subjects():
            return self.says_together(self.needed, Place.OFFER, Closeness.ALIAS)
        stated = self.says_together(self.needed, Place.PURPOSE, Closeness.ALIAS) or self.is_a_trigger()
        return stated and self.is_focused(Closeness.ALIAS)

    def is_reworded(self) -> bool:
        """One concept is said only in a related word. With two, the likeness is mostly chance."""
        unsaid = [concept for concept in self.needed if not self.says([concept], Place.OFFER, Closeness.ALIAS)]
        is_said = len(unsaid) <= 1 and self.says_together(self.needed, Place.OFFER, Closeness.RELATED)
        return is_said and self.is_focused(Closeness.RELATED)

    def is_named_for_subjects(self) -> bool:
        return self.says(self.subjects, Place.NAME, Closeness.ALIAS) and not self.other_name_terms

    def is_a_trigger(self) -> bool:
        """A later passage says the whole query as one phrase, as in `Use when asked to "book a hotel"`."""
        found = [self.at_least(concept, Place.OFFER, Closeness.ALIAS) for concept in self.needed]
        shared = set.intersection(*({self.phrase_start(m) for m in each if not self.qualified_by(m)} for each in found))
        return len(self.needed) > 1 and bool(shared)

    def phrase_start(self, mention: _Mention) -> int:
        """Where the run of query words and general words around the mention begins."""
        at = mention.start
        while at and at - 1 not in self.others and self.words[at - 1].item == self.words[at].item:
            at -= 1
        return at

    def is_focused(self, closeness: Closeness) -> bool:
        """A subject leads the skill's purpose, and does not merely qualify another thing (`slack gif creator`)."""
        if self.is_named_for_subjects():
            return True
        if len(self.other_name_terms) > _MOST_OTHER_NAME_WORDS:
            return False
        leading = [m for concept in self.subjects for m in self.at_least(concept, Place.PURPOSE, closeness)]
        in_name = [mention for mention in leading if mention.place is Place.NAME]
        stated = [mention for mention in leading if mention.place is Place.PURPOSE]
        purpose_terms = {word.term for word in self.words if word.place is Place.PURPOSE}
        if in_name and all(self.qualified_by(mention) in purpose_terms for mention in in_name):
            return False
        is_lone_service = [concept.role for concept in self.needed] == [Role.SERVICE]
        is_in_name = self.says(self.subjects, Place.NAME, closeness)
        if not is_lone_service and (is_in_name or (in_name and not self.other_name_terms & purpose_terms)):
            return True
        return any(
            self.words_ahead(mention) <= (0 if is_lone_service else _MOST_WORDS_AHEAD[mention.closeness])
            for mention in stated
            if not self.qualified_by(mention)
        )

    def qualified_by(self, mention: _Mention) -> str | None:
        """The other thing, if any, that the mention is only an attribute of: `gif` in `slack gif`."""
        at = mention.end
        while at in self.explained and not self.words[at].link:
            at += 1
        return self.words[at].term if at in self.others and not self.words[at].link else None

    def words_ahead(self, mention: _Mention) -> int:
        """How many other things the purpose names first. A brand that opens it is not one."""
        purpose = [at for at in range(mention.start) if self.words[at].place is Place.PURPOSE]
        while purpose and self.words[purpose[0]].term in self.other_name_terms:
            purpose.pop(0)
        return len(self.others.intersection(purpose))

    def is_reversed(self) -> bool:
        """The query asks for `a to b`, and the skill only ever says `b to a`."""
        targets = [concept for concept in self.subjects if concept.is_target]
        sources = [concept for concept in self.subjects if not concept.is_target]
        return bool(targets) and self.leads_to(sources, Place.PURPOSE) and not self.leads_to(targets, Place.PASSING)

    def leads_to(self, concepts: Iterable[Concept], place: Place) -> bool:
        mentions = (mention for concept in concepts for mention in self.at_least(concept, place, Closeness.RELATED))
        return any(self.words[mention.start].link in ("to", "into") for mention in mentions)

    def at_least(self, concept: Concept, place: Place, closeness: Closeness) -> list[_Mention]:
        return [each for each in self.mentions[concept] if each.place >= place and each.closeness >= closeness]

    def says(self, concepts: Iterable[Concept], place: Place, closeness: Closeness) -> bool:
        return all(self.at_least(concept, place, closeness) for concept in concepts)

    def says_any(self, place: Place) -> bool:
        return any(self.at_least(concept, place, Closeness.RELATED) for concept in self.subjects)

    def says_together(self, concepts: Sequence[Concept], place: Place, closeness: Closeness) -> bool:
        """All in one breath. What the name says holds for every sentence."""
        unnamed = [concept for concept in concepts if not self.at_least(concept, Place.NAME, closeness)]
        if not unnamed:
            return True
        first, *rest = unnamed
        found = {concept: self.at_least(concept, place, closeness) for concept in unnamed}
        return any(
            all(any(self.are_near(anchor, mention, concept) for mention in found[concept]) for concept in rest)
            for anchor in found[first]
        )

    def are_near(self, anchor: _Mention, mention: _Mention, concept: Concept) -> bool:
        between = max(anchor.start - mention.end, mention.start - anchor.end)
        most = _SUBJECTS_APART if concept.is_specific else _ACTION_APART
        return 0 <= between <= most and self.words[anchor.start].sentence == self.words[mention.start].sentence

    @cached_property
    def explained(self) -> set[int]:
        """The positions of the words that the query accounts for."""
        asked = {term for concept in self.mentions for term in terms(concept.text)}
        mentioned = {at for found in self.mentions.values() for each in found for at in range(each.start, each.end)}
        return mentioned | {at for at, word in enumerate(self.words) if word.term in asked}

    @cached_property
    def others(self) -> set[int]:
        """The positions of all other specific words."""
        return {at for at, word in enumerate(self.words) if not word.is_general} - self.explained

    @cached_property
    def other_name_terms(self) -> set[str]:
        return {self.words[at].term for at in self.others if self.words[at].place is Place.NAME}


def _prominence(mentions: Iterable[_Mention]) -> float:
    """A mention in a second place adds a little. More add nothing, so repeating a word gains no rank."""
    by_place: dict[Place, float] = {}
    for mention in mentions:
        weight = _PLACE_WEIGHT[mention.place] * _CLOSENESS_WEIGHT[mention.closeness]
        by_place[mention.place] = max(weight, by_place.get(mention.place, 0))
    best, second, *_ = [*sorted(by_place.values(), reverse=True), 0.0, 0.0]
    return 0.85 * best + 0.15 * second
