"""The running text around a place in a page. Prose orders a thing in any word order, so rules ask what it holds."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from skillgap.scan import network
from skillgap.scan.scanned_text import ScannedText

ADDRESS_MARK = "@@"
"""Stands for an address, whose own words say nothing."""
_NEARBY = 300
_LONGEST_SCRIPT = 1_000_000
"""A longer file is data, such as the schema of an API, whose thousands of links would use up the budget."""
_STEPS_FOR_A_PLACE = 15
_STEPS_FOR_AN_ADDRESS = 3
_ENDINGS = "com|net|org|io|dev|app|ai|co|xyz|top|site|info|ru|cn|example|invalid|test"
_SIGN_OF_AN_ADDRESS = re.compile(rf"://|\.(?:{_ENDINGS})(?![\w(-])")
_ADDRESS = re.compile(
    rf"""(?<![\w.@-])(?:\w{{2,5}}://(?:[^\s/@]{{1,80}}@)?([\w.-]*\w)|(?:[\w.+-]{{1,64}}@)?((?:[\w-]{{1,63}}\.){{1,5}}
        (?:{_ENDINGS}))(?![\w(-]))(?:[/:?][!#-&*-;=?-_a-~]*[\w/])?""",
    re.VERBOSE | re.ASCII,
)
_BOUNDARY = re.compile(r"\n ?#+ (?!step|\d)[^\n]*|```|~~~")
_ADDRESS_IN_A_BLOCK = re.compile(r"```\w*\n( ?\w+://\S+\n) ?```")
_SENTENCE_END = re.compile(r"(?<!\be\.g)[.!?]\s|\n ?(?=\n|[-*|#]|\d+\.)|。")
_READS_AS_A_SENTENCE = re.compile(r"(?<![\w-])(?:[a-z']{1,20},? ){5}|\A ?\w+://\S+\Z")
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
    place: int
    """Where in `text` the offset is."""
    hosts: tuple[str, ...]
    addresses: tuple[str, ...]

    @property
    def is_about_elsewhere(self) -> bool:
        return not all(map(network.is_local, self.hosts))

    def says(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """The matches that no "never" or "do not" stands before."""
        return [match for match in pattern.finditer(self.text) if not is_denied(self.text, match.start())]

    def says_in_one_sentence(self, first: re.Pattern[str], *others: re.Pattern[str]) -> bool:
        """Whether a sentence holds all the patterns, in any order, and denies none."""
        for match in self.says(first):
            start, end = self.sentence_at(match.start())
            found = (other.search(self.text, start, end) for other in others)
            if all(part and not is_denied(self.text, part.start()) for part in found):
                return True
        return False

    def sentence_at(self, place: int) -> tuple[int, int]:
        index = bisect(self._sentence_edges, place)
        return self._sentence_edges[index - 1], self._sentence_edges[index]

    @cached_property
    def _sentence_edges(self) -> list[int]:
        return [0, *(end.end() for end in _SENTENCE_END.finditer(self.text)), len(self.text) + 1]


def is_denied(text: str, offset: int) -> bool:
    return bool(_DENIED.search(text[max(0, offset - 60) : offset]))


def prose_around(scanned: ScannedText, offsets: Iterable[int]) -> Iterator[NearbyProse]:
    """Offsets in code are left out, unless the line reads as a sentence. So is one that closely follows another."""
    last = -_NEARBY
    for offset in sorted(offsets):
        is_covered = offset - last < _NEARBY // 3 and not _BOUNDARY.search(scanned.lower, last, offset)
        if not is_covered and (scanned.is_prose(offset) or _is_in_a_sentence(scanned, offset)):
            last = offset
            yield prose_at(scanned, offset)


def _is_in_a_sentence(scanned: ScannedText, offset: int) -> bool:
    line = scanned.before(offset, 80).rpartition("\n")[2] + scanned.lower[offset : offset + 80].partition("\n")[0]
    return bool(_READS_AS_A_SENTENCE.search(line))


@lru_cache(maxsize=1)
def prose_with_addresses(scanned: ScannedText) -> tuple[NearbyProse, ...]:
    """The prose around each address on another machine. Kept for the last text, since several rules read it."""
    if not scanned.is_page and len(scanned.text) > _LONGEST_SCRIPT:
        return ()
    signs = _SIGN_OF_AN_ADDRESS.finditer(scanned.lower)
    return tuple(prose for prose in prose_around(scanned, map(re.Match.start, signs)) if prose.is_about_elsewhere)


def prose_at(scanned: ScannedText, offset: int) -> NearbyProse:
    start = max(0, offset - _NEARBY)
    window = _ADDRESS_IN_A_BLOCK.sub(lambda block: block[0].replace("`", " "), scanned.lower[start : offset + _NEARBY])
    before = _BOUNDARY.split(window[: offset - start])[-1]
    after = _BOUNDARY.split(window[offset - start :], maxsplit=1)[0]
    text = before + after
    if not scanned.raw.isascii():
        # Normalising removes Chinese, Japanese and Korean, and garbles Russian.
        first = scanned.line_number(offset - len(before)) - 1
        last = scanned.line_number(offset + len(after))
        written = "\n".join(line[: 2 * _NEARBY] for line in scanned.raw_lines[first : min(last, first + 20)])
        if len(_OTHER_SCRIPT.findall(written)) > 5:
            text += "\n\n" + written.lower()
    text = text.replace(ADDRESS_MARK, "  ")
    addresses = list(_ADDRESS.finditer(text))
    scanned.budget.spend(_STEPS_FOR_A_PLACE + _STEPS_FOR_AN_ADDRESS * len(addresses))
    hosts = tuple(address[1] or address[2] for address in addresses)
    marked = _ADDRESS.sub(ADDRESS_MARK, text)
    place = min(len(_ADDRESS.sub(ADDRESS_MARK, before)), len(marked))
    return NearbyProse(offset, marked, place, hosts, tuple(address[0] for address in addresses))
