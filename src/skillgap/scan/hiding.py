"""Characters that a reviewer cannot see."""

import re
from collections.abc import Iterator
from itertools import islice

from skillgap.formats.plaintext import with_lines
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
