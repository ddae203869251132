"""The fields of a SKILL.md that Aeon's scripts read: `category`, and the secrets under `requires`.

Those scripts go by lines and not by YAML, so the fields are read and written by lines too.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, Literal

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.plaintext import decode
from skillgap.model.skills import SKILL_FILE

FieldPlace = Literal["top", "metadata"]
"""Newer forks read the fields under `metadata`, where they are valid Agent Skills. Older ones read only the top."""

SECRET_NAME = re.compile(r"[A-Z][A-Z0-9_]{2,}")

_FENCE = "---"
_NESTED_CATEGORY = re.compile(r"(\s+category:)[ \t]*[^\s|>].*")
_OPENS_METADATA = re.compile(r"metadata:\s*(?:#.*)?")


def declared_secrets(data: bytes, place: FieldPlace) -> tuple[str, ...]:
    """The secrets that a fork hands to a skill with this SKILL.md."""
    lines = data.decode(errors="replace").split("\n")
    # A fence is exactly three dashes. After a byte order mark, Aeon takes the body for the frontmatter.
    start = lines.index(_FENCE) + 1 if _FENCE in lines else len(lines)
    lines = list(takewhile(lambda line: line != _FENCE, lines[start:]))
    value = _first_requires(lines) if place == "metadata" else _inline_requires_at_the_top(lines)
    names = (name.removesuffix("?") for name in "".join(value.split()).split(","))
    return tuple(dict.fromkeys(filter(SECRET_NAME.fullmatch, names)))


def _first_requires(lines: list[str]) -> str:
    """At the top, or at any depth under `metadata`."""
    in_metadata = False
    for index, line in enumerate(lines):
        if line[:1] not in ("", " ", "\t"):
            in_metadata = line.startswith("metadata:")
        if not (line.lstrip() if in_metadata else line).startswith("requires:"):
            continue
        if "[" in line:
            return _inline_list(line)
        items = takewhile(lambda item: item.startswith("-"), map(str.lstrip, lines[index + 1 :]))
        return ",".join(item[1:].partition("#")[0] for item in items)
    return ""


def _inline_requires_at_the_top(lines: list[str]) -> str:
    return next((_inline_list(line) for line in lines if re.match(r"requires:\s*\[", line)), "")


def _inline_list(line: str) -> str:
    return re.sub(r"\A\s*requires:\s*\[", "", line).partition("]")[0]


def with_fields(data: bytes, place: FieldPlace, category: str | None, requires: Sequence[str] | None) -> bytes:
    """The file with that category, and with those secrets and no other. None leaves a field as it is.

    An edited file is UTF-8 with LF, the only form that Aeon's scripts read. Locks replay this, so its result for
    the same arguments must never change.
    """
    fields: dict[str, str | list[str]] = {"category": category} if category else {}
    if requires is not None and not _receives_exactly(data, place, requires):
        fields["requires"] = list(requires)
    if not fields:
        return data
    text = decode(data)
    before = parse_document(text, SKILL_FILE)
    lines = text.split("\n")
    if requires is not None:
        lines[before.header_line - 2] = lines[before.body_line - 2] = _FENCE
    nests = place == "metadata" and _can_nest(before, lines)
    edited = "\n".join((_under_metadata if nests else _at_the_top)(before, lines, fields))
    is_right = _changed_only(before, parse_document(edited, SKILL_FILE), fields, nests)
    if not is_right or (requires is not None and not _receives_exactly(edited.encode(), place, requires)):
        names = " and ".join(f"`{key}:`" for key in fields)
        raise InputError(f"{SKILL_FILE}: its frontmatter cannot take {names} without other changes")
    return edited.encode()


def _receives_exactly(data: bytes, place: FieldPlace, secrets: Sequence[str]) -> bool:
    """Also once git has turned CRLF into LF, and once an older fork has taken over the newer script."""
    forms = (data, data.replace(b"\r\n", b"\n"))
    readers: tuple[FieldPlace, ...] = (place, "metadata")
    return all(set(declared_secrets(form, reader)) == set(secrets) for form in forms for reader in readers)


def _can_nest(document: Document, lines: list[str]) -> bool:
    """A `metadata` that is written as JSON takes no more lines. Aeon reads the top as well."""
    metadata = document.lines_of("metadata")
    if not metadata:
        return True
    first_child = next(filter(_has_content, lines[metadata.start : metadata.stop - 1]), None)
    is_block = first_child is None or re.match(r""" +["']?\w[\w.-]*["']?:""", first_child)
    return bool(_OPENS_METADATA.fullmatch(lines[metadata.start - 1]) and is_block)


def _at_the_top(document: Document, lines: list[str], fields: dict[str, str | list[str]]) -> Iterator[str]:
    metadata, replaced = document.lines_of("metadata"), _lines_of(document, fields)
    for number, line in enumerate(lines, 1):
        if number == document.header_line:
            yield from (f"{key}: {_inline(value)}" for key, value in fields.items())
        # Some of Aeon's scripts prefer the one under `metadata`, so the two must agree.
        if "category" in fields and number in metadata and (nested := _NESTED_CATEGORY.fullmatch(line)):
            line = f"{nested[1]} {fields['category']}" + ("," if line.rstrip().endswith(",") else "")
        if number not in replaced:
            yield line


def _under_metadata(document: Document, lines: list[str], fields: dict[str, str | list[str]]) -> Iterator[str]:
    """Ours come first, since Aeon takes the first of a name at any depth."""
    metadata, replaced = document.lines_of("metadata"), _lines_of(document, fields)
    children = [(number, lines[number - 1]) for number in metadata[1:] if _has_content(lines[number - 1])]
    indent = " " * (len(children[0][1]) - len(children[0][1].lstrip())) if children else "  "
    key = None
    for number, line in children:
        if opening := re.match(rf"""{indent}["']?(\w[^\s:"']*)["']?\s*:""", line):
            key = opening[1]
        if key in fields:
            replaced.add(number)
    for number, line in enumerate(lines, 1):
        if not metadata and number == document.body_line - 1:
            yield from ("metadata:", *_block(fields, indent))
        if number not in replaced:
            yield line
        if metadata and number == metadata.start:
            yield from _block(fields, indent)


def _block(fields: dict[str, str | list[str]], indent: str) -> Iterator[str]:
    for key, value in fields.items():
        if value and isinstance(value, list):
            yield from (f"{indent}{key}:", *(f"{indent}  - {item}" for item in value))
        else:
            yield f"{indent}{key}: {_inline(value)}"


def _inline(value: str | list[str]) -> str:
    return value if isinstance(value, str) else f"[{', '.join(value)}]"


def _lines_of(document: Document, fields: dict[str, str | list[str]]) -> set[int]:
    return {number for key in fields for number in document.lines_of(key)}


def _has_content(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _changed_only(before: Document, after: Document, fields: dict[str, Any], nested: bool) -> bool:
    if after.strict != before.strict or any(after.text(key) != before.text(key) for key in ("name", "description")):
        return False
    holder = after.get("metadata") if nested else after.fields
    if not isinstance(holder, dict):
        # A `metadata` that was no YAML before is none now, and Aeon still reads its lines.
        return not before.strict
    return all(str(holder.get(key)) == str(value) for key, value in fields.items())
