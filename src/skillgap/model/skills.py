"""A skill, its source, and what is judged of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

NeedKind = Literal["env", "bin", "mcp", "pkg", "login", "paid", "desktop"]
Drop = Literal[
    "fit",
    "weak",
    "inventory",
    "duplicate",
    "recency",
    "runtime",
    "obstacle",
    "unreadable",
    "incomplete",
    "scan",
    "pending",
    "declined",
    "veto",
    "rank",
]
Severity = Literal["HIGH", "MEDIUM", "LOW"]
Verdict = Literal["PASS", "WARN", "FAIL"]
REPOSITORY_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*/(?!\.+\Z)[A-Za-z0-9._-]+")
SKILL_FILE = "SKILL.md"
SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".ps1")
LOWEST_USEFUL_FIT = 3
GOOD_FIT = 4
BEST_FIT = 5


@dataclass(frozen=True)
class Origin:
    """A catalog at one commit, and what its host says of it."""

    name: str
    """`owner/repo` as GitHub reports it now, or else the URL or folder."""
    commit: str | None = None
    """None for a folder that is no git repository."""
    updated: date | None = None
    archived: bool = False
    licence: str | None = None
    unreachable: str | None = None
    """Why the host could not be asked."""


@dataclass(frozen=True)
class Skill:
    name: str
    """The folder that it would be installed as."""
    title: str
    """The name in its frontmatter."""
    description: str
    origin: Origin
    path: str
    """Its SKILL.md, within the source."""
    selector: str
    """What picks it in `add`: its name, or its folder where the source has several of that name."""
    keywords: str = field(default="", compare=False, repr=False)
    """The commonest words of its instructions. Like the description, they are the catalog's text."""


@dataclass(frozen=True)
class SkillFile:
    path: str
    """Relative to the skill's folder. The main file is always spelled SKILL.md."""
    data: bytes
    executable: bool = False


Files = tuple[SkillFile, ...]


def main_file(files: Files) -> bytes:
    return next(file.data for file in files if file.path == SKILL_FILE)


@dataclass(frozen=True)
class Fit:
    score: int
    """1 to 5."""
    relevance: float
    reason: str
    """One sentence. It is stored in `memory/`, so it never quotes the description."""


@dataclass(frozen=True)
class Need:
    kind: NeedKind
    name: str
    file: str
    line: int
    optional: bool = False
    available: bool = False
    """The runner has it, or is assumed to."""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.name}" if self.name else self.kind


@dataclass(frozen=True)
class Runtime:
    runs: bool
    compatibility: int
    """3 to 5 if it runs, else 1."""
    reason: str
    needs: tuple[Need, ...] = ()


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    file: str
    line: int
    excerpt: str
    advice: str

    def __str__(self) -> str:
        return f"{self.severity} {self.rule} at {self.file}:{self.line}: {self.excerpt}"


def blocking(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "HIGH"]


def rules_of(findings: Sequence[Finding]) -> str:
    return ", ".join(sorted({finding.rule for finding in findings}))


@dataclass(frozen=True)
class Candidate:
    """A skill as judged for one query. A score that an earlier gate made needless is 0."""

    skill: Skill
    fit: Fit
    trusted: bool
    recency: int
    recency_reason: str
    runtime: Runtime | None = None
    dropped: str | None = None
    drop: Drop | None = None
    """Why it was dropped, as a code to compare. `dropped` says it in words."""
    caution: str | None = None
    """Why only a person may install it."""

    def dropping(self, drop: Drop, reason: str) -> "Candidate":
        return replace(self, drop=drop, dropped=reason)

    @property
    def compatibility(self) -> int:
        return self.runtime.compatibility if self.runtime else 0

    @property
    def sum(self) -> int:
        return self.fit.score * 2 + self.compatibility + self.recency

    @property
    def scores_in_words(self) -> str:
        return f"gap fit {self.fit.score}, compatibility {self.compatibility}, recency {self.recency}, sum {self.sum}"

    @property
    def needs_in_words(self) -> str:
        needs = dict.fromkeys(need.id for need in (self.runtime.needs if self.runtime else ()) if not need.optional)
        return ", ".join(needs) or "nothing beyond the runner's basics"

    @property
    def weak(self) -> bool:
        return self.fit.score <= LOWEST_USEFUL_FIT
