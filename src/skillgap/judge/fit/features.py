"""Where a query's concepts stand among a skill's words, and what that shows: the kind of match, and the features."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from skillgap.judge.fit.description import Place, Profile
from skillgap.judge.fit.query import Closeness, Concept, Reading, Role
from skillgap.judge.fit.words import TOWARDS, terms

_SUBJECTS_APART = 2
_ACTION_APART = 5
_MOST_COMPARED = 20
_LIST_LINKS = ("and", "or", ",")
_PHRASE_BREAKS = ("and", "or", "by", "with")
_ROLE_WEIGHT = {Role.SERVICE: 1.3, Role.SUBJECT: 1.0, Role.ACTION: 0.5, Role.IMPLIED: 0.25}
_PLACE_WEIGHT = {Place.NAME: 1.0, Place.PURPOSE: 0.9, Place.OFFER: 0.7, Place.PASSING: 0.45}
_CLOSENESS_WEIGHT = {Closeness.SAME: 1.0, Closeness.ALIAS: 0.9, Closeness.RELATED: 0.7}
_SECOND_PLACE_SHARE = 0.15
_NAME_TERMS_OFF_TOPIC = 3
_MOST_THINGS_AHEAD = 3
_MOST_OTHER_JOBS = 2
_LATE_POSITION = 20


class Mention(NamedTuple):
    start: int
    end: int
    place: Place
    closeness: Closeness


class Overlap:
    def __init__(self, reading: Reading, profile: Profile) -> None:
        self.words = profile.words
        self.subjects = [concept for concept in reading if concept.is_specific]
        self.services = [concept for concept in reading if concept.role is Role.SERVICE]
        self.needed = self.subjects + [concept for concept in reading if concept.role is Role.ACTION]
        self.mentions = {
            concept: sorted(
                Mention(start, start + len(phrase), self.words[start].place, closeness)
                for phrase, closeness in concept.wordings.items()
                for start in profile.find(phrase)
            )
            for concept in reading
        }

    def of(self, concepts: Iterable[Concept], place: Place, closeness: Closeness = Closeness.ALIAS) -> list[Mention]:
        """The mentions that are at least so prominent and so close."""
        mentions = (mention for concept in concepts for mention in self.mentions[concept])
        return [mention for mention in mentions if mention.place >= place and mention.closeness >= closeness]

    def says(self, concepts: Iterable[Concept], place: Place, closeness: Closeness = Closeness.ALIAS) -> bool:
        return all(self.of([concept], place, closeness) for concept in concepts)

    def says_together(self, concepts: Iterable[Concept], place: Place) -> bool:
        """All of them, close together in one sentence. What the name says holds for every sentence."""

        def is_near(anchor: Mention, concept: Concept) -> bool:
            most_between = _SUBJECTS_APART if concept.is_specific else _ACTION_APART
            return any(
                0 <= max(other.start - anchor.end, anchor.start - other.end) <= most_between
                and self.words[other.start].sentence == self.words[anchor.start].sentence
                for other in self.of([concept], place)[:_MOST_COMPARED]
            )

        unnamed = [concept for concept in concepts if not self.says([concept], Place.NAME)]
        anchors = self.of(unnamed[:1], place)[:_MOST_COMPARED]
        return not unnamed or any(all(is_near(anchor, concept) for concept in unnamed[1:]) for anchor in anchors)

    @cached_property
    def says_as_one_phrase(self) -> bool:
        """Some passage says a query of several concepts unbroken, as in `Use when asked to "book a hotel"`."""
        found = (self.of([concept], Place.OFFER) for concept in self.needed)
        phrases = ({self._phrase_of[m.start] for m in mentions if not self.is_attribute(m)} for mentions in found)
        return len(self.needed) > 1 and bool(set.intersection(*phrases))

    @cached_property
    def _phrase_of(self) -> list[int]:
        """For each word, where the run of query words and general words around it begins."""
        starts: list[int] = []
        for at, word in enumerate(self.words):
            continues = at and at - 1 not in self.others and self.words[at - 1].item == word.item
            starts.append(starts[-1] if continues and word.link not in _PHRASE_BREAKS else at)
        return starts

    def is_attribute(self, mention: Mention) -> bool:
        """It only qualifies another thing that follows it: `slack` in `slack gif`."""
        following = takewhile(lambda at: not self.words[at].link, range(mention.end, len(self.words)))
        return not self.others.isdisjoint(following)

    def is_narrowed(self, mention: Mention) -> bool:
        """Another thing stands directly before the mention: `smart` in `smart contract`."""
        return not self.words[mention.start].link and mention.start - 1 in self.others

    def in_its_words(self) -> str | None:
        """The query as the skill words it, such as `hacker news` for `hn`. None if that is no different."""

        def other_wording(concept: Concept) -> str | None:
            mentions = self.of([concept], Place.OFFER) if concept.is_specific else []
            said = [self.words[each.start : each.end] for each in sorted(mentions, key=lambda m: (m.start, -m.end))]
            if not said or any(tuple(word.term for word in words) == terms(concept.text) for words in said):
                return None
            return " ".join(word.text for word in said[0])

        others = {concept: other_wording(concept) for concept in self.mentions}
        return " ".join(other or concept.text for concept, other in others.items()) if any(others.values()) else None

    def says_side_by_side(self, one: Concept, other: Concept) -> bool:
        """In either order, and not as two items of a list."""

        def follows(first: Concept, second: Concept) -> bool:
            ends = {mention.end for mention in self.of([first], Place.PASSING)}
            starts = {mention.start for mention in self.of([second], Place.PASSING)}
            return any(self.words[at].link not in _LIST_LINKS for at in ends & starts)

        return follows(one, other) or follows(other, one)

    @cached_property
    def others(self) -> set[int]:
        """The positions of the specific words that the query does not account for."""
        asked = {term for concept in self.mentions for term in terms(concept.text)}
        mentioned = {at for found in self.mentions.values() for each in found for at in range(each.start, each.end)}
        return {at for at, word in enumerate(self.words) if not word.is_general and word.term not in asked} - mentioned

    @cached_property
    def other_name_terms(self) -> set[str]:
        return {self.words[at].term for at in self.others if self.words[at].place is Place.NAME}

    @cached_property
    def other_jobs(self) -> set[str]:
        """A word of the name that the description never repeats, such as `acme`, is taken for a publisher's prefix."""
        return self.other_name_terms & {word.term for word in self.words if word.place is not Place.NAME}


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


