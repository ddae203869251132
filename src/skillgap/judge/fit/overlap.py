"""Where the concepts of a query stand in a skill's profile, and what stands around them."""

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from skillgap.judge.fit.description import Place, Profile
from skillgap.judge.fit.query import Closeness, Concept, Reading, Role
from skillgap.judge.fit.words import terms

_SUBJECTS_APART = 2
_ACTION_APART = 5
_MOST_COMPARED = 20
_LIST_LINKS = ("and", "or", ",")
_PHRASE_BREAKS = ("and", "or", "by", "with")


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
