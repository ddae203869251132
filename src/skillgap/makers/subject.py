"""Which of a maker's skills is about the package that a project uses."""

import re
from collections.abc import Sequence

from skillgap.formats.markdown import WORD
from skillgap.formats.sentences import sentences
from skillgap.makers.packages import Package
from skillgap.model import Skill
from skillgap.vocabulary import read_words


def skills_about(packages: Sequence[Package], maker: str, skills: Sequence[Skill]) -> list[tuple[Skill, Package]]:
    """The closest first: the one whose name adds the least to the package's."""
    pairs = [(skill, package) for skill in skills for package in packages if _is_about(skill, package, maker)]

    def distance(pair: tuple[Skill, Package]) -> tuple[int, int, int, str]:
        skill, package = pair
        shared = _name_of(skill) & set(package.words)
        foreign = len(_foreign_words(skill, package, maker)) + 2 * (not _is_named(skill, package, maker))
        return foreign, len(package.products - shared), -len(shared), skill.name

    return sorted(pairs, key=distance)


def _is_about(skill: Skill, package: Package, maker: str) -> bool:
    """A maker with many products names each skill after itself, so a package's own product must show too."""
    lead = next(sentences(skill.description.lower()), "")
    # "Acme's brand colours" is about the company.
    in_lead = re.search(rf"\b{re.escape(maker)}\b(?!'s)", lead)
    if not (_is_named(skill, package, maker) or in_lead):
        return False
    if not package.products or not _foreign_words(skill, package, maker):
        return True
    return package.products <= _name_of(skill) | set(WORD.findall(lead))


def _is_named(skill: Skill, package: Package, maker: str) -> bool:
    """In the skill's name, or as code would import it."""
    is_imported = re.search(rf"`{re.escape(package.name)}`|\b{re.escape(maker)} sdk\b", skill.description, re.I)
    return set(WORD.findall(maker)) <= _name_of(skill) or bool(is_imported)


def _foreign_words(skill: Skill, package: Package, maker: str) -> set[str]:
    own = {*package.words, *WORD.findall(maker), *read_words("general")}
    return {word for word in _name_of(skill) if own.isdisjoint((word, word.removesuffix("s")))}


def _name_of(skill: Skill) -> set[str]:
    return set(WORD.findall(skill.name.lower()))
