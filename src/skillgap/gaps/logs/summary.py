"""Tells the operator who has what trouble, and for how long."""

from collections import Counter
from collections.abc import Sequence

from skillgap.formats.sentences import quote_within
from skillgap.gaps.judgement import LONGEST_QUOTE
from skillgap.gaps.logs.remark import Remark
from skillgap.gaps.logs.weighing import days_of

_MOST_QUOTES = 5
_LONGEST_ENTRY = 1500
_WHAT = {
    "source": "had trouble with {query}",
    "secret": "lacked a key for {query}",
    "empty": "ended without a full result",
    "postponed": "put off work ({query})",
    "unmerged": "had pull requests waiting to be merged",
}


def troubled_skill(remarks: Sequence[Remark]) -> str | None:
    """The skill that most remarks are about."""
    counts = Counter(remark.skill for remark in remarks if remark.skill)
    return max(counts, key=counts.__getitem__, default=None)


def most_telling(remarks: Sequence[Remark]) -> Remark:
    """The troubled skill's own newest remark, if possible one that is short enough to quote."""
    skill = troubled_skill(remarks)

    def rank(remark: Remark) -> tuple[object, ...]:
        is_first_hand = remark.block.skill == skill
        how_telling = remark.symptom != "empty", bool(remark.secret), remark.harm, -len(remark.entry.text)
        return is_first_hand, bool(_short_quote(remark)), remark.block.day, how_telling

    return max(remarks, key=rank)


def summarise(remarks: Sequence[Remark]) -> str:
    remark, skill = most_telling(remarks), troubled_skill(remarks)
    what = remark.what or _WHAT[remark.symptom].format(query=remark.query)
    when = _how_long([other for other in remarks if other.skill in (skill, None)])
    quote = _short_quote(remark)
    return f"{skill or 'The agent'} {what} {when}" + (f': "{quote}"' if quote else ".")


def _short_quote(remark: Remark) -> str:
    return quote_within(LONGEST_QUOTE, remark.entry.text, remark.sentence)


def _how_long(remarks: Sequence[Remark]) -> str:
    days, runs = sorted(days_of(remarks)), len({remark.block for remark in remarks})
    if len(days) > 1:
        return f"on {len(days)} days from {days[0]} to {days[-1]}"
    return f"in {runs} runs on {days[0]}" if runs > 1 else f"on {days[0]}"


def quotes_of(remarks: Sequence[Remark]) -> tuple[str, ...]:
    """Whole entries, newest first. Those of the troubled skill's own runs push out what others say of it."""
    skill = troubled_skill(remarks)
    own = [remark for remark in remarks if skill and remark.block.skill == skill] or remarks
    texts = (quote_within(_LONGEST_ENTRY, remark.entry.text, remark.sentence) for remark in reversed(own))
    return tuple(dict.fromkeys(filter(None, texts)))[:_MOST_QUOTES]
