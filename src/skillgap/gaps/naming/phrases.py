"""Finds the phrases of a word list in text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from skillgap.formats.markdown import WORD
from skillgap.vocabulary import Group


@dataclass(frozen=True)
class NameInText:
    meaning: str
    spelling: str
    """As the word list has it; empty for a name that is in none."""
    start: int
    end: int

    @property
    def is_listed(self) -> bool:
        return bool(self.spelling)


class PhraseList:
    """Each group is a meaning followed by other spellings of it. A later group wins a spelling from an earlier one."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._phrases = {_key(spelling): (group[0], spelling) for group in groups for spelling in group}
        self._first_words = {words[0] for words in self._phrases if words}
        self._written_first_words = {word + ending for word in self._first_words for ending in ("", "s")}
        self._longest = max(map(len, self._phrases), default=0)

    def find(self, text: str) -> Iterator[NameInText]:
        """The longest phrase at each place, whatever its letter case, plural or hyphens."""
        if self._written_first_words.isdisjoint(WORD.findall(text.lower())):
            return
        tokens = list(WORD.finditer(text))
        words = [_singular(token[0].lower()) for token in tokens]
        done = 0
        for first, word in enumerate(words):
            if first < done or word not in self._first_words:
                continue
            for last in reversed(range(first, min(first + self._longest, len(words)))):
                meaning, spelling = self._phrases.get(tuple(words[first : last + 1]), ("", ""))
                start, end = tokens[first].start(), tokens[last].end()
                # `dev.to` is not "dev to".
                if meaning and ("." not in spelling or text[start:end].lower() == spelling):
                    yield NameInText(meaning, spelling, start, end)
                    done = last + 1
                    break

    def first(self, text: str) -> NameInText | None:
        return next(self.find(text), None)


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(map(_singular, WORD.findall(phrase)))


def _singular(word: str) -> str:
    # Short words keep their s, or `aws` and `tts` would match "aw" and "tt".
    return word.removesuffix("s") if len(word) > 3 else word
