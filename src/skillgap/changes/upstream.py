"""The versions that a locked skill has in its source: today's, and the one that was installed."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from posixpath import dirname
from typing import TypeVar

from skillgap.changes.locked import Locked, Version
from skillgap.changes.locked.locked import replay_edits
from skillgap.changes.locked.others import GhSkill
from skillgap.errors import DeadlineError, InputError, ServiceError, SkillgapError
from skillgap.formats.lock import LOCK_FILE, LockEntry, file_digests
from skillgap.host.deadline import side_by_side
from skillgap.model.skills import SKILL_FILE, Skill
from skillgap.sources.bundle import read_bundle
from skillgap.sources.catalog import Catalog, parse_recorded_source, with_mirror
from skillgap.sources.git_tree import GitTree, NoSuchRefError
from skillgap.sources.history import History, folder_name, is_called, prefetch
from skillgap.sources.listing import list_skills
from skillgap.sources.source import Source, read_source
from skillgap.sources.tree import Tree

Result = TypeVar("Result")

_RELEASE = re.compile(r"(|.*[-_/@])(v?)(\d{1,9}(?:\.\d{1,9}){0,3})(?:\+[\w.-]+)?")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)\Z")
_PRE_RELEASE = re.compile(r"(?<=\d)[-.]?(?:alpha|beta|rc|pre|preview|next|dev|canary)[\d.-]*\Z")
_USUAL_DEFAULTS = ("main", "master", "trunk")


class GoneError(InputError):
    """The source, its branch or the skill is no longer there."""


class Upstream:
    """One source and branch, read once for all the skills that share them. A failure, too, is met only once."""

    def __init__(
        self, skills: Sequence[Locked], mirrors: tuple[Catalog, ...], *, ask_github: bool = False, follow: bool = True
    ) -> None:
        """Without `follow`, it stays on the very branch or tag that the record names."""
        self._skills, self._mirrors, self._ask_github, self._follow = skills, mirrors, ask_github, follow
        self._opened: Source | SkillgapError | None = None
        self._history: History | None = None
        self._branch: str | None = None
        self._source_at = cache(lambda commit: read_source(self.catalog, ref=commit, ask_github=False))
        self._recorded_trees: dict[str, Tree | None] | None = None
        self._left_behind: Upstream | None = None

    @property
    def catalog(self) -> Catalog:
        first = self._skills[0]
        if first.unfollowable:
            raise InputError(first.unfollowable)
        if not first.entry.source_repo:
            raise InputError(f"{LOCK_FILE} gives no source for {first.entry.skill_name}")
        recorded = parse_recorded_source(first.entry.source_repo, first.view.layout.root / first.package)
        return with_mirror(recorded, self._mirrors)

    @property
    def source(self) -> Source:
        if self._opened is None:
            try:
                self._opened = self._open()
            except SkillgapError as error:
                self._opened = error
        if isinstance(self._opened, SkillgapError):
            raise self._opened
        return self._opened

    @property
    def commit(self) -> str | None:
        """None if the source has not been read."""
        return self._opened.tree.commit if isinstance(self._opened, Source) else None

    @property
    def history(self) -> History:
        self._history = self._history or History(self.source.tree)
        return self._history

    @property
    def name(self) -> str:
        """As it is recorded, unless GitHub says that the repository has another name now."""
        recorded, today = self._skills[0].entry.source_repo or "", self.source.origin.name
        return today if self.catalog.on_github and today.lower() != self.catalog.name.lower() else recorded

    def _open(self) -> Source:
        first, catalog = self._skills[0], self.catalog
        self._branch = first.branch_to_follow(catalog) if self._follow else first.entry.branch or None
        try:
            source = self._read_followed() if self._follow and not first.pin else self._read()
        except NoSuchRefError as error:
            if not self._branch:
                raise
            raise GoneError(f"the branch or tag that it follows is gone. Name another in {first.kept_in}") from error
        except ServiceError as error:
            if catalog.on_github and _is_unknown_to_github(catalog):
                raise GoneError(
                    "its repository is deleted, or is private and the token has no access to it. "
                    "If it is private, give the job a token that can read it"
                ) from error
            raise
        unplaced = {each.entry.skill_name for each in self._skills if not source.at(each.entry.source_path)}
        namesakes = (skill.path for skill in source.skills if not unplaced.isdisjoint((skill.name, skill.title)))
        paths = (*(each.entry.source_path or "" for each in self._skills), *namesakes)
        prefetch([(source.tree, path) for path in paths])
        return source

    def _read_followed(self) -> Source:
        first = self._skills[0]
        try:
            source = self._read()
        except NoSuchRefError:
            # A branch that was renamed or merged lives on in the default one. Any other is gone.
            lost, self._branch = self._branch, None
            source = self._opened = self._read()
            if _was_default(first.entry) or any(map(self._lives_on, self._skills)):
                return source
            self._branch = lost
            raise
        follows_releases = isinstance(first, GhSkill) and not _was_default(first.entry)
        if self._branch and isinstance(source.tree, GitTree) and not follows_releases:
            recorded, self._branch = self._branch, _branch_today(first.entry, self._branch, source.tree)
            return source if self._branch == recorded else self._read()
        return source

    def _lives_on(self, locked: Locked) -> bool:
        return self.history.holds(locked.commit) if locked.commit else self.search(locked) is not None

    def _read(self) -> Source:
        first, paths = self._skills[0], {locked.entry.source_path or "" for locked in self._skills}
        return read_source(
            self.catalog,
            branch=self._branch,
            ref=first.commit if first.pin else None,
            ask_github=self._ask_github,
            # The other skills are read only to find one that has moved.
            choose=lambda every: sorted(paths) if paths.issubset(every) else every,
        )

    def newest(self, locked: Locked) -> Version:
        return self._version_in(self.source, locked)

    def at(self, locked: Locked, commit: str | None) -> Version:
        return self._version_in(self.source if commit == self.source.tree.commit else self._source_at(commit), locked)

    def _version_in(self, source: Source, locked: Locked) -> Version:
        """While its path holds a skill, that is the one, whatever copies have appeared. Else it may have moved."""
        entry = locked.entry
        if broken := next((file for file in source.skipped if file.path == entry.source_path and file.broken), None):
            raise InputError(f"{broken.path} cannot be read upstream: {broken.reason}")
        skill = source.at(entry.source_path) or _by_name(entry, source, self._tree_at(locked) if entry.digest else None)
        if skill is None:
            skill = next(filter(None, map(source.at, self.history.later_places(self._own_places(locked)))), None)
        if skill is None:
            raise GoneError("its source no longer has it")
        return Version(source.tree, source.real(skill).path, self.name, self._branch)

    def _tree_at(self, locked: Locked) -> Tree | None:
        """The source at the record's commit. None if it has lost that: histories get rewritten."""
        if self._recorded_trees is None:
            commits = {each.commit for each in self._skills if each.commit}
            self._recorded_trees = trees = {commit: self._read_tree(commit, len(commits) > 1) for commit in commits}
            places = ((trees.get(each.commit or ""), each.entry.source_path or "") for each in self._skills)
            prefetch([(tree, path) for tree, path in places if tree])
        return self._recorded_trees.get(locked.commit or "")

    def _read_tree(self, commit: str, is_one_of_many: bool) -> Tree | None:
        if isinstance(self._opened, Source) and commit == self.commit:
            return self._opened.tree
        with suppress(InputError):
            if is_one_of_many and (tip := self.history.tip) and self.history.holds(commit):
                return tip.at(commit)
        with suppress(InputError):
            return read_source(self.catalog, ref=commit, ask_github=False, choose=lambda _: []).tree
        return None

    def recorded(self, locked: Locked) -> Version | None:
        """The version that was installed: at the record's commit, or else wherever the history has it."""
        tree = self._tree_at(locked)
        if found := (tree and _recorded_in(tree, locked, _places(locked))) or self.search(locked):
            return found
        if self._branch in (None, locked.entry.branch):
            return None
        self._left_behind = self._left_behind or Upstream(self._skills, self._mirrors, follow=False)
        return self._left_behind.search(locked)

    def installed_version(self, locked: Locked) -> Version:
        if (version := self.recorded(locked)) is None:
            what = "the installed files" if locked.is_provisional else locked.kept_in
            raise InputError(f"no version in the history of {locked.entry.source_repo} matches {what}")
        return version

    def search(self, locked: Locked) -> Version | None:
        """The newest commit of the branch at which the skill is as its record describes it."""
        places = _places(locked)
        with suppress(GoneError):
            if locked.is_at(newest := self.newest(locked)):
                return newest
            places = list(dict.fromkeys([newest.path, *places]))
        if not self.history.fetched:
            # If one skill is behind, others will be, and all their versions come in one request.
            self.history.fetch({dirname(path) for each in self._skills for path in self._own_places(each)})
        if found := self._search_at(locked, places):
            return found
        # Older records of Vercel's have no path.
        namesakes = (path for path in self.history.paths if is_called(path, locked.entry.skill_name))
        earlier = {revision.path for revision in self.history.life([*places, *namesakes])}
        return self._search_at(locked, sorted(earlier.difference(places)))

    def _own_places(self, locked: Locked) -> list[str]:
        """The record's path, if the source has ever had it. Else each folder of the skill's name."""
        paths = self.history.paths
        if (path := locked.entry.source_path) and path in paths:
            return [path]
        return [path for path in paths if folder_name(path) == locked.entry.skill_name.lower()]

    def _search_at(self, locked: Locked, places: list[str]) -> Version | None:
        trees = self.history.trees({dirname(path) for path in places})
        return next(filter(None, (_recorded_in(tree, locked, places) for tree in trees)), None)


