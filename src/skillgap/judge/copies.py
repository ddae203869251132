"""Tells copies: of an installed skill, and among the published ones, most of which are re-hosted."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from skillgap.formats.plaintext import decode
from skillgap.judge.decision import best_first
from skillgap.judge.fit.words import split_words, terms
from skillgap.layouts.installed import OwnSkill
from skillgap.layouts.layout import TrustList
from skillgap.model.skills import SKILL_FILE, Candidate, Skill, SkillFile

_SHARED_WORDS_BESIDE_THE_NAME = 0.5
_SHARED_WORDS_ALONE = 0.8
_FEWEST_WORDS_ALONE = 6
_SHARED_LINES = 0.6
_FEWEST_LINES = 5
_SHORTEST_LINE = 30
_ALIKE = 0.7
# Short instructions can be alike by chance.
_FEWEST_KEYWORDS = 25
_MOST_COMPARED = 60
_MOST_OF_A_FAMILY = 2
_NO_MAKER = re.compile(r"ai|dev|labs?|skills?|agents?|code|app|io|hq|get|the")


def original_by_description(skill: Skill, installed: Iterable[OwnSkill]) -> str | None:
    """The name of the installed skill that this one copies."""
    name, said = _terms(skill.name), _terms(skill.description)
    for own in installed:
        own_name, own_said = _terms(own.name), _terms(own.skill.description)
        # `aeon-` before a name is a brand. `reddit-` before `digest` is a subject: the description has it too.
        if not said or not own_said or (name & said) - own_name - own_said:
            continue
        shared = len(said & own_said)
        if own_name and own_name <= name and shared >= _SHARED_WORDS_BESIDE_THE_NAME * min(len(said), len(own_said)):
            return own.name
        if shared >= max(_FEWEST_WORDS_ALONE, _SHARED_WORDS_ALONE * len(said | own_said)):
            return own.name
    return None


def original_by_body(files: Sequence[SkillFile], installed: Iterable[OwnSkill]) -> str | None:
    lines = _long_lines(next((decode(file.data) for file in files if file.path == SKILL_FILE), ""))
    enough = max(_FEWEST_LINES, _SHARED_LINES * len(lines))
    return min((own.name for own in installed if len(lines & _long_lines(own.text)) >= enough), default=None)


def does_the_same(own: Skill, skill: Skill) -> bool:
    """Whether the installed skill has all the words by which the other is named and described alike."""
    return _terms(skill.name) & _terms(skill.description) <= _terms(own.name) | _terms(own.description)


def is_copy(one: Skill, other: Skill) -> bool:
    """The same skill, perhaps edited, or with a publisher's prefix to its name."""
    names = sorted((_words(skill.name) for skill in (one, other)), key=len)
    says_the_same = _are_alike(one.description, other.description)
    if one.name.lower() == other.name.lower() and says_the_same:
        return True
    return (names[0] <= names[1] or one.description == other.description) and _has_same_instructions(one, other)


def originality(skill: Skill, size_of_source: int) -> tuple[bool, int]:
    """Less is likelier the original: its description names its owner, or its source is the smaller one."""
    owner = skill.origin.name.partition("/")[0].lower().removeprefix("get")
    makers = {word for word in split_words(owner) if not _NO_MAKER.fullmatch(word)}
    return makers.isdisjoint(_words(skill.description)), size_of_source


def likeliest_originals(skills: Iterable[Skill], trust: TrustList, size_of: Callable[[str], int]) -> list[Skill]:
    """Of skills with the same description, a few: the first may yet fail a gate."""
    families = defaultdict(list)
    for skill in sorted(skills, key=lambda s: (s.origin.name not in trust, originality(s, size_of(s.origin.name)))):
        families[skill.description].append(skill)
    return [skill for family in families.values() for skill in family[:_MOST_OF_A_FAMILY]]


def originals_only(candidates: Iterable[Candidate], size_of: Callable[[str], int]) -> list[Candidate]:
    """Drops the copies of a skill that is in the running, or only lacks something. A trusted one counts as original."""
    listed = best_first(candidates)
    running = [c for c in listed if c.drop in (None, "runtime")][:_MOST_COMPARED]
    running.sort(key=lambda c: (not c.trusted, originality(c.skill, size_of(c.skill.origin.name))))
    return _without(listed, running, lambda a, b: a.origin != b.origin and is_copy(a, b), "a copy of")


def without_repeats(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Of judged skills with one name, or from one template, the best stays. One that can run comes first."""
    listed = best_first(candidates)
    judged = sorted((c for c in listed if c.runtime and c.drop in (None, "runtime")), key=lambda c: bool(c.drop))

    def is_repeat(one: Skill, other: Skill) -> bool:
        return not _names(one).isdisjoint(_names(other)) or _has_same_instructions(one, other)

    return _without(listed, judged, is_repeat, "too much like")


def _without(
    candidates: list[Candidate], by_precedence: list[Candidate], are_kin: Callable[[Skill, Skill], bool], relation: str
) -> list[Candidate]:
    leaders: list[Skill] = []
    dropped = {}
    for candidate in by_precedence:
        if leader := next((leader for leader in leaders if are_kin(leader, candidate.skill)), None):
            dropped[candidate.skill] = candidate.dropping("rank", f"{relation} {leader.name} of {leader.origin.name}")
        else:
            leaders.append(candidate.skill)
    return [dropped.get(candidate.skill, candidate) for candidate in candidates]


def _names(skill: Skill) -> set[str]:
    """A plain project installs a skill under its frontmatter's name, which need not be its folder's."""
    return {skill.name.lower(), posixpath.basename(posixpath.dirname(skill.path)).lower()} - {"", "skill"}


def _has_same_instructions(one: Skill, other: Skill) -> bool:
    return len(_words(one.keywords)) >= _FEWEST_KEYWORDS and _are_alike(one.keywords, other.keywords)


def _are_alike(one: str, other: str) -> bool:
    first, second = _words(one), _words(other)
    shared = len(first & second)
    return shared >= _ALIKE * (len(first) + len(second) - shared)


@lru_cache(maxsize=1000)
def _words(text: str) -> frozenset[str]:
    return frozenset(split_words(text))


@lru_cache(maxsize=5000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=2000)
def _long_lines(text: str) -> frozenset[str]:
    return frozenset(line for line in map(str.strip, text.split("\n")) if len(line) >= _SHORTEST_LINE)
