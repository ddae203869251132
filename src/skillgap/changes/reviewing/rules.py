"""What a branch under review is held to, and which source may vouch for its files."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from skillgap.changes.pinned import read_pinned
from skillgap.errors import InputError
from skillgap.formats.lock import LockEntry
from skillgap.formats.plaintext import decode
from skillgap.formats.settings import SETTINGS_FILES, Settings, parse_settings
from skillgap.formats.trust import TrustList
from skillgap.host.git import Git
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.layouts.outline import AtCommit
from skillgap.sources.bundle import Bundle, read_bundle
from skillgap.sources.catalog import Catalog, catalogs_in, parse_recorded_source, with_mirror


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
