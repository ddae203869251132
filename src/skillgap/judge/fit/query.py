"""Reads a query as concepts, each with the ways in which a skill may say it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from skillgap.judge.fit.words import Phrase, content_words, doer_and_deed, term, terms
from skillgap.vocabulary import Group, Vocabulary, read_groups

MOST_WORDS = 12
_LONGEST_PHRASE = 4
_SHORTEST_PART = 3
_LONGEST_COMPOUND = 24


class Role(Enum):
    SERVICE = auto()
    """An outside service. Nothing else can stand in for it."""
    SUBJECT = auto()
    ACTION = auto()
    """What is to be done with the subject."""
    GENERAL = auto()
    """True of any skill, so it need not be said."""


class Closeness(IntEnum):
    RELATED = 1
    ALIAS = 2
    SAME = 3


@dataclass(frozen=True)
class Concept:
    text: str
    role: Role
    wordings: dict[Phrase, Closeness]

    @property
    def is_specific(self) -> bool:
        return self.role in (Role.SERVICE, Role.SUBJECT)


Reading = tuple[Concept, ...]


class Lexicon:
    """The vocabulary, indexed by terms."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        implied, *actions = read_groups("actions")
        self._services = _peers(vocabulary.services)
        self._service_spellings = {tuple(content_words(name)) for group in vocabulary.services for name in group}
        self._aliases = _peers(vocabulary.aliases)
        self._actions = _peers(actions)
        self._implied = set(map(terms, implied))
        self._general = set(map(terms, vocabulary.general_words))
        self._narrower: dict[Phrase, set[Phrase]] = defaultdict(set)
        self._broader: dict[Phrase, set[Phrase]] = defaultdict(set)
        for broad, *kinds in (list(map(terms, group)) for group in read_groups("kinds")):
            self._narrower[broad].update(kinds)
            for kind in kinds:
                self._broader[kind].add(broad)

    def is_general(self, word_term: str) -> bool:
        phrase = (word_term,)
        return phrase in self._general or phrase in self._actions or phrase in self._implied

    def is_service(self, word_term: str) -> bool:
        return (word_term,) in self._services

    def read(self, query: str) -> list[Reading]:
        """The query with known phrases kept whole (`pull request`), and also word by word if that differs."""
        words = list(dict.fromkeys(content_words(query)))[:MOST_WORDS]
        splits = [self._known_phrases(words, split_aliases=False), self._known_phrases(words, split_aliases=True)]
        splits += [[*words[:at], words[at] + words[at + 1], *words[at + 2 :]] for at in range(len(words) - 1)]
        return [tuple(map(self._concept, split)) for split in dict.fromkeys(map(tuple, splits)) if split]

    def _known_phrases(self, words: list[str], split_aliases: bool) -> list[str]:
        phrases = []
        while words:
            size = next(
                size
                for size in range(min(len(words), _LONGEST_PHRASE), 0, -1)
                if size == 1
                or tuple(words[:size]) in self._service_spellings
                or (not split_aliases and self._is_known(tuple(map(term, words[:size]))))
            )
            phrases.append(" ".join(words[:size]))
            words = words[size:]
        return phrases

    def _is_known(self, phrase: Phrase) -> bool:
        return phrase in self._aliases or phrase in self._broader or phrase in self._narrower

    def _concept(self, text: str) -> Concept:
        own = terms(text)
        is_service = tuple(text.split()) in self._service_spellings
        same = {own, *_compound_spellings(text)}
        if is_service:
            same |= self._services[own]
        elif " " not in text:
            same |= set(map(terms, doer_and_deed(text)))
        role = Role.SERVICE if is_service else self._role(own, same)
        aliases = _lookup(self._aliases, same)
        if role in (Role.ACTION, Role.GENERAL):
            aliases |= _lookup(self._actions, same)
        related = _lookup(self._narrower, same | aliases)
        if role is Role.SUBJECT:
            related |= _lookup(self._broader, same | aliases)
        related |= _lookup(self._aliases, related)
        wordings = dict.fromkeys(related, Closeness.RELATED)
        wordings |= dict.fromkeys(aliases, Closeness.ALIAS) | dict.fromkeys(same, Closeness.SAME)
        wordings.pop((), None)
        return Concept(text, role, wordings)

    def _role(self, own: Phrase, forms: set[Phrase]) -> Role:
        if forms & self._implied:
            return Role.GENERAL
        if not forms.isdisjoint(self._actions):
            return Role.ACTION
        return Role.GENERAL if own in self._general else Role.SUBJECT


def _peers(groups: Iterable[Group]) -> dict[Phrase, set[Phrase]]:
    peers: dict[Phrase, set[Phrase]] = defaultdict(set)
    for group in groups:
        phrases = set(map(terms, group))
        for phrase in phrases:
            peers[phrase] |= phrases
    return dict(peers)


def _lookup(table: dict[Phrase, set[Phrase]], phrases: set[Phrase]) -> set[Phrase]:
    return {found for phrase in phrases for found in table.get(phrase, ())}


def _compound_spellings(text: str) -> list[Phrase]:
    """`web page` for `webpage` and the reverse."""
    if " " in text:
        return [terms(text.replace(" ", ""))]
    if len(text) > _LONGEST_COMPOUND:
        return []
    return [(term(text[:at]), term(text[at:])) for at in range(_SHORTEST_PART, len(text) - _SHORTEST_PART + 1)]
