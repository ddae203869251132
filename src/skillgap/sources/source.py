"""A catalog, opened at one commit."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import convert, to_builtins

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
from skillgap.sources.git_tree import NoSuchRefError, RemoteTree, open_local
from skillgap.sources.limits import MAX_SKILL_FILE_SIZE, check_count
from skillgap.sources.listing import Listing, list_skills, skill_paths
from skillgap.sources.tree import Kind, Tree

FULL_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Source(Listing):
    tree: Tree

    def with_origin(self, origin: Origin) -> "Source":
        skills, unlisted = (tuple(replace(s, origin=origin) for s in each) for each in (self.skills, self.unlisted))
        return replace(self, origin=origin, skills=skills, unlisted=unlisted)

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
    asked = start(lambda: _as_github_reports(catalog.name)) if ask_github and catalog.on_github else None
    with naming(catalog):
        tree = _open_tree(catalog, branch, ref)
        tree.limits = tree.limits.times(share)
        source = Source(tree=tree, **vars(_kept_listing(catalog, tree, choose)))
        if asked is None:
            return source
        by_git, reported = source.origin, asked.result()
        if reported.unreachable:
            return source.with_origin(replace(by_git, unreachable=reported.unreachable))
        return source.with_origin(replace(reported, commit=by_git.commit, licence=reported.licence or by_git.licence))


def read_listing(catalog: Catalog, tree: Tree, paths: list[str]) -> Listing:
    """The skills at `paths` of a tree that is open already, by git alone. Nothing is kept."""
    check_count(len(paths), tree.limits.skills, "skill files")
    licence = licence_in(tree, along_with=paths)
    return list_skills(tree, Origin(catalog.name, tree.commit, tree.updated(), licence=licence), paths)


def licence_in(tree: Tree, along_with: Iterable[str] = ()) -> str | None:
    """By the file at its root. Other files that will be read can come in the same download."""
    licences = [path for path, kind in tree.entries.items() if kind is Kind.FILE and is_licence_file(path)][:1]
    sizes = tree.sizes([path for path in (*along_with, *licences) if tree.entries[path] is not Kind.SPECIAL])
    texts = tree.read_each({path: sizes[path] for path in licences if sizes[path] <= MAX_SKILL_FILE_SIZE})
    return licence_of(decode(text) for _, text in texts if isinstance(text, bytes))


@contextmanager
def naming(catalog: Catalog) -> Iterator[None]:
    """Any failure inside becomes an expected one that names the catalog."""
    try:
        yield
    except (SkillgapError, OSError) as error:
        kind = next((kind for kind in (ServiceError, NoSuchRefError) if isinstance(error, kind)), InputError)
        raise kind(f"could not read {catalog.name}: {error}") from error
    # Whatever a stranger's repository provokes, it costs only itself.
    except Exception as error:
        raise InputError(f"could not read {catalog.name}: unexpected {type(error).__name__}") from error


def _kept_listing(catalog: Catalog, tree: Tree, choose: Callable[[list[str]], list[str]] | None) -> Listing:
    """That of the whole catalog comes from the cache, if its files are unchanged."""
    if choose and (chosen := choose(every := skill_paths(tree))) != every:
        return read_listing(catalog, tree, chosen)
    if not (fingerprint := tree.fingerprint()):
        return read_listing(catalog, tree, skill_paths(tree))
    # A location may hold a credential, so it is never written into the cache.
    name = f"skills of {key_for(f'{catalog.name}={catalog.location}')}"
    stored = kept(name, fingerprint, lambda: to_builtins(read_listing(catalog, tree, skill_paths(tree))))
    return convert(stored, Listing)


def _open_tree(catalog: Catalog, branch: str | None, ref: str | None) -> Tree:
    if not isinstance(catalog.location, Path):
        # Imported here, to keep reading a folder quick.
        from skillgap.host.github import catalog_url
        from skillgap.host.visibility import is_public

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
