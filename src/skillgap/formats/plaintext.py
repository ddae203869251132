"""Text files as people really save them."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillgap.errors import InputError
from skillgap.host.files import MEGABYTE, read_bytes

TEXT_LIMIT = 20 * MEGABYTE
_CONFLICT_MARKER = re.compile(r"^<{7}(?: |$)", re.MULTILINE)


def decode(data: bytes) -> str:
    """UTF-8 or UTF-16 with or without a byte order mark, or else Windows-1252; every line ends in LF."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode()
        except UnicodeDecodeError:
            # One cut-off character in a UTF-8 file must not garble all the others.
            has_utf8 = not data.decode(errors="ignore").isascii()
            text = data.decode("utf-8" if has_utf8 else "cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: Path, label: str | None = None) -> str | None:
    """The decoded file, or None if it is absent. Errors name it as `label`."""
    data = read_bytes(path, TEXT_LIMIT, label)
    return None if data is None else decode(data)


def refuse_conflict_markers(text: str, label: str) -> None:
    if "<<<<<<<" in text and (marker := _CONFLICT_MARKER.search(text)):
        line = text.count("\n", 0, marker.start()) + 1
        raise InputError(f"{label}: line {line} has a merge-conflict marker. Resolve the conflict.")


def with_lines(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match, after the number of its line."""
    line, position = 1, 0
    for match in pattern.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        yield line, match


def line_ending(data: bytes) -> bytes:
    """The line ending that an addition to this file should use."""
    return b"\r\n" if data.partition(b"\n")[0].endswith(b"\r") else b"\n"


def with_lf(data: bytes) -> bytes:
    """As it was before a checkout converted its line endings. Git leaves a file with a zero byte alone."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def dump_json(value: Any, like: bytes | None) -> bytes:
    """With the line ending of the file that it replaces."""
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace").replace(b"\n", line_ending(like or b""))


def parse_json(data: bytes | None, label: str, empty: Any) -> Any:
    """The value in a JSON file, or `empty` for one that is absent or blank."""
    text = decode(data or b"")
    refuse_conflict_markers(text, label)
    try:
        return json.loads(text) if text.strip() else empty
    except (ValueError, RecursionError) as error:
        raise InputError(f"{label}: not valid JSON: {error}. Mend it or restore it from git.") from error


def appended(data: bytes | None, text: str) -> bytes:
    """The file with `text` at its end, on a line of its own and in the file's own encoding and line ending."""
    data = data or b""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    encoding = marks.get(data[:2], "utf-8")
    existing = data.decode(encoding, errors="replace").lstrip("\ufeff")
    addition = text if existing.endswith("\n") else f"\n{text}" if existing else text.lstrip("\n")
    return data + addition.replace("\n", line_ending(existing.encode()).decode()).encode(encoding)
