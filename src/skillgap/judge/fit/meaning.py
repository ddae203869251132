"""Asks the model how close each skill is in meaning to a query."""

from collections.abc import Sequence
from functools import cached_property

from skillgap.host.embedding import Embedder, Vectors


class Meanings:
    """One vector for each skill, made when the first query needs them."""

    def __init__(self, gists: Sequence[str], embedder: Embedder) -> None:
        self._gists = gists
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
        return self._embedder.embed(self._gists)
