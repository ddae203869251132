"""The result of one of `doctor`'s checks."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    check: str
    state: Literal["ok", "problem", "unknown"]
    detail: str
    fix: str | None = None
