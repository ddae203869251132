"""A project's direct dependencies, and what a package's name says of who makes it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.dependencies import is_manifest, parse_dependencies
from skillgap.formats.markdown import WORD
from skillgap.formats.plaintext import TEXT_LIMIT
from skillgap.host.files import read_bytes
from skillgap.layouts.outline import OnDisk
from skillgap.vocabulary import read_words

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
