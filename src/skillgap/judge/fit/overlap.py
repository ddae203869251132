"""Where the concepts of a query stand in a skill's profile, and what stands around them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillgap.judge.fit.description import Place, Profile
from skillgap.judge.fit.query import Closeness, Concept, Reading, Role
from skillgap.judge.fit.words import terms

_SUBJECTS_APART = 2
_ACTION_APART = 5
_LIST_LINKS = ("and", "or", ",")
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

    def says_together(self, concepts: Iterable[Concept], place: Place, closeness: Closeness) -> bool:
        """All of them, close together in one sentence. What the name says holds for every sentence."""
        unnamed = [concept for concept in concepts if not self.says([concept], Place.NAME, closeness)]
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

    def is_narrowed(self, mention: Mention) -> bool:
        """Another thing stands directly before the mention: `smart` in `smart contract`."""
        return not self.words[mention.start].link and mention.start - 1 in self.others

    def in_its_words(self) -> str | None:
        """The query as the skill words it, such as `hacker news` for `hn`. None if that is no different."""

        def other_wording(concept: Concept) -> str | None:
            mentions = self.of([concept], Place.OFFER, Closeness.ALIAS) if concept.is_specific else []
            said = [self.words[each.start : each.end] for each in sorted(mentions, key=lambda m: (m.start, -m.end))]
            if not said or any(tuple(word.term for word in words) == terms(concept.text) for words in said):
                return None
            return " ".join(word.text for word in said[0])

        others = {concept: other_wording(concept) for concept in self.mentions}
        return " ".join(other or concept.text for concept, other in others.items()) if any(others.values()) else None

    def says_side_by_side(self, one: Concept, other: Concept) -> bool:
        """In either order, and not as two items of a list."""

        def follows(first: Concept, second: Concept) -> bool:
            ends = {mention.end for mention in self.of([first], Place.PASSING, Closeness.ALIAS)}
            starts = {mention.start for mention in self.of([second], Place.PASSING, Closeness.ALIAS)}
            return any(self.words[at].link not in _LIST_LINKS for at in ends & starts)

        return follows(one, other) or follows(other, one)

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

    @cached_property
    def other_name_terms(self) -> set[str]:
        return {self.words[at].term for at in self.others if self.words[at].place is Place.NAME}

    @cached_property
    def other_jobs(self) -> set[str]:
        """A word of the name that the description never repeats, such as `acme`, is taken for a publisher's prefix."""
        return self.other_name_terms & {word.term for word in self.words if word.place is not Place.NAME}
