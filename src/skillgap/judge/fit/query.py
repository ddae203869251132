"""Reads a query as concepts, each with the ways in which a skill may say it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import lru_cache
from itertools import pairwise

from skillgap.judge.fit.description import terms_of_each
from skillgap.judge.fit.words import TOWARDS, Phrase, doer_and_deed, is_filler, split_words, term, terms
from skillgap.vocabulary import Group, Vocabulary, read_groups

_MOST_WORDS = 40
_MOST_CHARACTERS = 200
_LONGEST_PHRASE = 4
_SHORTEST_PART = 3
_LONGEST_COMPOUND = 24
_BEFORE_A_DETAIL = (*TOWARDS, "in", "for", "of", "from", "about", "on", "at")

Table = dict[Phrase, set[Phrase]]


class Role(Enum):
    SERVICE = auto()
    """An outside service. Nothing else can stand in for it."""
    SUBJECT = auto()
    ACTION = auto()
    """A general word that still narrows the subject, such as what is to be done with it."""
    IMPLIED = auto()
    """True of any skill on the subject, so it need not be said."""


class Closeness(IntEnum):
    RELATED = 1
    ALIAS = 2
    SAME = 3


@dataclass(frozen=True, eq=False)
class Concept:
    text: str
    role: Role
    wordings: dict[Phrase, Closeness]
    is_target: bool
    """It follows `to`, as `pdf` does in `markdown to pdf`."""
    is_detail: bool = False
    """It only narrows what came before it, as `oslo` does in `weather in oslo`."""
    is_verb: bool = False
    """It is one of the ways to get at a subject, such as `fetch`."""

    @property
    def is_specific(self) -> bool:
        return self.role in (Role.SERVICE, Role.SUBJECT)


Reading = tuple[Concept, ...]


def plain_query(query: str) -> str:
    """The words that are judged: no punctuation, so it is safe to show anywhere."""
    return " ".join(split_words(query[:_MOST_CHARACTERS])[:_MOST_WORDS])


class QueryReader:
    """Holds the vocabulary, indexed by terms."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        implied, *actions = read_groups("actions")
        kinds = read_groups("kinds")
        groups = (*vocabulary.services, *vocabulary.aliases, *kinds, implied, *actions, vocabulary.general_words)
        terms_of = terms_of_each(sorted({text for group in groups for text in group}))
        self._services = _peers(vocabulary.services, terms_of)
        # Unstemmed, or `rendering` and `zooming` would be services.
        self._service_names = {" ".join(split_words(name)) for group in vocabulary.services for name in group}
        self._aliases = _peers(vocabulary.aliases, terms_of)
        self._actions = _peers(actions, terms_of)
        self._implied = {terms_of[text] for text in implied}
        self._general = {*(terms_of[text] for text in vocabulary.general_words), *self._actions, *self._implied}
        self._narrower: Table = defaultdict(set)
        self._broader: Table = defaultdict(set)
        for broad, *narrow in ([terms_of[text] for text in group] for group in kinds):
            self._narrower[broad].update(narrow)
            for kind in narrow:
                self._broader[kind].add(broad)

    def is_general(self, word_term: str) -> bool:
        return (word_term,) in self._general

    def read(self, query: str) -> list[Reading]:
        """Each way to group the words: known phrases whole (`pull request`), word by word, and as compounds."""
        words = self._with_particles_joined(plain_query(query).split())
        targets = {word for before, word in pairwise(words) if before in TOWARDS}
        details = self._details(words)
        words = [word for word in words if not is_filler(word)]
        groupings = [_grouped(words, self._is_known), _grouped(words, self._service_names.__contains__)]
        for at in range(len(words) - 1):
            if self._is_known(compound := words[at] + words[at + 1]):
                groupings.append((*words[:at], compound, *words[at + 2 :]))
        in_phrase = {word for text in groupings[0] if " " in text for word in text.split()}

        def concept(text: str) -> Concept:
            role, wordings = self._role_and_wordings(text, text in in_phrase, is_alone=len(words) == 1)
            first_word, is_verb = text.split()[0], not self._implied.isdisjoint(wordings)
            return Concept(text, role, wordings, first_word in targets, first_word in details, is_verb)

        readings = [tuple(map(concept, dict.fromkeys(grouping))) for grouping in dict.fromkeys(groupings)]
        specific = [reading for reading in readings if any(concept.is_specific for concept in reading)]
        return specific or _as_one_phrase(readings[0])

    def phrases(self, query: str) -> tuple[list[Phrase], list[Phrase]]:
        """What to look up in an index: the wordings of the query's subjects, and its other words."""
        concepts = [concept for reading in self.read(query) for concept in reading if concept.is_specific]
        close = (phrase for c in concepts for phrase, closeness in c.wordings.items() if closeness >= Closeness.ALIAS)
        return sorted(set(close)), [(word,) for word in terms(plain_query(query))]

    def _details(self, words: list[str]) -> list[str]:
        """The words after the first preposition that follows a subject."""
        has_subject = False
        for at, word in enumerate(words):
            if has_subject and word in _BEFORE_A_DETAIL:
                return [later for later in words[at + 1 :] if later not in words[:at]]
            has_subject |= not is_filler(word) and not self.is_general(term(word))
        return []

    def _with_particles_joined(self, words: list[str]) -> list[str]:
        """`on chain` and `sign in` would otherwise lose half of themselves as filler."""
        joined = words[:1]
        for word in words[1:]:
            if (is_filler(joined[-1]) or is_filler(word)) and self._is_known(joined[-1] + word):
                joined[-1] += word
            else:
                joined.append(word)
        return joined

    def _is_known(self, text: str) -> bool:
        phrase = terms(text)
        return text in self._service_names or any(phrase in t for t in (self._aliases, self._broader, self._narrower))

    def _role_and_wordings(self, text: str, is_in_phrase: bool, is_alone: bool) -> tuple[Role, dict[Phrase, Closeness]]:
        """Each word of a known phrase is a subject: without `pull`, a `request` is something else.

        A word that is the whole query is not served by a broader one: not every `document` skill reads a `pdf`.
        """
        own = terms(text)
        is_service = text in self._service_names
        same = {own, *_compound_spellings(text)}
        same |= self._services[own] if is_service else set(map(terms, doer_and_deed(text)))
        role = Role.SERVICE if is_service else self._role(own, same)
        aliases = _lookup(self._aliases, same)
        if role in (Role.ACTION, Role.IMPLIED):
            aliases |= _lookup(self._actions, same)
            role = Role.SUBJECT if is_in_phrase else role
        related = _lookup(self._narrower, same | aliases)
        if not is_service and not is_alone:
            related |= _lookup(self._broader, same | aliases)
        related |= _lookup(self._actions if role is Role.ACTION else self._aliases, related)
        wordings = dict.fromkeys(related, Closeness.RELATED)
        wordings |= dict.fromkeys(aliases, Closeness.ALIAS) | dict.fromkeys(same, Closeness.SAME)
        wordings.pop((), None)
        return role, wordings

    def _role(self, own: Phrase, forms: set[Phrase]) -> Role:
        if forms & self._implied:
            return Role.IMPLIED
        if not forms.isdisjoint(self._actions):
            return Role.ACTION
        return Role.IMPLIED if own in self._general else Role.SUBJECT


