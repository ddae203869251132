"""What a search needs of a skill, whatever the query: its words by place, its terms, and what the model reads."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial

from skillgap.host.cache import kept
from skillgap.judge.fit.words import TOWARDS, Phrase, content_words, is_filler, split_words, term, terms
from skillgap.model.skills import Skill

_MOST_CHARACTERS = 4000
_LONGEST_NAME = 200
_PURPOSE_WORDS = 10
_PURPOSE_ITEMS = 4
_KEYWORD_WORDS = 3
_LONG_LIST = 10
_BARE_LIST = 5
_BARE_RUN = 12

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][\"')]?(?: |$)|。")
_ITEM_END = re.compile(r"[,;|•、\uff0c]")
_BREAK = re.compile(r"[()/:&+\u2013\u2014](?<!c\+)(?<!c\+\+)| - ")
_QUOTED = re.compile(r"\"[^\"]{1,80}\"|\u201c[^\u201d]{1,80}\u201d|(?<!\w)'(?:[^']|\b'\b){1,80}'(?!\w)")
_NOT_OFFERED = re.compile(
    # A pointer to another skill, and a labelled list of keywords.
    r"^(?:for|if|to) .*(?:\bsee\b|, (?:use|prefer|try) (?!this)).*|^.*\b(?:use|see) .{1,60} instead\b.*"
    r"|\b(?:keywords?|tags?|topics?|search terms) ?[:-] .*"
    # A denial of the clause before it, of the phrase after it, or of the rest of its clause.
    r"|(?:^|;)[^;]*\b(?:is|are) (?:not (?:supported|covered|handled)|out of scope|unsupported)\b[^;]*"
    r"|\b(?:no|without|instead of|rather than|unlike)\b(?!-).*?(?=[,;:)]| but | [-\u2013\u2014] |$)"
    r"|\b(?:not(?! only| just)|never|cannot|except|exclud(?:es?|ing)|out of scope|unsupported|\w+n['\u2019]t"
    r"|(?:skip|avoids?)(?= (?:for|when|if)\b))\b(?!-).*?(?=[;)]| but |$)"
)
ASIDE = re.compile(
    r"\([^(),]*,[^()]*\)|\([^()]{25,}\)"
    r"|^(?:requires?|needs|compatible with|depends on|pairs with|inspired by|see also)\b.*"
    r"|\b(?:e\.g\.|such as|for example|for instance|optional(?:ly)?|like|can also) [^;]*"
)
_DETAILS = re.compile(
    r"with|using|via|through|by|including|includes|covering|covers|following|before|after|when|while|so|then"
)
_PAUSE = re.compile(r"[-\u2013\u2014]+|.*[:;]")
# `images and text` and `audio from text` are not `image to text` and `audio to text`.
_NEVER_IN_A_PHRASE = ("and", "or", "from")
_MOST_CHARACTERS_EMBEDDED = 500
_FEWEST_KEPT_APART = 20
# Nearly every description has these, so they only blur its vector.
_BOILERPLATE = re.compile(
    r"\b(?:use (?:this skill |this )?)?when(?:ever)? (?:the |a )?user (?:mentions|says|wants to|asks to|asks about)\b"
    r"|\buse (?:this skill |this )?when(?:ever)?\b|\""
)
# BM25's usual k1 and b. The lengths are fixed, not the catalog's averages, so that no skill changes another's score.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.75
_USUAL_TERMS = 150
_MOST_REPEATS = 3


class Place(IntEnum):
    PASSING = 1
    """An example, an aside, a prerequisite, or one item among very many."""
    OFFER = 2
    PURPOSE = 3
    """The first sentence, until it goes on to details."""
    NAME = 4


def names_of(skill: Skill) -> list[str]:
    """Its folder's and its frontmatter's, or one where they say the same."""
    return list({terms(name): name for name in (skill.title[:_LONGEST_NAME], skill.name[:_LONGEST_NAME])}.values())


def affirmed_sentences(description: str) -> list[str]:
    """The description in lower case, without keyword stuffing and what it says that the skill is not for."""
    text = " ".join(description[:_MOST_CHARACTERS].lower().split())
    sentences = (_offered_part(sentence).strip() for sentence in _SENTENCE_END.split(text))
    return [sentence for sentence in sentences if content_words(sentence) and not _is_stuffing(sentence)]


def _offered_part(sentence: str) -> str:
    # A quoted "it's not working" is what a user says, and denies nothing.
    masked = _QUOTED.sub(lambda quote: "_" * len(quote[0]), sentence)
    for denied in reversed(list(_NOT_OFFERED.finditer(masked))):
        sentence = sentence[: denied.start()] + sentence[denied.end() :]
    return sentence


def _is_stuffing(sentence: str) -> bool:
    """Many words with no grammar between them."""
    words, items = split_words(sentence), len(_ITEM_END.split(sentence))
    is_bare_list = items >= _BARE_LIST and len(words) < 2 * items
    is_bare_run = items == 1 and len(sentence.split()) >= _BARE_RUN
    return (is_bare_list or is_bare_run) and not any(map(is_filler, words))


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    term: str
    is_general: bool
    place: Place
    sentence: int
    item: int
    """Where its stretch between commas begins. A phrase never spans two."""
    link: str
    """The filler word or mark before it; empty if it directly follows the word before."""


class Profile:
    def __init__(self, skill: Skill, is_general: Callable[[str], bool]) -> None:
        self.words: list[Word] = []
        self._is_general = is_general
        self._starts: dict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(names_of(skill), 1):
            self._add_item(name, Place.NAME, sentence=-number)
        for number, sentence in enumerate(affirmed_sentences(skill.description)):
            for passage, place in self._passages(sentence, is_first=number == 0):
                for item in _ITEM_END.split(passage):
                    self._add_item(item, place, number)

    def find(self, phrase: Phrase) -> Iterator[int]:
        """Each position at which the phrase starts."""
        for start in self._starts.get(phrase[0], ()):
            found = self.words[start : start + len(phrase)]
            is_unbroken = all(word.item == found[0].item and word.link not in _NEVER_IN_A_PHRASE for word in found[1:])
            if is_unbroken and tuple(word.term for word in found) == phrase:
                yield start

    def _passages(self, sentence: str, is_first: bool) -> list[tuple[str, Place]]:
        main = ASIDE.sub(" ", sentence)
        purpose, rest = self._purpose_of(main) if is_first else "", Place.OFFER
        if sum(len(content_words(item)) <= _KEYWORD_WORDS for item in _ITEM_END.split(main)) >= _LONG_LIST:
            opening = _ITEM_END.split(purpose)[0]
            purpose, rest = opening if len(content_words(opening)) >= _KEYWORD_WORDS else "", Place.PASSING
        asides = ((aside, Place.PASSING) for aside in ASIDE.findall(sentence))
        return [(purpose, Place.PURPOSE), (main[len(purpose) :], rest), *asides]

    def _purpose_of(self, sentence: str) -> str:
        """It ends where details begin or it runs long, but only once something specific is said: `Work with PDFs`."""
        specific = items = 0
        for chunk in re.finditer(r"\S+", sentence):
            if specific and _DETAILS.fullmatch(chunk[0]):
                return sentence[: chunk.start()]
            specific += sum(not self._is_general(term(word)) for word in content_words(chunk[0]))
            items += bool(specific and _ITEM_END.search(chunk[0]))
            if specific >= _PURPOSE_WORDS or items >= _PURPOSE_ITEMS or (specific > 2 and _PAUSE.fullmatch(chunk[0])):
                return sentence[: chunk.end()]
        return sentence

    def _add_item(self, text: str, place: Place, sentence: int) -> None:
        item = len(self.words)
        for run in _BREAK.split(text):
            link = ","
            for word in split_words(run):
                if is_filler(word):
                    link = word if link in ("", ",") or word in (*TOWARDS, "from") else link
                    continue
                stem = term(word)
                self._starts[stem].append(len(self.words))
                self.words.append(Word(word, stem, self._is_general(stem), place, sentence, item, link))
                link = ""


class WordIndex:
    """Skills are known by their numbers in the sequence given."""

    def __init__(self, skills: Sequence[Skill]) -> None:
        rows = _prepare(skills)
        self._descriptions = [_spaced(described) for described, _, _ in rows]
        self._texts = [_spaced(f"{described} {keywords}".strip()) for described, keywords, _ in rows]
        self.gists = [gist for _, _, gist in rows]
        """The texts that the embedding model reads."""

    def holders(self, wordings: Iterable[Phrase]) -> set[int]:
        """The skills whose name or description has any of the wordings."""
        wanted = [_spaced(" ".join(phrase)) for phrase in wordings]
        return {number for phrase in wanted for number, text in enumerate(self._descriptions) if phrase in text}

    def bm25(self, weights: Mapping[str, float]) -> list[float]:
        """Each skill's score for a query's terms and their weights."""
        scores = [0.0] * len(self._texts)
        # A longer query can score more, but not in proportion: no skill says all of a long one.
        scale = math.sqrt(sum(weights.values()))
        for stem, weight in weights.items():
            for number, text in enumerate(self._texts):
                if count := text.count(f" {stem} "):
                    scores[number] += weight / scale * _saturated(count, text.count(" ") / 2 / _USUAL_TERMS)
        return scores


def terms_of_each(texts: Sequence[str]) -> dict[str, Phrase]:
    """For the vocabulary, whose thousands of words take longer to stem than a search does."""
    rows = kept("terms of the vocabulary", _digest(texts), lambda: list(map(terms, texts)))
    return dict(zip(texts, map(tuple, rows), strict=True))


def _prepare(skills: Sequence[Skill]) -> list[list[str]]:
    """A row for each skill in turn. They are kept by catalog, so that one that changes costs only itself."""
    sizes = Counter(skill.origin.name for skill in skills)
    small = " ".join(name for name, size in sizes.items() if size < _FEWEST_KEPT_APART)
    batches: dict[str, list[int]] = defaultdict(list)
    for number, skill in enumerate(skills):
        batches[small if sizes[skill.origin.name] < _FEWEST_KEPT_APART else skill.origin.name].append(number)
    rows: dict[int, list[str]] = {}
    for name, numbers in batches.items():
        batch = [skills[number] for number in numbers]
        texts = (text for skill in batch for text in (skill.name, skill.title, skill.description, skill.keywords))
        prepared = kept(f"search index of {name}", _digest(texts), partial(_rows_of, batch))
        rows.update(zip(numbers, prepared, strict=True))
    return [rows[number] for number in range(len(skills))]


def _rows_of(skills: Sequence[Skill]) -> list[list[str]]:
    """The terms of the name and the description, the terms of the instructions, and the gist."""
    rows = []
    for skill in skills:
        sentences = affirmed_sentences(skill.description)
        described = " ".join(stem for text in (*names_of(skill), *sentences) for stem in terms(text))
        # The model cannot tell a denial or an example from an offer.
        said = _BOILERPLATE.sub("", ". ".join(ASIDE.sub(" ", sentence) for sentence in sentences))
        gist = " ".join([*split_words(skill.name), ":", *said.split()])[:_MOST_CHARACTERS_EMBEDDED]
        rows.append([described, " ".join(terms(skill.keywords)), gist])
    return rows


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()


def _spaced(joined_terms: str) -> str:
    """With a space of its own on both sides of every term, a search finds only whole ones."""
    return f" {joined_terms.replace(' ', '  ')} "


def _saturated(count: int, relative_length: float) -> float:
    """Beyond a few times, repeating a word gains nothing."""
    count = min(count, _MOST_REPEATS)
    return count / (count + _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length))
