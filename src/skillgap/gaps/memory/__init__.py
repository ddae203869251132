"""The files of `memory/`, read into values."""

from typing import NamedTuple


class Page(NamedTuple):
    file: str
    text: str
