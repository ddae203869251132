"""What the words of a skill's name and description show, taken alone."""

from collections.abc import Iterable
from enum import IntEnum

from skillgap.judge.fit.description import Place
from skillgap.judge.fit.overlap import Mention, Overlap
from skillgap.judge.fit.query import Closeness, Concept, Role
from skillgap.judge.fit.words import TOWARDS

_ROLE_WEIGHT = {Role.SERVICE: 1.3, Role.SUBJECT: 1.0, Role.ACTION: 0.5, Role.IMPLIED: 0.25}
_PLACE_WEIGHT = {Place.NAME: 1.0, Place.PURPOSE: 0.9, Place.OFFER: 0.7, Place.PASSING: 0.45}
_CLOSENESS_WEIGHT = {Closeness.SAME: 1.0, Closeness.ALIAS: 0.9, Closeness.RELATED: 0.7}
_SECOND_PLACE_SHARE = 0.15
_MOST_OTHER_NAME_TERMS = 2
_MOST_THINGS_AHEAD = 3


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


def is_main_purpose(overlap: Overlap) -> bool:
    says_it = overlap.says_together(overlap.needed, Place.PURPOSE, Closeness.ALIAS) or overlap.says_as_one_phrase
    return says_it and _says_the_second_word(overlap) and (_is_named_for_it(overlap) or _opens_with_it(overlap))


def is_offered_plainly(overlap: Overlap) -> bool:
    """For a skill that says the query in one sentence. Several words vouch for each other, and one word cannot."""
    is_partly_in_name = bool(overlap.of(overlap.subjects, Place.NAME, Closeness.ALIAS))
    fits_the_name = is_partly_in_name or not _name_has_another_job(overlap)
    said = [concept for concept in overlap.mentions if overlap.says([concept], Place.OFFER, Closeness.ALIAS)]
    return len(said) > 1 and not _is_bare_service(overlap) and fits_the_name


def is_phrase_of_the_query(overlap: Overlap) -> bool:
    """It is named for a subject of the query and nothing else, and its purpose says that beside another of its words.

    The rest of the query is then mostly detail: `send my weekly report by email` asks for `send-email`.
    """
    named = [concept for concept in overlap.subjects if overlap.says([concept], Place.NAME, Closeness.ALIAS)]
    said = [concept for concept in overlap.mentions if overlap.says([concept], Place.PURPOSE, Closeness.ALIAS)]
    pairs = ((one, other) for one in named for other in said if one is not other)
    return not overlap.other_name_terms and any(overlap.says_side_by_side(*pair) for pair in pairs)


def _is_bare_service(overlap: Overlap) -> bool:
    """Such a query asks for more, since many skills use a service for another job: `Announce releases on Discord`."""
    return [concept.role for concept in overlap.needed] == [Role.SERVICE]


def _says_the_second_word(overlap: Overlap) -> bool:
    """Beside a lone subject, a general word decides the sense: `api testing` is not any testing."""
    if len(overlap.mentions) != 2 or [subject.role for subject in overlap.subjects] != [Role.SUBJECT]:
        return True
    first, second = overlap.mentions
    if actions := [concept for concept in (first, second) if concept.role is Role.ACTION]:
        # `Edit` has many synonyms, and one of them somewhere in a sentence about `video` is chance.
        return overlap.says_as_one_phrase or overlap.says(actions, Place.OFFER, Closeness.SAME)
    return first.is_specific or first.is_verb or overlap.says_side_by_side(first, second)


def _is_named_for_it(overlap: Overlap) -> bool:
    """The name holds the subjects, and gives the skill no other job: `acme-rss`, but not `slack-emoji`."""
    return overlap.says(overlap.subjects, Place.NAME, Closeness.ALIAS) and not overlap.other_jobs


def _opens_with_it(overlap: Overlap) -> bool:
    """The first sentence soon comes to a subject, as a thing of its own, and the name is not about something else."""
    if len(overlap.other_name_terms) > _MOST_OTHER_NAME_TERMS or _name_has_another_job(overlap):
        return False
    others = [at for at in overlap.others if overlap.words[at].place is Place.PURPOSE]
    things = [at for at in others if overlap.words[at].term not in overlap.other_name_terms]
    most_ahead = 0 if _is_bare_service(overlap) else _MOST_THINGS_AHEAD
    return any(
        sum(at < mention.start for at in things) <= most_ahead and not overlap.qualified_by(mention)
        for mention in overlap.of(overlap.subjects, Place.PURPOSE, Closeness.ALIAS)
        if mention.place is Place.PURPOSE
    )


def _name_has_another_job(overlap: Overlap) -> bool:
    """`cost-audit` does, if its first sentence speaks of costs. A name of one word is a brand."""
    is_brand = len({word.term for word in overlap.words if word.place is Place.NAME}) == 1
    purpose = {word.term for word in overlap.words if word.place is Place.PURPOSE}
    is_in_name = overlap.says(overlap.subjects, Place.NAME, Closeness.ALIAS)
    return not is_brand and not is_in_name and bool(overlap.other_name_terms & purpose)
