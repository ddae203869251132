"""Source (d): a wish in the last week's logs, or a service that they report as out of reach day after day."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from skillgap.formats.sentences import sentences
from skillgap.gaps.issues import judge_title
from skillgap.gaps.log_lines import log_entries
from skillgap.gaps.naming import Namer
from skillgap.gaps.requests import judge_request
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.trouble import MISSING_MEANS, mended, troubles
from skillgap.gaps.verdict import Signal, Verdict
from skillgap.model import Evidence

_DAYS_OF_TROUBLE = 3

# Plain substrings pick the few sentences that are worth the regular expressions.
_WISH_HINTS = ("no skill", "a skill", "need", "would help", "would be", "wish", "t do ", "capabilit", "missing")
_TROUBLE_HINTS = (
    *("not set", "unset", "not config", "_key", "block", "unreach", "unavail", "fail", "can't", "cannot"),
    *("401", "403", "429", "paywall", "rate-lim", "rate lim", "deprecat"),
)
_RECOVERY_HINTS = ("resolved", "restored", "recovered", "fixed", " again")
_HINTS = (*_WISH_HINTS, *_TROUBLE_HINTS, *_RECOVERY_HINTS)
_SPECS_PHRASE = re.compile(r"no skill for|can't do|would help if|\bmissing\b", re.IGNORECASE)
_MISSING_SECRET = re.compile(r"\b[Mm]issing [A-Z]+_|(?:_KEY|_TOKEN|API key) (?:is |still )?missing")
_WORKED_AROUND = re.compile(
    r"\b(?:f[ae]ll(?:s|ing)?[ -]?(?:back|through)(?! (?:also |is |was )?(?:blocked|failed))|instead|keyless"
    r"|unauthenticated|retry|retried|used|using|via|(?:image|step|path|section|enrichment):? skipped)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Remark:
    day: date
    sentence: str
    evidence: Evidence

    def judged(self, verdict: Verdict) -> Signal:
        return verdict.on("logs", f"Log of {self.day}: {self.sentence}", self.evidence)


def judge_logs(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    """Wishes first, then trouble, the longest-lasting first."""
    reports: dict[str, list[_Remark]] = defaultdict(list)
    mended_on = _mended_by_issues(snapshot, namer)
    for remark in _remarks(snapshot):
        if _has_hint(remark.sentence, _WISH_HINTS) and (wish := judge_request(remark.sentence, namer, is_plan=False)):
            yield remark.judged(wish)
        elif queries := {trouble.query for trouble in troubles(remark.sentence, namer) if trouble.query}:
            for query in sorted(queries):
                reports[query].append(remark)
        elif working := mended(remark.sentence, namer):
            for query in working:
                mended_on[query] = max(mended_on[query], str(remark.day))
        elif _SPECS_PHRASE.search(remark.sentence):
            yield remark.judged(Verdict("the phrase is not about a capability here"))
    for query, remarks in sorted(reports.items(), key=lambda report: -_days(report[1])):
        yield _judge_trouble(query, remarks, mended_on[query])


def _judge_trouble(query: str, remarks: list[_Remark], mended_on: str) -> Signal:
    current = [remark for remark in remarks if str(remark.day) > mended_on]
    if not current:
        return remarks[0].judged(Verdict(f"`{query}` was reported as mended on {mended_on}"))
    current = [remark for remark in current if not _WORKED_AROUND.search(remark.sentence)]
    if not current:
        return remarks[0].judged(Verdict(f"the run did its job without `{query}`"))
    if lacking := next((remark for remark in current if _says_missing(remark.sentence)), None):
        return lacking.judged(Verdict("it says that the means to reach a service is missing", query))
    if _days(current) < _DAYS_OF_TROUBLE:
        return current[0].judged(Verdict(f"`{query}` was out of reach on fewer than {_DAYS_OF_TROUBLE} days"))
    return current[0].judged(Verdict(f"it was out of reach on {_days(current)} days of the last week", query))


def _says_missing(sentence: str) -> bool:
    return bool(MISSING_MEANS.search(sentence) or _MISSING_SECRET.search(sentence))


def _remarks(snapshot: Snapshot) -> Iterator[_Remark]:
    for day, page in snapshot.logs():
        seen: set[str] = set()
        for line, entry in log_entries(page.text, snapshot.skills, _HINTS):
            for sentence in sentences(entry):
                if sentence not in seen and _has_hint(sentence, _HINTS):
                    seen.add(sentence)
                    yield _Remark(day, sentence, Evidence(page.file, line))


def _mended_by_issues(snapshot: Snapshot, namer: Namer) -> dict[str, str]:
    """For each capability, the last day on which an issue about it was resolved."""
    mended_on: dict[str, str] = defaultdict(str)
    for issue in snapshot.issues:
        if issue.resolved_on and (query := judge_title(issue, namer).query):
            mended_on[query] = max(mended_on[query], issue.resolved_on)
    return mended_on


def _has_hint(sentence: str, hints: tuple[str, ...]) -> bool:
    lowered = sentence.lower()
    return any(hint in lowered for hint in hints)


def _days(remarks: list[_Remark]) -> int:
    return len({remark.day for remark in remarks})
