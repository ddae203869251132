"""The one edit that an imported skill may get: a `category:` line, which Aeon's checks demand."""

import re
from dataclasses import replace

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.plaintext import decode
from skillgap.model import SKILL_FILE, SkillFile

_NESTED_CATEGORY = re.compile(r"(\s+category:)[ \t]*[^\s|>].*")


def with_category(files: tuple[SkillFile, ...], category: str | None) -> tuple[SkillFile, ...]:
    if not category:
        return files
    return tuple(replace(f, data=_edit(f.data, category)) if f.path == SKILL_FILE else f for f in files)


def _edit(data: bytes, category: str) -> bytes:
    """The result is UTF-8 with LF, the only form that Aeon's scripts read."""
    text = decode(data)
    before = parse_document(text, SKILL_FILE)
    metadata, old_category = before.lines_of("metadata"), before.lines_of("category")
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if number == before.header_line:
            lines.append(f"category: {category}")
        # Some of Aeon's scripts prefer the one under `metadata`, so the two must agree.
        if number in metadata and (nested := _NESTED_CATEGORY.fullmatch(line)):
            line = f"{nested[1]} {category}" + ("," if line.rstrip().endswith(",") else "")
        if number not in old_category:
            lines.append(line)
    edited = "\n".join(lines)
    after = parse_document(edited, SKILL_FILE)
    unchanged = all(after.text(key) == before.text(key) for key in ("name", "description"))
    if not unchanged or after.text("category") != category or after.strict != before.strict:
        raise InputError(f"{SKILL_FILE}: its frontmatter cannot take a `category:` line without other changes")
    return edited.encode()
