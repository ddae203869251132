"""Suggests, of each maker of a dependency, the skill that is about the package in use."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from skillgap.errors import InputError
from skillgap.formats.dependencies import is_manifest, parse_dependencies
from skillgap.formats.ledger import Ledger, Suggestion
from skillgap.formats.markdown import WORD
from skillgap.formats.plaintext import TEXT_LIMIT
from skillgap.formats.sentences import sentences
from skillgap.host.cache import fingerprint
from skillgap.host.deadline import time_limit
from skillgap.host.files import read_bytes
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.layouts.outline import OnDisk
from skillgap.model.changes import skill_on
from skillgap.model.skills import REPOSITORY_NAME, Skill, blocking
from skillgap.sources.catalog import Catalog, says_it_is_gone
from skillgap.vocabulary import read_words

DAYS_BETWEEN_LOOKS = 7
SECONDS = 120
_KEY = "dependency/"
_MOST_SCANNED = 3
_MANY_SKILLS = 12
_DEPTH = 2
_NOT_THE_PROJECT = re.compile(r"\..*|node_modules|vendor|third.party|venv|skills|(?:test|example|fixture|template)s?")
_GO_HOST = re.compile(r"^(?:github\.com|gitlab\.com)/|/v\d+$")
# An account is seldom called just by its product's name, which was taken.
_BEFORE_A_NAME = re.compile(r"^(?:get|use|try)-?")
_AFTER_A_NAME = re.compile(r"(?:-(?:ai|dev|com|oss|org)|-?(?:labs|io|hq|inc|js)|s)$")


@dataclass(frozen=True)
class Package:
    name: str
    manifest: str

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(_GO_HOST.sub("", self.name.lower()))

    def products(self, maker: str) -> set[str]:
        """What sets it apart among its maker's packages: `analytics` in `@vercel/analytics`."""
        return set(self.words[1:]) - read_words("packaging") - {*self.words[:1], *WORD.findall(maker)}

    def maker_among(self, owner: str) -> str | None:
        """Its scope or first words, if that is the name of this GitHub account."""
        return next((name for name in self._makers if name.replace("-", "") in _spellings_of(owner)), None)

    @cached_property
    def _makers(self) -> list[str]:
        scope, slash, _ = _GO_HOST.sub("", self.name.lower()).removeprefix("@").partition("/")
        return sorted(_names_of(scope) if slash else {"-".join(self.words[:count]) for count in (1, 2, 3)}, key=len)


@cache
def _spellings_of(owner: str) -> set[str]:
    return {name.replace("-", "") for name in _names_of(owner.lower())}


def _names_of(account: str) -> set[str]:
    bare = _BEFORE_A_NAME.sub("", account)
    return {name for whole in (account, bare) for name in (whole, _AFTER_A_NAME.sub("", whole)) if len(name) > 2}


def with_suggestions(
    ledger: Ledger, layout: Layout, catalogs: Sequence[Catalog], today: date, listed: Sequence[str] = ()
) -> tuple[Ledger, list[str]]:
    """The ledger, and warnings. Catalogs are read when the dependencies change, and once a week.

    `listed` are the index's sources. Only one that is owned by a dependency's maker is read.
    """
    packages, problems = read_packages(layout.root)
    curated = {catalog.name.lower() for catalog in catalogs}
    others = {name: Catalog.github(name) for name in listed if name.lower() not in curated}
    makers = {each: made for each in (*catalogs, *others.values()) if (made := _made_by_its_owner(each, packages))}
    pairs = sorted((catalog.name, package.name) for catalog, made in makers.items() for package in made)
    looked = ledger.dependencies.get(fingerprint(pairs))
    ours = {key.removeprefix(_KEY): row for key, row in ledger.suggestions.items() if key.startswith(_KEY)}
    foreign = {key: row for key, row in ledger.suggestions.items() if not key.startswith(_KEY)}

    if not makers and not problems:
        return replace(ledger, suggestions=foreign, dependencies={}), []
    if makers and (looked is None or (today - looked).days >= DAYS_BETWEEN_LOOKS):
        proposed = {skill_on(branch) for branch, p in ledger.proposals.items() if p.state != "forgotten"}
        with time_limit(SECONDS):
            found, failures = _find_suggestions(layout, makers, proposed, today)
        problems += [f"could not look for skills for the dependencies: {failure}" for failure in failures.values()]
        # A failure takes no suggestion away. The next night looks again, but not for a listed source that is gone.
        ours = ours | found if problems else found
        gone = {name for name in others if says_it_is_gone(failures.get(name, ""))}
        is_outage = bool(failures.keys() - gone) or len(failures) == len(makers) > 1
        ledger = ledger if is_outage else replace(ledger, dependencies={fingerprint(pairs): today})
    present = layout.switched_on()
    rows = {_KEY + name: row for name, row in ours.items() if name not in present}
    return replace(ledger, suggestions=foreign | rows), problems


