"""The values that the steps of a run hand to one another."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from typing import Any, Literal

GapSource = Literal["var", "cron-state", "issues", "priorities", "logs", "advisor", "github-issue", "wishes"]
LayoutName = Literal["aeon", "plain"]
Symptom = Literal["wish", "failing", "empty", "source", "secret", "postponed", "unmerged", "no-pull-request", "issue"]
NeedKind = Literal["env", "bin", "mcp", "pkg", "login", "paid", "desktop"]
ChangeKind = Literal["install", "update"]
UpdateState = Literal[
    "current",
    "pinned",
    "waiting",
    "queued",
    "proposed",
    "pending",
    "declined",
    "conflict",
    "blocked",
    "gone",
    "unknown",
]
AnswerKind = Literal["enable", "key", "upstream", "update", "install"]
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
GAP_LABEL = "skill-gap"
BRANCH_PREFIX = "search-skill/"
BRANCH_PREFIXES: dict[ChangeKind, str] = {"install": BRANCH_PREFIX, "update": "skill-update/"}
SKILL_FILE = "SKILL.md"
LOWEST_USEFUL_FIT = 3
GOOD_FIT = 4
BEST_FIT = 5
LOWEST_STRONG_SUM = 10
"""Always met: a candidate that passes the gates with a fit above 3 has a sum of 12 or more."""


def skill_on(branch: str) -> str:
    return branch.partition("/")[2]


@dataclass(frozen=True)
class Evidence:
    """A place in the operator's repository; `file` is relative to its root."""

    file: str
    line: int


@dataclass(frozen=True)
class Gap:
    query: str
    source: GapSource
    summary: str
    evidence: Evidence | None = None
    reason: str = ""
    """Why the signal counted."""
    skill: str | None = None
    """The operator's own skill that the gap is about, if any."""
    symptom: Symptom = "wish"
    secret: str | None = None
    """The secret that the notes already say is missing, if any."""
    quotes: tuple[str, ...] = ()
    """The lines that show it, newest first. `update` answers are matched against them."""
    days: int = 0
    """On how many of the last days the logs show it."""
    may_install: bool = True
    """False where the signal is too weak or too open to strangers to lead to more than a suggestion."""

    issues: tuple[int, ...] = ()
    """The GitHub issues that ask for it. An install's pull request closes them."""

    @property
    def is_requested(self) -> bool:
        """A maintainer asked for it in an issue. Unlike a typed query it stays, so it rests and is announced once."""
        return bool(self.issues) and self.may_install

    @property
    def is_asked(self) -> bool:
        """A person typed it."""
        return self.source == "var"

    @property
    def lowest_fit(self) -> int:
        """What an answer needs to be worth a message. Unasked, the need must be the skill's main purpose."""
        return LOWEST_USEFUL_FIT if self.is_asked or self.is_requested else BEST_FIT

    @property
    def takes_another_skill(self) -> bool:
        """No other skill helps with a token that is refused, or with a skill that was given nothing to work on."""
        return self.symptom != "no-pull-request" and (self.may_install or self.symptom != "empty")


@dataclass(frozen=True)
class PassedOver:
    """A signal in `memory/` that is no gap."""

    source: GapSource
    summary: str
    evidence: Evidence | None
    """None for what is not in a file."""
    reason: str


@dataclass(frozen=True)
class GapReport:
    gaps: tuple[Gap, ...] = ()
    passed_over: tuple[PassedOver, ...] = ()
    unreadable: tuple[str, ...] = ()
    """One message for each file that could not be read, naming it and the cause."""
    not_asked: tuple[str, ...] = ()
    """One message for each source that was left out, with the reason."""

    @property
    def is_whole(self) -> bool:
        return not self.unreadable and not self.not_asked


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
    def needs_in_words(self) -> str:
        needs = dict.fromkeys(need.id for need in (self.runtime.needs if self.runtime else ()) if not need.optional)
        return ", ".join(needs) or "nothing beyond the runner's basics"

    @property
    def weak(self) -> bool:
        return self.fit.score <= LOWEST_USEFUL_FIT


@dataclass(frozen=True)
class Answer:
    """One thing that the operator can do about a gap."""

    kind: AnswerKind
    query: str
    skill: str | None
    source: str | None
    """None for a skill of the operator's own."""
    reason: str
    """In our own words: it may be stored in `memory/`."""
    next_step: str
    """Safe to show as it is, so that its commands can be pasted."""
    secret: str | None = None
    fit: int = BEST_FIT
    description: str = ""
    candidate: Candidate | None = None
    """The skill as it was judged, if it comes from a catalog."""

    @property
    def headline(self) -> str:
        return headline(self.kind, self.skill, self.source, self.secret)

    @property
    def subject(self) -> str:
        """What makes two answers the same news."""
        return f"{self.kind} {self.secret or self.skill}" + (f" from {self.source}" if self.kind == "install" else "")


