"""Tells a skill that is about a query's subject from one that only holds its words."""

from bisect import bisect_left
from itertools import dropwhile

from skillgap.judge.fit.overlap import Overlap
from skillgap.judge.fit.query import Closeness, Role
from skillgap.judge.fit.sentences import Place

_MOST_OTHER_NAME_TERMS = 2
# The looser the wording, the sooner it must come.
_MOST_THINGS_AHEAD = {Closeness.SAME: 3, Closeness.ALIAS: 1, Closeness.RELATED: 1}


def is_named_for_subjects(overlap: Overlap) -> bool:
    """The name holds every subject, and otherwise only general words."""
    return overlap.says(overlap.subjects, Place.NAME, Closeness.ALIAS) and not overlap.other_name_terms


def rests_on_a_general_word(overlap: Overlap) -> bool:
    """With one subject, the query's other word decides its sense, so the skill must really say that word too."""
    concepts = list(overlap.mentions)
    if len(concepts) != 2 or [subject.role for subject in overlap.subjects] != [Role.SUBJECT]:
        return False
    (subject,), first = overlap.subjects, concepts[0]
    (other,) = (concept for concept in concepts if concept is not subject)
    if other.role is Role.ACTION:
        # `Edit` has many synonyms, and one of them somewhere in a sentence about `video` is chance.
        return not (overlap.says_as_one_phrase or overlap.says([other], Place.OFFER, Closeness.SAME))
    # In front, a general word narrows the subject: `api testing` is not any testing.
    starts = {mention.start for mention in overlap.mentions[subject]}
    is_modifier = other is first and not other.is_verb
    return is_modifier and not any(mention.end in starts for mention in overlap.mentions[other])


def is_focused(overlap: Overlap, closeness: Closeness) -> bool:
    if is_named_for_subjects(overlap):
        return True
    if len(overlap.other_name_terms) > _MOST_OTHER_NAME_TERMS:
        return False
    # A word of the name that the description never repeats is a publisher's prefix or a flourish.
    repeated = overlap.other_name_terms & {word.term for word in overlap.words if word.place is not Place.NAME}
    in_name = overlap.of(overlap.subjects, Place.NAME, closeness)
    if in_name and all(overlap.qualified_by(mention) in repeated for mention in in_name):
        return False
    # Many skills use a service for some other job, so its bare name asks for more.
    is_lone_service = [concept.role for concept in overlap.needed] == [Role.SERVICE]
    if not is_lone_service and (overlap.says(overlap.subjects, Place.NAME, closeness) or (in_name and not repeated)):
        return True
    other_things = _other_things_in_purpose(overlap)
    is_brand_name = len(overlap.terms_at(overlap.positions(Place.NAME))) == 1
    if not is_brand_name and overlap.other_name_terms & overlap.terms_at(other_things):
        return False
    must_be_first = is_lone_service and not in_name
    return any(
        bisect_left(other_things, mention.start) <= (0 if must_be_first else _MOST_THINGS_AHEAD[mention.closeness])
        for mention in overlap.of(overlap.subjects, Place.PURPOSE, closeness)
        if mention.place is Place.PURPOSE and ((is_lone_service and in_name) or not overlap.qualified_by(mention))
    )


def _other_things_in_purpose(overlap: Overlap) -> list[int]:
    """The skill's own name, where it opens the description, is not one."""
    purpose = dropwhile(lambda at: overlap.words[at].term in overlap.other_name_terms, overlap.positions(Place.PURPOSE))
    return [at for at in purpose if at in overlap.others]
