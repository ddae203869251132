"""What the reviews of an install and of an update share: the rules of the base, and the checks."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap
from pathlib import Path
from urllib.parse import unquote, urlsplit

from skillgap.changes.aftercare import is_generated
from skillgap.changes.diff import Diff
from skillgap.changes.git_setup import attributes
from skillgap.changes.locked import CommitView
from skillgap.changes.locked.locked import points_to
from skillgap.changes.locked.view import AtCommit
from skillgap.errors import InputError
from skillgap.formats.plaintext import decode, with_lf
from skillgap.formats.settings import SETTINGS_FILES, Settings, parse_settings
from skillgap.host.git import Git
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout, TrustList, read_trust_list
from skillgap.model.changes import Check, Review
from skillgap.model.skills import Files, Finding, SkillFile, blocking
from skillgap.sources.catalog import Catalog, catalogs_in, parse_recorded_source, with_mirror
from skillgap.text import some


@dataclass(frozen=True)
class Rules:
    """None of this may come from the branch."""

    layout: Layout
    settings: Settings
    trust: TrustList
    mirrors: tuple[Catalog, ...] = ()


def settings_at(git: Git, commit: str) -> Settings:
    texts = ((name, git.file_at(commit, name)) for name in SETTINGS_FILES)
    return next((parse_settings(decode(data), name) for name, data in texts if data is not None), Settings())


def rules_at(git: Git, commit: str, mirrors: tuple[Catalog, ...]) -> Rules:
    settings = settings_at(git, commit)
    layout = layout_of(git.folder, settings, AtCommit(git, commit))
    trust = read_trust_list(layout, partial(git.file_at, commit))
    return Rules(layout, settings, trust, mirrors or catalogs_in(settings, git.folder))


Checks = Iterator[tuple[str, Callable[[], str]]]
"""Each with its name. A check returns what it saw, or raises an InputError with what is wrong."""


class Comparison(Diff, ABC):
    """A branch beside its base. It reads commits, and runs nothing from them."""

    def __init__(self, git: Git, base: str, head: str, rules: Rules) -> None:
        super().__init__(git, base, head)
        self.rules, self.layout = rules, rules.layout
        self.before, self.after = (CommitView(rules.layout, git, commit) for commit in (self.start, head))

    @abstractmethod
    def grounds(self) -> Checks:
        """The first checks. If one fails, nothing more is checked."""

    @abstractmethod
    def checks(self) -> Checks: ...

    def review(self) -> Review:
        """An outage of the source is a ServiceError and no verdict."""
        grounds = []
        for ground in starmap(_made, self.grounds()):
            grounds.append(ground)
            if not ground.passed:
                return Review(tuple(grounds))
        return Review((*grounds, *starmap(_made, self.checks())))

    def trusted_catalog(self, source: str, skill: str, trust: TrustList) -> Catalog:
        """An InputError if it is not trusted, or if the branch could supply its content."""
        recorded = parse_recorded_source(source, self.git.folder)
        if source not in trust:
            raise InputError(f"{source} is not in the base's {self.layout.trust_file}")
        catalog = with_mirror(recorded, self.rules.mirrors)
        # The operator chose a mirror, so it only must not hold the very folder that is under review.
        within = "" if recorded.is_local else self.layout.folder_of(skill)
        if catalog.is_local and (source.startswith(".") or self._overlaps(catalog.location, within)):
            raise InputError(f"{source} is read from this repository's own files, so it cannot vouch for the branch")
        return catalog

    def _overlaps(self, location: str | Path, within: str) -> bool:
        """With the checkout, the scratch copy that a job works in, or the repository behind both."""
        theirs = Path(os.path.realpath(location if isinstance(location, Path) else unquote(urlsplit(location).path)))
        git_folder = self.git.folder / self.git.run("rev-parse", "--git-common-dir")
        ours = (folder.resolve() / within for folder in (self.git.folder, self.layout.root, git_folder))
        return any(theirs.is_relative_to(own) or own.is_relative_to(theirs) for own in ours)

    def with_lfs_content(self, folder: str, committed: Files, expected: Files) -> Files:
        """Each pointer to an expected file gives way to that file, where the base's attributes send it to Git LFS."""
        by_path = {file.path: file.data for file in expected}
        pointers = [f"{folder}/{file.path}" for file in committed if points_to(file.data, by_path.get(file.path))]
        filters = attributes(self.git, self.base, "filter", pointers) if pointers else {}
        return tuple(
            replace(file, data=by_path[file.path]) if filters.get(f"{folder}/{file.path}") == "lfs" else file
            for file in committed
        )

    def only_generated_beside(self, expected: Collection[str]) -> str:
        others = [path for path in self.paths if path not in expected]
        if strays := [path for path in others if not is_generated(path, self.rules.settings)]:
            raise InputError(f"the settings do not allow a change to {some(strays)}")
        return f"only {some(others)}, which the settings allow" if others else "nothing else changed"


def _made(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, True, check())
    except InputError as error:
        return Check(name, False, str(error))


def differing_files(committed: Files, expected: Files) -> list[str]:
    """The paths that differ in their bytes or their mode, or that only one side has."""
    ours, theirs = ({file.path: file for file in files} for files in (committed, expected))
    return [path for path in sorted(ours | theirs) if ours.get(path) not in _as_git_may_store(theirs.get(path))]


def _as_git_may_store(file: SkillFile | None) -> tuple[SkillFile, ...]:
    """Many repositories have git turn CRLF in text into LF."""
    return (file, replace(file, data=with_lf(file.data))) if file else ()


def no_high_finding(findings: Sequence[Finding]) -> str:
    if high := [f"{f.rule} in {f.file}:{f.line}" for f in blocking(findings)]:
        raise InputError(f"HIGH findings: {some(high)}")
    return "no HIGH finding"