def _was_default(entry: LockEntry) -> bool:
    """Whether the entry's branch was its source's default. Where the record does not say, the name does."""
    return entry.branch in _USUAL_DEFAULTS if entry.default_branch is None else entry.default_branch


def _branch_today(entry: LockEntry, branch: str, tree: GitTree) -> str:
    """What has taken the place of a branch or tag that still exists: another default branch, or a later release."""
    if _was_default(entry):
        default = tree.default_branch()
        # Beside a default such as `develop`, a person may well have asked for `main`.
        return default if default and (entry.default_branch or default in _USUAL_DEFAULTS) else branch
    if not (own := _release(_PRE_RELEASE.sub("", branch))) or branch not in (tags := tree.tags()):
        return branch
    releases = {tag: release[1] for tag in tags if (release := _release(tag)) and release[0] == own[0]}
    # A release comes after its own pre-releases.
    later = [tag for tag, number in releases.items() if number > own[1] or (number == own[1] and not _release(branch))]
    return max(later, key=releases.__getitem__, default=branch)


def _release(tag: str) -> tuple[tuple[str, bool], list[int]] | None:
    """A tag's series and number. `v1` and `v1.2` are not of one series, and `v2.0.0-rc.1` is of none."""
    match = _RELEASE.fullmatch(_DATE.sub(r"\1.\2.\3", tag))
    return match and ((match[1], "." in match[3]), [int(part) for part in match[3].split(".")])


