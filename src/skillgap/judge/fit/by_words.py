"""Grades a skill by its words alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from skillgap.judge.fit.focus import is_focused, is_named_for_subjects, rests_on_a_general_word
from skillgap.judge.fit.overlap import Mention, Overlap
from skillgap.judge.fit.profile import Profile
from skillgap.judge.fit.query import Closeness, Concept, Reading, Role
from skillgap.judge.fit.sentences import Place
from skillgap.judge.fit.words import TOWARDS

_ROLE_WEIGHT = {Role.SERVICE: 1.3, Role.SUBJECT: 1.0, Role.ACTION: 0.5, Role.IMPLIED: 0.25}
_PLACE_WEIGHT = {Place.NAME: 1.0, Place.PURPOSE: 0.9, Place.OFFER: 0.7, Place.PASSING: 0.45}
_CLOSENESS_WEIGHT = {Closeness.SAME: 1.0, Closeness.ALIAS: 0.9, Closeness.RELATED: 0.7}
_SECOND_PLACE_SHARE = 0.15
_WORTH_OF_ONE_PHRASE = 0.1
_KEPT_PER_OTHER_NAME_WORD = 0.97


class Match(Enum):
    """What the words show. `verdict` gives each its score and its reason."""

    PURPOSE = auto()
    OFFERED = auto()
    REWORDED = auto()
    DETAIL = auto()
    OTHER_ACTION = auto()
    SERVICE_ONLY = auto()
    SCATTERED = auto()
    PART = auto()
    PASSING = auto()
    REVERSED = auto()
    OTHER_SERVICE = auto()
    NONE = auto()


@dataclass(frozen=True)
class WordGrade:
    match: Match
    strength: float = 0.0
    """From 0 to about 1: how much of the query the skill says, and how prominently."""
    unsaid: tuple[str, ...] = ()
    """The query's subjects that the skill does not mention in any wording."""


def grade_words(reading: Reading, profile: Profile) -> WordGrade:
    overlap = Overlap(reading, profile)
    unsaid = tuple(concept.text for concept in overlap.subjects if not overlap.mentions[concept])
    if len(unsaid) == len(overlap.subjects):
        return grade_stranger(reading)
    return WordGrade(_match(overlap), _strength(overlap), unsaid)


def grade_stranger(reading: Reading) -> WordGrade:
    """The grade of any skill that mentions no subject of the query."""
    unsaid = tuple(concept.text for concept in reading if concept.is_specific)
    return WordGrade(Match.OTHER_SERVICE if _services(reading) else Match.NONE, unsaid=unsaid)


def _match(overlap: Overlap) -> Match:
    services = _services(overlap.subjects)
    if not overlap.says(services, Place.PASSING, Closeness.RELATED):
        return Match.OTHER_SERVICE
    if _is_reversed(overlap):
        return Match.REVERSED
    is_about_it = is_focused(overlap, Closeness.ALIAS)
    if is_about_it and (overlap.says_together(Place.PURPOSE, Closeness.ALIAS) or overlap.says_as_one_phrase):
        return Match.REWORDED if rests_on_a_general_word(overlap) else Match.PURPOSE
    if overlap.says_together(Place.OFFER, Closeness.ALIAS):
        return Match.OFFERED
    if _is_reworded(overlap):
        return Match.REWORDED
    is_in_name = bool(overlap.of(overlap.subjects, Place.NAME, Closeness.ALIAS))
    if is_about_it and is_in_name and overlap.says(overlap.needed, Place.PASSING, Closeness.ALIAS):
        return Match.DETAIL
    if is_named_for_subjects(overlap):
        return Match.OTHER_ACTION
    if services and overlap.says(services, Place.NAME, Closeness.SAME) and not overlap.other_name_terms:
        return Match.SERVICE_ONLY
    if overlap.says(overlap.subjects, Place.OFFER, Closeness.RELATED):
        return Match.SCATTERED
    return Match.PART if overlap.of(overlap.subjects, Place.OFFER, Closeness.RELATED) else Match.PASSING


def _services(concepts: Iterable[Concept]) -> list[Concept]:
    return [concept for concept in concepts if concept.role is Role.SERVICE]


def _is_reversed(overlap: Overlap) -> bool:
    """The query asks for `a to b`, the skill's purpose is `b to a` or `a from b`, and it nowhere goes the other way."""

    def links_before(concepts: list[Concept], place: Place) -> set[str]:
        return {overlap.words[mention.start].link for mention in overlap.of(concepts, place, Closeness.RELATED)}

    def goes(start: list[Concept], end: list[Concept], place: Place) -> bool:
        return "from" in links_before(start, place) or not links_before(end, place).isdisjoint(TOWARDS)

    targets = [concept for concept in overlap.subjects if concept.is_target]
    sources = [concept for concept in overlap.subjects if not concept.is_target]
    return (
        bool(targets and sources)
        and goes(targets, sources, Place.PURPOSE)
        and not goes(sources, targets, Place.PASSING)
    )


def _is_reworded(overlap: Overlap) -> bool:
    """One concept is said only in a related word. With two, the likeness is mostly chance."""
    loose = [concept for concept in overlap.needed if not overlap.says([concept], Place.OFFER, Closeness.ALIAS)]
    return (
        len(loose) <= 1
        and overlap.says_together(Place.OFFER, Closeness.RELATED)
        and is_focused(overlap, Closeness.RELATED)
    )


def _strength(overlap: Overlap) -> float:
    said = sum(_ROLE_WEIGHT[concept.role] * _prominence(found) for concept, found in overlap.mentions.items())
    coverage = said / sum(_ROLE_WEIGHT[concept.role] for concept in overlap.mentions)
    rest_of_name = overlap.terms_at(set(overlap.positions(Place.NAME)) - overlap.explained)
    return (coverage + _WORTH_OF_ONE_PHRASE * overlap.says_as_one_phrase) * _KEPT_PER_OTHER_NAME_WORD ** len(
        rest_of_name
    )


def _prominence(mentions: Iterable[Mention]) -> float:
    """A mention in a second place adds a little. More add nothing, so repeating a word gains no rank."""
    by_place: dict[Place, float] = {}
    for mention in mentions:
        weight = _PLACE_WEIGHT[mention.place] * _CLOSENESS_WEIGHT[mention.closeness]
        by_place[mention.place] = max(weight, by_place.get(mention.place, 0))
    best, second, *_ = [*sorted(by_place.values(), reverse=True), 0.0, 0.0]
    return (1 - _SECOND_PLACE_SHARE) * best + _SECOND_PLACE_SHARE * second
