"""Markdown with YAML frontmatter, read as leniently as the agents that load it."""

import re
from dataclasses import dataclass
from typing import Any

from skillgap.errors import InputError
from skillgap.formats.safe_yaml import YamlSyntaxError, load_yaml

MAX_KEYS = 1000

_OPENING = re.compile(r"\s*^---[ \t]*\n", re.MULTILINE)
# Generators put a notice above the frontmatter, as an HTML comment or as YAML's.
_OPENING_AFTER_COMMENTS = re.compile(r"(?:\s*+(?><!--[\s\S]*?-->|#[^\n]*))++\s*^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_TOP_LEVEL_KEY = re.compile(r"""^["']?(\w[\w.-]*)["']?[ \t]*:""", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    fields: dict[str, Any]
    body: str
    header: str | None = None
    """The frontmatter as written, without its fences; None if there is none."""
    header_line: int = 1
    body_line: int = 1
    strict: bool = True
    """False if the frontmatter had to be read key by key."""

    def get(self, key: str) -> Any:
        """A field, whatever the letter case of its key."""
        if key in self.fields:
            return self.fields[key]
        return next((value for name, value in self.fields.items() if name.lower() == key.lower()), None)

    def text(self, key: str) -> str:
        """A field as text; empty if it is absent."""
        return _as_text(self.get(key)).strip()

    def aeon_field(self, key: str) -> Any:
        """Aeon's fields stand at the top, or under `metadata`."""
        metadata = self.get("metadata")
        return metadata[key] if isinstance(metadata, dict) and key in metadata else self.get(key)

    def lines_of(self, key: str) -> range:
        """The lines of the file, counted from 1, that a top-level field takes. Empty if it is absent."""
        header = self.header or ""
        for name, start, end in _blocks(header):
            if name.lower() == key.lower():
                first = self.header_line + header.count("\n", 0, start)
                return range(first, first + header.count("\n", start, end))
        return range(0)


def parse_document(text: str, label: str) -> Document:
    """Split decoded text. No frontmatter is fine; unclosed or oversized frontmatter is an InputError."""
    opening = _OPENING.match(text) or _opening_after_comments(text)
    if not opening:
        return Document({}, text)
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise InputError(f"{label}: the frontmatter is not closed. Add a line `---` after it.")
    header = text[opening.end() : closing.start()]
    try:
        loaded = load_yaml(header, label) or {}
    except YamlSyntaxError:
        loaded = None
    strict = isinstance(loaded, dict)
    values = loaded if isinstance(loaded, dict) else _read_key_by_key(header, label)
    fields = {str(key): value for key, value in values.items()}
    header_line, body_line = (text.count("\n", 0, fence.end()) + 1 for fence in (opening, closing))
    return Document(fields, text[closing.end() :], header, header_line, body_line, strict)


def _opening_after_comments(text: str) -> re.Match[str] | None:
    """A heading and a rule look the same, so what follows has to be closed and to hold a description."""
    opening = _OPENING_AFTER_COMMENTS.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return None
    keys = _TOP_LEVEL_KEY.findall(text, opening.end(), closing.start())
    return opening if "description" in map(str.lower, keys) else None


def _blocks(header: str) -> list[tuple[str, int, int]]:
    keys = list(_TOP_LEVEL_KEY.finditer(header))
    ends = [key.start() for key in keys[1:]] + [len(header)]
    return [(key[1], key.start(), end) for key, end in zip(keys, ends, strict=False)]


def _read_key_by_key(header: str, label: str) -> dict[str, Any]:
    """One field with an unquoted colon or a stray quote is taken as plain text, and spoils no other."""
    blocks = _blocks(header)
    if len(blocks) > MAX_KEYS:
        raise InputError(f"{label}: the frontmatter is not valid YAML, and has more than {MAX_KEYS:,} keys")
    fields = {}
    for name, start, end in blocks:
        value = header[start:end].partition(":")[2]
        try:
            fields[name] = load_yaml(f"value: {value}", label)["value"]
        except YamlSyntaxError:
            plain = " ".join(re.sub(r"\A\s*[|>][-+]?[ \t]*\n", "", value).split())
            fields[name] = plain[1:-1] if len(plain) > 1 and plain[0] == plain[-1] in "\"'" else plain
    return fields


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}: {_as_text(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    return "" if value is None else str(value)
