"""The last week's logs: a wish, or trouble that runs report again and again."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from skillgap.formats.sentences import quote_within, sentences
from skillgap.gaps.judgement import LONGEST_QUOTE, Judgement, Signal
from skillgap.gaps.logs.remarks import Harm, Remark
from skillgap.gaps.logs.week import Week, days_of, read_week, weigh
from skillgap.gaps.memory.log_blocks import LogBlock
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.sources.issues import judge_title
from skillgap.gaps.wording.requests import judge_request, may_ask
from skillgap.model.gaps import Evidence, Gap

_FRESH_DAYS = 1

_SOUNDS_LIKE_A_WISH = re.compile(r"no skill for|can't do|would help if|\bmissing\b", re.IGNORECASE)
_MOST_QUOTES = 5
_LONGEST_ENTRY = 1500
_WHAT = {
    "source": "had trouble with {query}",
    "secret": "lacked a key for {query}",
    "empty": "ended without a full result",
    "unconfigured": "found nothing configured",
    "unmerged": "had pull requests waiting to be merged",
}


def judge_logs(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    """Wishes first, then trouble, the longest-lasting first."""
    week = read_week(snapshot, namer)
    yield from _judge_wishes(snapshot, namer, {remark.evidence for remark in week.remarks})
    signals = _judge_troubles(week, snapshot, namer)
    yield from sorted(signals, key=lambda signal: -signal.days if isinstance(signal, Gap) else 0)


def _judge_wishes(snapshot: Snapshot, namer: Namer, read_as_trouble: set[Evidence]) -> Iterator[Signal]:
    seen: set[str] = set()
    for block in reversed(snapshot.log_blocks):
        for entry in block.entries:
            if entry.text in seen or not (may_ask(entry.text, is_plan=False) or "missing" in entry.text.lower()):
                continue
            seen.add(entry.text)
            evidence = Evidence(block.file, entry.line)
            for sentence in sentences(entry.text):
                judgement = judge_request(sentence, namer, is_plan=False)
                if not judgement and _SOUNDS_LIKE_A_WISH.search(sentence) and evidence not in read_as_trouble:
                    judgement = Judgement("the phrase is not about a capability here")
                if judgement:
                    quote = quote_within(LONGEST_QUOTE, entry.text, sentence) if judgement.query else sentence
                    said = f': "{quote}"' if quote else f" of a need for {judgement.query}."
                    summary = f"{block.skill or 'The agent'} wrote on {block.day}{said}"
                    yield judgement.on("logs", summary, evidence, skill=block.skill, quotes=(entry.text,), days=1)
                    break


def _judge_troubles(week: Week, snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    for query, about_it in week.by_query.items():
        if not (troubles := [remark for remark in about_it if remark.harm is not Harm.NONE]):
            continue
        if current := week.standing(query, _resolved_on(query, snapshot, namer)):
            judgement = weigh(current, _is_fresh(current[-1].block, week, snapshot))
        else:
            current, judgement = troubles, Judgement(f"the trouble with `{query}` is over, as a later report shows")
        yield judgement.on(
            "logs",
            _summarise(current),
            _most_telling(current).evidence,
            skill=_troubled_skill(current),
            quotes=_quotes_of(current),
            days=len(days_of(current)),
        )


def _is_fresh(run: LogBlock, week: Week, snapshot: Snapshot) -> bool:
    """A weekly skill cannot repeat itself within the logs that are read, so its last run stays fresh until its next."""
    if (snapshot.today - run.day).days <= _FRESH_DAYS:
        return True
    return run is week.runs[run.writer][-1] and snapshot.is_switched_on(run.writer)


def _resolved_on(query: str, snapshot: Snapshot, namer: Namer) -> str:
    """The last day on which an issue about it was resolved, or else empty."""
    first_day = str(snapshot.log_blocks[0].day)
    resolved = (issue for issue in snapshot.issues if issue.resolved_on >= first_day)
    return max((issue.resolved_on for issue in resolved if judge_title(issue, namer).query == query), default="")


def _troubled_skill(remarks: Sequence[Remark]) -> str | None:
    """The skill that most remarks are about."""
    counts = Counter(remark.skill for remark in remarks if remark.skill)
    return max(counts, key=counts.__getitem__, default=None)


def _most_telling(remarks: Sequence[Remark]) -> Remark:
    """The troubled skill's own newest remark, if possible one that is short enough to quote."""
    skill = _troubled_skill(remarks)

    def rank(remark: Remark) -> tuple[object, ...]:
        is_first_hand = remark.block.skill == skill
        how_telling = remark.is_a_cause, bool(remark.secret), remark.harm, -len(remark.entry.text)
        return is_first_hand, bool(_short_quote(remark)), remark.block.day, how_telling

    return max(remarks, key=rank)


def _summarise(remarks: Sequence[Remark]) -> str:
    remark, skill = _most_telling(remarks), _troubled_skill(remarks)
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


def _quotes_of(remarks: Sequence[Remark]) -> tuple[str, ...]:
    """Whole entries, newest first. Those of the troubled skill's own runs push out what others say of it."""
    skill = _troubled_skill(remarks)
    own = [remark for remark in remarks if skill and remark.block.skill == skill] or remarks
    texts = (quote_within(_LONGEST_ENTRY, remark.entry.text, remark.sentence) for remark in reversed(own))
    return tuple(dict.fromkeys(filter(None, texts)))[:_MOST_QUOTES]
