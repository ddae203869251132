"""What a search needs of every skill, whatever the query: its terms, and the text that the model reads."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from skillgap.host.cache import kept
from skillgap.judge.fit.description import ASIDE, affirmed_sentences, names_of
from skillgap.judge.fit.words import Phrase, split_words, terms
from skillgap.model.skills import Skill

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
        for term, weight in weights.items():
            for number, text in enumerate(self._texts):
                if count := text.count(f" {term} "):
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
        rows.update(
            zip(numbers, kept(f"search index of {name}", _digest(texts), partial(_rows_of, batch)), strict=True)
        )
    return [rows[number] for number in range(len(skills))]


def _rows_of(skills: Sequence[Skill]) -> list[list[str]]:
    """The terms of the name and the description, the terms of the instructions, and the gist."""
    rows = []
    for skill in skills:
        sentences = affirmed_sentences(skill.description)
        described = " ".join(term for text in (*names_of(skill), *sentences) for term in terms(text))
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
