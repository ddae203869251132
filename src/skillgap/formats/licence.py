"""Recognises the common licences, well enough to tell a reviewer when to read one."""

import re

PROPRIETARY = "proprietary"
UNRECOGNISED = "unrecognised"

_FILE_NAME = re.compile(r"(?:licen[cs]e|copying)(?:\.(?:md|txt|rst))?", re.IGNORECASE)
_PERMISSIVE = re.compile(r"MIT|Apache|BSD|0BSD|ISC|Unlicense|CC0|CC-BY-\d|Zlib")
# In order: a restriction outranks the permissive text that it may be attached to.
_WORDINGS = (
    ("non-commercial", r"\bCC[- ]BY[- ]N[CD]\b|Attribution-NonCommercial|Commons Clause|PolyForm"),
    ("source-available", r"Business Source|\bBUSL\b|Functional Source|Elastic License|\bSSPL\b"),
    ("MPL-2.0", r"Mozilla Public|\bMPL\b"),
    ("GPL", r"General Public License|\b[AL]?GPL"),
    ("CC-BY-SA", r"\bCC[- ]BY[- ]SA\b|Attribution-ShareAlike"),
    ("Apache-2.0", r"\bApache\b"),
    ("MIT", r"\bMIT\b|Permission is hereby granted, free of charge"),
    ("BSD", r"BSD\b|Redistribution and use in source and binary forms"),
    ("ISC", r"\bISC\b"),
    ("CC0-1.0", r"\bCC0\b"),
    ("CC-BY-4.0", r"\bCC[- ]BY\b|Attribution 4\.0"),
    ("Unlicense", r"\bUnlicense\b|released into the public domain"),
    (PROPRIETARY, r"proprietary|all rights reserved|\bunlicensed\b"),
)


def is_licence_file(path: str) -> bool:
    return bool(_FILE_NAME.fullmatch(path))


def identify_licence(text: str) -> str:
    words = " ".join(text.split())
    return next((name for name, wording in _WORDINGS if re.search(wording, words, re.IGNORECASE)), UNRECOGNISED)


def is_permissive(name: str) -> bool:
    return bool(_PERMISSIVE.match(name))
