"""AGENTS.md, CLAUDE.md and TODO.md: a line that asks for a skill in so many words.

The first two instruct agents, and often on how to use or write skills. So only the word "skill" asks, never in a
condition, and an order such as "Add a skill for ..." only in a list of things to do.
"""

import re
from collections.abc import Iterator

from skillgap.formats.markdown import Paragraph, parse_outline
from skillgap.formats.sentences import quote_within, sentences
from skillgap.gaps.judgement import LONGEST_QUOTE, Judgement, Signal
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.sources.priorities import is_under_open_work
from skillgap.gaps.wording.requests import name_title, skills_wished_for
from skillgap.gaps.wording.signs import is_finished
from skillgap.model.gaps import Evidence

_TO_DO_LIST = "TODO.md"
WISH_FILES = (_TO_DO_LIST, "AGENTS.md", "CLAUDE.md")

_MARKED_TO_DO = re.compile(r"[*_ ]*(?:\[ \]|to-?do\b)", re.IGNORECASE)
_LIST_OF_WISHES = re.compile(r"skills? (?:we |i )?(?:wanted|needed|want|need|wishlist)|(?:wanted|missing) skills")
_LONGEST_BARE_WISH = 6
_INSTRUCTION = re.compile(
    r"\b(?:if(?<!(?:help|nice|good) if)(?<!great if)(?<!useful if)|when(?:ever)?|unless|whether|in case|suppose"
    r"|e\.g|for example|such as|you|users?)\b(?=.*\bskill)|\?$",
    re.IGNORECASE,
)


def judge_wishes(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    read = set()
    for name in WISH_FILES:
        # CLAUDE.md is often a link to AGENTS.md.
        if (page := snapshot.page(name)) is None or page.text in read or "skill" not in page.text.lower():
            continue
        read.add(page.text)
        for item in parse_outline(page.text).paragraphs:
            for sentence, query in _wishes_in(item, namer, is_to_do_list=name == _TO_DO_LIST):
                quote = quote_within(LONGEST_QUOTE, item.text, sentence) or f"a long line about {query}"
                summary = f"{page.file}: {quote.removeprefix('[ ] ')}"
                yield _judge(item, query, namer).on("wishes", summary, Evidence(page.file, item.line))


def _wishes_in(item: Paragraph, namer: Namer, *, is_to_do_list: bool) -> Iterator[tuple[str, str]]:
    """Each sentence that asks, with its query."""
    is_listed = any(_LIST_OF_WISHES.fullmatch(heading) for heading in item.headings[-1:])
    is_plan = is_to_do_list or is_listed or is_under_open_work(item) or bool(_MARKED_TO_DO.match(item.text))
    is_bare = is_listed and len(item.text.split()) <= _LONGEST_BARE_WISH and not item.text.endswith((":", "."))
    for sentence in sentences(item.text):
        wishes = [] if _INSTRUCTION.search(sentence) else skills_wished_for(sentence, namer, is_plan=is_plan)
        if query := next(filter(None, (name_title(w, namer) for w in wishes or [sentence] * is_bare)), None):
            yield sentence, query


def _judge(item: Paragraph, query: str, namer: Namer) -> Judgement:
    if is_finished(item):
        return Judgement("it is marked as done")
    if skill := namer.installed_for(query):
        return Judgement(f"`{skill}` is installed for that")
    return Judgement("it asks for a skill outright", query)
