"""Aeon's README states how many skills there are, and its checks hold that number to the generated catalog."""

import re

from skillgap.formats.plaintext import parse_json
from skillgap.layouts.layout import FileReader

README = ".github/README.md"
_PACKS = "catalog/packs.json"
_COUNT = re.compile(rb"(all\s+)\d+(?=\s+skills by pack)", re.IGNORECASE)
_LISTS_THE_PACKS = re.compile(rb"^\|\s*Pack\s*\||packs ship in the box", re.IGNORECASE | re.MULTILINE)


def recounted_readme(read: FileReader) -> dict[str, bytes]:
    """The README with the catalog's count, if it states another."""
    readme = read(README) or b""
    packs = parse_json(read(_PACKS), _PACKS, {}) if _COUNT.search(readme) else None
    total = packs.get("total_skills") if isinstance(packs, dict) else None
    counted = _COUNT.sub(rb"\g<1>%d" % total, readme) if isinstance(total, int) else readme
    return {README: counted} if counted != readme else {}


def count_is_all_it_needs(read: FileReader) -> bool:
    """An older README lists every pack's skills as well, and that is a person's to write."""
    return not _LISTS_THE_PACKS.search(read(README) or b"")
