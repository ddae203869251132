"""The versions that a locked skill has in its source: today's, and the one that was installed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from skillgap.changes.locked import Locked, Version
from skillgap.changes.pinned import catalog_of, find_locked
from skillgap.errors import DeadlineError, InputError, ServiceError, SkillgapError
from skillgap.host.deadline import side_by_side
from skillgap.model import SKILL_FILE
from skillgap.sources.bundle import prefetch
from skillgap.sources.catalog import Catalog
from skillgap.sources.git_tree import NoSuchRefError
from skillgap.sources.history import History
from skillgap.sources.source import Source, read_source
from skillgap.sources.tree import Tree

Result = TypeVar("Result")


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

    @property
    def catalog(self) -> Catalog:
        first = self._skills[0]
        if first.unfollowable:
            raise InputError(first.unfollowable)
        return catalog_of(first.entry, first.view.layout.root, self._mirrors)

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
        paths = {locked.entry.source_path or "" for locked in self._skills}
        try:
            source = read_source(
                catalog,
                branch=self._branch,
                ref=first.commit if first.pin else None,
                ask_github=self._ask_github,
                # The other skills are read only to find one that has moved.
                choose=lambda every: sorted(paths) if paths.issubset(every) else every,
            )
        except NoSuchRefError as error:
            if not self._branch:
                raise
            raise GoneError(f"the branch or tag that it follows is gone. Name another in {first.kept_in}") from error
        except ServiceError as error:
            if catalog.on_github and _is_unknown_to_github(catalog):
                raise GoneError("its repository is deleted, or has become private") from error
            raise
        prefetch(source.tree, paths.intersection(source.tree.entries))
        return source

    def newest(self, locked: Locked) -> Version:
        return self._version_in(self.source, locked)

    def at(self, locked: Locked, commit: str | None) -> Version:
        if commit == self.source.tree.commit:
            return self.newest(locked)
        return self._version_in(read_source(self.catalog, ref=commit, ask_github=False), locked)

    def _version_in(self, source: Source, locked: Locked) -> Version:
        if not (skill := find_locked(locked.entry, source, self.catalog)):
            raise GoneError("its source no longer has it")
        return Version(source.tree, skill.path, self.name, self._branch)

    def recorded(self, locked: Locked) -> Version | None:
        """The version that was installed: at the record's commit, or else wherever the history has it."""
        if locked.commit:
            with suppress(InputError):
                tree = read_source(self.catalog, ref=locked.commit, ask_github=False, choose=lambda _: []).tree
                if found := _recorded_in(tree, locked, _places(locked)):
                    return found
        if found := self.search(locked):
            return found
        has_moved_on = self._branch not in (None, locked.entry.branch)
        return Upstream([locked], self._mirrors, follow=False).search(locked) if has_moved_on else None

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
        return self._search_at(locked, places) or self._search_at(locked, self._former_places(locked, places))

    def _former_places(self, locked: Locked, tried: list[str]) -> list[str]:
        """Older records of Vercel's have no path, and `acme-orgs` may have been in `skills/orgs` at the time."""
        paths = (path for path in self.history.deleted_files() if path.endswith(f"/{SKILL_FILE}") and path not in tried)
        return sorted(path for path in paths if f"-{path.split('/')[-2]}-" in f"-{locked.name}-")

    def _search_at(self, locked: Locked, places: list[str]) -> Version | None:
        if not places:
            return None
        trees = self.history.trees(path.rpartition("/")[0] for path in places)
        return next(filter(None, (_recorded_in(tree, locked, places) for tree in trees)), None)


def _places(locked: Locked) -> list[str]:
    """Where a skill may have been. Catalogs move between the usual two, and Aeon's script never checked which."""
    usual = (f"{locked.name}/{SKILL_FILE}", f"skills/{locked.name}/{SKILL_FILE}")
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
        key = (locked.kept_in, entry.source_repo, entry.branch, locked.is_provisional, locked.pin and locked.commit)
        groups.setdefault((*key, locked.pin, locked.unfollowable), []).append(locked)

    def work_on(group: list[Locked]) -> dict[str, Result]:
        upstream = Upstream(group, mirrors, ask_github=ask_github)
        return {locked.name: work(locked, upstream) for locked in group}

    by_name = {name: result for results in side_by_side(work_on, groups.values()) for name, result in results.items()}
    return [by_name[locked.name] for locked in skills]
