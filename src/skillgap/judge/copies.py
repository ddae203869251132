"""Tells a copy of an installed skill under another name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from skillgap.formats.plaintext import decode
from skillgap.judge.fit.words import terms
from skillgap.layouts.installed import OwnSkill
from skillgap.model import SKILL_FILE, Skill, SkillFile

_SHARED_WORDS_BESIDE_THE_NAME = 0.5
_SHARED_WORDS_ALONE = 0.8
_FEWEST_WORDS_ALONE = 6
_SHARED_LINES = 0.6
_FEWEST_LINES = 5
_SHORTEST_LINE = 30


class Originals:
    """The installed skills, as things that a catalog may have copied. `by_…` gives the original's name."""

    def __init__(self, skills: Sequence[OwnSkill]) -> None:
        self._skills = skills

    def by_description(self, skill: Skill) -> str | None:
        name, said = set(terms(skill.name)), set(terms(skill.description))
        for own, (own_name, own_said) in zip(self._skills, self._words, strict=True):
            # `aeon-` before a name is a brand. `reddit-` before `digest` is a subject: the description has it too.
            if not said or not own_said or (name & said) - own_name - own_said:
                continue
            shared = len(said & own_said)
            if (
                own_name
                and own_name <= name
                and shared >= _SHARED_WORDS_BESIDE_THE_NAME * min(len(said), len(own_said))
            ):
                return own.name
            if shared >= max(_FEWEST_WORDS_ALONE, _SHARED_WORDS_ALONE * len(said | own_said)):
                return own.name
        return None

    def does_the_same(self, name: str, skill: Skill) -> bool:
        """Whether the installed skill has all the words by which the other is named and described alike."""
        own = next(set.union(*words) for own, words in zip(self._skills, self._words, strict=True) if own.name == name)
        return set(terms(skill.name)) & set(terms(skill.description)) <= own

    def by_body(self, files: Sequence[SkillFile]) -> str | None:
        lines = _long_lines(next((decode(file.data) for file in files if file.path == SKILL_FILE), ""))
        if len(lines) < _FEWEST_LINES:
            return None
        shared = Counter(name for line in lines for name in self._holders.get(line, ()))
        enough = max(_FEWEST_LINES, _SHARED_LINES * len(lines))
        return min((name for name, count in shared.items() if count >= enough), default=None)

    @cached_property
    def _words(self) -> list[tuple[set[str], set[str]]]:
        return [(set(terms(own.name)), set(terms(own.skill.description))) for own in self._skills]

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for own in self._skills:
            for line in _long_lines(own.text):
                holders[line].append(own.name)
        return holders


def _long_lines(text: str) -> set[str]:
    return {line for line in map(str.strip, text.split("\n")) if len(line) >= _SHORTEST_LINE}
