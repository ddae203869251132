"""What a branch does to skills. Every text may quote the branch, and is escaped wherever it is shown."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Remark:
    """An ability, a problem, or something that is only worth knowing."""

    kind: str
    name: str
    """The ability, the scanner's rule, or a code. It stays the same when the text is reworded."""
    text: str
    file: str
    line: int = 1
    fails: bool = False
    advice: str = ""


@dataclass(frozen=True)
class SkillChange:
    name: str
    path: str
    change: Literal["added", "changed", "removed"]
    abilities: tuple[Remark, ...] = ()
    remarks: tuple[Remark, ...] = ()
    moved_from: str | None = None
    """What the skill had there is not new."""

    @property
    def problems(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.fails]

    @property
    def notes(self) -> list[Remark]:
        return [remark for remark in self.remarks if not remark.fails]


@dataclass(frozen=True)
class BranchReport:
    skills: tuple[SkillChange, ...] = ()
    rules: dict[str, list[str]] = field(default_factory=dict)
    """By file: the lines that change in the trust list and the settings."""
    remarks: tuple[Remark, ...] = ()
    """Those that are about no one skill."""

    @property
    def problems(self) -> list[Remark]:
        return [*(r for r in self.remarks if r.fails), *(r for skill in self.skills for r in skill.problems)]
