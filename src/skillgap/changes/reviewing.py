"""What the reviews of an install and of an update share: the rules of the base, the skill as committed, the checks."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from skillgap.changes.aftercare import is_generated
from skillgap.changes.checking.diff import Diff
from skillgap.changes.edits import Files
from skillgap.changes.locked.view import is_ignore_file
from skillgap.changes.pinned import read_pinned
from skillgap.errors import InputError
from skillgap.formats.lfs import pointer_target
from skillgap.formats.lock import LockEntry
from skillgap.formats.plaintext import decode
from skillgap.formats.settings import SETTINGS_FILES, Settings, parse_settings
from skillgap.formats.trust import TrustList
from skillgap.host.git import Git
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.layouts.outline import AtCommit
from skillgap.model.changes import Check
from skillgap.model.skills import SKILL_FILE, Finding, SkillFile
from skillgap.sources.bundle import Bundle, read_bundle, read_every_file
from skillgap.sources.catalog import Catalog, catalogs_in, parse_recorded_source, with_mirror
from skillgap.sources.git_tree import GitTree
from skillgap.sources.skill_folder import STEERS_GIT, steers_git
from skillgap.sources.tree import Kind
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


def trusted_catalog(git: Git, entry: LockEntry, rules: Rules) -> Catalog:
    """The entry's source. An InputError if it is not trusted, or if the branch could supply its content."""
    name = entry.source_repo or ""
    recorded = parse_recorded_source(name, git.folder)
    if name not in rules.trust:
        raise InputError(f"{name} is not in the base's {rules.layout.trust_file}")
    catalog = with_mirror(recorded, rules.mirrors)
    if catalog.is_local:
        # The operator chose a mirror, so it only must not hold the very folder that is under review.
        within = "" if recorded.is_local else rules.layout.folder_of(entry.skill_name)
        if name.startswith(".") or any(_overlap(_folder_of(catalog), own / within) for own in _own_folders(git, rules)):
            raise InputError(f"{name} is read from this repository's own files, so it cannot vouch for the branch")
    return catalog


def read_trusted(git: Git, base: str, head: str, entry: LockEntry, rules: Rules) -> Bundle:
    """The entry's skill at its pinned commit. The branch names the source, so only a trusted one is fetched."""
    catalog = trusted_catalog(git, entry, rules)
    source = read_pinned(entry, catalog, ask_github=True)
    if catalog.on_github and source.origin.name not in rules.trust:
        raise InputError(f"{entry.source_repo} is now {source.origin.name}, which is not trusted")
    commit = source.origin.commit or ""
    if commit != entry.commit_sha or not source.tree.is_on(entry.branch or ""):
        raise InputError(f"the pinned commit is not on the branch {entry.branch} of {entry.source_repo}")
    # Whoever trusts their own account trusts this repository, and with it every branch that was pushed to it.
    if commit and commit in git.run("rev-list", head, f"^{base}").split():
        raise InputError("the pinned commit is one of the branch's own")
    if (skill := source.at(entry.source_path)) is None:
        raise InputError(f"{entry.source_repo} has no skill {entry.source_path} at the pinned commit")
    return read_bundle(source.tree, skill.path)


def _folder_of(catalog: Catalog) -> Path:
    location = catalog.location
    return Path(os.path.realpath(location if isinstance(location, Path) else unquote(urlsplit(location).path)))


def _own_folders(git: Git, rules: Rules) -> set[Path]:
    """The checkout, the scratch copy that a job works in, and the repository behind both."""
    git_folder = git.folder / git.run("rev-parse", "--git-common-dir")
    return {folder.resolve() for folder in (git.folder, rules.layout.root, git_folder)}


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def committed_skill(git: Git, commit: str, folder: str) -> Files:
    """Every file. Anything that an install never writes is an InputError."""
    tree = GitTree(git, commit)
    if f"{folder}/{SKILL_FILE}" not in tree.entries:
        raise InputError(f"{folder} has no {SKILL_FILE}")
    for path in tree.under(folder):
        if tree.entries[path] is Kind.LINK:
            raise InputError(f"{path} is a link")
        if steers_git(path) and not is_ignore_file(path):
            raise InputError(f"{path} may not come with a skill: {STEERS_GIT}")
    return read_every_file(tree, f"{folder}/{SKILL_FILE}")


def with_lfs_content(git: Git, base: str, folder: str, committed: Files, expected: Files) -> Files:
    """Each pointer to an expected file gives way to that file, where the attributes at `base` send it to Git LFS."""
    by_path = {file.path: file.data for file in expected}
    pointers = [
        f"{folder}/{file.path}"
        for file in committed
        if (target := pointer_target(file.data)) and target == hashlib.sha256(by_path.get(file.path, b"")).hexdigest()
    ]
    in_lfs = _kept_in_lfs(git, base, pointers) if pointers else set()
    return tuple(replace(f, data=by_path.get(f.path, b"")) if f"{folder}/{f.path}" in in_lfs else f for f in committed)


def _kept_in_lfs(git: Git, commit: str, paths: list[str]) -> set[str]:
    with tempfile.TemporaryDirectory(prefix="skillgap-") as scratch:
        index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git.run("read-tree", commit, env=index)
        listing = os.fsencode("\0".join(paths))
        fields = git.run("check-attr", "--cached", "-z", "--stdin", "filter", stdin=listing, env=index).split("\0")
    return {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value == "lfs"}


def differing_files(committed: Files, expected: Files) -> list[str]:
    """The paths that differ in their bytes or their mode, or that only one side has."""
    ours, theirs = ({file.path: file for file in files} for files in (committed, expected))
    return [path for path in sorted(ours | theirs) if ours.get(path) not in _as_git_may_store(theirs.get(path))]


def _as_git_may_store(file: SkillFile | None) -> tuple[SkillFile, ...]:
    """Many repositories have git turn CRLF in text into LF."""
    if file is None:
        return ()
    return (file,) if b"\0" in file.data else (file, replace(file, data=file.data.replace(b"\r\n", b"\n")))


class Comparison(Diff):
    """A branch beside its base. Each check returns what it saw, or raises an InputError with what is wrong."""

    def __init__(self, git: Git, base: str, head: str, rules: Rules) -> None:
        super().__init__(git, base, head)
        self.rules = rules

    def only_generated_beside(self, expected: Collection[str]) -> str:
        others = [path for path in self.paths if path not in expected]
        if strays := [path for path in others if not is_generated(path, self.rules.settings)]:
            raise InputError(f"the settings do not allow a change to {some(strays)}")
        return f"only {some(others)}, which the settings allow" if others else "nothing else changed"


def attempt(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, True, check())
    except InputError as error:
        return Check(name, False, str(error))


def no_high_finding(findings: Sequence[Finding]) -> str:
    if high := [f"{f.rule} in {f.file}:{f.line}" for f in findings if f.severity == "HIGH"]:
        raise InputError(f"HIGH findings: {some(high)}")
    return "no HIGH finding"
