"""What the words of a skill's name and description show, taken alone."""

from collections.abc import Iterable
from enum import IntEnum

from skillgap.judge.fit.description import Place
from skillgap.judge.fit.overlap import Mention, Overlap
from skillgap.judge.fit.purpose import is_main_purpose, is_offered_plainly
from skillgap.judge.fit.query import Closeness, Concept, Role
from skillgap.judge.fit.words import TOWARDS

_ROLE_WEIGHT = {Role.SERVICE: 1.3, Role.SUBJECT: 1.0, Role.ACTION: 0.5, Role.IMPLIED: 0.25}
_PLACE_WEIGHT = {Place.NAME: 1.0, Place.PURPOSE: 0.9, Place.OFFER: 0.7, Place.PASSING: 0.45}
_CLOSENESS_WEIGHT = {Closeness.SAME: 1.0, Closeness.ALIAS: 0.9, Closeness.RELATED: 0.7}
_SECOND_PLACE_SHARE = 0.15


class Match(IntEnum):
    """From worst to best."""

    OTHER_SERVICE = 1
    """The query names a service, and the skill does not."""
    NONE = 2
    REVERSED = 3
    PASSING = 4
    """It has subjects of the query only in examples, asides or long lists."""
    PART = 5
    OFFERED = 6
    """It says all of the query in one sentence."""
    PLAINLY_OFFERED = 7
    """The same, for a query of several words, under a name that does not speak against it."""
    PURPOSE = 8


def match_of(overlap: Overlap) -> Match:
    services = [concept for concept in overlap.subjects if concept.role is Role.SERVICE]
    if not overlap.says(services, Place.PASSING, Closeness.RELATED):
        return Match.OTHER_SERVICE
    if not overlap.of(overlap.subjects, Place.PASSING, Closeness.RELATED):
        return Match.NONE
    if _is_reversed(overlap):
        return Match.REVERSED
    if is_main_purpose(overlap):
        return Match.PURPOSE
    if overlap.says_together(overlap.needed, Place.OFFER, Closeness.ALIAS) or overlap.says_as_one_phrase:
        return Match.PLAINLY_OFFERED if is_offered_plainly(overlap) else Match.OFFERED
    return Match.PART if overlap.of(overlap.subjects, Place.OFFER, Closeness.RELATED) else Match.PASSING


def word_grade(overlap: Overlap) -> float:
    """From 0 to 1: how much of the query the skill says, and how prominently."""
    said = sum(_ROLE_WEIGHT[concept.role] * _prominence(found) for concept, found in overlap.mentions.items())
    return said / sum(_ROLE_WEIGHT[concept.role] for concept in overlap.mentions)


def _is_reversed(overlap: Overlap) -> bool:
    """The query asks for `a to b`, the skill's purpose is `b to a` or `a from b`, and it nowhere goes the other way."""

    def links_before(concepts: list[Concept], place: Place) -> set[str]:
        return {overlap.words[mention.start].link for mention in overlap.of(concepts, place, Closeness.RELATED)}

    def goes(start: list[Concept], end: list[Concept], place: Place) -> bool:
        return "from" in links_before(start, place) or not links_before(end, place).isdisjoint(TOWARDS)

    targets = [concept for concept in overlap.subjects if concept.is_target]
    sources = [concept for concept in overlap.subjects if not concept.is_target]
    return (
        bool(overlap.of(targets, Place.PASSING, Closeness.RELATED) and sources)
        and goes(targets, sources, Place.PURPOSE)
        and not goes(sources, targets, Place.PASSING)
    )


def _prominence(mentions: Iterable[Mention]) -> float:
    """A mention in a second place adds a little. More add nothing."""
    by_place: dict[Place, float] = {}
    for mention in mentions:
        weight = _PLACE_WEIGHT[mention.place] * _CLOSENESS_WEIGHT[mention.closeness]
        by_place[mention.place] = max(weight, by_place.get(mention.place, 0))
    best, second, *_ = [*sorted(by_place.values(), reverse=True), 0.0, 0.0]
    return (1 - _SECOND_PLACE_SHARE) * best + _SECOND_PLACE_SHARE * second
