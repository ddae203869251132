"""A catalog, opened at one commit."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.formats.licence import is_licence_file, licence_of
from skillgap.formats.plaintext import decode
from skillgap.host.cache import kept
from skillgap.host.deadline import start
from skillgap.host.environment import on_enterprise, on_github_runner
from skillgap.host.git import Git
from skillgap.host.locks import key_for
from skillgap.model.skills import REPOSITORY_NAME, Origin, Skill
from skillgap.sources.catalog import Catalog
from skillgap.sources.folder import FolderTree
from skillgap.sources.git_tree import NoSuchRefError, open_local
from skillgap.sources.limits import MAX_SKILL_FILE_SIZE, check_count
from skillgap.sources.listing import Skipped, list_skills, skill_paths
from skillgap.sources.tree import Kind, Tree

FULL_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Source:
    tree: Tree
    origin: Origin
    skills: tuple[Skill, ...]
    skipped: tuple[Skipped, ...]
    unlisted: tuple[Skill, ...] = ()
    """The skipped ones that are sound, and can be asked for: internal skills, copies and links."""

    def at(self, path: str | None) -> Skill | None:
        """The skill whose main file is `path`, listed or not."""
        return next((skill for skill in (*self.skills, *self.unlisted) if skill.path == path), None)

    def real(self, skill: Skill) -> Skill:
        """The skill itself, or the one that its main file is a link to."""
        return self.at(self.tree.resolve(skill.path)) or skill

    def select(self, wanted: str) -> Skill:
        """The skill that a person means by a name, a frontmatter name or a folder."""
        key, folder = wanted.lower(), posixpath.normpath(wanted).removeprefix("./")
        ways: tuple[Callable[[Skill], bool], ...] = (
            lambda skill: skill.selector == wanted,
            lambda skill: "/" in wanted and folder in (posixpath.dirname(skill.path), skill.path),
            lambda skill: skill.name.lower() == key,
            lambda skill: skill.title.lower() == key,
        )
        attempts = (list(filter(way, skills)) for skills in (self.skills, self.unlisted) for way in ways)
        matches = list(dict.fromkeys(map(self.real, next(filter(None, attempts), []))))
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = ", ".join(skill.selector for skill in matches)
            raise InputError(f"{self.origin.name} has several skills called {wanted!r}. Name one of: {choices}")
        for skipped in self.skipped:
            if f"/{skipped.path.lower()}".endswith((f"/{folder.lower()}/skill.md", f"/{folder.lower()}")):
                raise InputError(f"{self.origin.name}: {skipped.path} cannot be installed: {skipped.reason}")
        at = f" at commit {self.origin.commit[:12]}" if self.origin.commit else ""
        raise InputError(f"{wanted!r} not found in {self.origin.name}{at}. See what it holds with --list.")


def read_source(
    catalog: Catalog,
    *,
    branch: str | None = None,
    ref: str | None = None,
    ask_github: bool = True,
    choose: Callable[[list[str]], list[str]] | None = None,
    share: float = 1,
) -> Source:
    """Open a catalog and read the skill files that `choose` keeps, within `share` of the limits. Errors name it."""
    reported = start(lambda: _as_github_reports(catalog.name)) if ask_github and catalog.on_github else None
    with _naming(catalog):
        tree = _open_tree(catalog, branch, ref)
        tree.limits = tree.limits.times(share)
        contents = _contents(catalog, tree, choose)
        return _as_source(catalog, tree, contents, reported.result() if reported else None)


def source_in(tree: Tree, catalog: Catalog) -> Source:
    """All the skills of a tree that is open already, by git alone. Nothing is kept."""
    with _naming(catalog):
        return _as_source(catalog, tree, _read_contents(catalog, tree), None)


@contextmanager
def _naming(catalog: Catalog) -> Iterator[None]:
    try:
        yield
    except (SkillgapError, OSError) as error:
        kind = next((kind for kind in (ServiceError, NoSuchRefError) if isinstance(error, kind)), InputError)
        raise kind(f"could not read {catalog.name}: {error}") from error
    # Whatever a stranger's repository provokes, it costs only itself.
    except Exception as error:
        raise InputError(f"could not read {catalog.name}: unexpected {type(error).__name__}") from error


def _as_source(catalog: Catalog, tree: Tree, contents: dict[str, Any], reported: Origin | None) -> Source:
    origin = reported or Origin(catalog.name)
    if not reported or reported.unreachable:
        origin = replace(origin, updated=date.fromisoformat(contents["updated"]) if contents["updated"] else None)
    origin = replace(origin, commit=tree.commit, licence=origin.licence or contents["licence"])
    skills, unlisted = (tuple(Skill(**row, origin=origin) for row in contents[k]) for k in ("skills", "unlisted"))
    return Source(tree, origin, skills, tuple(Skipped(**row) for row in contents["skipped"]), unlisted)


def _contents(catalog: Catalog, tree: Tree, choose: Callable[[list[str]], list[str]] | None) -> dict[str, Any]:
    """All that follows from the catalog's files, as JSON values. It comes from the cache if they are unchanged."""
    if choose and (chosen := choose(every := skill_paths(tree))) != every:
        return _read_contents(catalog, tree, chosen)
    read, fingerprint = partial(_read_contents, catalog, tree), tree.fingerprint()
    # A location may hold a credential, so it is never written into the cache.
    name = f"skills of {key_for(f'{catalog.name}={catalog.location}')}"
    return dict(kept(name, fingerprint, read) if fingerprint else read())


