"""The numbered lines that the advisor reads: priorities, open issues and trouble, then skills that cost little."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

from skillgap.advisor.consultation import tokens_in
from skillgap.advisor.scrubbing import scrub
from skillgap.formats.sentences import quote_within, sentences
from skillgap.formats.settings import Settings
from skillgap.gaps.memory import LogBlock, LogEntry
from skillgap.gaps.runs import Run
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.sources.issues import listed_as_open
from skillgap.gaps.sources.priorities import open_work
from skillgap.gaps.status import Harm
from skillgap.gaps.wording.signs import is_meant
from skillgap.host.cache import fingerprint
from skillgap.model.gaps import Evidence
from skillgap.model.skills import Skill
from skillgap.text import one_line
from skillgap.vocabulary import Cue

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
TOKENS_OF_NOTES = 4200
_MOST_IN_A_GROUP = {"priority": 15, "issue": 15, "trouble": 3}
_LONGEST_NOTE = 300
_WORDS_OF_A_DESCRIPTION = (12, 9, 6, 3, 0)
_DAYS_OF_A_LASTING_TROUBLE = 3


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


def notes_to_show(notes: Sequence[DigestLine]) -> list[DigestLine]:
    """No kind of line, and no skill that logs much, crowds the others out."""
    counts: Counter[tuple[str, str | None]] = Counter()
    kept = []
    for note in notes:
        group = note.kind, note.skill if note.kind == "trouble" else None
        counts[group] += 1
        if counts[group] <= _MOST_IN_A_GROUP[note.kind]:
            kept.append(note)
    return kept[: len(fitting([_note_line(note) for note in kept], TOKENS_OF_NOTES))]


def key_of(note: DigestLine) -> str:
    """Counts and dates change from day to day, and are no news. That a trouble has come to last is."""
    words = re.findall(r"[^\W\d]+", note.text.lower())
    is_lasting = note.days >= _DAYS_OF_A_LASTING_TROUBLE
    return fingerprint((note.kind, note.skill, words, is_lasting))[:12]


def digest_text(notes: Sequence[DigestLine], spare: Mapping[str, Sequence[Skill]], tokens: int) -> str:
    """`spare` has the skills by their state, such as `off`. Descriptions shrink until all of them fit."""
    for words in _WORDS_OF_A_DESCRIPTION:
        lines = [*map(_note_line, notes), *(_skill_line(state, s, words) for state in spare for s in spare[state])]
        if len(kept := fitting(lines, tokens)) == len(lines):
            break
    return "\n".join(kept)


def fitting(lines: Sequence[str], tokens: int) -> list[str]:
    """The lines with their numbers, as far as they fit."""
    numbered = [f"{number}. {line}" for number, line in enumerate(lines, 1)]
    totals = accumulate(tokens_in(f"{line}\n") for line in numbered)
    return [line for line, total in zip(numbered, totals, strict=True) if total <= tokens]


def _note_line(note: DigestLine) -> str:
    whose = f" of {scrub(note.skill)}" if note.skill else ""
    days = f", {note.days} day{'s' * (note.days > 1)}" if note.days else ""
    return f"{note.kind}{whose}{days}: {one_line(scrub(note.text), _LONGEST_NOTE)}"


def _skill_line(state: str, skill: Skill, words: int) -> str:
    first_words = one_line(" ".join(scrub(skill.description).split()[:words]), _LONGEST_NOTE)
    return f"{state} {scrub(skill.name)}: {first_words}".rstrip(": ")
