"""Tells a skill whose main purpose is the query from one that only holds its words."""

from skillgap.judge.fit.description import Place
from skillgap.judge.fit.overlap import Overlap
from skillgap.judge.fit.query import Closeness, Role

_MOST_OTHER_NAME_TERMS = 2
_MOST_THINGS_AHEAD = 3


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
