"""Which texts hold a term."""

from collections import defaultdict
from collections.abc import Iterable

from skillgap.judge.fit.words import content_words, term


class TermIndex:
    """Stemming every word would take most of a warm search, so only words that begin like the term are stemmed."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._by_start: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, text in enumerate(texts):
            for word in set(content_words(text)):
                self._by_start[_start(word)][word].append(number)

    def holders(self, wanted: str) -> set[int]:
        words = self._by_start.get(_start(wanted), {})
        return {number for word, numbers in words.items() if term(word) == wanted for number in numbers}


def _start(word: str) -> str:
    """What stemming keeps, even where it turns `dying` into `die`."""
    return word[:2].replace("y", "i")
