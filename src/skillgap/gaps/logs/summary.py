"""Tells the operator who has what trouble, and for how long."""

from collections import Counter
from collections.abc import Sequence

from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.logs.waiting import MISSED_RUNS
from skillgap.gaps.logs.weighing import days_of

_MOST_QUOTES = 5
_LONGEST_IN_A_SUMMARY = 220
_LONGEST_QUOTE = 1500
_TROUBLE = {
    "source": "{who} had trouble with {query}",
    "secret": "{who} lacked a key for {query}",
    "empty": "{who} ended without a full result",
    "postponed": "{who} put off work ({query})",
    "unmerged": "Pull requests were waiting to be merged",
    "no-pull-request": "{who} lacked the rights on GitHub for its work",
    "issue": "The agent's own checks reported a problem ({query})",
}


def troubled_skill(remarks: Sequence[Remark]) -> str | None:
    """The skill that most remarks are about."""
    counts = Counter(remark.skill for remark in remarks if remark.skill)
    return max(counts, key=counts.__getitem__, default=None)


def most_telling(remarks: Sequence[Remark]) -> Remark:
    """The troubled skill's own newest remark, if possible one that is short enough to quote."""
    skill = troubled_skill(remarks)

    def rank(remark: Remark) -> tuple[object, ...]:
        is_short = len(remark.sentence) <= _LONGEST_IN_A_SUMMARY
        is_first_hand = remark.block.skill == skill
        return is_first_hand, is_short, remark.block.position, remark.symptom != "empty", remark.harm is Harm.FATAL

    return max(remarks, key=rank)


def summarise(remarks: Sequence[Remark]) -> str:
    """A line is quoted whole or by a whole sentence. If even that is too long, it is left out."""
    remark, skill = most_telling(remarks), troubled_skill(remarks)
    wording = "{who} was switched on but had never run" if remark.query == MISSED_RUNS and skill else None
    trouble = (wording or _TROUBLE[remark.symptom]).format(who=skill or "The agent", query=remark.query)
    own = [other for other in remarks if other.skill in (skill, None)]
    quotable = [text for text in (remark.entry.text, remark.sentence) if len(text) <= _LONGEST_IN_A_SUMMARY]
    return f"{trouble} {_how_long(own)}" + (f': "{quotable[0]}"' if quotable else ".")


def _how_long(remarks: Sequence[Remark]) -> str:
    days, runs = sorted(days_of(remarks)), len({remark.block for remark in remarks})
    if len(days) > 1:
        return f"on {len(days)} days from {days[0]} to {days[-1]}"
    return f"in {runs} runs on {days[0]}" if runs > 1 else f"on {days[0]}"


def quotes_of(remarks: Sequence[Remark]) -> tuple[str, ...]:
    """Whole entries, newest first. Those of the troubled skill's own runs push out what others say of it."""
    skill = troubled_skill(remarks)
    own = [remark for remark in remarks if skill and remark.block.skill == skill] or remarks
    texts = (r.entry.text if len(r.entry.text) <= _LONGEST_QUOTE else r.sentence for r in reversed(own))
    return tuple(dict.fromkeys(texts))[:_MOST_QUOTES]
