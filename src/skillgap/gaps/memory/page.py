"""A file of the operator's repository."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    file: str
    text: str
