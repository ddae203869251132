"""Asks each source in turn, and joins what they say into one gap for each trouble."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from skillgap.formats.sentences import sentences
from skillgap.formats.settings import Settings
from skillgap.gaps.activity import is_in_use
from skillgap.gaps.judgement import Signal
from skillgap.gaps.outage import outage_in, silence_of
from skillgap.gaps.runs import ENDINGS
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.sources.asked import judge_labelled_issues, judge_wishes
from skillgap.gaps.sources.cron_state import judge_failing_skills
from skillgap.gaps.sources.issues import judge_issues
from skillgap.gaps.sources.logs import judge_logs
from skillgap.gaps.sources.priorities import judge_priorities
from skillgap.gaps.wording.github import lack_of_rights
from skillgap.gaps.wording.signs import ANOTHER_FORK, says, secret_reports
from skillgap.model.gaps import Evidence, Gap, GapReport, GapSource, PassedOver
from skillgap.vocabulary import Cue

GapReader = Callable[[Snapshot], Iterable[Signal]]
"""Gives every signal that its source shows today, the best gap first. A gap keeps its query while it lasts."""

READERS: dict[GapSource, GapReader] = {
    "cron-state": judge_failing_skills,
    "issues": judge_issues,
    "priorities": judge_priorities,
    "logs": judge_logs,
    "github-issue": judge_labelled_issues,
    "wishes": judge_wishes,
}
_MOST_QUOTES = 6
_SHOW_A_LACK = ("source", "secret", "no-pull-request", "failing", "empty", "unconfigured", "unmerged")
_A_BAD_KEY = Cue(
    r"(?:invalid|expired|revoked|missing|bad|no) (?:[\w.]+ ){0,2}(?:key|credentials)(?! (?:is )?(?:needed|required))",
    r"(?:key|token|credentials) (?:\w+ ){0,2}(?:invalid|expired|revoked|rejected|missing|unset|not set)",
    r"401|unauthori[sz]ed|(?:grant|requested|waiting for) access",
)
_OF_A_KEY = Cue(r"\w*keys?|credentials?|auth(?:entication|ori[sz]ation)?|(?:invalid|bad|expired|access|bearer) token")


def find_gaps(root: Path, today: date, settings: Settings) -> GapReport:
    """Every gap, the strong ones first and one for each trouble, and why each other signal is none."""
    return report_on(Snapshot(root, today, settings))


def report_on(snapshot: Snapshot) -> GapReport:
    signals = [signal for source in snapshot.layout.gap_sources for signal in READERS[source](snapshot)]
    passed_over = [signal for signal in signals if isinstance(signal, PassedOver)]
    found = [signal for signal in signals if isinstance(signal, Gap)]
    causes = {gap.skill: gap for gap in reversed(found) if gap.skill and gap.symptom in ("source", "secret")}
    gaps: dict[str, Gap] = {}
    for gap in sorted(found, key=lambda gap: not gap.may_install):
        # That a skill fails or comes up empty is the effect. A signal as strong that names the cause gives the query.
        cause = causes.get(gap.skill or "") if gap.symptom in ("failing", "empty") else None
        query = cause.query if cause and cause.may_install >= gap.may_install else gap.query
        if query not in gaps:
            gaps[query] = replace(gap, query=query)
            continue
        gaps[query] = _joined(gaps[query], gap)
        if gap.evidence or not set(gap.issues) <= set(gaps[query].issues):
            reason = f"an earlier signal already names `{query}`"
            passed_over.append(PassedOver(gap.source, gap.summary, gap.evidence, reason))
    checked = tuple(_with_its_key(gap, snapshot) for gap in _best_first(list(gaps.values()), snapshot))
    outage = outage_in(snapshot)
    if silence := silence_of(snapshot):
        snapshot.not_asked.append(silence)
    return GapReport(checked, tuple(passed_over), tuple(snapshot.unreadable), tuple(snapshot.not_asked), outage)


def as_the_rules_see_it(gap: Gap) -> Gap | None:
    """For a need that the advisor named. None if it is another fork's, and it takes no skill if it is for access."""
    text = " ".join(sentences(" ".join(gap.quotes)))
    if ANOTHER_FORK.search(text):
        return None
    if lack := lack_of_rights(text):
        return replace(gap, symptom=lack.symptom, secret=lack.secret)
    secret = next((secret for secret, is_lacking in secret_reports(text) if is_lacking), None)
    return replace(gap, symptom="secret", secret=secret) if secret or says(_A_BAD_KEY, text) else gap


