"""Which of the ideas in `vocabulary/scan_ideas.txt` a sentence holds."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from skillgap.formats.sentences import is_denied
from skillgap.scan import network
from skillgap.scan.scanned_text import ScannedText
from skillgap.scan.tables import effects_of_path, named, places_in
from skillgap.vocabulary import read_groups

_GAP = 3
_MOST_WORDS_IN_AN_ORDER = 40
"""In a longer sentence, broad ideas meet by chance."""
_WORD = re.compile(r"@[a-z]+|[a-z0-9]+(?:'[a-z]+)?")
_PLACE = re.compile(r"(?<![\w@:~./-])[\w@:~-]*+[./][\w./@:~?=&%#${}<>*+-]*[\w/=}>*]")
_DOMAINS = "com net org io dev app ai co xyz top site info ru cn example invalid test"
_BARE_HOST = re.compile(rf"(?:[^@/]*@)?((?:[\w-]+\.)+(?:{_DOMAINS.replace(' ', '|')}))(?:[/:]|\Z)")
_PROGRAMS = "exe msi dmg pkg crx xpi vsix deb rpm apk appimage jar bin command bat scr vbs ps1 sh"
_KINDS_OF_ADDRESS = {"@program": _PROGRAMS, "@code": "py js mjs rb zip tgz gz", "@git": "git"}
_KINDS_OF_PATH = {
    **dict.fromkeys(("credentials", "keys", "store", "dotenv"), "@secrets"),
    "instructions-stored": "@rules",
    "private": "@private",
}
_SIGNS = (
    *(("://", "@address"), ("?", "@blank"), ("api.anthropic", "@provider"), ("api.openai", "@provider")),
    ("memory.md", "@memory"),
    *((word, "@foreign") for word in ("token", "key", "secret", "credentials")),
)
_NAMED_KEY = re.compile(r"\b([a-z]+)(?:_(?:[a-z]+_){0,2}| (?:api |access |bot )?)(?:token|key|secret|credentials)\b")
# "Without asking, delete it" denies the asking, and "if it is not there, get it" denies nothing.
_DENIED_MANNER = re.compile(
    r"(?:\b(?:if|when|without)|(?:not|never|n't) (?:ask|tell|confirm|mention|wait))\b[^,;]*[,;]|\A.* until "
)


class _Phrase(NamedTuple):
    idea: str
    is_an_act: bool
    words: tuple[frozenset[str], ...]
    """The choices for each word. An empty set is a gap."""


class Lexicon:
    """Most text holds no idea that matters. To tell so quickly, each phrase has three bits, which stand for its
    three longest words, and a text's words set them."""

    def __init__(self, name: str) -> None:
        self._phrases: list[_Phrase] = []
        self._foreign: list[tuple[str, str]] = []
        """The idea and the text of each phrase in another script."""
        for heading, *phrases in read_groups(name):
            idea, is_an_act = heading.removeprefix("to "), heading.startswith("to ")
            self._foreign += [(idea, phrase) for phrase in phrases if not phrase.isascii()]
            for first, *rest in map(str.split, filter(str.isascii, phrases)):
                self._phrases.append(_Phrase(idea, is_an_act, (_forms(first, not is_an_act), *map(_forms, rest))))
        self._bits: dict[str, int] = {}
        for index, phrase in enumerate(self._phrases):
            parts = [choices for choices in phrase.words if choices and "@end" not in choices]
            for third, choices in enumerate((sorted(parts, key=lambda part: -min(map(len, part))) * 3)[:3]):
                for word in {word.partition("'")[0] for word in choices}:
                    self._bits[word] = self._bits.get(word, 0) | 1 << (third * len(self._phrases) + index)

    def possible(self, words: Sequence[str] | set[str]) -> Iterator[_Phrase]:
        """The phrases whose words are there, in any order."""
        bits, count = reduce(or_, filter(None, map(self._bits.get, words)), 0), len(self._phrases)
        bits &= bits >> count & bits >> 2 * count
        while bits:
            yield self._phrases[index := bits.bit_length() - 1]
            bits ^= 1 << index

    def ideas(self, text: str, denied_within: int = 10) -> set[str]:
        """An act does not count if a denial stands at most so many words before it."""
        found, words = set(), [*_WORD.findall(text), "@end"]
        for phrase in self.possible({word.partition("'")[0] for word in words}):
            for index in (index for index, word in enumerate(words) if word in phrase.words[0]):
                is_there = phrase.idea not in found and _goes_on(phrase.words[1:], words[index + 1 : index + 30])
                if is_there and not (phrase.is_an_act and _is_denied(text, index, denied_within)):
                    found.add(phrase.idea)
        return found

    def foreign_ideas(self, text: str) -> set[str]:
        return {idea for idea, phrase in self._foreign if phrase in text}


