"""Finds a lock entry's source, the branch or tag to follow there, and its skill."""

import re
from contextlib import suppress
from pathlib import Path

from skillgap.changes.edits import replay_edits
from skillgap.errors import InputError
from skillgap.formats.lock import LOCK_FILE, LockEntry, file_digests
from skillgap.model.skills import SKILL_FILE, Skill
from skillgap.sources.bundle import read_bundle
from skillgap.sources.catalog import Catalog, parse_recorded_source, with_mirror
from skillgap.sources.git_tree import GitTree
from skillgap.sources.listing import list_skills
from skillgap.sources.source import Source, read_source
from skillgap.sources.tree import Tree

_RELEASE = re.compile(r"(|.*[-_/@])(v?)(\d{1,9}(?:\.\d{1,9}){0,3})(?:\+[\w.-]+)?")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)\Z")
_PRE_RELEASE = re.compile(r"(?<=\d)[-.]?(?:alpha|beta|rc|pre|preview|next|dev|canary)[\d.-]*\Z")
_USUAL_DEFAULTS = ("main", "master", "trunk")


def catalog_of(entry: LockEntry, root: Path, mirrors: tuple[Catalog, ...]) -> Catalog:
    if not entry.source_repo:
        raise InputError(f"{LOCK_FILE} gives no source for {entry.skill_name}")
    return with_mirror(parse_recorded_source(entry.source_repo, root), mirrors)


def read_pinned(entry: LockEntry, catalog: Catalog, *, ask_github: bool = False) -> Source:
    """The source at the entry's commit, with only the entry's skill listed."""
    return read_source(
        catalog,
        ref=entry.commit_sha or None,
        ask_github=ask_github,
        choose=lambda paths: [path for path in paths if path == entry.source_path],
    )


def was_default(entry: LockEntry) -> bool:
    """Whether the entry's branch was its source's default. Where the record does not say, the name does."""
    return entry.branch in _USUAL_DEFAULTS if entry.default_branch is None else entry.default_branch


def branch_today(entry: LockEntry, branch: str, tree: GitTree) -> str:
    """What has taken the place of a branch or tag that still exists: another default branch, or a later release."""
    if was_default(entry):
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


def by_name(entry: LockEntry, source: Source, pinned: Tree | None) -> Skill | None:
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
