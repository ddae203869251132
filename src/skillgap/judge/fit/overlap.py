"""Where the concepts of a query stand in a skill's profile, and what stands around them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillgap.judge.fit.profile import Profile
from skillgap.judge.fit.query import Closeness, Concept, Reading, Role
from skillgap.judge.fit.sentences import Place
from skillgap.judge.fit.words import terms

_SUBJECTS_APART = 2
_ACTION_APART = 5
_PHRASE_BREAKS = ("and", "or", "by", "with")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    place: Place
    closeness: Closeness


class Overlap:
    def __init__(self, reading: Reading, profile: Profile) -> None:
        self.words = profile.words
        self.subjects = [concept for concept in reading if concept.is_specific]
        self.needed = self.subjects + [concept for concept in reading if concept.role is Role.ACTION]
        self.mentions = {
            concept: [
                Mention(start, start + len(phrase), self.words[start].place, closeness)
                for phrase, closeness in concept.wordings.items()
                for start in profile.find(phrase)
            ]
            for concept in reading
        }

    def of(self, concepts: Iterable[Concept], place: Place, closeness: Closeness) -> list[Mention]:
        """The mentions that are at least so prominent and so close."""
        mentions = (mention for concept in concepts for mention in self.mentions[concept])
        return [mention for mention in mentions if mention.place >= place and mention.closeness >= closeness]

    def says(self, concepts: Iterable[Concept], place: Place, closeness: Closeness) -> bool:
        return all(self.of([concept], place, closeness) for concept in concepts)

    def says_together(self, place: Place, closeness: Closeness) -> bool:
        """All that is needed, in one breath. What the name says holds for every sentence."""
        unnamed = [concept for concept in self.needed if not self.says([concept], Place.NAME, closeness)]
        if not unnamed:
            return True
        first, *rest = unnamed
        anchors = {mention.start: mention for mention in self.of([first], place, closeness)}
        for concept in rest:
            near = self._within_reach(self.of([concept], place, closeness), concept)
            anchors = {at: m for at, m in anchors.items() if m.start in near or m.end - 1 in near}
        return bool(anchors)

    def _within_reach(self, mentions: Sequence[Mention], concept: Concept) -> set[int]:
        reach = 1 + (_SUBJECTS_APART if concept.is_specific else _ACTION_APART)
        return {
            at
            for mention in mentions
            for at in (*range(mention.start - reach, mention.start), *range(mention.end, mention.end + reach))
            if 0 <= at < len(self.words) and self.words[at].sentence == self.words[mention.start].sentence
        }

    @cached_property
    def says_as_one_phrase(self) -> bool:
        """Some passage says a query of several concepts unbroken, as in `Use when asked to "book a hotel"`."""
        found = (self.of([concept], Place.OFFER, Closeness.ALIAS) for concept in self.needed)
        phrases = ({self._phrase_of[m.start] for m in mentions if not self.qualified_by(m)} for mentions in found)
        return len(self.needed) > 1 and bool(set.intersection(*phrases))

    @cached_property
    def _phrase_of(self) -> list[int]:
        """For each word, where the run of query words and general words around it begins."""
        starts: list[int] = []
        for at, word in enumerate(self.words):
            continues = at and at - 1 not in self.others and self.words[at - 1].item == word.item
            starts.append(starts[-1] if continues and word.link not in _PHRASE_BREAKS else at)
        return starts

    def qualified_by(self, mention: Mention) -> str | None:
        """The other thing, if any, that the mention is only an attribute of: `gif` in `slack gif`."""
        return self._head_from[mention.end]

    @cached_property
    def _head_from(self) -> list[str | None]:
        heads: list[str | None] = [None] * (len(self.words) + 1)
        for at, word in reversed(list(enumerate(self.words))):
            if not word.link:
                heads[at] = word.term if at in self.others else heads[at + 1]
        return heads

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

    def positions(self, place: Place) -> list[int]:
        return [at for at, word in enumerate(self.words) if word.place is place]

    def terms_at(self, positions: Iterable[int]) -> set[str]:
        return {self.words[at].term for at in positions}

    @cached_property
    def other_name_terms(self) -> set[str]:
        return self.terms_at(self.others.intersection(self.positions(Place.NAME)))
