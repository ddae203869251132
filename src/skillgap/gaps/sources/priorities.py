"""MEMORY.md: a priority or a note that names something the agent cannot do."""

import re
from collections.abc import Iterator

from skillgap.formats.markdown import Block, plain_words
from skillgap.formats.sentences import quote_within
from skillgap.gaps.judgement import LONGEST_QUOTE, Judgement, Signal
from skillgap.gaps.memory import ISSUE_ID
from skillgap.gaps.namer import Namer, upkeep_in
from skillgap.gaps.runs import read_week
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.wording.github import judge_github_work
from skillgap.gaps.wording.requests import judge_request, judge_wait, judge_want
from skillgap.gaps.wording.signs import is_finished, is_under_open_work, sentences_of
from skillgap.gaps.wording.trouble import SETTLED, troubles
from skillgap.model.gaps import Evidence
from skillgap.vocabulary import Cue

# Further on in a long priority, a name and a word of need are seldom about each other.
_LONGEST_NEED = 240
_TEMPLATE = re.compile(r"configure notification channels( telegram discord or slack)?|(run|send) first digest")
# In these a service is the subject of a piece of writing, or a part of what the operator is building.
_OFF_TOPIC = Cue(
    r"(?:article|essay|piece|post|thread|story|explainer)s? (?:on|about)|write about|worth an? (?:article|post)",
    r"^(?:research|cover|discuss|explain|consider) (?:why|how|whether)|^(?:follow up|meet|talk) (?:with|to)",
    r"(?:landing|pricing|waitlist) page|sign-?up|checkout|front-?end|middleware|the (?:product|app)",
)


def judge_priorities(snapshot: Snapshot) -> Iterator[Signal]:
    """The priorities, then weak gaps from the rest of the notes."""
    priorities = _priorities(snapshot)
    for item in priorities:
        for judgement in _judge(item, snapshot):
            yield _signal("Priority", item, judgement, snapshot)
    for item in (item for item in snapshot.notes if item not in priorities and not is_finished(item)):
        # Under a heading such as "Known gaps" a note reads like a priority. Elsewhere only a wait counts.
        for found in _judge(item, snapshot) if is_under_open_work(item) else [judge_wait(item.text, snapshot.namer)]:
            if found and found.query:
                yield _signal("Note", item, found._replace(is_strong=False), snapshot)


def open_work(snapshot: Snapshot) -> list[Block]:
    """The priorities that still stand, then the notes under a heading such as "Known gaps"."""
    items = dict.fromkeys([*_priorities(snapshot), *filter(is_under_open_work, snapshot.notes)])
    return [item for item in items if not is_finished(item) and not _TEMPLATE.fullmatch(plain_words(item.text))]


def _priorities(snapshot: Snapshot) -> dict[Block, None]:
    """The items under the first of `priority_sections` that is there, in order. An empty one asks for nothing."""
    for section in map(plain_words, snapshot.settings.priority_sections):
        if under := [block for block in snapshot.outline if any(f" {section} " in f" {h} " for h in block.headings)]:
            return dict.fromkeys(item for item in under if item.kind != "heading" and plain_words(item.text))
    return {}


def _signal(label: str, item: Block, judgement: Judgement, snapshot: Snapshot) -> Signal:
    query, namer = judgement.query, snapshot.namer
    skill = next(namer.troubled_skills_in(item.text), None) if judgement.symptom in ("source", "secret") else None
    if query and judgement.symptom == "source":
        judgement = read_week(snapshot).judge_working(query, skill) or judgement
    summary = f"{label}: {_gist(item.text, judgement.query, namer) if judgement.query else item.text}"
    evidence = Evidence(snapshot.notes_page.file, item.line)
    return judgement.on("priorities", summary, evidence, skill=skill, quotes=(item.text,))


def _gist(text: str, query: str, namer: Namer) -> str:
    """The whole item, or of a long one the sentence that names the subject."""
    naming = max(sentences_of(text), key=lambda sentence: namer.names(sentence, query), default="")
    return quote_within(LONGEST_QUOTE, text, naming) or f"a long one, about {query}"


def _judge(item: Block, snapshot: Snapshot) -> list[Judgement]:
    """One judgement for each capability that the item names, or else one that says why it names none."""
    if _TEMPLATE.fullmatch(plain_words(item.text)):
        return [Judgement("it is a line of Aeon's template")]
    if is_finished(item):
        return [Judgement("it is marked as done")]
    cited = {identifier.upper() for identifier in ISSUE_ID.findall(item.text)}
    if cited and cited <= {issue.id for issue in snapshot.issues if not issue.is_open}:
        return [Judgement("the issue that it cites is resolved")]
    judgements = _judge_text(item.text, snapshot.namer)
    gaps: dict[str, Judgement] = {}
    for judgement in judgements:
        if judgement.query:
            gaps.setdefault(judgement.query, judgement)
    if not gaps and (github_work := judge_github_work(item.text)):
        return [github_work]
    if not judgements and (upkeep := upkeep_in(item.text)):
        return [Judgement("it is about the agent's upkeep", upkeep.meaning, "postponed", is_strong=False)]
    return list(gaps.values()) or judgements[:1] or [Judgement("it is a chore: nothing is asked for or out of reach")]


def _judge_text(text: str, namer: Namer) -> list[Judgement]:
    """The surest kind of wording decides: a request or a fault in one sentence, else a need in the whole."""
    judgements: list[Judgement] = []
    for sentence in sentences_of(text):
        request = judge_request(sentence, namer, is_plan=True)
        if not (request and request.query) and not _OFF_TOPIC.search(sentence):
            judgements += troubles(sentence, namer)
        judgements += [request] if request else []
    whole = "; ".join(sentences_of(text))[:_LONGEST_NEED]
    if judgements or _OFF_TOPIC.search(whole) or SETTLED.search(whole):
        return judgements
    want = judge_want(whole, namer)
    return [want] if want else []
