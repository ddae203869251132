"""Asks the model how close each skill is in meaning to a query."""

import re
from collections.abc import Sequence
from functools import cached_property

from skillgap.host.embedding import Embedder, Vectors
from skillgap.judge.fit.description import affirmed_sentences, without_asides
from skillgap.judge.fit.words import split_words
from skillgap.model import Skill

_MOST_CHARACTERS = 500
# Nearly every description has these, so they only blur its vector.
_BOILERPLATE = re.compile(
    r"\b(?:use (?:this skill |this )?)?when(?:ever)? (?:the |a )?user (?:mentions|says|wants to|asks to|asks about)\b"
    r"|\buse (?:this skill |this )?when(?:ever)?\b|\""
)


class Meanings:
    """One vector for each skill, made when the first query needs them."""

    def __init__(self, skills: Sequence[Skill], embedder: Embedder) -> None:
        self._skills = skills
        self._embedder = embedder

    def similarities(self, query: str) -> list[float]:
        """The query's cosine similarity to every skill in turn."""
        # A matrix product would round differently with the number of skills.
        similarities: list[float] = (self._vectors * self._embedder.embed([query])[0]).sum(axis=1).tolist()
        return similarities

    def similarity(self, query: str, number: int) -> float:
        return float((self._vectors[number] * self._embedder.embed([query])[0]).sum())

    @cached_property
    def _vectors(self) -> Vectors:
        return self._embedder.embed([_gist(skill) for skill in self._skills])


def _gist(skill: Skill) -> str:
    """What the skill affirms. The model cannot tell a denial or an example from an offer."""
    said = ". ".join(map(without_asides, affirmed_sentences(skill.description)))
    return " ".join([*split_words(skill.name), ":", *_BOILERPLATE.sub("", said).split()])[:_MOST_CHARACTERS]
