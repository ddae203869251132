"""What the operator lacks."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from skillgap.model.skills import BEST_FIT, LOWEST_USEFUL_FIT

GapSource = Literal["var", "cron-state", "issues", "priorities", "logs", "advisor", "github-issue", "wishes"]
LayoutName = Literal["aeon", "plain"]
Symptom = Literal[
    "wish",
    "failing",
    "empty",
    "unconfigured",
    "source",
    "secret",
    "access",
    "postponed",
    "unmerged",
    "no-pull-request",
    "issue",
]
OutageCause = Literal["credit", "login", "runner", "model", "unknown"]
GAP_LABEL = "skill-gap"
_ACCESS: dict[Symptom, str] = {
    "secret": "a key for {query} that works in its runs",
    "access": "a token that has what the agent asks for ({query})",
    "no-pull-request": "a token that may write ({query})",
    "unmerged": "your review of the agent's pull requests",
    "unconfigured": "the settings that {skill} needs",
}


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

    @classmethod
    def typed(cls, query: str) -> "Gap":
        return cls(query, "var", f'The operator asked for "{query}"')

    @property
    def access(self) -> str:
        """What only the operator can give, in our own words. Empty where a newly written skill could meet the need."""
        if self.secret:
            return f"the secret {self.secret}"
        return _ACCESS.get(self.symptom, "").format(query=self.query, skill=self.skill or "the skill")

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
        """No other skill helps with a key or a right that is lacking, or with a skill that has nothing to work on."""
        return self.symptom == "unmerged" or not (self.access or (self.symptom == "empty" and not self.may_install))


@dataclass(frozen=True)
class PassedOver:
    """A signal in `memory/` that is no gap."""

    source: GapSource
    summary: str
    evidence: Evidence | None
    """None for what is not in a file."""
    reason: str
    issue: int | None = None
    """A GitHub issue that asks for a skill, and does not say which."""


_WHAT_TO_CHECK: dict[OutageCause, str] = {
    "credit": "The last error speaks of credit or a usage limit. Check the billing of the model's account.",
    "login": "The last error speaks of a refused login. Renew the model's key or token in the repository's secrets.",
    "runner": "The last error speaks of the runner. Check the newest failed run under Actions.",
    "model": (
        "The last error shows that no tokens were used, so the model was not reached. "
        "Check its key or token, the account's credit, and the gateway in aeon.yml."
    ),
    "unknown": "The last error does not say why. Check the newest failed run under Actions, and the model's key.",
}


@dataclass(frozen=True)
class Outage:
    """No run of the agent succeeds any more."""

    since: date
    """The day of the last success. If there never was one, that of the oldest failure on record."""
    failed_runs: int
    cause: OutageCause
    has_worked: bool = True

    @property
    def text(self) -> str:
        """The one wording. It quotes nothing, so it is safe in any place."""
        when = f"since {self.since}" if self.has_worked else "yet"
        failed = f"{self.failed_runs} have failed in a row"
        return f"The agent is down: no run has succeeded {when}, and {failed}. {_WHAT_TO_CHECK[self.cause]}"

    def as_json(self) -> dict[str, object]:
        return {"since": str(self.since), "failed_runs": self.failed_runs}


@dataclass(frozen=True)
class GapReport:
    gaps: tuple[Gap, ...] = ()
    passed_over: tuple[PassedOver, ...] = ()
    unreadable: tuple[str, ...] = ()
    """One message for each file that could not be read, naming it and the cause."""
    not_asked: tuple[str, ...] = ()
    """One message for each source that was left out, with the reason."""
    agent_down: Outage | None = None

    @property
    def is_whole(self) -> bool:
        return not self.unreadable and not self.not_asked