def _by_name(entry: LockEntry, source: Source, pinned: Tree | None) -> Skill | None:
    """The skill of `source` that the entry's has become, by its name or description. `pinned` is the entry's commit."""
    path, former = entry.source_path, None
    if pinned and path and path in pinned.entries:
        listing = list_skills(pinned, source.origin, [path])
        former = next(iter((*listing.skills, *listing.unlisted)), None)
    names = {entry.skill_name, former.title} if former else {entry.skill_name}
    successors: dict[Skill, tuple[bool, bool, int, bool]] = {}
    for skill in (*source.skills, *source.unlisted):
        same_description = former is not None and skill.description == former.description
        same_name = not names.isdisjoint((skill.name, skill.title))
        was_there = bool(pinned and former and skill.path in pinned.entries)
        if source.real(skill) != skill or not (same_name or (same_description and not was_there)):
            continue
        shared = _unchanged_files(entry, source, skill)
        # One that was there all along under the same name is another skill, unless it has the same text.
        if SKILL_FILE in shared or not was_there:
            successors[skill] = (not was_there, same_name, len(shared), same_description)
    return max(successors, key=successors.__getitem__, default=None)


def _unchanged_files(entry: LockEntry, source: Source, skill: Skill) -> set[str]:
    with suppress(InputError):
        digests = file_digests(replay_edits(entry, read_bundle(source.tree, skill.path).files))
        return {path for path, digest in (entry.files or {}).items() if digests.get(path) == digest}
    return set()


def _places(locked: Locked) -> list[str]:
    """Where a skill may have been. Catalogs move between the usual two, and Aeon's script never checked which."""
    usual = (f"{locked.entry.skill_name}/{SKILL_FILE}", f"skills/{locked.entry.skill_name}/{SKILL_FILE}")
    return list(dict.fromkeys(filter(None, (locked.entry.source_path, *usual))))


def _recorded_in(tree: Tree, locked: Locked, places: list[str]) -> Version | None:
    for path in filter(tree.entries.__contains__, places):
        with suppress(InputError):
            if locked.is_at(version := Version(tree, path, locked.entry.source_repo or "", locked.entry.branch)):
                return version
    return None


def _is_unknown_to_github(catalog: Catalog) -> bool:
    """Git cannot tell a repository that is gone from a host that is down."""
    from skillgap.host.github import RefusedError, catalog_facts

    try:
        catalog_facts(catalog.name)
    except DeadlineError:
        raise
    except ServiceError as error:
        return isinstance(error, RefusedError) and error.status == 404
    return False


def with_upstream(
    skills: Sequence[Locked],
    mirrors: tuple[Catalog, ...],
    work: Callable[[Locked, Upstream], Result],
    *,
    ask_github: bool = False,
) -> list[Result]:
    """`work` on each skill, in their order. Sources are read side by side, and only if `work` asks for them."""
    groups: dict[object, list[Locked]] = {}
    for locked in skills:
        entry = locked.entry
        record = (locked.kept_in, locked.package, locked.is_provisional, locked.unfollowable)
        follows = (entry.source_repo, entry.branch, _was_default(entry), locked.pin and locked.commit, locked.pin)
        groups.setdefault((record, follows), []).append(locked)

    def work_on(group: list[Locked]) -> dict[int, Result]:
        upstream = Upstream(group, mirrors, ask_github=ask_github)
        return {id(locked): work(locked, upstream) for locked in group}

    found = {key: result for results in side_by_side(work_on, groups.values()) for key, result in results.items()}
    return [found[id(locked)] for locked in skills]
