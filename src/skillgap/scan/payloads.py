"""Finds encoded text in a text and decodes it, so that the rules can read it."""

import base64
import binascii
import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from skillgap.host.files import MEGABYTE
from skillgap.scan.scanned_text import ScannedText

_BLOB = re.compile(r"[\w+/-]{16,}+(?:[\n\v\f] ?[\w+/-]{4,}+(?=[=\n\v\f\"']|\Z))*+", re.ASCII)
_SHAPES = bytes(ord("x" if re.match(rb"[\w+/-]", bytes([code])) else " ") for code in range(256))
_PERCENT = re.compile(r"%[0-9a-fA-F]{2}(?:[\w./:+-]{0,80}+%[0-9a-fA-F]{2}){2,}+[\w./:+-]*")
_CHARACTER_CODES = re.compile(r",(?: ?\d{2,3},){7,}+ ?\d{2,3}")
_COMPRESSED = (b"\x1f\x8b", b"\x78\x9c", b"\x78\xda", b"\x78\x01")
_ANY_HEADER = zlib.MAX_WBITS | 32
_PRINTABLE = bytes(range(32, 127)) + b"\t\r\n"
_WORDS_OF_AN_ATTACK = ("curl", "wget", "instructions", "printenv")
_SHORTEST_TEXT = 8


def payloads(scanned: ScannedText) -> Iterator[tuple[int, str]]:
    """Each decoded text, with the offset of its encoded form."""
    for offset, data in _decodings(scanned):
        if data.startswith(_COMPRESSED):
            with suppress(zlib.error):
                data = zlib.decompressobj(_ANY_HEADER).decompress(data, MEGABYTE)
                scanned.budget.spend(len(data) // 100)
        # Dropping zero bytes turns PowerShell's UTF-16 into ASCII.
        data = data.replace(b"\0", b"")
        if len(data) >= _SHORTEST_TEXT and len(data.translate(None, _PRINTABLE)) * 5 < len(data):
            yield offset, data.decode(errors="replace")
    for word in _WORDS_OF_AN_ATTACK:
        if (rotated := codecs.encode(word, "rot13")) in scanned.words:
            yield scanned.lower.find(rotated), codecs.decode(scanned.text, "rot13")
        if word[::-1] in scanned.words:
            yield scanned.lower.find(word[::-1]), scanned.text[::-1]


def _decodings(scanned: ScannedText) -> Iterator[tuple[int, bytes]]:
    # Searching for a row of one letter is many times quicker than for a row of any.
    shapes, end = scanned.text.encode().translate(_SHAPES), 0
    while (start := shapes.find(b"x" * 16, end)) >= 0 and (blob := _BLOB.match(scanned.text, start)):
        lines, end = blob[0].split(), blob.end()
        if blob[0].islower() and not blob[0].isalnum():
            continue
        # A word on the line above or below may have been taken for part of the blob.
        for letters in dict.fromkeys(("".join(lines), "".join(lines[1:]), "".join(lines[:-1]))):
            yield blob.start(), _decode_blob(letters)
    for escaped in _PERCENT.finditer(scanned.text):
        lead = re.split(r"[^\w./:-]", scanned.before(escaped.start(), 40))[-1]
        yield escaped.start(), unquote_to_bytes(lead + escaped[0])
    for codes in _CHARACTER_CODES.finditer(scanned.text):
        numbers = re.findall(r"\d+", scanned.before(codes.start(), 3) + codes[0])
        yield codes.start(), bytes(int(number) % 256 for number in numbers)


def _decode_blob(letters: str) -> bytes:
    with suppress(ValueError):
        return bytes.fromhex(letters.removeprefix("0x"))
    with suppress(binascii.Error):
        if letters.isupper() and letters.isalnum():
            return base64.b32decode(letters + "=" * (-len(letters) % 8))
    return base64.urlsafe_b64decode(letters + "A==" if len(letters) % 4 == 1 else letters + "==")