def _best_first(gaps: list[Gap], snapshot: Snapshot) -> list[Gap]:
    """Strong gaps keep the order of the sources. Of the weak ones, those with the firmest evidence come first."""

    def firmness(gap: Gap) -> tuple[bool, ...]:
        is_a_lasting_lack = gap.symptom in _SHOW_A_LACK and (gap.days > 1 or gap.source != "logs")
        return is_a_lasting_lack, gap.source != "logs", snapshot.namer.is_listed(gap.query), gap.symptom not in ENDINGS

    weak = sorted((gap for gap in gaps if not gap.may_install), key=firmness, reverse=True)
    return [*(gap for gap in gaps if gap.may_install), *weak]


def _joined(first: Gap, second: Gap) -> Gap:
    """Logs are dated and the other sources are not, so their lines count as the newest."""
    quotes = (
        (*second.quotes, *first.quotes) if second.source == "logs" != first.source else first.quotes + second.quotes
    )
    return replace(
        first,
        skill=first.skill or second.skill,
        secret=first.secret or second.secret,
        quotes=tuple(dict.fromkeys(quotes))[:_MOST_QUOTES],
        days=max(first.days, second.days),
        # An outsider can edit an issue after it was read, so no pull request closes it.
        issues=first.issues + (second.issues if second.may_install == first.may_install else ()),
    )


def _with_its_key(gap: Gap, snapshot: Snapshot) -> Gap:
    """Notes often blame a key that is set, or show that a key is the trouble and do not call it unset."""
    if gap.secret and is_in_use(gap.secret, snapshot):
        summary = f"{gap.summary} ({gap.secret} seems to be set, as another run uses it.)"
        return replace(gap, secret=None, summary=summary)
    if gap.symptom not in ("source", "failing", "issue"):
        return gap
    said = " ".join([gap.summary, *(gap.quotes[-1:] if gap.source != "logs" else ())])
    blames_a_key = gap.secret or gap.query in snapshot.namer.name_secrets_in(said) or says(_A_BAD_KEY, said)
    return replace(gap, symptom="secret") if blames_a_key or _speaks_of_its_key(gap, snapshot) else gap


def _speaks_of_its_key(gap: Gap, snapshot: Snapshot) -> bool:
    """The troubled skill reads a key for that very service, and its last run speaks of a key, in whatever words."""
    if not gap.skill or gap.query not in map(snapshot.namer.name_secret, snapshot.keys_of(gap.skill)):
        return False
    last_run = [block for block in snapshot.log_blocks if block.skill == gap.skill][-1:]
    texts = (*gap.quotes[:1], *(entry.text for block in last_run for entry in block.entries))
    return any(says(_OF_A_KEY, text) for text in texts)


class GapState(NamedTuple):
    state: Literal["shows", "closed", "unknown"]
    reason: str
    """It may quote the agent's notes."""
    evidence: Evidence | None = None


class FollowUp:
    """Whether gaps that were met on an earlier day still show. It reads every source once, for any number of them."""

    def __init__(self, root: Path, today: date, settings: Settings) -> None:
        self._snapshot = Snapshot(root, today, settings)
        self._report = report_on(self._snapshot)

    def state_of(self, query: str, *, since: date, skill: str | None = None) -> GapState:
        """`since` is the day on which the gap should have ended, and `skill` the one that had the trouble."""
        if gap := next((gap for gap in self._report.gaps if _is_the_same(gap, query, skill)), None):
            if self._last_seen(gap) <= since:
                return GapState("unknown", f"no run has reported on it since {since}", gap.evidence)
            return GapState("shows", gap.summary, gap.evidence)
        if not self._report.is_whole:
            return GapState("unknown", (*self._report.unreadable, *self._report.not_asked)[0])
        return GapState("closed", f"nothing points to `{query}` any more")

    def _last_seen(self, gap: Gap) -> date:
        """Logs and run records are dated. Any other signal shows for as long as it stands."""
        file = gap.evidence.file if gap.evidence else None
        if gap.source == "logs":
            return next((block.day for block in self._snapshot.log_blocks if block.file == file), self._snapshot.today)
        failures = (record.last_failure for record in self._snapshot.run_records if record.evidence == gap.evidence)
        failed_at = next(failures, None)
        return failed_at.date() if failed_at else self._snapshot.today


def _is_the_same(gap: Gap, query: str, skill: str | None) -> bool:
    """A failing skill's gap changes its query once a log names the cause, and changes it back when that log is old."""
    return gap.query == query or (
        skill is not None and gap.skill == skill and gap.symptom in ("failing", "empty", "unconfigured")
    )
