"""Grades a skill by its words alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from skillgap.judge.fit.profile import Place, Profile
from skillgap.judge.fit.query import Closeness, Concept, Lexicon, Reading, Role

_NEAR = 5
_ROLE_WEIGHT = {Role.SERVICE: 1.3, Role.SUBJECT: 1.0, Role.ACTION: 0.5, Role.GENERAL: 0.15}
_PLACE_WEIGHT = {Place.NAME: 1.0, Place.PURPOSE: 0.9, Place.OFFER: 0.65, Place.PASSING: 0.35}
_CLOSENESS_WEIGHT = {Closeness.SAME: 1.0, Closeness.ALIAS: 0.9, Closeness.RELATED: 0.65}


class Match(Enum):
    PURPOSE = "purpose"
    REWORDED = "reworded"
    OFFERED = "offered"
    OTHER_ACTION = "other action"
    SCATTERED = "scattered"
    SERVICE_ONLY = "service only"
    PASSING = "passing"
    PART = "part"
    OTHER_SERVICE = "other service"
    NONE = "none"


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    place: Place
    closeness: Closeness

    @property
    def weight(self) -> float:
        return _PLACE_WEIGHT[self.place] * _CLOSENESS_WEIGHT[self.closeness]


@dataclass(frozen=True)
class WordGrade:
    match: Match
    strength: float
    """From 0 to about 1: how much of the query the skill says, and how prominently."""


def grade_words(reading: Reading, profile: Profile, lexicon: Lexicon) -> WordGrade:
    comparison = _Comparison(reading, profile, lexicon)
    return WordGrade(comparison.match(), comparison.strength())


class _Comparison:
    def __init__(self, reading: Reading, profile: Profile, lexicon: Lexicon) -> None:
        self.words = profile.words
        self.lexicon = lexicon
        self.reading = reading
        self.mentions = {concept.text: _mentions(concept, profile) for concept in reading}
        self.subjects = [concept for concept in reading if concept.is_specific]
        self.needed = [concept for concept in reading if concept.role is not Role.GENERAL]

    def match(self) -> Match:
        if not self.subjects:
            return Match.NONE
        services = [concept for concept in self.subjects if concept.role is Role.SERVICE]
        if not self.says(services, Place.PASSING, Closeness.RELATED):
            return Match.OTHER_SERVICE
        if self.says_together(self.needed, Place.PURPOSE, Closeness.ALIAS):
            return Match.PURPOSE if self.is_focused() else Match.OFFERED
        if self.says_together(self.needed, Place.OFFER, Closeness.ALIAS):
            if self.is_named() or (len(self.needed) > 1 and self.has_own_item() and self.opens_with_a_subject()):
                return Match.PURPOSE if self.is_focused() else Match.OFFERED
            return Match.OFFERED
        if self.says_together(self.needed, Place.PURPOSE, Closeness.RELATED):
            return Match.REWORDED
        if self.says_together(self.subjects, Place.PURPOSE, Closeness.ALIAS) and self.is_focused():
            return Match.OTHER_ACTION
        if self.says(self.subjects, Place.OFFER, Closeness.RELATED):
            return Match.SCATTERED
        if services and self.says(services, Place.NAME, Closeness.SAME) and not self.other_name_terms():
            return Match.SERVICE_ONLY
        if self.says(self.subjects, Place.PASSING, Closeness.RELATED):
            return Match.PASSING
        return Match.PART if any(self.mentions[concept.text] for concept in self.subjects) else Match.NONE

    def strength(self) -> float:
        said = sum(_ROLE_WEIGHT[concept.role] * self.prominence(concept) for concept in self.reading)
        coverage = said / sum(_ROLE_WEIGHT[concept.role] for concept in self.reading)
        return coverage * (1 - 0.04 * min(len(self.other_name_terms()), 4))

    def prominence(self, concept: Concept) -> float:
        """A second mention adds a little; more add nothing, so repeating a word gains no rank."""
        by_place = {
            mention.place: mention.weight for mention in sorted(self.mentions[concept.text], key=lambda m: m.weight)
        }
        best, second, *_ = [*sorted(by_place.values(), reverse=True), 0.0, 0.0]
        return 0.85 * best + 0.15 * second

    def at_least(self, concept: Concept, place: Place, closeness: Closeness) -> list[Mention]:
        return [each for each in self.mentions[concept.text] if each.place >= place and each.closeness >= closeness]

    def says(self, concepts: Sequence[Concept], place: Place, closeness: Closeness) -> bool:
        return all(self.at_least(concept, place, closeness) for concept in concepts)

    def says_together(self, concepts: Sequence[Concept], place: Place, closeness: Closeness) -> bool:
        """All in one breath. What the name says holds for every sentence."""
        found = [self.at_least(concept, place, closeness) for concept in concepts]
        unnamed = [mentions for mentions in found if not any(each.place is Place.NAME for each in mentions)]
        if not unnamed:
            return True
        return any(
            all(any(self.are_near(anchor, other) for other in mentions) for mentions in unnamed[1:])
            for anchor in unnamed[0]
        )

    def are_near(self, one: Mention, other: Mention) -> bool:
        gap = max(one.start - other.end, other.start - one.end)
        return 0 <= gap <= _NEAR and self.words[one.start].sentence == self.words[other.start].sentence

    def is_named(self) -> bool:
        return self.says(self.subjects, Place.NAME, Closeness.ALIAS) and not self.other_name_terms()

    def opens_with_a_subject(self) -> bool:
        return any(self.at_least(concept, Place.PURPOSE, Closeness.ALIAS) for concept in self.subjects)

    def has_own_item(self) -> bool:
        """Some stretch between commas says just the query, as in a list of trigger phrases."""
        items = [
            {self.words[each.start].item for each in self.at_least(concept, Place.OFFER, Closeness.ALIAS)}
            for concept in self.needed
        ]
        shared = set.intersection(*items)
        return bool(shared - {self.words[at].item for at in self.unexplained()})

    def is_focused(self) -> bool:
        """The query is what the skill is about, not a word that qualifies something else (`slack gif creator`)."""
        if len(self.needed) > 1:
            return True
        others = self.other_name_terms()
        if self.says(self.subjects, Place.NAME, Closeness.ALIAS) and not others:
            return True
        unexplained = [at for at in self.unexplained() if self.words[at].place is Place.PURPOSE]
        is_named = self.says(self.subjects, Place.NAME, Closeness.ALIAS)
        if is_named and any(self.words[at].term in others for at in unexplained):
            return False
        first = min((m.start for m in self.mentions[self.subjects[0].text] if m.place is Place.PURPOSE), default=-1)
        return first >= 0 and not any(at < first and self.words[at].term not in others for at in unexplained)

    def unexplained(self) -> list[int]:
        """The positions of the specific words that the query does not account for."""
        covered = {at for found in self.mentions.values() for each in found for at in range(each.start, each.end)}
        return [
            at for at, word in enumerate(self.words) if at not in covered and not self.lexicon.is_general(word.term)
        ]

    def other_name_terms(self) -> set[str]:
        return {self.words[at].term for at in self.unexplained() if self.words[at].place is Place.NAME}


def _mentions(concept: Concept, profile: Profile) -> list[Mention]:
    return [
        Mention(span.start, span.end, profile.words[span.start].place, closeness)
        for phrase, closeness in concept.wordings.items()
        for span in profile.find(phrase)
    ]
