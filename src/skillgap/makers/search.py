"""Reads the makers' catalogs, and picks of each maker the skill that is about the package in use."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from skillgap.answers.steps import add_command
from skillgap.catalogs.search import CatalogSearch, Found
from skillgap.formats.ledger import Suggestion
from skillgap.formats.markdown import WORD
from skillgap.formats.sentences import sentences
from skillgap.judge.gates import score_recency
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.makers.packages import Package
from skillgap.model.skills import Skill
from skillgap.scan.scanner import scan_files
from skillgap.sources.catalog import Catalog
from skillgap.vocabulary import read_words

_MOST_SCANNED = 3
_MANY_SKILLS = 12


def find_suggestions(
    layout: Layout, makers: Mapping[Catalog, Sequence[Package]], proposed: Collection[str], today: date
) -> tuple[dict[str, Suggestion], dict[str, str]]:
    """By the skill's name, and why any catalog could not be read."""
    found = CatalogSearch(list(makers), installs=False).search([])
    installed, trust = read_installed(layout), read_trust_list(layout)
    packages = list(dict.fromkeys(package for listed in makers.values() for package in listed))
    offers: dict[str, list[tuple[Skill, Package]]] = defaultdict(list)
    for name, source in found.sources.items():
        # By its present name: a catalog that moved to another account is no longer its maker's.
        for package in packages if score_recency(source.origin, today)[0] else ():
            if maker := package.maker_among(name.partition("/")[0]):
                offers[maker] += [(skill, package) for skill in source.skills]
    suggestions = {}
    for maker, pairs in offers.items():
        about = closest(pairs, maker)
        # Whoever took or declined one of these has seen the others.
        if any(installed.has(skill) or skill.name in proposed for skill, _ in about):
            continue
        if best := next((pair for pair in about[:_MOST_SCANNED] if _is_sound(pair[0], found)), None):
            (skill, package), name = best, best[0].origin.name
            caution = "" if name in trust else " That source is not on your trust list: read the skill first."
            # An at sign would have to be disguised, lest it mention someone.
            listed = package.name.removeprefix("@")
            text = f"{package.manifest} lists {listed}, and {name} has the skill {skill.name} for it.{caution}"
            suggestions[skill.name] = Suggestion(text, add_command(skill, layout.root), name, skill.selector)
    return suggestions, found.failed


def _is_sound(skill: Skill, found: Found) -> bool:
    bundle = found.bundle(skill)
    if isinstance(bundle, str) or bundle.lacks:
        return False
    return not any(finding.severity == "HIGH" for finding in scan_files(bundle.files))


def closest(pairs: Sequence[tuple[Skill, Package]], maker: str) -> list[tuple[Skill, Package]]:
    """Those whose skill is about their package. The one whose name adds the least to the package's comes first."""

    def distance(pair: tuple[Skill, Package]) -> tuple[int, int, int, str]:
        skill, package = pair
        shared = _name_of(skill) & set(package.words)
        foreign = len(_foreign_words(skill, package, maker)) + 2 * (not _is_named(skill, package, maker))
        return foreign, len(package.products(maker) - shared), -len(shared), skill.name

    about = sorted((pair for pair in pairs if _is_about(*pair, maker)), key=distance)
    # Most skills of a large catalog name their maker, and are about some corner of its business.
    has_many = len({skill for skill, _ in pairs}) > _MANY_SKILLS
    return [pair for pair in about if not has_many or distance(pair)[0] <= 1]


def _is_about(skill: Skill, package: Package, maker: str) -> bool:
    """A maker with many products names each skill after itself, so a package's own product must show too."""
    lead = next(sentences(skill.description.lower()), "")
    # "Acme's brand colours" is about the company.
    in_lead = re.search(rf"\b{'.?'.join(WORD.findall(maker))}\b(?!'s)", lead)
    if not (_is_named(skill, package, maker) or in_lead):
        return False
    if not package.products(maker) or not _foreign_words(skill, package, maker):
        return True
    return package.products(maker) <= _name_of(skill) | set(WORD.findall(lead))


def _is_named(skill: Skill, package: Package, maker: str) -> bool:
    """In the skill's name, or as code would import it."""
    is_imported = re.search(rf"`{re.escape(package.name)}`|\b{re.escape(maker)} sdk\b", skill.description, re.I)
    return set(WORD.findall(maker)) <= _name_of(skill) or bool(is_imported)


def _foreign_words(skill: Skill, package: Package, maker: str) -> set[str]:
    own = {*package.words, *WORD.findall(maker), *read_words("general")}
    return {word for word in _name_of(skill) if own.isdisjoint((word, word.removesuffix("s")))}


def _name_of(skill: Skill) -> set[str]:
    return set(WORD.findall(f"{skill.name} {skill.title}".lower()))