class Features(NamedTuple):
    meaning: float
    """The cosine similarity of the query and the description; 0 without the embedding model."""
    bm25: float
    """Over the name, the description and the keywords of the instructions."""
    word_grade: float
    every_word_said: float
    """General words too: `api testing` is not any testing."""
    service_said: float
    named_for_service: float
    """Its name is the query's service and nothing else, as `reddit` is for `reddit sentiment`."""
    in_purpose: float
    """Its name or purpose says the query, but for a detail such as `in oslo`."""
    one_phrase: float
    side_by_side: float
    """The share of the query's neighbouring words that are neighbours in the skill too."""
    name_is_on_topic: float
    """Its name holds few other things."""
    comes_early: float
    """The description soon comes to a subject of the query."""
    is_not_narrowed: float
    """No other thing narrows the query's first subject, as `smart` does in `smart contract`."""
    is_general_enough: float
    """Where it lacks a word of the query, its name gives it no other job: `reddit` may do what `reddit-ads` won't."""


def match_of(overlap: Overlap) -> Match:
    if not overlap.says(overlap.services, Place.PASSING, Closeness.RELATED):
        return Match.OTHER_SERVICE
    if not overlap.of(overlap.subjects, Place.PASSING, Closeness.RELATED):
        return Match.NONE
    if _is_reversed(overlap):
        return Match.REVERSED
    is_one_phrase = overlap.says_as_one_phrase
    is_said_as_purpose = is_one_phrase or overlap.says_together(overlap.needed, Place.PURPOSE)
    if is_said_as_purpose and _says_the_second_word(overlap) and (_is_named_for_it(overlap) or _opens_with_it(overlap)):
        return Match.PURPOSE
    if is_one_phrase or overlap.says_together(overlap.needed, Place.OFFER):
        return Match.PLAINLY_OFFERED if _is_offered_plainly(overlap) else Match.OFFERED
    return Match.PART if overlap.of(overlap.subjects, Place.OFFER, Closeness.RELATED) else Match.PASSING


def word_grade(overlap: Overlap) -> float:
    """From 0 to 1: how much of the query the skill says, and how prominently."""
    said = sum(_ROLE_WEIGHT[concept.role] * _prominence(found) for concept, found in overlap.mentions.items())
    return said / sum(_ROLE_WEIGHT[concept.role] for concept in overlap.mentions)


def _prominence(mentions: Iterable[Mention]) -> float:
    """A mention in a second place adds a little. More add nothing."""
    by_place = dict.fromkeys(Place, 0.0)
    for mention in mentions:
        weight = _PLACE_WEIGHT[mention.place] * _CLOSENESS_WEIGHT[mention.closeness]
        by_place[mention.place] = max(weight, by_place[mention.place])
    best, second, *_ = sorted(by_place.values(), reverse=True)
    return (1 - _SECOND_PLACE_SHARE) * best + _SECOND_PLACE_SHARE * second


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


