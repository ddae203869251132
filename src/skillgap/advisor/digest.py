"""The numbered lines that the advisor reads: the agent's notes, then the skills that could be had for little."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

from skillgap.advisor.consultation import tokens_in
from skillgap.advisor.scrubbing import scrub
from skillgap.gaps.digest import DigestLine
from skillgap.model.skills import Skill
from skillgap.text import one_line

TOKENS_OF_NOTES = 4200
_MOST_IN_A_GROUP = {"priority": 15, "issue": 15, "trouble": 3}
_LONGEST_NOTE = 300
_WORDS_OF_A_DESCRIPTION = (12, 9, 6, 3, 0)
_DAYS_OF_A_LASTING_TROUBLE = 3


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


def fingerprint(note: DigestLine) -> str:
    """Counts and dates change from day to day, and are no news. That a trouble has come to last is."""
    words = re.findall(r"[^\W\d]+", note.text.lower())
    is_lasting = note.days >= _DAYS_OF_A_LASTING_TROUBLE
    return hashlib.sha256(ascii((note.kind, note.skill, words, is_lasting)).encode()).hexdigest()[:12]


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
