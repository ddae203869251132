"""A skill's files, read once for the questions that are asked of them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.plaintext import decode
from skillgap.judge.needs.body import Body, read_body
from skillgap.model import SKILL_FILE, SkillFile

# Licences, pictures and fonts name the sites of their makers, which the skill never calls.
_INERT_FILE = re.compile(
    r"(?:\A|/)(?:licen[cs]e|copying|notice)(?:\.txt|\.md)?\Z|\.(?:png|jpe?g|gif|webp|ttf|otf|woff2?)\Z", re.IGNORECASE
)


class SkillText(NamedTuple):
    document: Document
    body: Body


def main_text(files: Sequence[SkillFile]) -> str:
    return next((decode(file.data) for file in files if file.path == SKILL_FILE), "")


def read_skill_text(files: Sequence[SkillFile]) -> SkillText | None:
    """None if the frontmatter cannot be read."""
    try:
        document = parse_document(main_text(files), SKILL_FILE)
    except InputError:
        return None
    return SkillText(document, read_body(document.body, document.body_line))


def texts_of(files: Sequence[SkillFile]) -> Iterator[tuple[str, str]]:
    """The path and the text of each file that is not a picture, a font or a licence."""
    return ((file.path, decode(file.data)) for file in files if not _INERT_FILE.search(file.path))


def aeon_field(document: Document, key: str) -> object:
    """Aeon's fields stand at the top, or under `metadata`. None if the field is in neither place."""
    metadata = document.get("metadata")
    return metadata[key] if isinstance(metadata, dict) and key in metadata else document.get(key)