def _is_offered_plainly(overlap: Overlap) -> bool:
    """For a skill that says the query in one sentence. Several words vouch for each other, and one word cannot."""
    is_partly_in_name = bool(overlap.of(overlap.subjects, Place.NAME))
    fits_the_name = is_partly_in_name or not _name_has_another_job(overlap)
    said = [concept for concept in overlap.mentions if overlap.says([concept], Place.OFFER)]
    return len(said) > 1 and not _is_bare_service(overlap) and fits_the_name


def is_phrase_of_the_query(overlap: Overlap) -> bool:
    """It is named for a subject of the query and nothing else, and its purpose says that beside another of its words.

    The rest of the query is then mostly detail: `send my weekly report by email` asks for `send-email`.
    """
    named = [concept for concept in overlap.subjects if overlap.says([concept], Place.NAME)]
    said = [concept for concept in overlap.mentions if overlap.says([concept], Place.PURPOSE)]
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
    return overlap.says(overlap.subjects, Place.NAME) and not overlap.other_jobs


def _opens_with_it(overlap: Overlap) -> bool:
    """The first sentence soon comes to a subject, as a thing of its own, and the name is not about something else."""
    if len(overlap.other_name_terms) >= _NAME_TERMS_OFF_TOPIC or _name_has_another_job(overlap):
        return False
    others = [at for at in overlap.others if overlap.words[at].place is Place.PURPOSE]
    things = [at for at in others if overlap.words[at].term not in overlap.other_name_terms]
    most_ahead = 0 if _is_bare_service(overlap) else _MOST_THINGS_AHEAD
    return any(
        sum(at < mention.start for at in things) <= most_ahead and not overlap.is_attribute(mention)
        for mention in overlap.of(overlap.subjects, Place.PURPOSE)
        if mention.place is Place.PURPOSE
    )


def _name_has_another_job(overlap: Overlap) -> bool:
    """`cost-audit` does, if its first sentence speaks of costs. A name of one word is a brand."""
    is_brand = len({word.term for word in overlap.words if word.place is Place.NAME}) == 1
    purpose = {word.term for word in overlap.words if word.place is Place.PURPOSE}
    is_in_name = overlap.says(overlap.subjects, Place.NAME)
    return not is_brand and not is_in_name and bool(overlap.other_name_terms & purpose)


def features_of(overlap: Overlap, match: Match, meaning: float, bm25: float) -> Features:
    subjects, concepts = overlap.subjects, list(overlap.mentions)
    main_part = [concept for concept in overlap.needed if not concept.is_detail]
    described = overlap.of(subjects, Place.PASSING, Closeness.RELATED)
    earliest = min((mention.start for mention in described if mention.place is not Place.NAME), default=_LATE_POSITION)
    # Where and how a word stands says nothing if the rest is missing: `auto-merge` is not nearly `mail merge`.
    says_main_part = all(overlap.mentions[concept] for concept in subjects if not concept.is_detail)
    in_name = overlap.of(overlap.services, Place.NAME)
    first_subject = overlap.of(subjects[:1], Place.OFFER)
    says_all = all(overlap.mentions[concept] for concept in overlap.needed)
    return Features(
        meaning=meaning,
        bm25=bm25,
        word_grade=word_grade(overlap),
        every_word_said=overlap.says(concepts, Place.PASSING),
        service_said=bool(overlap.services) and match is not Match.OTHER_SERVICE,
        named_for_service=bool(in_name and not overlap.other_name_terms),
        in_purpose=overlap.says_together(main_part, Place.PURPOSE),
        one_phrase=overlap.says_as_one_phrase,
        side_by_side=_share(overlap.says_side_by_side(*pair) for pair in pairwise(concepts)) if described else 0,
        name_is_on_topic=says_main_part and 1 - min(1, len(overlap.other_name_terms) / _NAME_TERMS_OFF_TOPIC),
        comes_early=says_main_part and 1 - min(1, earliest / _LATE_POSITION),
        is_not_narrowed=says_main_part and _share(not overlap.is_narrowed(mention) for mention in first_subject),
        is_general_enough=says_all or not described or 1 - min(1, len(overlap.other_jobs) / _MOST_OTHER_JOBS),
    )


def _share(marks: Iterable[bool]) -> float:
    """1 where there is nothing to count."""
    listed = list(marks)
    return sum(listed) / len(listed) if listed else 1.0
