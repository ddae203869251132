"""The dashboard's tick boxes. A box holds only a key: what it asks for is looked up in the ledger."""

import hashlib
import re

_BOX = re.compile(r"\[(?P<tick>[ xX])\] <!-- propose (?P<key>[0-9a-f]{16}) -->")


def box_key(source: str, skill: str) -> str:
    return hashlib.sha256(ascii((source.lower(), skill)).encode()).hexdigest()[:16]


def box(source: str, skill: str) -> str:
    """The start of a list item, after its dash."""
    return f"[ ] <!-- propose {box_key(source, skill)} -->"


def ticked(body: str) -> set[str]:
    return {match["key"] for match in _BOX.finditer(body) if match["tick"] != " "}


def with_ticks(body: str, keys: set[str]) -> str:
    """Exactly the boxes of these keys are ticked."""
    return _BOX.sub(lambda match: f"[{'x' if match['key'] in keys else ' '}]{match[0][3:]}", body)
