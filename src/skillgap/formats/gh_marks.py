"""What `gh skill` writes under `metadata` in a SKILL.md. It has no lock, and writes the whole frontmatter anew."""

import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from typing import Any

import msgspec
import yaml

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.plaintext import decode
from skillgap.formats.safe_yaml import load_yaml
from skillgap.model.skills import SKILL_FILE

_INDENT = 4


class Marks(msgspec.Struct, frozen=True, omit_defaults=True, rename=lambda name: f"github-{name.replace('_', '-')}"):
    repo: str
    """A URL."""
    ref: str = ""
    """A full ref, or a commit."""
    tree_sha: str = ""
    """Git's id of the skill's folder in the source."""
    path: str = ""
    """That folder."""
    pinned: str = ""


def read_marks(data: bytes) -> Marks | None:
    """None for a file that has none, or whose frontmatter cannot be read."""
    try:
        metadata = _metadata(parse_document(decode(data), SKILL_FILE))
        return msgspec.convert({str(key): str(value) for key, value in metadata.items() if value is not None}, Marks)
    except (InputError, msgspec.ValidationError):
        return None


def with_marks(data: bytes, marks: Marks) -> bytes:
    """The file as `gh skill` would install it."""
    document = parse_document(decode(data), SKILL_FILE)
    others = {key: value for key, value in _metadata(document).items() if key not in Marks.__struct_encode_fields__}
    fields = document.fields
    if document.strict and fields:
        # `gh` reads the frontmatter without its last line break, which a final block of text would otherwise keep.
        fields = load_yaml((document.header or "").removesuffix("\n"), SKILL_FILE)
    return _written(fields | {"metadata": others | msgspec.to_builtins(marks)}, document.body)


def in_one_spelling(data: bytes) -> bytes:
    """The file as `with_marks` spells it, so that another way to write the same YAML does not pass for an edit.

    A frontmatter with a comment is a person's work, and stays as it is.
    """
    document = parse_document(decode(data), SKILL_FILE)
    if not document.strict or not document.fields or _has_comment(document.header or ""):
        return data
    return _written(document.fields, document.body)


def _has_comment(header: str) -> bool:
    scalars = (token for token in yaml.scan(header) if isinstance(token, yaml.ScalarToken))
    return header.count("#") > sum(header.count("#", s.start_mark.index, s.end_mark.index) for s in scalars)


def _metadata(document: Document) -> dict[Any, Any]:
    metadata = document.fields.get("metadata")
    return metadata if isinstance(metadata, dict) else {}


def _written(fields: dict[str, Any], body: str) -> bytes:
    body = body.lstrip("\n")
    text = "\n".join(["---", *_lines(fields, 0), "---", body])
    return (text if text.endswith("\n") else f"{text}\n").encode(errors="replace")


def _lines(value: dict[Any, Any] | list[Any], indent: int) -> Iterator[str]:
    """Go's layout, which PyYAML cannot be set to: keys are sorted, and what they hold starts at the next tab stop."""
    margin, next_stop = " " * indent, indent + _INDENT - indent % _INDENT
    keys = sorted(value, key=str) if isinstance(value, dict) else []
    pairs = [(f"{_scalar(key)}:", value[key]) for key in keys] or [("-", item) for item in value]
    for label, item in pairs:
        inner = indent + 2 if label == "-" else next_stop
        if isinstance(item, dict | list) and item:
            first, *rest = _lines(item, inner)
            yield from [f"{margin}- {first.lstrip()}", *rest] if label == "-" else [margin + label, first, *rest]
        else:
            first, *rest = _scalar(item).split("\n")
            yield f"{margin}{label} {first}"
            yield from (line and " " * inner + line[2:] for line in rest)


def _scalar(value: Any) -> str:
    """One line, or the head of a block whose other lines are indented by two."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return moment.replace(tzinfo=moment.tzinfo or UTC).isoformat().replace("+00:00", "Z")
    style = None
    if isinstance(value, str) and "\n" in value:
        # A block that starts with a space needs its indent as a number, and ours is not yet known.
        style = '"' if value[0] in " \n" else "|"
    elif isinstance(value, str) and yaml.SafeLoader("").resolve(yaml.ScalarNode, value, (True, False))[-4:] != ":str":  # type: ignore[no-untyped-call]
        style = '"'
    text: str = yaml.safe_dump(value, default_style=style, width=sys.maxsize, allow_unicode=True)
    return text.removesuffix("...\n").removesuffix("\n") if text.endswith("\n...\n") else text.removesuffix("\n")
