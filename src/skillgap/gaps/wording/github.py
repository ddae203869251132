"""The agent's own work on GitHub: pull requests that nobody merges, and what its token may not do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from skillgap.formats.sentences import sentences
from skillgap.gaps.judgement import Judgement
from skillgap.gaps.wording.denial import is_denied
from skillgap.gaps.wording.secret_names import secret_reports
from skillgap.gaps.wording.trouble import ANOTHER_PROJECTS_WORK, SETTLED
from skillgap.vocabulary.cue import Cue

MERGING = "merge pull requests"

_PR = r"(?:PRs?|pull[ -]requests?)"
# Every rule below is about one of these.
_SUBJECT = re.compile(r"PR|PAT|\bprs?\b|[Pp](?:ull|ush|rivate)|[Cc]lon(?:e|ing)\b|[Ff]ork|GH_|GITHUB_")
_STALLED = Cue(
    r"stalled(?! threshold)|unmerged|(?:still not|never) (?:been )?merged|open for \d+ ?(?:d|days|weeks)",
    rf"{_PR}(?: #\d+)? (?:(?:is|are) )?(?:still|remains?) open|stale {_PR}|{_PR} (?:\w+ )?(?:backlog|pil(?:e|ing) up)",
)
_AWAITING = Cue(
    r"(?:awaiting|pending|waiting (?:for|on)) (?:\w+ )?(?:merge|review)|not (?:yet )?merged",
    rf"^(?:review and )?merge (?:the )?(?:\d+ )?(?:open|pending) {_PR}",
)
_NONE_WAITING = Cue(rf"(?:no|0|zero) (?:open|stalled) {_PR}|(?:open|stalled) {_PR}\W+(?:0|none)")
_FOR_LACK_OF_RIGHTS = Cue(r"\w*token|PAT|GH_[A-Z_]+|permi\w+|policy|scopes?|forbidden|40[13]|not accessible|settings?")
_CANNOT = r"(?:not|can't|cannot|couldn't|unable to|failed to)"
_IS_REFUSED = r"(?:blocked|failed|fails|denied|refused|rejected|forbidden|disabled|not permitted)"


@dataclass(frozen=True)
class Right:
    query: str
    what: str
    """Its lack, in words that follow a skill's name."""
    refused: Cue
    worked: Cue


_RIGHTS = (
    Right(
        "create pull requests",
        "could not open a pull request",
        Cue(
            rf"{_CANNOT} (?:\w+ ){{0,2}}(?:create|open) (?:\w+ ){{0,2}}{_PR}",
            rf"{_PR}:? (?:\w+ ){{0,2}}not (?:be )?(?:auto-)?(?:created|opened)|createPullRequest",
            rf"{_PR} (?:creat\w+|step) (?:\w+ )?{_IS_REFUSED}",
            rf"(?:blocks?|forbids?|prevents?) (?:[\w-]+ ){{0,4}}(?:{_PR} creation|creating {_PR})",
        ),
        Cue(rf"(?:opened|created|shipped):? (?:\w+ )?{_PR} ?#\d+|{_PR} (?:#\d+ )?(?:opened|created) via"),
    ),
    Right(
        "private repository access",
        "could not reach a private repository",
        Cue(
            r"clon(?:e|ing) (?:\S+ ){0,2}(?:fail\w+|denied)|could not resolve to a repository",
            r"(?:can't|cannot|couldn't|could not|unable to|no) (?:clone|access|read|reach) (?:\w+ ){0,2}private",
        ),
        Cue(r"clone (?:succeed\w+|work\w+|ok)"),
    ),
    Right(
        "github token write access",
        "could not write to another repository",
        Cue(
            rf"{_CANNOT} (?:be )?(?:push(?:ed)?|fork)|(?:push|fork)(?:es|ing)? (?:\S+ ){{0,5}}{_IS_REFUSED}",
            r"(?:no|lacks?|without|needs?) (?:\S+ )?(?:push|write|cross-repo) (?:access|permissions?|rights)",
            r"(?:no|needs?|without) (?:an? )?(?-i:PAT)|(?-i:PAT) (?:\S+ ){0,5}(?:needed|required|missing)",
        ),
        Cue(r"push (?:succeed\w+|work\w+|ok)"),
    ),
)


@dataclass(frozen=True)
class RightReport:
    right: Right
    sentence: str | None
    """The one that says it was refused. None if it worked."""
    secret: str | None = None


def rights_reported(text: str) -> Iterator[RightReport]:
    """A refusal counts only where the text blames a token or a permission. Of several, the first is the cause."""
    if not _SUBJECT.search(text):
        return
    parts = list(sentences(text))
    whole = "; ".join(parts)
    for right in _RIGHTS:
        if any(not is_denied(cue) for cue in right.worked.finditer(whole)):
            yield RightReport(right, None)
        elif (sentence := next(filter(right.refused.search, parts), "")) and _FOR_LACK_OF_RIGHTS.search(whole):
            if not SETTLED.search(whole[whole.index(sentence) :]):
                yield RightReport(right, sentence, _token_lacking(whole))
            return


def _token_lacking(text: str) -> str | None:
    return next((name for name, lacks in secret_reports(text) if lacks and name.startswith(("GH_", "GITHUB_"))), None)


def waits_reported(text: str) -> Iterator[tuple[str, Literal["none", "awaiting", "stalled"]]]:
    """Each sentence that says whether the agent's own pull requests are waiting."""
    for sentence in sentences(text) if "PR" in text or "ull" in text else ():
        if _NONE_WAITING.search(sentence):
            yield sentence, "none"
        elif re.search(rf"\b{_PR}\b", sentence) and not ANOTHER_PROJECTS_WORK.search(sentence):
            if any(not is_denied(cue) for cue in _STALLED.finditer(sentence)):
                yield sentence, "stalled"
            elif any(not is_denied(cue) for cue in _AWAITING.finditer(sentence)):
                yield sentence, "awaiting"


def judge_github_work(text: str) -> Judgement | None:
    """For a priority or an issue. One alone is weak, as the logs say whether the trouble goes on."""
    if refusal := next((report for report in rights_reported(text) if report.sentence), None):
        reason = f"it says that the agent {refusal.right.what}"
        return Judgement(reason, refusal.right.query, "no-pull-request", refusal.secret, is_strong=False)
    if token := _token_lacking(text):
        return Judgement(f"{token} is not set", _RIGHTS[-1].query, "no-pull-request", token, is_strong=False)
    if any(state != "none" for _, state in waits_reported(text)):
        return Judgement("it says that pull requests are waiting", MERGING, "unmerged", is_strong=False)
    return None
