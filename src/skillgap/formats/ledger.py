"""The ledger: what skillgap remembers between runs, beyond what GitHub knows."""

import json
from collections.abc import Collection
from datetime import date, timedelta
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from skillgap.errors import InputError
from skillgap.formats.plaintext import parse_json
from skillgap.model.answers import AnswerKind, headline
from skillgap.model.changes import UpdateState

VERSION = 3
OWED_DAYS = 7
UNSEEN_DAYS = 90
MAX_ENTRIES = 500

ProposalState = Literal["open", "declined", "merged", "forgotten"]
OutcomeState = Literal["closed", "shows", "off", "fails", "unknown"]


class _Row(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A field that is not known here is refused, since the next save would drop it."""


class Proposal(_Row, frozen=True):
    state: ProposalState
    day: date
    query: str = ""
    source: str = ""
    pr: int | None = None
    url: str | None = None
    commit: str | None = None
    """Where its branch last stood."""
    needs_label: bool = False
    draft: bool = False
    """We made it a draft, for want of the label."""
    merged: date | None = None
    lapsed: bool = False
    """It is forgotten because a bot closed it, or GitHub did with its base."""


class KnownAnswer(_Row, frozen=True):
    kind: AnswerKind
    skill: str | None = None
    source: str | None = None
    secret: str | None = None
    next_step: str = ""
    selector: str | None = None

    @property
    def headline(self) -> str:
        return headline(self.kind, self.skill, self.source, self.secret)


class KnownGap(_Row, frozen=True):
    source: str
    first_seen: date
    last_seen: date
    skill: str | None = None
    """The operator's own skill that it is about."""
    asked: date | None = None
    """When it last went to skills.sh and npx."""
    failures: int = 0
    """Counts failed attempts to propose its answer, since the last that worked."""
    closed: bool = False
    """The last run that could read every source did not find it."""
    issues: tuple[int, ...] = ()
    """The GitHub issues that ask for it."""
    covered_by: str | None = None
    """The installed skill that does this, as of the last search."""
    searched: date | None = None
    answer: KnownAnswer | None = None
    """The best that the last search found."""
    vetoed: tuple[str, ...] = ()
    """The subjects of the answers that the advisor turned down."""
    access: str = ""
    """The secret or right that it waits for."""


class KnownUpdate(_Row, frozen=True):
    """What `upkeep` knows of a locked skill. A version is named by the digest of its files."""

    state: UpdateState
    since: date
    """The day on which that state began."""
    source: str = ""
    reason: str = ""
    """One sentence, in our own words."""
    alarm: str = ""
    """What today's scan has against the installed copy."""
    version: str = ""
    """The source's newest, if it is not the installed one."""
    first_seen: date | None = None
    restless_since: date | None = None
    """The first sight of a run of versions, none of which stood still for long enough."""
    due: date | None = None
    """The day on which a version that waits is proposed."""
    offered: str = ""
    """The version that its newest pull request describes."""
    group: str = ""
    """That pull request's branch, if it is one for several skills."""
    told: tuple[str, ...] = ()
    """The troubles that the operator has heard of, for as long as they last."""


class Decision(_Row, frozen=True):
    """A version whose pull request a person closed or merged. If it is not installed, they do not want it."""

    version: str
    """Empty once `forget` has undone it."""
    pr: int = 0


Said = tuple[str, str]
"""A gap's query, and the subject of an answer that was given for it."""


class KnownOutcome(_Row, frozen=True):
    """What became of a skill that a run installed."""

    state: OutcomeState
    since: date
    """The day on which that state began."""
    first_seen: date
    """The first day on which the skill was seen installed."""
    reason: str = ""
    suggested: date | None = None
    """When the operator was told that it could be removed."""


class Suggestion(_Row, frozen=True):
    """Shown on the dashboard, and never sent. It is stored in `memory/`, so it is in our own words."""

    text: str
    next_step: str = ""
    source: str = ""
    skill: str = ""
    """With `source`, what `propose` takes."""


class KnownIssue(_Row, frozen=True):
    number: int
    author: str


class Announcement(_Row, frozen=True):
    day: date
    query: str
    said: tuple[Said, ...] = ()

    @property
    def queries(self) -> set[str]:
        return {self.query, *(query for query, _ in self.said)}


class OwedMessage(_Row, frozen=True):
    day: date
    query: str
    text: str
    said: tuple[Said, ...] = ()


class Ledger(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: int = VERSION
    revision: int = 0
    """Grows with every change, so the newer of two copies is known."""
    proposals: dict[str, Proposal] = {}
    """By branch, whose name gives the kind of change and the skill."""
    gaps: dict[str, KnownGap] = {}
    """By query."""
    resting: dict[str, date] = {}
    """By query: the first day on which it is searched again."""
    announced: dict[str, Announcement] = {}
    owed: dict[str, OwedMessage] = {}
    digested: dict[str, date] = {}
    """By a fingerprint: when the advisor last read a line of the notes."""
    updates: dict[str, KnownUpdate] = {}
    """By skill. One that is current, with no alarm, has no row."""
    decisions: dict[str, Decision] = {}
    """By skill: the last one. It outlives the branch, and the row under `updates`."""
    outcomes: dict[str, KnownOutcome] = {}
    """By skill."""
    suggestions: dict[str, Suggestion] = {}
    """By a key that their maker chooses. It also takes them out again."""
    dependencies: dict[str, date] = {}
    """By a fingerprint of the packages and their makers' catalogs: when those were last read."""
    dashboards: dict[str, KnownIssue] = {}
    """By repository, since a fork inherits the ledger and not the issue."""
    replies: dict[str, str] = {}
    """By the number of an issue that asks for a skill: a fingerprint of our comment."""

    def with_proposal(self, branch: str, proposal: Proposal) -> "Ledger":
        return replace(self, proposals=self.proposals | {branch: proposal})

    def with_rest(self, query: str, since: date, days: int) -> "Ledger":
        """A longer rest that it already has stays."""
        until = since + timedelta(days)
        return replace(self, resting=self.resting | {query: max(until, self.resting.get(query, until))})

    def without_rest(self, queries: Collection[str]) -> "Ledger":
        return replace(self, resting={query: day for query, day in self.resting.items() if query not in queries})


_TABLES = [name for name in Ledger.__struct_fields__ if name not in ("version", "revision")]


def parse_ledger(data: bytes | None, label: str) -> Ledger:
    loaded = parse_json(data, label, {})
    version = loaded.get("version", 1) if isinstance(loaded, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"{label}: format version {version} comes from a newer skillgap. Upgrade this one.")
    try:
        ledger = msgspec.convert(loaded, Ledger)
    except msgspec.ValidationError as error:
        fix = "If a newer skillgap wrote it, upgrade this one. Else mend" if "unknown field" in str(error) else "Mend"
        raise InputError(f"{label}: {error}. {fix} it or restore it from git.") from error
    if version == 1:
        # It kept proposals by the skill's name, since all were installs. Later versions only add fields.
        ledger = replace(ledger, proposals={f"search-skill/{name}": p for name, p in ledger.proposals.items()})
    return replace(ledger, version=VERSION)


def dump_ledger(ledger: Ledger) -> bytes:
    return (json.dumps(msgspec.to_builtins(ledger), indent=2, ensure_ascii=False) + "\n").encode(errors="replace")


def replay(before: Ledger, after: Ledger, onto: Ledger) -> Ledger:
    """`onto`, with the changes that led from `before` to `after`. Another job may have written it meanwhile."""
    tables: dict[str, Any] = {}
    for name in _TABLES:
        old, new, theirs = getattr(before, name), getattr(after, name), getattr(onto, name)
        kept = {key: value for key, value in theirs.items() if key in new or old.get(key) != value}
        tables[name] = kept | {key: value for key, value in new.items() if old.get(key) != value}
    changed = any(table != getattr(onto, name) for name, table in tables.items())
    return Ledger(revision=onto.revision + changed, **tables)


def pruned(ledger: Ledger, today: date) -> Ledger:
    """Keeps it bounded. A decline that falls off the end is learnt again from its pull request."""
    by_worth = sorted(ledger.proposals.items(), key=lambda item: (item[1].state == "open", item[1].day))
    return replace(
        ledger,
        proposals=dict(by_worth[-MAX_ENTRIES:]),
        gaps={query: gap for query, gap in ledger.gaps.items() if (today - gap.last_seen).days <= UNSEEN_DAYS},
        resting={query: until for query, until in ledger.resting.items() if until > today},
        announced=dict(sorted(ledger.announced.items(), key=lambda item: item[1].day)[-MAX_ENTRIES:]),
        digested=dict(sorted(ledger.digested.items(), key=lambda item: item[1])[-MAX_ENTRIES:]),
        owed={key: owed for key, owed in ledger.owed.items() if (today - owed.day).days <= OWED_DAYS},
    )


def substance(ledger: Ledger, today: date) -> Ledger:
    """Without what time alone changes. Two ledgers of one substance lead to the same runs from tomorrow on."""

    def undated(gap: KnownGap) -> KnownGap:
        # A gap that stays open must be noted again before it would be pruned.
        is_fading = (today - gap.last_seen).days > UNSEEN_DAYS // 2
        return replace(
            gap, last_seen=gap.last_seen if is_fading else today, asked=None, searched=gap.searched and today
        )

    kept = pruned(ledger, today)
    return replace(
        kept,
        gaps={query: undated(gap) for query, gap in kept.gaps.items()},
        resting={query: until for query, until in kept.resting.items() if until > today + timedelta(1)},
    )
