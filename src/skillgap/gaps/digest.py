"""What a reader needs to judge a night without the rules: priorities, open issues and lines of trouble."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from skillgap.formats.sentences import quote_within, sentences
from skillgap.formats.settings import Settings
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.runs import Run
from skillgap.gaps.sources.issues import listed_as_open
from skillgap.gaps.sources.priorities import open_work
from skillgap.gaps.status import Harm
from skillgap.gaps.wording.signs import is_meant
from skillgap.model.gaps import Evidence
from skillgap.text import one_line
from skillgap.vocabulary.cue import Cue

_LONGEST_LINE = 300
# Far wider than the rules' wording, since a reader decides what these lines mean.
_SOUNDS_LIKE_TROUBLE = Cue(
    r"fail(?:s|ed|ing)?|error|blocked|denied|refused|broken|unavailable|unreachable|timed? ?out|rate-limited",
    r"missing|unset|(?<!-)empty|stale|stalled|stuck|degraded|f[ae]ll[ -]?back|deferred|postponed|40[13]|429",
    r"can(?:no|')t|could ?n[o']t|unable|not (?:yet )?(?:set|configured|available|installed|found|wired)",
    r"(?:th|nd|rd) consecutive|\w+_(?:empty|error|miss|config|key)",
)
_COUNTED_AS_NONE = re.compile(r"(?: \w+)?[:=] ?(?:0|none)\b", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[a-z]{3,}")


class DigestLine(NamedTuple):
    kind: Literal["priority", "issue", "trouble"]
    text: str
    """The agent's own words on one line. They may hold secrets and addresses."""
    evidence: Evidence
    skill: str | None = None
    days: int = 0
    """On how many of the last days the logs hold such a line. The text and the evidence are the newest one's."""


def read_digest(root: Path, today: date, settings: Settings) -> tuple[DigestLine, ...]:
    """Priorities, then issues, then trouble, the most repeated first. It holds what the rules pass over too."""
    snapshot = Snapshot(root, today, settings)
    notes_file = snapshot.notes_page.file
    priorities = (DigestLine("priority", one_line(p.text), Evidence(notes_file, p.line)) for p in open_work(snapshot))
    issues = (
        DigestLine("issue", one_line(f"{issue.id}: {issue.title}"), issue.evidence, issue.skill_among(snapshot.skills))
        for issue in listed_as_open(snapshot)
        if issue.is_open
    )
    return (*priorities, *issues, *_troubles(snapshot))


def _troubles(snapshot: Snapshot) -> list[DigestLine]:
    days: dict[tuple[str, str], set[date]] = defaultdict(set)
    newest: dict[tuple[str, str], tuple[LogBlock, LogEntry, str]] = {}
    for block in snapshot.log_blocks:
        for subject, entry, sentence in _troubles_in(block, snapshot):
            days[block.writer, subject].add(block.day)
            newest[block.writer, subject] = block, entry, sentence
    lines: dict[str, DigestLine] = {}
    for key in sorted(newest, key=lambda key: (len(days[key]), newest[key][0].position), reverse=True):
        block, entry, sentence = newest[key]
        text = one_line(quote_within(_LONGEST_LINE, entry.text, sentence) or sentence)
        line = DigestLine("trouble", text, Evidence(block.file, entry.line), block.skill, len(days[key]))
        lines.setdefault(text, line)
    return list(lines.values())


def _troubles_in(block: LogBlock, snapshot: Snapshot) -> Iterator[tuple[str, LogEntry, str]]:
    """Each with a subject by which it is known again on another day."""
    remarks = [remark for remark in Run(block, snapshot).remarks if remark.harm is not Harm.NONE]
    yield from ((remark.query, remark.entry, remark.sentence) for remark in remarks)
    understood = {remark.entry.line for remark in remarks}
    for entry in block.entries:
        if entry.line in understood or entry.text.startswith("|") or not _SOUNDS_LIKE_TROUBLE.search(entry.text):
            continue
        for sentence in sentences(entry.text):
            if cue := next(filter(_counts, _SOUNDS_LIKE_TROUBLE.finditer(sentence)), None):
                # Counts and dates change from day to day. The word of trouble and the one before it mostly do not.
                word_before = _PLAIN_WORD.findall(sentence[: cue.start()].lower())[-1:]
                yield " ".join([*word_before, cue[0].lower()]), entry, sentence
                break


def _counts(cue: re.Match[str]) -> bool:
    return is_meant(cue.string, cue.start()) and not _COUNTED_AS_NONE.match(cue.string, cue.end())
