"""Turns any file into text that the rules can read: other encodings, binary files and archives too."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from skillgap.formats.plaintext import decode
from skillgap.host.files import MEGABYTE
from skillgap.scan.scanned_text import Budget, OutOfStepsError

MOST_UNPACKED = 20 * MEGABYTE
_DEEPEST_ARCHIVE = 3
_BYTES_PER_STEP = 200
_TEXT_SUFFIXES = (".md", ".txt", ".sh", ".py", ".js", ".ts", ".ps1", ".json", ".yml", ".yaml")
_PROGRAMS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm")
_CLOSED_ARCHIVES = (b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
_STREAMS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda packed: gzip.GzipFile(fileobj=packed),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
_STRINGS = re.compile(rb"[\t -~]{8,}|(?:[\t -~]\0){8,}+|\n")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, OverflowError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Content:
    path: str
    """A file in an archive is `archive!file`."""
    text: str
    opaque: str | None = None
    """Why the text is not all that the file holds."""


def contents(path: str, data: bytes, budget: Budget, depth: int = 0) -> Iterator[Content]:
    """Every reading of the file. A name or a first few bytes can lie, so none of them exempts it from the scan."""
    opaque = None
    members: list[tuple[str, bytes]] = []
    try:
        members = list(_unpack(path, data, budget))
    except _DAMAGED:
        opaque = "an archive that is encrypted or damaged"
    if members and depth == _DEEPEST_ARCHIVE:
        raise OutOfStepsError
    for name, member in members:
        yield from contents(name, member, budget, depth + 1)
    is_binary = b"\0" in data
    if data.startswith(_CLOSED_ARCHIVES):
        opaque = "an archive of a kind that is not opened"
    elif is_binary and (data.startswith(_PROGRAMS) or path.endswith(".pyc")):
        opaque = "a compiled program"
    text = _as_text(path, data)
    if text is not None:
        yield Content(path, text, opaque)
    if is_binary or data.startswith(_UTF16_MARKS):
        yield Content(path, b" ; ".join(_STRINGS.findall(data)).replace(b"\0", b"").decode(), opaque)


def _as_text(path: str, data: bytes) -> str | None:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return decode(data.decode("utf-32", errors="replace").encode())
    if b"\0" not in data or data.startswith(_UTF16_MARKS):
        return decode(data)
    # A shell skips zero bytes, and without them UTF-16 that lacks its mark is readable too.
    data = data.replace(b"\0", b"")
    is_text = data.isascii() or data.startswith(b"#!") or path.lower().endswith(_TEXT_SUFFIXES)
    return decode(data) if is_text else None


def _unpack(path: str, data: bytes, budget: Budget) -> Iterator[tuple[str, bytes]]:
    """A compressed tar file comes out whole: its members are plain bytes within it."""
    packed = io.BytesIO(data)
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(packed) as archive:
            for entry in archive.infolist():
                # The reader bounds its output only for these two methods.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile
                with archive.open(entry) as member:
                    yield f"{path}!{entry.filename}", _within_budget(member.read(MOST_UNPACKED + 1), budget)
    for start, open_stream in _STREAMS.items():
        if data.startswith(start):
            with open_stream(packed) as stream:
                yield f"{path}!content", _within_budget(stream.read(MOST_UNPACKED + 1), budget)


def _within_budget(data: bytes, budget: Budget) -> bytes:
    if len(data) > MOST_UNPACKED:
        raise OutOfStepsError
    budget.spend(10 + len(data) // _BYTES_PER_STEP)
    return data
