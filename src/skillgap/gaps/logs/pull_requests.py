"""The agent's own pull requests: those that it cannot open, and those that nobody merges."""

import re
from collections.abc import Iterator

from skillgap.formats.sentences import sentences
from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.wording.cues import Cue, is_denied
from skillgap.gaps.wording.secret_names import secret_reports

_MERGE, _CREATE, _REACH = "merge pull requests", "create pull requests", "private repository access"

_PR = r"(?:PRs?|pull[ -]requests?)"
# Every rule below is about one of these.
_SUBJECT = re.compile(r"\bPRs?\b|\bpr (?:create|list)|[Pp]ull[ /-]|[Cc]lon(?:e|ing)\b|[Pp]rivate\b|createPullRequest")
_WAITING = Cue(
    r"stalled|unmerged|not (?:yet |been )?merged|(?:awaiting|pending|waiting (?:for|on)) (?:\w+ )?(?:merge|review)",
    rf"{_PR}(?: #\d+)? (?:(?:is|are) )?(?:still|remains?) open|stale {_PR}|open for \d+ ?(?:d|days|weeks)",
)
_NONE_WAITING = Cue(rf"(?:no|0|zero) (?:open|stalled) {_PR}|(?:open|stalled) {_PR}\W+(?:0|none)")
_SOMEONE_ELSES = Cue(r"(?:in|on|to|at|against) [\w-]+/[\w.-]+|[\w-]+/[\w.-]+ ?#\d+|upstream|external|third-party")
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
_FOR_LACK_OF_RIGHTS = Cue(r"\w*token|PAT|GH_[A-Z_]+|permi\w+|policy|scopes?|forbidden|40[13]|not accessible|settings?")


def read_pull_requests(block: LogBlock, entry: LogEntry) -> Iterator[Remark]:
    if not _SUBJECT.search(entry.text):
        return
    parts = list(sentences(entry.text))
    for sentence in parts:
        if _NONE_WAITING.search(sentence):
            yield Remark(_MERGE, "unmerged", Harm.NONE, block, entry, sentence, None)
        elif _says_waiting(sentence):
            yield Remark(_MERGE, "unmerged", Harm.PLAIN, block, entry, sentence, None)
    text = "; ".join(parts)
    for query, refused, worked in ((_CREATE, _NOT_OPENED, _OPENED), (_REACH, _NOT_REACHED, _REACHED)):
        if worked.search(text):
            yield Remark(query, "no-pull-request", Harm.NONE, block, entry, text, None)
        elif refused.search(text) and _FOR_LACK_OF_RIGHTS.search(text):
            tokens = (name for name, lacking in secret_reports(text) if lacking and name.startswith(("GH_", "GITHUB_")))
            secret = next(tokens, None)
            yield Remark(query, "no-pull-request", Harm.FATAL, block, entry, text, block.skill, secret, is_lasting=True)


def _says_waiting(sentence: str) -> bool:
    waits = any(not is_denied(cue) for cue in _WAITING.finditer(sentence))
    return waits and bool(re.search(rf"\b{_PR}\b", sentence)) and not _SOMEONE_ELSES.search(sentence)
