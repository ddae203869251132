"""A catalog, opened at one commit, also by an address that a person types or pastes."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from msgspec import convert, to_builtins

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.formats.licence import is_licence_file, licence_of
from skillgap.formats.plaintext import decode
from skillgap.host.cache import kept, key_for
from skillgap.host.deadline import start
from skillgap.host.environment import github_server_url, on_enterprise, on_github_runner, public_github
from skillgap.host.git import Git
from skillgap.model.skills import REPOSITORY_NAME, Origin, Skill
from skillgap.sources.catalog import Catalog, parse_catalog
from skillgap.sources.git_tree import NoSuchRefError, RemoteTree, open_local
from skillgap.sources.listing import Listing, list_skills, skill_paths
from skillgap.sources.skill_folder import is_skill_file
from skillgap.sources.tree import MAX_SKILL_FILE_SIZE, FolderTree, Kind, Tree, check_count

FULL_COMMIT = re.compile(r"[0-9a-f]{40}")
_SHORTHAND = re.compile(
    rf"(?P<name>{REPOSITORY_NAME.pattern})(?:/(?P<path>[^@#]*))?(?:@(?P<skill>[^@#]+))?"
    r"(?:#(?P<ref>[^@#]+)(?:@(?P<skill_after_ref>[^@#]+))?)?"
)
_PAGE = re.compile(
    rf"(?P<site>https?://[^/]+)/(?P<name>{REPOSITORY_NAME.pattern})(?:/-)?/(?:tree|blob)/(?P<rest>[^?#]+)(?:[?#].*)?"
)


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
        from skillgap.host.github import catalog_url, is_public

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


@dataclass(frozen=True)
class Address:
    """A source as a person gives it, which may also name a branch and a skill."""

    catalog: Catalog
    ref: str | None = None
    """A branch, a tag or a commit."""
    skill: str | None = None
    path: str | None = None
    """A skill's folder or main file, or a folder of skills."""
    ref_may_go_on: bool = False
    """In `tree/fix/typo/skills`, only the repository can tell whether the branch is `fix` or `fix/typo`."""

    @property
    def narrows(self) -> bool:
        """It names some of the source's skills, and not just the source."""
        return bool(self.skill or self.path)


def parse_address(text: str, base: Path) -> Address:
    """Also `owner/repo@skill`, `owner/repo/path`, `owner/repo#ref` and a browser's address. A folder comes first."""
    text = text.strip()
    if os.path.isdir(base / text):  # noqa: PTH112 - Path's may raise
        return Address(parse_catalog(text, base, typed=True))
    text = re.sub(r"\A(?:https?://)?(?:www\.)?github\.com/", "https://github.com/", text).removeprefix("github:")
    if page := _PAGE.fullmatch(text):
        ref, _, path = unquote(page["rest"]).removeprefix("refs/heads/").strip("/").partition("/")
        on_github = page["site"] in (github_server_url(), public_github().server_url)
        catalog = parse_catalog(page["name"] if on_github else f"{page['site']}/{page['name']}.git", base)
        return Address(catalog, ref, path=path or None, ref_may_go_on=True)
    if short := _SHORTHAND.fullmatch(text):
        skill, path = short["skill"] or short["skill_after_ref"], (short["path"] or "").strip("/")
        return Address(parse_catalog(short["name"], base), short["ref"], skill, path or None)
    url, _, fragment = text.partition("#")
    if fragment and not isinstance((catalog := parse_catalog(url, base)).location, Path):
        ref, _, skill = fragment.partition("@")
        return Address(catalog, ref or None, skill or None)
    return Address(parse_catalog(text, base, typed=True))


def read_address(
    address: Address, *, branch: str | None = None, ref: str | None = None, ask_github: bool = True
) -> Source:
    """The source, with only the skills that the address names. `branch` and `ref` are those of the options."""
    if address.ref and FULL_COMMIT.fullmatch(address.ref.lower()):
        ref, address = _agreed(address.ref.lower(), ref), replace(address, ref=None)
    try:
        wanted = _agreed(address.ref, branch) if address.ref and address.ref != "HEAD" else branch
        source = read_source(address.catalog, branch=wanted, ref=ref, ask_github=ask_github)
    except NoSuchRefError:
        if address.ref and address.ref_may_go_on and address.path:
            more, _, path = address.path.partition("/")
            longer = replace(address, ref=f"{address.ref}/{more}", path=path or None)
            with suppress(NoSuchRefError):
                return read_address(longer, branch=branch, ref=ref, ask_github=ask_github)
        raise
    source = _below(source, address.path) if address.path else source
    return replace(source, skills=(source.select(address.skill),), skipped=()) if address.skill else source


def _agreed(in_address: str, in_option: str | None) -> str:
    if in_option not in (None, in_address):
        raise NoSuchRefError(f"the source names {in_address}, and an option names {in_option}. Give only one.")
    return in_address


def _below(source: Source, path: str) -> Source:
    """The skill in a folder, or else all the skills below it."""
    folder = source.tree.resolve(posixpath.dirname(path) if is_skill_file(path) else path)
    if folder is None and "/" not in path:
        # skills.sh writes `owner/repo/name`, wherever the skill is.
        return replace(source, skills=(source.select(path),), skipped=())
    if folder is None or folder in source.tree.entries:
        raise InputError(f"{source.origin.name} has no folder {path}. See what it holds with --list.")
    prefix = f"{folder}/" if folder else ""
    own = [source.real(s) for s in (*source.skills, *source.unlisted) if posixpath.dirname(s.path) == folder]
    skills = own[:1] or [skill for skill in source.skills if skill.path.startswith(prefix)]
    skipped = [] if own else [file for file in source.skipped if file.path.startswith(prefix)]
    return replace(source, skills=tuple(skills), skipped=tuple(skipped))
