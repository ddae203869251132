"""Finds a copied skill in a source's history: whether it is there, since when, and at which version."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from skillgap.changes.edits import main_file
from skillgap.changes.formatting import same_but_for_formatting
from skillgap.changes.locked import Version
from skillgap.changes.locked.view import is_litter
from skillgap.errors import InputError
from skillgap.formats.licence import is_licence_file
from skillgap.formats.lock import file_digests
from skillgap.formats.plaintext import decode
from skillgap.formats.vercel_lock import is_copied, was_once_not_copied
from skillgap.sources.bundle import main_document
from skillgap.sources.catalog import Catalog
from skillgap.sources.git_tree import GitTree
from skillgap.sources.history import History, Phrases, Revision, likeness, phrases_of
from skillgap.sources.skill_folder import steers_git
from skillgap.tracking.strays import Stray, blob_ids

Match = Literal["exact", "formatted", "edited"]

RELATED = 0.3
"""The likeness from which a text counts as an earlier form of another."""
_TIES_READ = 3


@dataclass(frozen=True)
class Opened:
    catalog: Catalog
    tip: GitTree
    history: History


@dataclass(frozen=True)
class Sighting:
    """A source has had something like the stray."""

    source: Opened
    likeness: float
    since: int
    """When it first had a related text, by its own commits."""
    paths: frozenset[str]


@dataclass(frozen=True)
class Found:
    version: Version
    match: Match
    left_out: tuple[str, ...]
    time: int

    @property
    def lacks(self) -> list[str]:
        return [name for name in self.left_out if not _is_optional(name)]


def sightings(source: Opened, hints: Mapping[Stray, Collection[str]]) -> dict[Stray, Sighting]:
    """`hints` gives paths at which each stray may be. It is also looked for by its name, and by its very bytes."""
    history = source.history
    suspects: dict[Stray, list[Revision]] = {}
    for stray, hinted in hints.items():
        ids, paths = blob_ids(main_file(stray.files)), {*hinted, *filter(stray.may_be_at, history.paths)}
        suspects[stray] = [each for each in history.revisions if each.path in paths or each.blob in ids]
    texts = history.phrases(each.blob for revisions in suspects.values() for each in revisions)
    found = {}
    for stray, revisions in suspects.items():
        # A third of the way is enough here, since the skill may have been nearer under an earlier name.
        life = history.life(
            {each.path for each in revisions if likeness(stray.phrases, texts[each.blob]) > RELATED / 3}
        )
        if nearest := history.nearest(stray.phrases, life):
            related = related_to(stray.phrases, life, history) or [nearest[0]]
            since = min(each.time for each in related)
            found[stray] = Sighting(source, nearest[1], since, frozenset(each.path for each in related))
    return found


def related_to(phrases: Phrases, revisions: Sequence[Revision], history: History) -> list[Revision]:
    texts = history.phrases(each.blob for each in revisions)
    return [each for each in revisions if likeness(phrases, texts[each.blob]) >= RELATED]


def version_of(stray: Stray, sighting: Sighting) -> Found:
    """The version from which the fewest words have changed, in all files. Of equals, the newest in the usual place."""
    history, tip = sighting.source.history, sighting.source.tip
    ours = {file.path: (blob_ids(file.data), phrases_of(decode(file.data))) for file in stray.files}
    states = [(path, commit, files) for path in sorted(sighting.paths) for commit, files in history.folders(path)]
    texts = history.phrases(blob for _, _, files in states for name, blob in files.items() if name in ours)

    def distance(files: dict[str, str]) -> tuple[int, int]:
        changed = (
            1 + len(phrases ^ texts[files[name]] if name in files else phrases)
            for name, (ids, phrases) in ours.items()
            if files.get(name) not in ids
        )
        return sum(changed), len(files.keys() - ours.keys() - _never_copied(stray, files))

    def is_aside(path: str) -> tuple[bool, bool]:
        return path not in tip.entries, path.startswith(".")

    distances = [distance(files) for _, _, files in states]
    least = min(distances, default=None)
    ties = [(path, commit) for (path, commit, _), each in zip(states, distances, strict=True) if each == least]
    ties.sort(key=lambda tie: (is_aside(tie[0]), -tie[1].time, len(tie[0])))
    if not ties:
        raise InputError(f"{sighting.source.catalog.name} has no version of it that can be read")
    # Versions that differ only in punctuation tie, and one of them may be the copy but for its formatting.
    edited = []
    for path, change in ties[:_TIES_READ]:
        found = _compared(stray, Version(tip.at(change.commit), path, sighting.source.catalog.name), change.time)
        if found.match != "edited":
            return found
        edited.append(found)
    return edited[0]


def _compared(stray: Stray, version: Version, time: int) -> Found:
    ours = {file.path: file for file in stray.files if not steers_git(file.path) and not is_litter(file.path)}
    theirs = {file.path: file for file in version.bundle.files if not is_litter(file.path)}
    left_out = tuple(sorted(_never_copied(stray, theirs)))
    if ours.keys() != theirs.keys() - set(filter(_is_optional, left_out)):
        return Found(version, "edited", left_out, time)
    differing = [name for name in ours if file_digests([ours[name]]) != file_digests([theirs[name]])]
    is_formatted = all(same_but_for_formatting(name, ours[name].data, theirs[name].data) for name in differing)
    return Found(version, "edited" if not is_formatted else "formatted" if differing else "exact", left_out, time)


def _never_copied(stray: Stray, theirs: Collection[str]) -> set[str]:
    """Who took SKILL.md alone has deleted nothing, so a change to another file is no conflict."""
    absent = set(theirs).difference(file.path for file in stray.files)
    return absent if len(stray.files) == 1 else set(filter(_is_optional, absent))


def _is_optional(name: str) -> bool:
    """People and installers leave these behind, and the skill is the same without them."""
    is_for_people = name.lower() == "readme.md" or is_licence_file(name)
    return is_for_people or not is_copied(name) or was_once_not_copied(name)


def shares_its_instructions(stray: Stray, version: Version) -> bool:
    """A skill that borrows another's name and description, and says its own things, is no copy."""
    ours, theirs = phrases_of(stray.document.body), phrases_of(main_document(version.bundle.files).body)
    return len(ours & theirs) >= RELATED * min(len(ours), len(theirs))


def fetch_versions(source: Opened, seen: Collection[Sighting]) -> None:
    source.history.fetch({posixpath.dirname(path) for each in seen for path in each.paths})
