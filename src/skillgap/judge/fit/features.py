"""What the ranker knows of one skill for one query. More of each feature always speaks for the skill."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from skillgap.judge.fit.by_words import Match, word_grade
from skillgap.judge.fit.description import Place
from skillgap.judge.fit.overlap import Overlap
from skillgap.judge.fit.query import Closeness, Role

_MOST_OTHER_NAME_TERMS = 3
_MOST_OTHER_JOBS = 2
_LATE_POSITION = 20


class Features(NamedTuple):
    meaning: float
    """The cosine similarity of the query and the description; 0 without the embedding model."""
    bm25: float
    """Over the name, the description and the keywords of the instructions."""
    word_grade: float
    subjects_said: float
    """The share of the query's subjects that it says, in any wording."""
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


def features_of(overlap: Overlap, match: Match, meaning: float, bm25: float) -> Features:
    subjects, concepts = overlap.subjects, list(overlap.mentions)
    main_part = [concept for concept in overlap.needed if not concept.is_detail]
    services = [concept for concept in subjects if concept.role is Role.SERVICE]
    described = overlap.of(subjects, Place.PASSING, Closeness.RELATED)
    earliest = min((mention.start for mention in described if mention.place is not Place.NAME), default=_LATE_POSITION)
    # Where and how a word stands says nothing if the rest is missing: `auto-merge` is not nearly `mail merge`.
    says_main_part = all(overlap.mentions[concept] for concept in subjects if not concept.is_detail)
    in_name = overlap.of(services, Place.NAME, Closeness.ALIAS)
    first_subject = overlap.of(subjects[:1], Place.OFFER, Closeness.ALIAS)
    says_all = all(overlap.mentions[concept] for concept in overlap.needed)
    return Features(
        meaning=meaning,
        bm25=bm25,
        word_grade=word_grade(overlap),
        subjects_said=_share(bool(overlap.mentions[concept]) for concept in subjects),
        every_word_said=overlap.says(concepts, Place.PASSING, Closeness.ALIAS),
        service_said=bool(services) and match is not Match.OTHER_SERVICE,
        named_for_service=bool(in_name and not overlap.other_name_terms),
        in_purpose=overlap.says_together(main_part, Place.PURPOSE, Closeness.ALIAS),
        one_phrase=overlap.says_as_one_phrase,
        side_by_side=_share(overlap.says_side_by_side(*pair) for pair in pairwise(concepts)) if described else 0,
        name_is_on_topic=says_main_part and 1 - min(1, len(overlap.other_name_terms) / _MOST_OTHER_NAME_TERMS),
        comes_early=says_main_part and 1 - min(1, earliest / _LATE_POSITION),
        is_not_narrowed=says_main_part and _share(not overlap.is_narrowed(mention) for mention in first_subject),
        is_general_enough=says_all or not described or 1 - min(1, len(overlap.other_jobs) / _MOST_OTHER_JOBS),
    )


def _share(marks: Iterable[bool]) -> float:
    """1 where there is nothing to count."""
    listed = list(marks)
    return sum(listed) / len(listed) if listed else 1.0
