"""Cuts Markdown prose into the short, plain sentences."""

import re
import textwrap
from collections.abc import Iterator

# Callers compare the parts of a sentence with one another, so a bounded sentence keeps a long line linear.
_LONGEST_SENTENCE = 400
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.;!?](?: |$)")
_STRUCK_OUT = re.compile(r"~~[^~]{1,500}~~")
_LINK_TARGET = re.compile(r"\]\([^() ]{1,300}\)")
_PLAIN = str.maketrans(
    {"`": None, "*": None, "\u2019": "'", "\u2018": "'", "\u2011": "-", "\u2013": "—", "\u200b": None}
)


def sentences(text: str) -> Iterator[str]:
    plain = _LINK_TARGET.sub("]", _STRUCK_OUT.sub("", text)).translate(_PLAIN)
    for sentence in _SENTENCE_END.split(" ".join(plain.split())):
        if len(sentence) > _LONGEST_SENTENCE:
            yield from textwrap.wrap(sentence, _LONGEST_SENTENCE, break_on_hyphens=False)
        elif sentence:
            yield sentence
