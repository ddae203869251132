"""Source (c): a priority in memory/MEMORY.md that names something the agent cannot do."""

import re
from collections.abc import Iterator

from skillgap.formats.markdown import MarkdownOutline, Paragraph, parse_outline, plain_words
from skillgap.formats.sentences import sentences
from skillgap.gaps.issue_index import ISSUE_ID
from skillgap.gaps.naming import Namer
from skillgap.gaps.needs import judge_need
from skillgap.gaps.requests import judge_request
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.trouble import SETTLED, any_of, troubles
from skillgap.gaps.verdict import Signal, Verdict
from skillgap.model import Evidence

MEMORY_FILE = "memory/MEMORY.md"

# Further on in a long priority, a name and a word of need are seldom about each other.
_LONGEST_NEED = 240

_TEMPLATE = re.compile(r"configure notification channels( telegram discord or slack)?|(run|send) first digest")
_DONE = r"(?:done|completed?|shipped|resolved|fixed|built|installed|cancell?ed|dropped)"
_FINISHED = re.compile(
    rf"""^[*_ ]*(?:\[[xX]\]|~~|[✅✔✓☑]|(?i:{_DONE})\b[*_]*(?::|[ ]\W|[ ]\d))  # marked at the front
    | [✅✔✓☑]\W{{0,4}}(?:$|(?i:{_DONE}))  # ticked at the end
    | (?:[—\u2013(\[:]|[ ]-)[ *_]{{0,4}}(?i:{_DONE})[*_]*(?:[ ,(]+(?:on[ ])?[\d-]{{4,10}})?\W{{0,4}}$  # "- done 05-01"
    | \b(?<!NOT[ ])(?:DONE|SHIPPED|RESOLVED|COMPLETED)\b""",
    re.VERBOSE,
)
_SET_ASIDE_HEADING = re.compile(r"\b(?:done|completed|finished|shipped|resolved|archived?|dropped)\b")
# In these a service is the subject of a piece of writing, or a part of what the operator is building.
_EDITORIAL = any_of(
    r"(?:article|essay|piece|post|thread|story|explainer)s? (?:on|about)|write about|worth an? (?:article|post)",
    r"^(?:research|cover|discuss|explain|consider) (?:why|how|whether)|^(?:follow up|meet|talk) (?:with|to)",
)
_OWN_PRODUCT = any_of(r"(?:landing|pricing|waitlist) page|sign-?up|checkout|front-?end|middleware|the (?:product|app)")


def judge_priorities(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    if page := snapshot.page(MEMORY_FILE):
        for item in _priorities(parse_outline(page.text), snapshot.settings.priority_sections):
            for verdict in _judge(item, snapshot, namer):
                yield verdict.on("priorities", f"Priority: {item.text}", Evidence(page.file, item.line))


def is_finished(item: Paragraph) -> bool:
    marked = any(_FINISHED.search(text) for text in (*item.parents, item.text))
    return marked or any(_SET_ASIDE_HEADING.match(heading) for heading in item.headings)


def _priorities(outline: MarkdownOutline, sections: tuple[str, ...]) -> list[Paragraph]:
    for section in map(plain_words, sections):
        if titles := {heading for heading in outline.headings if f" {section} " in f" {heading} "}:
            return [
                item for item in outline.paragraphs if titles.intersection(item.headings) and plain_words(item.text)
            ]
    return []


def _judge(item: Paragraph, snapshot: Snapshot, namer: Namer) -> list[Verdict]:
    """One verdict for each capability that the item names, or else one that says why it names none."""
    if _TEMPLATE.fullmatch(plain_words(item.text)):
        return [Verdict("it is a line of Aeon's template")]
    if is_finished(item):
        return [Verdict("it is marked as done")]
    cited = {identifier.upper() for identifier in ISSUE_ID.findall(item.text)}
    if cited and cited <= {issue.id for issue in snapshot.issues if not issue.is_open}:
        return [Verdict("the issue that it cites is resolved")]
    verdicts = _judge_text(list(sentences(item.text)), namer)
    gaps: dict[str, Verdict] = {}
    for verdict in verdicts:
        if verdict.query:
            gaps.setdefault(verdict.query, verdict)
    return list(gaps.values()) or verdicts[:1] or [Verdict("it is a chore: nothing is asked for or out of reach")]


def _judge_text(parts: list[str], namer: Namer) -> list[Verdict]:
    """The surest kind of wording decides: a request or a fault in one sentence, else a need in the whole."""
    verdicts: list[Verdict] = []
    for sentence in parts:
        request = judge_request(sentence, namer, is_plan=True)
        if not (request and request.query) and not _is_off_topic(sentence):
            verdicts += troubles(sentence, namer)
        verdicts += [request] if request else []
    whole = "; ".join(parts)[:_LONGEST_NEED]
    if verdicts or _is_off_topic(whole) or SETTLED.search(whole):
        return verdicts
    return [need] if (need := judge_need(whole, namer)) else []


def _is_off_topic(text: str) -> bool:
    return bool(_EDITORIAL.search(text) or _OWN_PRODUCT.search(text))
