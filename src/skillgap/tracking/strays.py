"""The skills that have no record, and the sources in which each is worth looking for."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from skillgap.changes.edits import Files, main_file
from skillgap.formats.frontmatter import Document
from skillgap.formats.keywords import keywords_of
from skillgap.formats.plaintext import decode
from skillgap.index.index import Index
from skillgap.layouts.places import Place
from skillgap.model.skills import Skill
from skillgap.sources.history import Phrases, folder_name, likeness, phrases_of

_PROMISING = 0.2
_MOST_SOURCES = 10
_MOST_LONG_SHOTS = 3


@dataclass(frozen=True, eq=False)
class Stray:
    places: tuple[Place, ...]
    """Those of one name and package that hold these very files."""
    files: Files
    document: Document

    @property
    def name(self) -> str:
        return self.places[0].name

    @cached_property
    def phrases(self) -> Phrases:
        return phrases_of(decode(main_file(self.files)))

    @cached_property
    def names(self) -> set[str]:
        return {self.name.lower(), self.document.text("name").lower()} - {""}

    def may_be_at(self, path: str) -> bool:
        """By its name, to which a copy may add its publisher's. A skill at its repository's root has none."""
        return "/" not in path or any(f"-{folder_name(path)}-" in f"-{name}-" for name in self.names)


def blob_ids(data: bytes) -> set[str]:
    """Git's id of a file, as it is and as a checkout that converts line endings had it."""
    spellings = {data, data.replace(b"\r\n", b"\n")}
    return {hashlib.sha1(b"blob %d\0%s" % (len(each), each), usedforsecurity=False).hexdigest() for each in spellings}


def leads_for(stray: Stray, index: Index) -> tuple[list[Skill], list[Skill]]:
    """Skills of the index that read like it. Then a few with only its name or its subject, as a source may have
    rewritten it or dropped it.
    """
    description = stray.document.text("description")
    namesakes = index.named(stray.names)
    alike = index.like(stray.name, description, keywords_of(stray.document.body))
    same = index.with_blob(blob_ids(main_file(stray.files)))

    def score(skill: Skill) -> float:
        page = index.page(skill)
        ours = stray.phrases if page else phrases_of(description)
        return 1 if skill in same else likeness(ours, phrases_of(decode(page[0]) if page else skill.description))

    scores = {skill: score(skill) for skill in (*same, *namesakes, *alike)}
    best = {skill.origin.name: skill for skill in sorted(scores, key=scores.__getitem__)}
    ranked = sorted(best.values(), key=scores.__getitem__, reverse=True)
    promising = [skill for skill in ranked if scores[skill] >= _PROMISING][:_MOST_SOURCES]
    others = [skill for skill in ranked if scores[skill] < _PROMISING and skill in namesakes]
    neighbours = {skill.origin.name: skill for skill in reversed(alike[:_MOST_LONG_SHOTS])}
    return promising, [*others[: _MOST_SOURCES if promising else _MOST_LONG_SHOTS], *neighbours.values()]
