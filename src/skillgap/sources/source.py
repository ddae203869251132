"""A catalog, opened at one commit."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.formats.licence import identify_licence, is_licence_file
from skillgap.formats.plaintext import decode
from skillgap.host.deadline import start
from skillgap.host.git import Git
from skillgap.model import Origin, Skill
from skillgap.sources.bundle import MAX_SKILL_FILE_SIZE
from skillgap.sources.catalog import REPOSITORY_NAME, Catalog
from skillgap.sources.folder import FolderTree
from skillgap.sources.git_tree import open_local
from skillgap.sources.listing import Skipped, list_skills, skill_paths
from skillgap.sources.tree import Kind, Tree

FULL_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Source:
    tree: Tree
    origin: Origin
    skills: tuple[Skill, ...]
    skipped: tuple[Skipped, ...]

    def select(self, wanted: str) -> Skill:
        """The skill that a person means by a name, a frontmatter name or a folder."""
        key, folder = wanted.lower(), posixpath.normpath(wanted).removeprefix("./")
        ways: tuple[Callable[[Skill], bool], ...] = (
            lambda skill: skill.selector == wanted,
            lambda skill: "/" in wanted and folder in (posixpath.dirname(skill.path), skill.path),
            lambda skill: skill.name.lower() == key,
            lambda skill: skill.title.lower() == key,
        )
        matches = next(filter(None, (list(filter(way, self.skills)) for way in ways)), [])
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = ", ".join(skill.selector for skill in matches)
            raise InputError(f"{self.origin.name} has several skills called {wanted!r}. Name one of: {choices}")
        for skipped in self.skipped:
            if f"/{skipped.path.lower()}".endswith(f"/{folder.lower()}/skill.md"):
                raise InputError(f"{self.origin.name}: {skipped.path} cannot be installed: {skipped.reason}")
        at = f" at commit {self.origin.commit[:12]}" if self.origin.commit else ""
        raise InputError(f"{wanted!r} not found in {self.origin.name}{at}. See what it holds with --list.")


def read_source(
    catalog: Catalog,
    *,
    branch: str | None = None,
    ref: str | None = None,
    ask_github: bool = True,
    choose: Callable[[list[str]], list[str]] = list,
) -> Source:
    """Open a catalog and read the skill files that `choose` keeps. Errors name the catalog."""
    reported = start(lambda: _as_github_reports(catalog.name)) if ask_github and catalog.on_github else None
    try:
        tree = _open_tree(catalog, branch, ref)
        paths = choose(skill_paths(tree))
        licences = [path for path, kind in tree.entries.items() if kind is Kind.FILE and is_licence_file(path)][:1]
        sizes = tree.sizes([path for path in (*paths, *licences) if tree.entries[path] is not Kind.SPECIAL])
        origin = reported.result() if reported else Origin(catalog.name, updated=tree.updated())
        texts = tree.read([path for path in licences if sizes[path] <= MAX_SKILL_FILE_SIZE]).values()
        licence = origin.licence or next((identify_licence(decode(text)) for text in texts), None)
        origin = replace(origin, commit=tree.commit, licence=licence)
        return Source(tree, origin, *list_skills(tree, origin, paths))
    except (SkillgapError, OSError) as error:
        kind = ServiceError if isinstance(error, ServiceError) else InputError
        raise kind(f"could not read {catalog.name}: {error}") from error


def _open_tree(catalog: Catalog, branch: str | None, ref: str | None) -> Tree:
    if not isinstance(catalog.location, Path):
        # Imported here, to keep reading a folder quick.
        from skillgap.sources.remote import RemoteTree

        if ref and not FULL_COMMIT.fullmatch(ref):
            raise InputError(f"{ref!r} is not a commit id of 40 digits")
        return RemoteTree(catalog.location, branch, ref)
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
    from skillgap.host.github import repository_facts

    try:
        facts = repository_facts(name)
    except ServiceError as error:
        return Origin(name, unreachable=str(error))
    if not REPOSITORY_NAME.fullmatch(str(facts.full_name)):
        return Origin(name, unreachable="GitHub gave it no usable name")
    return Origin(facts.full_name, updated=facts.pushed, archived=facts.archived, licence=facts.licence)
