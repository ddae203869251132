"""What a search needs of every skill, whatever the query: its terms, and the text that the model reads."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from skillgap.host.cache import kept
from skillgap.judge.fit.description import LONGEST_NAME, affirmed_sentences, without_asides
from skillgap.judge.fit.words import Phrase, split_words, terms
from skillgap.model.skills import Skill

_MOST_CHARACTERS_EMBEDDED = 500
_FEWEST_WORTH_KEEPING = 20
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


class Prepared(NamedTuple):
    description_terms: str
    """Of the name and the description, with spaces between them."""
    keyword_terms: str
    gist: str
    """The text that the embedding model reads."""


def prepare(skills: Sequence[Skill]) -> list[Prepared]:
    """For each skill in turn. A catalog that changes costs only itself."""
    catalogs: dict[str, list[Skill]] = defaultdict(list)
    for skill in skills:
        catalogs[skill.origin.name].append(skill)
    rows = {name: iter(_prepare_catalog(name, listed)) for name, listed in catalogs.items()}
    return [Prepared(*next(rows[skill.origin.name])) for skill in skills]


def terms_of_each(texts: Sequence[str]) -> dict[str, Phrase]:
    """For the vocabulary, whose thousands of words take longer to stem than a search does."""
    rows = _kept("terms of the vocabulary", texts, lambda: list(map(terms, texts)))
    return dict(zip(texts, map(tuple, rows), strict=True))


def _prepare_catalog(name: str, skills: list[Skill]) -> list[Any]:
    if len(skills) < _FEWEST_WORTH_KEEPING:
        return list(map(_prepare_skill, skills))
    texts = (text for skill in skills for text in (skill.name, skill.title, skill.description, skill.keywords))
    return _kept(f"search index of {name}", texts, lambda: list(map(_prepare_skill, skills)))


def _prepare_skill(skill: Skill) -> Prepared:
    sentences = affirmed_sentences(skill.description)
    names = dict.fromkeys(terms(name[:LONGEST_NAME]) for name in (skill.name, skill.title))
    described = " ".join(term for phrase in (*names, *map(terms, sentences)) for term in phrase)
    # The model cannot tell a denial or an example from an offer.
    said = _BOILERPLATE.sub("", ". ".join(map(without_asides, sentences)))
    gist = " ".join([*split_words(skill.name), ":", *said.split()])[:_MOST_CHARACTERS_EMBEDDED]
    return Prepared(described, " ".join(terms(skill.keywords)), gist)


def _kept(name: str, inputs: Iterable[str], derive: Callable[[], list[Any]]) -> list[Any]:
    return list(kept(name, hashlib.sha256("\0".join(inputs).encode(errors="surrogatepass")).hexdigest(), derive))


class WordIndex:
    """Skills are known by their numbers in the sequence given."""

    def __init__(self, skills: Sequence[Prepared]) -> None:
        self._descriptions = [_spaced(skill.description_terms) for skill in skills]
        self._texts = [_spaced(f"{skill.description_terms} {skill.keyword_terms}".strip()) for skill in skills]

    def holders(self, wordings: Iterable[Phrase]) -> set[int]:
        """The skills whose name or description has any of the wordings."""
        wanted = [_spaced(" ".join(phrase)) for phrase in wordings]
        return {number for phrase in wanted for number, text in enumerate(self._descriptions) if phrase in text}

    def bm25(self, weights: Mapping[str, float]) -> list[float]:
        """Each skill's score for a query's terms and their weights."""
        scores = [0.0] * len(self._texts)
        # A longer query can score more, but not in proportion: no skill says all of a long one.
        scale = math.sqrt(sum(weights.values()))
        for term, weight in weights.items():
            for number, text in enumerate(self._texts):
                if count := text.count(f" {term} "):
                    scores[number] += weight / scale * _saturated(count, text.count(" ") / 2 / _USUAL_TERMS)
        return scores


def _spaced(joined_terms: str) -> str:
    """With a space of its own on both sides of every term, a search finds only whole ones."""
    return f" {joined_terms.replace(' ', '  ')} "


def _saturated(count: int, relative_length: float) -> float:
    """Beyond a few times, repeating a word gains nothing."""
    count = min(count, _MOST_REPEATS)
    return count / (count + _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length))