def _read_contents(catalog: Catalog, tree: Tree, chosen: list[str] | None = None) -> dict[str, Any]:
    paths = skill_paths(tree) if chosen is None else chosen
    check_count(len(paths), tree.limits.skills, "skill files")
    licences = [path for path, kind in tree.entries.items() if kind is Kind.FILE and is_licence_file(path)][:1]
    # One download for the skill files and the licence.
    sizes = tree.sizes([path for path in (*paths, *licences) if tree.entries[path] is not Kind.SPECIAL])
    texts = tree.read_each({path: sizes[path] for path in licences if sizes[path] <= MAX_SKILL_FILE_SIZE})
    licence = licence_of(decode(text) for _, text in texts if isinstance(text, bytes))
    listing, updated = list_skills(tree, Origin(catalog.name), paths), tree.updated()
    return {
        "updated": updated and updated.isoformat(),
        "licence": licence,
        "skills": _rows(listing.skills),
        "unlisted": _rows(listing.unlisted),
        "skipped": _rows(listing.skipped),
    }


def _rows(values: Iterable[Skill | Skipped]) -> list[dict[str, Any]]:
    return [{key: item for key, item in vars(value).items() if key != "origin"} for value in values]


def _open_tree(catalog: Catalog, branch: str | None, ref: str | None) -> Tree:
    if not isinstance(catalog.location, Path):
        # Imported here, to keep reading a folder quick.
        from skillgap.host.github import catalog_url
        from skillgap.host.visibility import is_public
        from skillgap.sources.remote import RemoteTree

        if ref and not FULL_COMMIT.fullmatch(ref):
            raise InputError(f"{ref!r} is not a commit id of 40 digits")
        elsewhere = catalog.on_github and on_enterprise()
        url = f"{catalog_url(catalog.name)}.git" if elsewhere else catalog.location
        return RemoteTree(url, branch, ref, public=on_github_runner() and catalog.on_github and is_public(catalog.name))
    if not catalog.location.is_dir():
        raise InputError(f"{catalog.location} is no folder")
    for git_dir in (catalog.location / ".git", catalog.location):
        git = Git(git_dir, is_git_dir=True)
        if (git_dir.is_file() or (git_dir / "HEAD").is_file()) and (branch or ref or git.commit_of("HEAD")):
            return open_local(git, branch, ref)
    if branch or ref:
        raise InputError("it is a plain folder, which has no branches or commits")
    return FolderTree(catalog.location)


def _as_github_reports(name: str) -> Origin:
    from skillgap.host.github import catalog_facts

    try:
        facts = catalog_facts(name)
    except ServiceError as error:
        return Origin(name, unreachable=str(error))
    if not REPOSITORY_NAME.fullmatch(str(facts.full_name)):
        return Origin(name, unreachable="GitHub gave it no usable name")
    return Origin(facts.full_name, updated=facts.pushed, archived=facts.archived, licence=facts.licence)