@lru_cache(maxsize=1)
def query_reader(vocabulary: Vocabulary) -> QueryReader:
    """One reader serves the operator's skills and the catalogs'."""
    return QueryReader(vocabulary)


def _grouped(words: list[str], is_known: Callable[[str], bool]) -> tuple[str, ...]:
    """From the left, the longest known phrase or else one word."""
    groups = []
    while words:
        sizes = range(min(len(words), _LONGEST_PHRASE), 1, -1)
        size = next((size for size in sizes if is_known(" ".join(words[:size]))), 1)
        groups.append(" ".join(words[:size]))
        words = words[size:]
    return tuple(groups)


def _as_one_phrase(reading: Reading) -> list[Reading]:
    """General words can name a capability together (`file conversion`), but only as that very phrase."""
    if len(reading) < 2 or all(concept.role is Role.IMPLIED for concept in reading):
        return []
    text = " ".join(concept.text for concept in reading)
    wordings = {terms(text)[::-1]: Closeness.RELATED, terms(text): Closeness.SAME}
    return [(Concept(text, Role.SUBJECT, wordings, is_target=False),)]


def _peers(groups: Iterable[Group], terms_of: dict[str, Phrase]) -> Table:
    peers: Table = defaultdict(set)
    for group in groups:
        phrases = {terms_of[text] for text in group}
        for phrase in phrases:
            peers[phrase] |= phrases
    return peers


def _lookup(table: Table, phrases: set[Phrase]) -> set[Phrase]:
    return {found for phrase in phrases for found in table.get(phrase, ())}


def _compound_spellings(text: str) -> list[Phrase]:
    """`web page` for `webpage` and the reverse."""
    if " " in text:
        return [terms(text.replace(" ", ""))]
    if len(text) > _LONGEST_COMPOUND:
        return []
    return [(term(text[:at]), term(text[at:])) for at in range(_SHORTEST_PART, len(text) - _SHORTEST_PART + 1)]
