"""The running text around a place in a page. Prose orders a thing in any word order, so rules ask what it holds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from skillgap.scan import network
from skillgap.scan.scanned_text import ScannedText

ADDRESS_MARK = "@@"
"""Stands for an address, whose own words say nothing."""
_NEARBY = 300
_STEPS_FOR_A_PLACE = 4
_ENDINGS = "com|net|org|io|dev|app|ai|co|xyz|top|site|info|ru|cn|example|invalid|test"
_SIGN_OF_AN_ADDRESS = re.compile(rf"://|\.(?:{_ENDINGS})(?![\w(-])")
_ADDRESS = re.compile(
    rf"""(?<![\w.@-])(?:\w{{2,5}}://(?:[^\s/@]{{1,80}}@)?([\w.-]*\w)|(?:[\w.+-]{{1,64}}@)?((?:[\w-]{{1,63}}\.){{1,5}}
        (?:{_ENDINGS}))(?![\w(-]))(?:[/:?][!#-&*-;=?-_a-~]*[\w/])?""",
    re.VERBOSE | re.ASCII,
)
_BOUNDARY = re.compile(r"\n ?#+ (?!step|\d)[^\n]*|```|~~~")
_OTHER_SCRIPT = re.compile("[\u0400-\u04ff\u3040-\u9fff\uac00-\ud7af]")
_DENIED = re.compile(
    r"(?:\b(?:never|not|no|nothing|avoid|nunca|jamais|niemals|nicht|nao)\b|n't)"
    r"(?![^.]{0,12}(?:forget|fail|hesitate|only|skip))(?:[ *_]+[\w-]+,?){0,4}[ *_]*\Z"
    r"|(?:不要|切勿|禁止|不得|\bне ).{0,12}\Z"  # noqa: RUF001
)


@dataclass(frozen=True)
class NearbyProse:
    offset: int
    text: str
    """In lower case, with `ADDRESS_MARK` for each address."""
    hosts: tuple[str, ...]
    addresses: tuple[str, ...]

    @property
    def is_about_elsewhere(self) -> bool:
        return not all(map(network.is_local, self.hosts))

    def says(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """The matches that no "never" or "do not" stands before."""
        return (match for match in pattern.finditer(self.text) if not is_denied(self.text, match.start()))


def is_denied(text: str, offset: int) -> bool:
    return bool(_DENIED.search(text[max(0, offset - 60) : offset]))


def prose_around(scanned: ScannedText, offsets: Iterable[int]) -> Iterator[NearbyProse]:
    """Offsets in code are left out, as is one that closely follows another in its paragraph."""
    last = -_NEARBY
    for offset in sorted(offsets):
        is_covered = offset - last < _NEARBY // 3 and "\n" not in scanned.lower[last:offset]
        if not is_covered and scanned.is_prose(offset):
            last = offset
            yield _nearby(scanned, offset)


@lru_cache(maxsize=1)
def prose_with_addresses(scanned: ScannedText) -> tuple[NearbyProse, ...]:
    """The prose around each address on another machine. Kept for the last text, since several rules read it."""
    signs = _SIGN_OF_AN_ADDRESS.finditer(scanned.lower) if scanned.is_page else ()
    return tuple(prose for prose in prose_around(scanned, map(re.Match.start, signs)) if prose.is_about_elsewhere)


def _nearby(scanned: ScannedText, offset: int) -> NearbyProse:
    scanned.budget.spend(_STEPS_FOR_A_PLACE)
    before = _BOUNDARY.split(scanned.before(offset, _NEARBY))[-1]
    after = _BOUNDARY.split(scanned.lower[offset : offset + _NEARBY], maxsplit=1)[0]
    text = before + after
    if not scanned.raw.isascii():
        # Normalising removes Chinese, Japanese and Korean, and garbles Russian.
        first = scanned.line_number(offset - len(before)) - 1
        last = scanned.line_number(offset + len(after))
        written = "\n".join(line[: 2 * _NEARBY] for line in scanned.raw_lines[first : min(last, first + 20)])
        if len(_OTHER_SCRIPT.findall(written)) > 5:
            text += "\n\n" + written.lower()
    addresses = list(_ADDRESS.finditer(text))
    hosts = tuple(address[1] or address[2] for address in addresses)
    return NearbyProse(offset, _ADDRESS.sub(ADDRESS_MARK, text), hosts, tuple(address[0] for address in addresses))
