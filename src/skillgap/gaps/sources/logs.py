"""The last week's logs: a wish, or trouble that runs report again and again."""

import re
from collections.abc import Iterator

from skillgap.formats.sentences import quote_within, sentences
from skillgap.gaps.judgement import LONGEST_QUOTE, Judgement, Signal
from skillgap.gaps.logs.remark import Harm
from skillgap.gaps.logs.summary import most_telling, quotes_of, summarise, troubled_skill
from skillgap.gaps.logs.week import Week, read_week
from skillgap.gaps.logs.weighing import days_of, standing, weigh
from skillgap.gaps.memory.log_blocks import LogBlock
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.naming.namer import Namer
from skillgap.gaps.sources.issues import judge_title
from skillgap.gaps.wording.requests import judge_request, may_ask
from skillgap.model import Evidence, Gap

_FRESH_DAYS = 1

_SOUNDS_LIKE_A_WISH = re.compile(r"no skill for|can't do|would help if|\bmissing\b", re.IGNORECASE)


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
        if current := standing(about_it, week.runs, _resolved_on(query, snapshot, namer)):
            judgement = weigh(current, _is_fresh(current[-1].block, week, snapshot))
        else:
            current, judgement = troubles, Judgement(f"the trouble with `{query}` is over, as a later report shows")
        yield judgement.on(
            "logs",
            summarise(current),
            most_telling(current).evidence,
            skill=troubled_skill(current),
            quotes=quotes_of(current),
            days=len(days_of(current)),
        )


def _is_fresh(run: LogBlock, week: Week, snapshot: Snapshot) -> bool:
    """A weekly skill cannot repeat itself within the logs that are read, so its last run stays fresh until its next."""
    if (snapshot.today - run.day).days <= _FRESH_DAYS:
        return True
    return run is week.runs[run.writer][-1] and snapshot.is_switched_on(run.writer)


def _resolved_on(query: str, snapshot: Snapshot, namer: Namer) -> str:
    """The last day on which an issue about it was resolved, or else empty."""
    resolved = (issue for issue in snapshot.issues if issue.resolved_on)
    return max((issue.resolved_on for issue in resolved if judge_title(issue, namer).query == query), default="")