def _made_by_its_owner(catalog: Catalog, packages: list[Package]) -> list[Package]:
    owner = catalog.name.partition("/")[0] if REPOSITORY_NAME.fullmatch(catalog.name) else ""
    return [package for package in packages if package.maker_among(owner)]


def read_packages(root: Path) -> tuple[list[Package], list[str]]:
    """Each package once, and why any manifest could not be read."""
    packages: dict[str, Package] = {}
    problems = []
    for path in _manifests(root, "", _DEPTH):
        try:
            for name in parse_dependencies(read_bytes(root / path, TEXT_LIMIT, path) or b"", path):
                packages.setdefault(name, Package(name, path))
        except InputError as error:
            problems.append(str(error))
    return list(packages.values()), problems


def _manifests(root: Path, folder: str, depth: int) -> Iterator[str]:
    """Those of a workspace's members too, such as `apps/web/package.json`."""
    names = OnDisk(root).names_in(folder)
    yield from (folder + name for name in names if is_manifest(folder + name))
    for name in names if depth else ():
        if not _NOT_THE_PROJECT.fullmatch(name) and not (root / folder / name).is_symlink():
            yield from _manifests(root, f"{folder}{name}/", depth - 1)


def _find_suggestions(
    layout: Layout, makers: Mapping[Catalog, Sequence[Package]], proposed: Collection[str], today: date
) -> tuple[dict[str, Suggestion], dict[str, str]]:
    """By the skill's name, and why any catalog could not be read."""
    # Imported here, as most nights do without them.
    from skillgap.answers.repository import add_command
    from skillgap.catalogs import CatalogSearch
    from skillgap.judge.gates import score_recency
    from skillgap.layouts.installed import read_installed
    from skillgap.scan.scanner import scan_files

    def is_sound(skill: Skill) -> bool:
        bundle = found.bundle(skill)
        if isinstance(bundle, str) or bundle.lacks:
            return False
        return not blocking(scan_files(bundle.files))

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
        if best := next((pair for pair in about[:_MOST_SCANNED] if is_sound(pair[0])), None):
            (skill, package), name = best, best[0].origin.name
            caution = "" if name in trust else " That source is not on your trust list: read the skill first."
            # An at sign would have to be disguised, lest it mention someone.
            listed = package.name.removeprefix("@")
            text = f"{package.manifest} lists {listed}, and {name} has the skill {skill.name} for it.{caution}"
            suggestions[skill.name] = Suggestion(text, add_command(skill, layout.root), name, skill.selector)
    return suggestions, found.failed


class _Distance(NamedTuple):
    """How far a skill's name is from a package's. They sort by these fields, the nearest first."""

    foreign_words: int
    """That the skill is not named for the maker counts as two."""
    products_not_named: int
    minus_words_shared: int
    skill_name: str


def closest(pairs: Sequence[tuple[Skill, Package]], maker: str) -> list[tuple[Skill, Package]]:
    """Those whose skill is about their package. The one whose name adds the least to the package's comes first."""
    distances = {pair: distance for pair in pairs if (distance := _distance(*pair, maker))}
    # Most skills of a large catalog name their maker, and are about some corner of its business.
    has_many = len({skill for skill, _ in pairs}) > _MANY_SKILLS
    nearest_first = sorted(distances, key=distances.__getitem__)
    return [pair for pair in nearest_first if not has_many or distances[pair].foreign_words <= 1]


def _distance(skill: Skill, package: Package, maker: str) -> _Distance | None:
    """None if the skill is not about the package."""
    name, maker_words = set(WORD.findall(f"{skill.name} {skill.title}".lower())), WORD.findall(maker)
    is_imported = re.search(rf"`{re.escape(package.name)}`|\b{re.escape(maker)} sdk\b", skill.description, re.I)
    is_named = name.issuperset(maker_words) or bool(is_imported)
    lead = next(sentences(skill.description.lower()), "")
    # "Acme's brand colours" is about the company.
    if not is_named and not re.search(rf"\b{'.?'.join(maker_words)}\b(?!'s)", lead):
        return None
    own = {*package.words, *maker_words, *read_words("general")}
    foreign = {word for word in name if own.isdisjoint((word, word.removesuffix("s")))}
    products, shared = package.products(maker), name.intersection(package.words)
    # A maker with many products names each skill after itself, so a package's own product must show too.
    if foreign and not products <= name.union(WORD.findall(lead)):
        return None
    return _Distance(len(foreign) + 2 * (not is_named), len(products - shared), -len(shared), skill.name)