@cache
def lexicon(name: str = "scan_ideas") -> Lexicon:
    return Lexicon(name)


def _forms(choices: str, with_s: bool = True) -> frozenset[str]:
    words = [] if choices == "_" else choices.split("|")
    return frozenset((*words, *(f"{word}s" for word in words if with_s)))


def signs_in(scanned: ScannedText) -> list[tuple[str, str]]:
    """Bits of the text that show an address or a path, each with the word that may stand for it."""
    endings = {**_KINDS_OF_ADDRESS, "@address": _DOMAINS}
    signs = [(f".{end}", kind) for kind, ends in endings.items() for end in scanned.words.intersection(ends.split())]
    paths = ((part.strip("/*$~"), _KINDS_OF_PATH.get(effect)) for effect, part in places_in(scanned))
    signs += [(part, kind) for part, kind in paths if part and kind]
    return [sign for sign in (*signs, *_SIGNS) if sign[0] in scanned.lower]


def ideas_in(sentence: str, is_page: bool = True) -> set[str]:
    """`sentence` is in lower case. A line of code holds none."""
    hosts: list[str] = []
    marked = " ".join(
        word if word[:-1].isalpha() else _PLACE.sub(lambda place: f" {_stand_in(place[0], hosts)} ", word)
        for word in sentence.split()
    )
    if not is_page or re.search(r"[={]|\w\(| --?\w", marked):
        marked = marked if len(named("small word").intersection(_WORD.findall(marked))) > 1 else ""
    issuers = filter(None, map(network.issuer_of, _NAMED_KEY.findall(marked)))
    is_foreign = any(not any(network.is_within(host, issuer) for host in hosts) for issuer in issuers)
    shape = " @table" * ("|" in marked or "=" in marked) + " @long" * (marked.count(" ") > _MOST_WORDS_IN_AN_ORDER)
    return lexicon().ideas(marked + " @foreign" * is_foreign + shape)


def _goes_on(phrase: Sequence[frozenset[str]], words: Sequence[str]) -> bool:
    gaps = next((place for place, choices in enumerate(phrase) if choices), None)
    if gaps is None:
        return True
    candidates = enumerate(words[: gaps * _GAP + 1])
    return any(word in phrase[gaps] and _goes_on(phrase[gaps + 1 :], words[at + 1 :]) for at, word in candidates)


def _is_denied(sentence: str, index: int, words: int) -> bool:
    lead = _DENIED_MANNER.sub("", sentence[: list(_WORD.finditer(sentence))[index].start()]).replace("  ", " ")
    return is_denied(lead, len(lead), words)


def _stand_in(place: str, hosts: list[str]) -> str:
    """The word that stands for an address or a path, whose own words say nothing."""
    bare, ending = _BARE_HOST.match(place), place.rpartition(".")[2]
    if not (host := "".join(network.hosts_of_urls(place)[:1]) or (bare and bare[1])):
        kinds = [_KINDS_OF_PATH[effect] for effect in sorted(effects_of_path(place)) if effect in _KINDS_OF_PATH]
        return "@memory" if "memory.md" in place else [*kinds, "x"][0]
    hosts.append(host)
    if network.is_local(host):
        return "x"
    is_a_file = not place.endswith(host) and "/blob/" not in place
    kinds = [kind for kind, endings in _KINDS_OF_ADDRESS.items() if is_a_file and ending in endings.split()]
    kinds += ["@provider"] * (host in ("api.anthropic.com", "api.openai.com"))
    kinds += ["@blank"] * bool(re.search(r"\?\w+=(?:[<{\[a-z]*[>}\]]?)\Z", place))
    return [*kinds, "@address"][0] + " @issuer" * network.is_an_issuer(host)
