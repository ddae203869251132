"""Finds a copied skill: which sources to ask, whether one has had it and since when, and which version it is."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from skillgap.changes.audit import edits_in
from skillgap.changes.edits import Files, main_file
from skillgap.changes.locked import Version
from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document
from skillgap.formats.licence import is_licence_file
from skillgap.formats.lock import file_digests
from skillgap.formats.markdown import keywords_of
from skillgap.formats.plaintext import decode
from skillgap.formats.vercel_lock import is_copied, was_once_not_copied
from skillgap.index.index import Index
from skillgap.layouts.places import Place
from skillgap.model.skills import Skill
from skillgap.sources.catalog import Catalog
from skillgap.sources.history import History, Phrases, Revision, is_called, likeness, phrases_of

Match = Literal["exact", "formatted", "edited"]

FAINT = 0.15
"""Below this likeness, two texts have nothing to do with each other."""
RELATED = 0.3
"""From this, one counts as an earlier form of the other."""
_MOST_SOURCES = 10
_MOST_LONG_SHOTS = 3
_TIES_READ = 3


@dataclass(frozen=True, eq=False)
class Stray:
    """A skill without a record."""

    places: tuple[Place, ...]
    """Those of one name and package that hold these very files."""
    files: Files
    document: Document

    @cached_property
    def phrases(self) -> Phrases:
        return phrases_of(decode(main_file(self.files)))

    @cached_property
    def names(self) -> set[str]:
        return {self.places[0].name.lower(), self.document.text("name").lower()} - {""}

    def goes_by(self, path: str) -> bool:
        """A skill at its repository's root may have any name."""
        return "/" not in path or any(is_called(path, name) for name in self.names)

    def never_copied(self, theirs: Collection[str]) -> set[str]:
        """Who took SKILL.md alone has deleted nothing, so a change to another file is no conflict."""
        absent = set(theirs).difference(file.path for file in self.files)
        return absent if len(self.files) == 1 else set(filter(is_optional, absent))


@dataclass(frozen=True)
class Sighting:
    """A source has had something like the stray."""

    catalog: Catalog
    history: History
    likeness: float
    revisions: list[Revision]
    """Those that are related to it."""

    @property
    def since(self) -> int:
        return min(each.time for each in self.revisions)


def leads_for(stray: Stray, index: Index) -> tuple[list[Skill], list[Skill]]:
    """Skills of the index that read like it, and long shots: a source may have rewritten it, or dropped it."""
    description = stray.document.text("description")
    namesakes = [*index.having("name", stray.names), *index.having("title", stray.names)]
    same = index.having("blob", _blob_ids(main_file(stray.files)))
    alike = index.like(stray.places[0].name, description, keywords_of(stray.document.body))

    def score(skill: Skill) -> float:
        page = index.page(skill)
        ours, theirs = (stray.phrases, decode(page[0])) if page else (phrases_of(description), skill.description)
        return 1 if skill in same else likeness(ours, phrases_of(theirs))

    scores = {skill: score(skill) for skill in (*same, *namesakes, *alike)}
    best_of_each = {skill.origin.name: skill for skill in sorted(scores, key=scores.__getitem__)}
    ranked = sorted(best_of_each.values(), key=scores.__getitem__, reverse=True)
    promising = [skill for skill in ranked if scores[skill] >= FAINT][:_MOST_SOURCES]
    others = [skill for skill in ranked if scores[skill] < FAINT and skill in namesakes]
    return promising, [*others[: _MOST_SOURCES if promising else _MOST_LONG_SHOTS], *alike[:_MOST_LONG_SHOTS]]


def sightings(catalog: Catalog, history: History, hints: Mapping[Stray, Collection[str]]) -> dict[Stray, Sighting]:
    """`hints` gives paths at which each stray may be. It is also looked for by its name, and by its very bytes."""
    suspects: dict[Stray, list[Revision]] = {}
    for stray, hinted in hints.items():
        ids, paths = _blob_ids(main_file(stray.files)), {*hinted, *filter(stray.goes_by, history.paths)}
        suspects[stray] = [each for each in history.revisions if each.path in paths or each.blob in ids]
    history.phrases(each.blob for revisions in suspects.values() for each in revisions)
    found = {}
    for stray, revisions in suspects.items():
        life = history.life({each.path for each in history.like(stray.phrases, revisions, FAINT)})
        if nearest := history.nearest(stray.phrases, life):
            related = history.like(stray.phrases, life, RELATED) or [nearest[0]]
            found[stray] = Sighting(catalog, history, nearest[1], related)
    return found


def version_of(stray: Stray, sighting: Sighting) -> tuple[Version, Match, int]:
    """The version from which the fewest words have changed, in all files; how the stray differs; and its time."""
    history, paths = sighting.history, sorted({each.path for each in sighting.revisions})
    ours = {file.path: (_blob_ids(file.data), phrases_of(decode(file.data))) for file in stray.files}
    states = [(path, change, files) for path in paths for change, files in history.folders(path)]
    if not (tip := history.tip) or not states:
        raise InputError(f"{sighting.catalog.name} has no version of it that can be read")
    texts = history.phrases(blob for _, _, files in states for name, blob in files.items() if name in ours)

    def distance(files: dict[str, str]) -> tuple[int, int]:
        changed = (
            1 + len(phrases ^ texts[files[name]] if name in files else phrases)
            for name, (ids, phrases) in ours.items()
            if files.get(name) not in ids
        )
        return sum(changed), len(files.keys() - ours.keys() - stray.never_copied(files))

    # Of equals, the newest in the usual place. Those that differ only in punctuation tie, so a few are read.
    ranks = sorted(
        (distance(files), path not in tip.entries, path.startswith("."), -change.time, number)
        for number, (path, change, files) in enumerate(states)
    )
    found = []
    for path, change, _ in (states[rank[-1]] for rank in ranks[:_TIES_READ] if rank[0] == ranks[0][0]):
        version = Version(tip.at(change.commit), path, sighting.catalog.name)
        found.append((version, _match(stray, version), change.time))
    return min(found, key=lambda each: each[1] == "edited")


def _match(stray: Stray, version: Version) -> Match:
    names = {file.path for file in stray.files}
    theirs = tuple(file for file in version.bundle.files if file.path in names or not is_optional(file.path))
    if edits_in(theirs, stray.files):
        return "edited"
    return "exact" if file_digests(theirs).items() <= file_digests(stray.files).items() else "formatted"


def is_optional(name: str) -> bool:
    """People and installers leave these behind, and the skill is the same without them."""
    return name.lower() == "readme.md" or is_licence_file(name) or not is_copied(name) or was_once_not_copied(name)


def _blob_ids(data: bytes) -> set[str]:
    """Git's id of a file, as it is and as it was before a checkout converted its line endings."""
    spellings = {data, data.replace(b"\r\n", b"\n")}
    return {hashlib.sha1(b"blob %d\0%s" % (len(each), each), usedforsecurity=False).hexdigest() for each in spellings}