def headline(kind: AnswerKind, skill: str | None, source: str | None, secret: str | None) -> str:
    """An answer in a few words."""
    return {
        "enable": f"Switch on {skill}",
        "key": f"Set the secret {secret}" + (f" for {skill}" if skill else ""),
        "upstream": f"Add {skill} from {source}",
        "update": f"Update {skill} from {source}",
        "install": f"Install {skill} from {source}",
    }[kind]


@dataclass(frozen=True)
class Search:
    """What the repository, upstream and the catalogs have for one gap."""

    gap: Gap
    candidates: tuple[Candidate, ...] = ()
    catalogs: Mapping[str, int | str] = field(default_factory=dict)
    """By label: the number of matches, `ok` or `fail`."""
    partial: bool = False
    """A catalog could not be read, or not to the end."""
    awaits_directories: bool = False
    """Other gaps had tonight's turns at skills.sh and npx."""
    outage: str | None = None
    """Why finding nothing must not be read as "no results"."""
    answers: tuple[Answer, ...] = ()
    """Best first."""
    covered_by: str | None = None
    """An own skill that is switched on, works, and does this job."""
    held_back: str | None = None
    """Why nothing may be installed, whatever comes first."""
    vetoed: tuple[str, ...] = ()
    """The subjects of the answers that the advisor took out."""


@dataclass(frozen=True)
class AdvisorUse:
    url: str
    sent: tuple[dict[str, Any], ...] = ()
    """The body of each request."""
    input_tokens: int = 0
    output_tokens: int = 0
    """As the server counted them."""


@dataclass(frozen=True)
class Offer:
    """The version that an update proposes."""

    version: str
    """The digest of its files."""
    commit: str | None
    first_seen: date
    restless_since: date | None = None
    """Set if it is proposed without having stood still."""


@dataclass(frozen=True)
class Record:
    """What a change's commit says of it, so that a later run can finish or rebuild it."""

    kind: ChangeKind
    name: str
    source: str
    after_pr: int = 0
    """The newest pull request that this branch name had before. If it is still the newest, ours is missing."""
    gap: Gap | None = None
    top: tuple[Candidate, ...] = ()
    catalogs: dict[str, int | str] = field(default_factory=dict)
    offer: Offer | None = None
    """For an update."""
    broken_commands: tuple[str, ...] = ()
    """The `after_install` commands that were left out, since they fail on the base."""

    @property
    def branch(self) -> str:
        return BRANCH_PREFIXES[self.kind] + self.name

    @property
    def query(self) -> str:
        return self.gap.query if self.gap else ""


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


@dataclass(frozen=True)
class Review:
    """The verdict on an install branch, and the skill as that branch has it."""

    checks: tuple[Check, ...]
    files: tuple[SkillFile, ...] = ()
    findings: tuple[Finding, ...] = ()
    left_out: tuple[str, ...] = ()
    """A sentence for each file of its source that does not come with the skill."""
    broken_commands: tuple[str, ...] = ()
    """As in the branch's record."""

    @property
    def failed(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if not check.passed)


class Mode(StrEnum):
    OK_INSTALLED = "SEARCH_SKILL_OK_INSTALLED"
    OK_CANDIDATES = "SEARCH_SKILL_OK_CANDIDATES"
    NO_GAP = "SEARCH_SKILL_NO_GAP"
    EMPTY = "SEARCH_SKILL_EMPTY"
    ERROR = "SEARCH_SKILL_ERROR"


@dataclass(frozen=True)
class Decision:
    mode: Mode
    top: tuple[Candidate, ...] = ()
    held_back: str | None = None
    """Why a candidate that qualified was not installed."""


@dataclass
class RunReport:
    """All that one run saw and did. A failed run still reports how far it came."""

    today: date
    dry_run: bool = False
    mode: Mode = Mode.NO_GAP
    gap: Gap | None = None
    catalogs: dict[str, int | str] = field(default_factory=dict)
    """By label: the number of matches, `ok` or `fail`."""
    top: tuple[Candidate, ...] = ()
    dropped: tuple[Candidate, ...] = ()
    duplicates: tuple[str, ...] = ()
    held_back: str | None = None
    installed: Skill | None = None
    branch: str | None = None
    pr_url: str | None = None
    pr_text: str | None = None
    message: str | None = None
    notified: bool = False
    log: str | None = None
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    """For the log: our own words only."""
    warnings: list[str] = field(default_factory=list)
    """For the terminal and the job summary; these may quote catalogs."""
    gaps: tuple[Gap, ...] = ()
    answers: tuple[Answer, ...] = ()
    advisor: AdvisorUse | None = None
    dashboard: str = ""
    """For the job summary: its address, or its text where no issue holds it."""

    def fail(self, cause: str) -> None:
        self.mode = Mode.ERROR
        self.error = f"{self.error} Then: {cause}" if self.error else cause
