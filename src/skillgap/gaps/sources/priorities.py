"""MEMORY.md: a priority or a note that names something the agent cannot do."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.markdown import MarkdownOutline, Paragraph, plain_words
from skillgap.formats.sentences import quote_within, sentences
from skillgap.gaps.judgement import LONGEST_QUOTE, Judgement, Signal
from skillgap.gaps.logs.week import read_week
from skillgap.gaps.memory import Page
from skillgap.gaps.memory.issue_index import ISSUE_ID
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.wording.github import judge_github_work
from skillgap.gaps.wording.requests import judge_request, judge_wait, judge_want
from skillgap.gaps.wording.signs import is_finished
from skillgap.gaps.wording.trouble import SETTLED, troubles
from skillgap.model.gaps import Evidence
from skillgap.vocabulary.cue import Cue

# Further on in a long priority, a name and a word of need are seldom about each other.
_LONGEST_NEED = 240

_TEMPLATE = re.compile(r"configure notification channels( telegram discord or slack)?|(run|send) first digest")
_OPEN_WORK_HEADING = re.compile(r"\b(?:gaps?|blockers?|blocked|goals?|priorities|backlog|to ?do|wishlist|next steps)\b")
# In these a service is the subject of a piece of writing, or a part of what the operator is building.
_EDITORIAL = Cue(
    r"(?:article|essay|piece|post|thread|story|explainer)s? (?:on|about)|write about|worth an? (?:article|post)",
    r"^(?:research|cover|discuss|explain|consider) (?:why|how|whether)|^(?:follow up|meet|talk) (?:with|to)",
)
_OWN_PRODUCT = Cue(r"(?:landing|pricing|waitlist) page|sign-?up|checkout|front-?end|middleware|the (?:product|app)")


def judge_priorities(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    """The priorities, then weak gaps from the rest of the notes."""
    if (page := snapshot.notes_page) is None:
        return
    priorities = _priorities(snapshot.notes, snapshot.settings.priority_sections)
    for item in priorities:
        for judgement in _judge(item, snapshot, namer):
            yield _signal("Priority", item, judgement, page, snapshot, namer)
    lines = {item.line for item in priorities}
    for item in snapshot.notes.paragraphs:
        if item.line not in lines:
            for judgement in _judge_note(item, snapshot, namer):
                yield _signal("Note", item, replace(judgement, is_strong=False), page, snapshot, namer)


def open_work(snapshot: Snapshot) -> list[Paragraph]:
    """The priorities that still stand, then the notes under a heading such as "Known gaps"."""
    priorities = _priorities(snapshot.notes, snapshot.settings.priority_sections)
    items = dict.fromkeys([*priorities, *filter(is_under_open_work, snapshot.notes.paragraphs)])
    return [item for item in items if not is_finished(item) and not _TEMPLATE.fullmatch(plain_words(item.text))]


def is_under_open_work(item: Paragraph) -> bool:
    return any(_OPEN_WORK_HEADING.search(heading) for heading in item.headings[-1:])


def _signal(label: str, item: Paragraph, judgement: Judgement, page: Page, snapshot: Snapshot, namer: Namer) -> Signal:
    skills = namer.skills_in(item.text) if judgement.symptom in ("source", "secret") else []
    skill = next((skill for skill in skills if "-" in skill and not namer.keeps_house(skill)), None)
    is_trouble = judgement.query and judgement.symptom == "source"
    if is_trouble and (worked := read_week(snapshot, namer).shows_working(judgement.query or "", skill)):
        judgement = Judgement(f"`{judgement.query}` worked on {worked.block.day}")
    summary = f"{label}: {_gist(item.text, judgement.query, namer)}"
    return judgement.on("priorities", summary, Evidence(page.file, item.line), skill=skill, quotes=(item.text,))


def _gist(text: str, query: str | None, namer: Namer) -> str:
    """The whole item, or of a long one the sentence that names the subject."""
    if query is None:
        return text
    parts = list(sentences(text))
    naming = next((part for part in parts if namer.names(part, query)), parts[0] if parts else "")
    return quote_within(LONGEST_QUOTE, text, naming) or f"a long one, about {query}"


def _judge_note(item: Paragraph, snapshot: Snapshot, namer: Namer) -> list[Judgement]:
    """Under a heading such as "Known gaps" a note reads like a priority. Elsewhere only a wait counts."""
    if is_under_open_work(item):
        return [judgement for judgement in _judge(item, snapshot, namer) if judgement.query]
    wait = judge_wait(item.text, namer)
    return [wait] if wait and not is_finished(item) else []


def _priorities(outline: MarkdownOutline, sections: tuple[str, ...]) -> list[Paragraph]:
    for section in map(plain_words, sections):
        if titles := {heading for heading in outline.headings if f" {section} " in f" {heading} "}:
            return [
                item for item in outline.paragraphs if titles.intersection(item.headings) and plain_words(item.text)
            ]
    return []


def _judge(item: Paragraph, snapshot: Snapshot, namer: Namer) -> list[Judgement]:
    """One judgement for each capability that the item names, or else one that says why it names none."""
    if _TEMPLATE.fullmatch(plain_words(item.text)):
        return [Judgement("it is a line of Aeon's template")]
    if is_finished(item):
        return [Judgement("it is marked as done")]
    cited = {identifier.upper() for identifier in ISSUE_ID.findall(item.text)}
    if cited and cited <= {issue.id for issue in snapshot.issues if not issue.is_open}:
        return [Judgement("the issue that it cites is resolved")]
    judgements = _judge_text(list(sentences(item.text)), namer)
    if not any(judgement.query for judgement in judgements) and (github_work := judge_github_work(item.text)):
        return [github_work]
    if not judgements and (upkeep := namer.name_upkeep(item.text)):
        return [Judgement("it is about the agent's upkeep", upkeep, "postponed", is_strong=False)]
    gaps: dict[str, Judgement] = {}
    for judgement in judgements:
        if judgement.query:
            gaps.setdefault(judgement.query, judgement)
    return list(gaps.values()) or judgements[:1] or [Judgement("it is a chore: nothing is asked for or out of reach")]


def _judge_text(parts: list[str], namer: Namer) -> list[Judgement]:
    """The surest kind of wording decides: a request or a fault in one sentence, else a need in the whole."""
    judgements: list[Judgement] = []
    for sentence in parts:
        request = judge_request(sentence, namer, is_plan=True)
        if not (request and request.query) and not _is_off_topic(sentence):
            judgements += troubles(sentence, namer)
        judgements += [request] if request else []
    whole = "; ".join(parts)[:_LONGEST_NEED]
    if judgements or _is_off_topic(whole) or SETTLED.search(whole):
        return judgements
    want = judge_want(whole, namer)
    return [want] if want else []


def _is_off_topic(text: str) -> bool:
    return bool(_EDITORIAL.search(text) or _OWN_PRODUCT.search(text))
