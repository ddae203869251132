"""Recognises the common licences, well enough to tell a reviewer when to read one."""

import re
from collections.abc import Iterable

from skillgap.formats.frontmatter import Document
from skillgap.formats.plaintext import decode
from skillgap.model.skills import SkillFile

PROPRIETARY = "proprietary"
UNRECOGNISED = "unrecognised"

_FILE_NAME = re.compile(r"(?:licen[cs]e|copying)(?:\.(?:md|txt|rst))?", re.IGNORECASE)
_PERMISSIVE = re.compile(r"MIT|Apache|BSD|0BSD|ISC|Unlicense|CC0|CC-BY-\d|Zlib")
# The strictest first.
_WORDINGS = {
    "non-commercial": r"\bCC[- ]BY[- ]N[CD]\b|Attribution-No(?:nCommercial|Deriv)|Commons Clause|PolyForm"
    r"|non-?commercial (?:use|purposes?) only|only for non-?commercial|\b(?:no|not for) commercial\b"
    r"|commercial use (?:is |are )?(?:not |prohibited|forbidden|requires)|not be used (?:for )?commercial",
    "source-available": r"Business Source|\bBUSL\b|Functional Source|\bFSL-1|Elastic(?: License|-2)|\bSSPL\b"
    r"|Server Side Public|Sustainable Use|source[- ]available",
    PROPRIETARY: r"(?<!non-)(?<!not )\bproprietary\b|\bconfidential\b|\bunlicensed\b|(?:personal|internal) use only"
    r"|\b(?:may|must|shall) not(?: be)?:? \W*(?:cop[yi]|(?:re)?distribut|modif|reproduc|sell|sold|extract)"
    r"|\bno (?:copying|redistribution)|\b(?:copying|distribution)\b[^.]{0,80} (?:prohibited|forbidden|not permitted)",
    "MPL-2.0": r"Mozilla Public|\bMPL\b",
    "GPL": r"General Public License|\b[AL]?GPL",
    "CC-BY-SA": r"\bCC[- ]BY[- ]SA\b|Attribution-ShareAlike",
    "Apache-2.0": r"\bApache\b",
    "MIT": r"\bMIT\b|Permission is hereby granted, free of charge",
    "BSD": r"BSD\b|Redistribution and use in source and binary forms",
    "ISC": r"\bISC\b",
    "CC0-1.0": r"\bCC0\b",
    "CC-BY-4.0": r"\bCC[- ]BY\b|Attribution 4\.0",
    "Unlicense": r"\bUnlicense\b|released into the public domain",
}
_GPL_TEXT = r"Everyone is permitted to copy and distribute verbatim copies"
_OTHERS_WORK = r"third[- ]party|\b(?:portions|parts|components|includes|contains|bundles|incorporates|except for)\b"
_GRANT = (
    r"Permission (?:is hereby granted|to use)|Redistribution and use|SPDX-License-Identifier"
    r"|(?<!not )\b(?:licensed|released|distributed|available) under"
    r"|\A\W*(?:The )?(?:MIT|Apache|BSD|ISC|CC|GNU|Mozilla)\b"
)


def is_licence_file(path: str) -> bool:
    return bool(_FILE_NAME.fullmatch(path))


def identify_licence(text: str) -> str:
    """The strictest licence in the text: a restriction outranks an open licence that stands beside it."""
    words = " ".join(text.split())
    # The GPL's own text speaks of proprietary programs, and of what may not be copied.
    words = _before(_GPL_TEXT, words) or words
    name = next((name for name, wording in _WORDINGS.items() if _has(wording, words)), UNRECOGNISED)
    # Open licences also say "all rights reserved", but they go on to grant some.
    own_terms = _before(_OTHERS_WORK, words) or words
    only_reserves = _has("all rights reserved", own_terms) and not _has(_GRANT, own_terms)
    return min(name, PROPRIETARY, key=_strictness) if only_reserves else name


def licence_of(texts: Iterable[str]) -> str | None:
    """The strictest licence among texts about one work, such as its licence file and its `license` field."""
    return min((identify_licence(text) for text in texts if text.strip()), key=_strictness, default=None)


def stated_licence(files: Iterable[SkillFile], document: Document) -> str | None:
    """The strictest that a skill states for itself."""
    return licence_of([*(decode(file.data) for file in files if is_licence_file(file.path)), document.text("license")])


def is_permissive(name: str) -> bool:
    return bool(_PERMISSIVE.match(name))


def _strictness(name: str) -> int:
    return [*_WORDINGS, UNRECOGNISED].index(name)


def _has(wording: str, words: str) -> bool:
    return bool(re.search(wording, words, re.IGNORECASE))


def _before(wording: str, words: str) -> str:
    return re.split(wording, words, maxsplit=1, flags=re.IGNORECASE)[0]
