"""Reads a labelled folder: skills under `catalog/`, and a query a line in `queries.jsonl`."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import msgspec

from skillgap.errors import InputError
from skillgap.formats.plaintext import read_text
from skillgap.formats.settings import Settings
from skillgap.host.embedding import Embedder
from skillgap.judge.fit.matcher import Matcher
from skillgap.judge.fit.ranker import Measured
from skillgap.model.skills import Skill
from skillgap.sources.catalog import Catalog
from skillgap.sources.source import read_source
from skillgap.vocabulary import load_vocabulary

RIGHT, PARTLY, WRONG = 1.0, 0.5, 0.0


class Label(msgspec.Struct, frozen=True):
    """A skill is named by its folder, with as many of the folders above it as tell it from the others."""

    query: str
    right: tuple[str, ...]
    partly: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()

    def worth(self, skill: Skill) -> float:
        folder = f"/{PurePosixPath(skill.path).parent}"
        if any(folder.endswith(f"/{name}") for name in self.right):
            return RIGHT
        return PARTLY if any(folder.endswith(f"/{name}") for name in self.partly) else WRONG


@dataclass(frozen=True)
class Example:
    label: Label
    shortlist: list[Measured]
    worths: dict[Skill, float]


def read_examples(folder: Path, embedder: Embedder | None) -> list[Example]:
    labels = _read_labels(folder / "queries.jsonl")
    skills = read_source(Catalog(folder.name, (folder / "catalog").resolve())).skills
    matcher = Matcher(skills, load_vocabulary(Settings()), embedder)
    # A label that only names wrong skills leaves open whether another one is right.
    return [_example(label, matcher.shortlist(label.query)) for label in labels if label.right or not label.wrong]


def _example(label: Label, shortlist: list[Measured]) -> Example:
    return Example(label, shortlist, {measured.skill: label.worth(measured.skill) for measured in shortlist})


def _read_labels(file: Path) -> list[Label]:
    labels = []
    for number, line in enumerate((read_text(file) or "").split("\n"), 1):
        try:
            labels += [msgspec.json.decode(line, type=Label)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise InputError(f"{file}:{number}: {error}") from error
    if not labels:
        raise InputError(f"{file}: it is absent or holds no query")
    return labels
