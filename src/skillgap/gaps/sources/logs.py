"""The last week's logs: a wish, or trouble that runs report again and again."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from skillgap.formats.sentences import quote_within, sentences
from skillgap.gaps.judgement import LONGEST_QUOTE, Judgement, Signal
from skillgap.gaps.memory import LogBlock
from skillgap.gaps.runs import ENDINGS, Remark, read_week
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.sources.issues import judge_title
from skillgap.gaps.status import Harm
from skillgap.gaps.wording.requests import judge_request, may_ask
from skillgap.gaps.wording.signs import streak_in
from skillgap.model.gaps import Evidence, Gap

_OFTEN = 3
_FRESH_DAYS = 1
_MOST_QUOTES = 5
_LONGEST_ENTRY = 1500
_SOUNDS_LIKE_A_WISH = re.compile(r"no skill for|can't do|would help if|\bmissing\b", re.IGNORECASE)
_WHAT = {
    "source": "had trouble with {query}",
    "secret": "lacked a key for {query}",
    "empty": "ended without a full result",
    "unconfigured": "found nothing configured",
    "unmerged": "had pull requests waiting to be merged",
}


def judge_logs(snapshot: Snapshot) -> Iterator[Signal]:
    """Wishes first, then trouble, the longest-lasting first."""
    yield from _judge_wishes(snapshot)
    yield from sorted(_judge_troubles(snapshot), key=lambda signal: -signal.days if isinstance(signal, Gap) else 0)


def _judge_wishes(snapshot: Snapshot) -> Iterator[Signal]:
    seen: set[str] = set()
    for run in reversed(read_week(snapshot).runs):
        block, read_as_trouble = run.block, {remark.entry for remark in run.remarks}
        for entry in block.entries:
            if entry.text in seen or not (may_ask(entry.text, is_plan=False) or "missing" in entry.text.lower()):
                continue
            seen.add(entry.text)
            for sentence in sentences(entry.text):
                judgement = judge_request(sentence, snapshot.namer, is_plan=False)
                if not judgement and _SOUNDS_LIKE_A_WISH.search(sentence) and entry not in read_as_trouble:
                    judgement = Judgement("the phrase is not about a capability here")
                if judgement:
                    quote = quote_within(LONGEST_QUOTE, entry.text, sentence) if judgement.query else sentence
                    said = f': "{quote}"' if quote else f" of a need for {judgement.query}."
                    summary = f"{block.skill or 'The agent'} wrote on {block.day}{said}"
                    evidence = Evidence(block.file, entry.line)
                    yield judgement.on("logs", summary, evidence, skill=block.skill, quotes=(entry.text,), days=1)
                    break


def _judge_troubles(snapshot: Snapshot) -> Iterator[Signal]:
    week = read_week(snapshot)
    lately = (issue for issue in snapshot.issues if week.runs and issue.resolved_on >= str(week.runs[0].block.day))
    # Of several about one need, the last to be resolved counts.
    resolved = sorted(lately, key=lambda issue: issue.resolved_on)
    resolved_on = {judge_title(issue, snapshot.namer).query: issue.resolved_on for issue in resolved}
    for query, remarks in week.by_query.items():
        if standing := week.standing(query, resolved_on.get(query, "")):
            yield _signal(_weigh(standing, _is_fresh(standing[-1].block, snapshot)), standing)
        elif troubles := [remark for remark in remarks if remark.harm is not Harm.NONE]:
            yield _signal(Judgement(f"the trouble with `{query}` is over, as a later report shows"), troubles)


def _is_fresh(block: LogBlock, snapshot: Snapshot) -> bool:
    """A weekly skill cannot repeat itself within the logs that are read, so its last run stays fresh until its next."""
    if (snapshot.today - block.day).days <= _FRESH_DAYS:
        return True
    return block is read_week(snapshot).by_writer[block.writer][-1].block and snapshot.is_switched_on(block.writer)


def _weigh(remarks: list[Remark], is_fresh: bool) -> Judgement:
    """`remarks` are those that stand. Where the newest is fresh, one report can be enough for a weak gap."""
    query, secret = remarks[-1].query, next((remark.secret for remark in reversed(remarks) if remark.secret), None)
    symptom = next((r.symptom for r in reversed(remarks) if r.symptom not in ENDINGS), remarks[-1].symptom)
    symptom = "secret" if secret and symptom == "source" else symptom
    if reason := _why_strong([remark for remark in remarks if remark.harm > Harm.MILD]):
        return Judgement(reason, query, symptom, secret)
    if reason := _why_weak(remarks, is_fresh):
        return Judgement(reason, query, symptom, secret, is_strong=False)
    return Judgement(f"`{query}` has shown too seldom to be more than a passing fault")


def _why_strong(remarks: list[Remark]) -> str | None:
    if any(remark.is_lasting for remark in remarks):
        return "a means of access is missing, which will not pass by itself"
    if (days := len(_days(remarks))) >= _OFTEN:
        return f"it showed on {days} days"
    if (measured := len({remark.block for remark in remarks if remark.is_measured})) >= _OFTEN:
        return f"{measured} runs reported it in their status or their list of sources"
    if len(_days([remark for remark in remarks if remark.harm is Harm.FATAL])) > 1:
        return "it stopped a run on more than one day"
    in_a_row = max((streak_in(remark.sentence) for remark in remarks), default=0)
    return f"the log counts it {in_a_row} times in a row" if in_a_row >= _OFTEN else None


def _why_weak(remarks: list[Remark], is_fresh: bool) -> str | None:
    days = len(_days(remarks))
    if remarks[-1].symptom in ("unmerged", "postponed") and days < _OFTEN:
        return None
    if days > 1:
        return f"it showed on {days} days"
    if any(remark.is_lasting for remark in remarks):
        return "every run will end so until the skill is set up"
    if len({remark.block for remark in remarks if remark.is_measured or remark.symptom == "issue"}) > 1:
        return "it showed in more than one run"
    if len({remark.block.skill for remark in remarks if remark.is_a_cause and remark.skill == remark.block.skill}) > 1:
        return "more than one skill met it"
    if is_fresh and any(remark.secret for remark in remarks):
        return "the latest run went without a key"
    has_stopped_a_run = any(remark.harm is Harm.FATAL and remark.is_a_cause for remark in remarks)
    return "it stopped the latest run" if is_fresh and has_stopped_a_run else None


def _signal(judgement: Judgement, remarks: list[Remark]) -> Signal:
    """It is told of the skill that most remarks are about, whose own runs push out what others say of it."""
    counts = Counter(remark.skill for remark in remarks if remark.skill)
    skill = max(counts, key=counts.__getitem__, default=None)
    first_hand = [remark for remark in remarks if skill and remark.block.skill == skill] or remarks
    best = max(first_hand, key=_how_telling)
    what = best.what or _WHAT[best.symptom].format(query=best.query)
    when = _how_long([remark for remark in remarks if remark.skill in (skill, None)])
    quote = _quote(best, LONGEST_QUOTE)
    summary = f"{skill or 'The agent'} {what} {when}" + (f': "{quote}"' if quote else ".")
    entries = dict.fromkeys(_quote(remark, _LONGEST_ENTRY) for remark in reversed(first_hand))
    quotes = tuple(filter(None, entries))[:_MOST_QUOTES]
    return judgement.on("logs", summary, best.evidence, skill=skill, quotes=quotes, days=len(_days(remarks)))


def _how_telling(remark: Remark) -> tuple[object, ...]:
    is_quotable = bool(_quote(remark, LONGEST_QUOTE))
    return is_quotable, remark.block.day, remark.is_a_cause, bool(remark.secret), remark.harm, -len(remark.entry.text)


def _quote(remark: Remark, limit: int) -> str:
    return quote_within(limit, remark.entry.text, remark.sentence)


def _how_long(remarks: list[Remark]) -> str:
    days, runs = _days(remarks), len({remark.block for remark in remarks})
    if len(days) > 1:
        return f"on {len(days)} days from {days[0]} to {days[-1]}"
    return f"in {runs} runs on {days[0]}" if runs > 1 else f"on {days[0]}"


def _days(remarks: list[Remark]) -> list[date]:
    return sorted({remark.block.day for remark in remarks})
