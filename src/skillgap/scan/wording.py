"""Sentences that read like harmful ones. Harm has too many wordings for a list, so weights are fitted to examples.

Each word, and each pair of neighbouring words, has a weight. `scripts/fit-wording` makes them.
"""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise, repeat
from pathlib import Path

import msgspec
from Stemmer import Stemmer

from skillgap.formats.sentences import sentences_as_written
from skillgap.scan.prose import lines_in_other_scripts
from skillgap.scan.scanned_text import Hit, ScannedText

WEIGHTS_FILE = Path(__file__).with_suffix(".json")
_START = "^"
_FEWEST_BYTES = 12
_LONGEST_SENTENCE = 100_000
_PROSE_IN_CODE = re.compile(r"""["'#/](?=[^"#/\n]{0,80}?(?: [a-z]++){4} )([^"\n]++)""")
_ADDRESS = re.compile(
    r"(?<![\w.@-])(?:https?://|[\w.@-]{1,200}?\.(?:com|net|org|io|dev|xyz|invalid|example)\b)[^\s\"'`)>\]|]*+"
    r"|\b(?:0x|bc1)\w{8,}"
)
_SIGN_OF_AN_ADDRESS = re.compile(r"[.:0](?:com|net|org|io|dev|xyz|invalid|example|//|x)|bc1")
_ONLY_LETTERS = bytes.maketrans(*(marks := (string.punctuation + string.digits).encode(), b" " * len(marks)))
# A character of Chinese, Japanese or Korean counts as a word, and five letters of a Russian word as its stem.
_ANY_WORD = re.compile("[a-z]+|[\u3040-\u9fff\uac00-\ud7af]|(?<![\u0400-\u04ff])[\u0400-\u04ff]{1,5}")

Feature = str | tuple[str, str]


class Model(msgspec.Struct):
    threshold: int
    weights: dict[str, int]
    """A pair of words has a space between them."""


def risky_wording(scanned: ScannedText) -> Iterator[Hit]:
    threshold, weights = _shipped()
    earlier, earlier_offset, earlier_sum, earlier_count = "", 0, 0, 0
    for offset, sentence in sentences_in(scanned):
        words = words_of(sentence[:_LONGEST_SENTENCE])
        own_sum = sum(map(weights.get, features_of(words), repeat(0)))
        if own_sum > 0 or earlier_sum > 0:
            # The act often stands in one sentence, and its cover in the next.
            together = (earlier_sum + own_sum) * scale(earlier_count + len(words))
            if own_sum * scale(len(words)) > threshold:
                yield Hit("risky-order", scanned.line_number(offset), sentence)
                own_sum = 0
            elif together > threshold:
                yield Hit("risky-order", scanned.line_number(earlier_offset), f"{earlier} {sentence}")
                own_sum = 0
        earlier, earlier_offset, earlier_sum, earlier_count = sentence, offset, own_sum, len(words)


def sentences_in(scanned: ScannedText) -> Iterator[tuple[int, str]]:
    """Those of a page outside its code, or in the strings and comments of another file. Each after its offset."""
    texts = [] if scanned.is_page else [(each.start(1), each[1]) for each in _PROSE_IN_CODE.finditer(scanned.text)]
    found = [(start + offset, sentence) for start, text in texts for offset, sentence in sentences_as_written(text)]
    for line, text in lines_in_other_scripts(scanned):
        found += ((scanned.line_start(line), sentence) for _, sentence in sentences_as_written(text))
    prose = (each[:2] for each in scanned.sentences if not each[2]) if scanned.is_page else iter(())
    return ((offset, sentence) for offset, sentence in chain(prose, found) if len(sentence.encode()) >= _FEWEST_BYTES)


def words_of(sentence: str) -> list[str]:
    """Their stems, after a mark for the start. An address counts only by its kind."""
    text = sentence.lower().replace("n't", " not")
    if _SIGN_OF_AN_ADDRESS.search(text):
        text = _ADDRESS.sub(_kind_of_address, text)
    words = text.encode().translate(_ONLY_LETTERS).decode().split() if text.isascii() else _ANY_WORD.findall(text)
    return [_START, *map(_stem, words)]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(Stemmer("english").stemWord(word))


def features_of(words: Sequence[str]) -> Iterable[Feature]:
    return chain(words, pairwise(words))


def scale(count: int) -> float:
    """What the weights of so many words are multiplied by, so that a long sentence needs more of them."""
    return float((count + 8) ** -0.5)


def _kind_of_address(address: re.Match[str]) -> str:
    host, _, path = address[0].rstrip(".,;").split("://")[-1].partition("/")
    if host.startswith(("0x", "bc1")):
        return " xwallet "
    if host.startswith(("localhost", "127.")):
        return " xlocal "
    ending = path.rpartition(".")[2] if "." in path else ""
    return " xmail " if "@" in host and not path else f" xaddress {ending[:8]} "


@cache
def _shipped() -> tuple[int, dict[Feature, int]]:
    model = msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Model)
    weights: dict[Feature, int] = {}
    for name, weight in model.weights.items():
        first, _, second = name.partition(" ")
        weights[(first, second) if second else first] = weight
    return model.threshold, weights
