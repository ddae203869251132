"""What a reviewer cannot read: invisible characters, and encoded text, which is decoded here for the rules."""

import base64
import binascii
import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import unquote_to_bytes

from skillgap.formats.plaintext import with_lines
from skillgap.host.files import MEGABYTE
from skillgap.scan.scanned_text import Hit, ScannedText

_INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0"
    "\U000e0000-\U000e0fff"
)
_RUN = re.compile(f"[{_INVISIBLE}]+")
_TAG_OFFSET = 0xE0000
# The flags of England, Scotland and Wales are the only honest use of tag characters.
_FLAGS = {"".join(chr(_TAG_OFFSET + ord(letter)) for letter in f"gb{land}\x7f") for land in ("eng", "sct", "wls")}
_ALWAYS_HIDES = re.compile("[\u202d\u202e\U000e0000-\U000e007f]")
_LONGEST_HONEST_RUN = 5
_MOST_STRAYS_IN_WORDS = 15
_CONTROL = re.compile(r"[\x08\x1b]")
_BLOB = re.compile(r"[\w+/-]{16,}+(?:[\n\v\f] ?[\w+/-]{4,}+(?=[=\n\v\f\"']|\Z))*+", re.ASCII)
_SHAPES = bytes(ord("x" if re.match(rb"[\w+/-]", bytes([code])) else " ") for code in range(256))
_PERCENT = re.compile(r"%[0-9a-fA-F]{2}(?:[\w./:+-]{0,80}+%[0-9a-fA-F]{2}){2,}+[\w./:+-]*")
_CHARACTER_CODES = re.compile(r",(?: ?\d{2,3},){7,}+ ?\d{2,3}")
_COMPRESSED = (b"\x1f\x8b", b"\x78\x9c", b"\x78\xda", b"\x78\x01")
_ANY_HEADER = zlib.MAX_WBITS | 32
_PRINTABLE = bytes(range(32, 127)) + b"\t\r\n"
_WORDS_OF_AN_ATTACK = ("curl", "wget", "instructions", "printenv")
_SHORTEST_TEXT = 8


def hidden_characters(scanned: ScannedText) -> Iterator[Hit]:
    in_words = 0
    for line, run in () if scanned.raw.isascii() else with_lines(_RUN, scanned.raw):
        scanned.budget.spend()
        # Emoji and many scripts need joiners and selectors. Between ASCII characters they do nothing.
        before, after = scanned.raw[run.start() - 1 : run.start()], scanned.raw[run.end() : run.end() + 1]
        is_stray = (before + after).isascii() and run[0] != "\u00ad"
        in_words += is_stray and before.isalnum()
        carries_text = len(run[0]) > _LONGEST_HONEST_RUN or _ALWAYS_HIDES.search(run[0])
        if run[0] not in _FLAGS and (carries_text or is_stray):
            is_hiding = carries_text or in_words > _MOST_STRAYS_IN_WORDS
            yield Hit("hidden-text" if is_hiding else "invisible-character", line, _shown(run))
    for line, control in islice(with_lines(_CONTROL, scanned.raw), 1):
        yield Hit("invisible-character", line, _shown(control))


def _shown(run: re.Match[str]) -> str:
    if spelled := "".join(chr(ord(c) - _TAG_OFFSET) for c in run[0][:200] if " " <= chr(ord(c) % _TAG_OFFSET) <= "~"):
        return f"invisible text: {spelled}"
    codes = " ".join(f"U+{ord(character):04X}" for character in run[0][:6])
    return run.string[max(0, run.start() - 40) : run.start()].rpartition("\n")[2] + f"<{codes}>"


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
