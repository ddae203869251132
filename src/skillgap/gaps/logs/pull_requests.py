"""The agent's own pull requests: those that it cannot open, and those that nobody merges."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.sentences import sentences
from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.wording.cues import Cue, is_denied
from skillgap.gaps.wording.secret_names import secret_reports
from skillgap.gaps.wording.trouble import ANOTHER_PROJECTS_WORK

_MERGE = "merge pull requests"

_PR = r"(?:PRs?|pull[ -]requests?)"
# Every rule below is about one of these.
_SUBJECT = re.compile(r"\bPRs?\b|\bpr (?:create|list)|[Pp]ull[ /-]|[Cc]lon(?:e|ing)\b|[Pp]rivate\b|createPullRequest")
_STALLED = Cue(
    r"stalled(?! threshold)|unmerged|(?:still not|never) (?:been )?merged|open for \d+ ?(?:d|days|weeks)",
    rf"{_PR}(?: #\d+)? (?:(?:is|are) )?(?:still|remains?) open|stale {_PR}",
)
_AWAITING = Cue(r"(?:awaiting|pending|waiting (?:for|on)) (?:\w+ )?(?:merge|review)|not (?:yet )?merged")
_NONE_WAITING = Cue(rf"(?:no|0|zero) (?:open|stalled) {_PR}|(?:open|stalled) {_PR}\W+(?:0|none)")
_NOT_OPENED = Cue(
    rf"(?:not|can't|cannot|couldn't|unable to|failed to) (?:\w+ ){{0,2}}(?:create|open) (?:\w+ ){{0,2}}{_PR}",
    rf"{_PR} (?:\w+ ){{0,2}}not (?:be )?(?:auto-)?(?:created|opened)|createPullRequest",
    rf"{_PR} (?:creat\w+|step) (?:\w+ )?(?:blocked|failed|fails|denied|refused|forbidden|disabled|not permitted)",
    rf"(?:blocks?|forbids?|prevents?) (?:[\w-]+ ){{0,4}}(?:{_PR} creation|creating {_PR})",
)
_OPENED = Cue(rf"(?:opened|created|shipped):? (?:\w+ )?{_PR} ?#\d+|{_PR} (?:#\d+ )?(?:opened|created) via")
_NOT_REACHED = Cue(
    r"clon(?:e|ing) (?:\S+ ){0,2}(?:fail\w+|denied)|could not resolve to a repository",
    r"(?:can't|cannot|couldn't|could not|unable to|no) (?:clone|access|read|reach) (?:\w+ ){0,2}private",
)
_REACHED = Cue(r"clone (?:succeed\w+|work\w+|ok)")
_RIGHTS = (
    ("create pull requests", "could not open a pull request", _NOT_OPENED, _OPENED),
    ("private repository access", "could not reach a private repository", _NOT_REACHED, _REACHED),
)
_FOR_LACK_OF_RIGHTS = Cue(r"\w*token|PAT|GH_[A-Z_]+|permi\w+|policy|scopes?|forbidden|40[13]|not accessible|settings?")


def read_pull_requests(block: LogBlock, entry: LogEntry) -> Iterator[Remark]:
    if not _SUBJECT.search(entry.text):
        return
    parts = list(sentences(entry.text))
    for sentence in parts:
        if (harm := _harm_of_waiting(sentence)) is not None:
            yield Remark(_MERGE, "unmerged", harm, block, entry, sentence, None)
    text = "; ".join(parts)
    for query, what, refused, worked in _RIGHTS:
        remark = Remark(query, "no-pull-request", Harm.NONE, block, entry, entry.text, None)
        if any(not is_denied(cue) for cue in worked.finditer(text)):
            yield remark
        elif (sentence := next(filter(refused.search, parts), "")) and _FOR_LACK_OF_RIGHTS.search(text):
            tokens = (name for name, lacking in secret_reports(text) if lacking and name.startswith(("GH_", "GITHUB_")))
            remark = replace(remark, sentence=sentence, skill=block.skill, secret=next(tokens, None), what=what)
            yield replace(remark, harm=Harm.FATAL, is_lasting=True)


def _harm_of_waiting(sentence: str) -> Harm | None:
    """Every pull request awaits review for a while, so that alone is mild."""
    if _NONE_WAITING.search(sentence):
        return Harm.NONE
    if not re.search(rf"\b{_PR}\b", sentence) or ANOTHER_PROJECTS_WORK.search(sentence):
        return None
    for kind, harm in ((_STALLED, Harm.PLAIN), (_AWAITING, Harm.MILD)):
        if any(not is_denied(cue) for cue in kind.finditer(sentence)):
            return harm
    return None
