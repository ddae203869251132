"""The first call: the advisor names needs, each by a line that it was shown and a query."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import Struct

from skillgap.advisor.consultation import Consultation
from skillgap.advisor.digest import DigestLine, digest_text
from skillgap.advisor.scrubbing import scrub
from skillgap.model.gaps import Gap
from skillgap.model.skills import Skill
from skillgap.text import one_line

MOST_NEEDS = 3
TOKENS_FOR_THE_SECOND_CALL = 2800
_LONGEST_SUMMARY = 220
_PLAIN_QUERY = re.compile(r"[a-z0-9]{1,20}(?: [a-z0-9]{1,20}){0,4}")


class _Need(Struct):
    line: int
    query: str


class _Needs(Struct):
    needs: list[_Need]


def needs_in(
    notes: Sequence[DigestLine], spare: Mapping[str, Sequence[Skill]], advisor: Consultation
) -> list[Gap] | None:
    """None if the advisor gave no usable reply. A gap that it names never leads to an install."""
    text = digest_text(notes, spare, advisor.room_for("needs") - TOKENS_FOR_THE_SECOND_CALL)
    named = _ask(advisor, "needs", text, len(notes))
    return None if named is None else [_gap(query, notes[line - 1]) for query, line in named.items()]


def rewordings(asked: Gap, advisor: Consultation) -> list[Gap]:
    """A person's query in the words that a skill's description would use."""
    named = _ask(advisor, "reword", f"1. request: {scrub(asked.query)}", 1) or {}
    queries = [query for query in named if query != asked.query.lower()][:1]
    return [replace(asked, query=q, summary=f'{asked.summary}, searched as "{q}"', may_install=False) for q in queries]


def _ask(advisor: Consultation, prompt: str, text: str, citable_lines: int) -> dict[str, int] | None:
    """The line of each query."""
    if (reply := advisor.ask(prompt, text, _Needs)) is None:
        return None
    cleaned = [(clean_query(need.query), need.line) for need in reply.needs]
    usable = [(query, line) for query, line in cleaned if query and 1 <= line <= citable_lines]
    if len(usable) < len(cleaned):
        advisor.notes.append("Ignored what the advisor named without a line of the notes or a plain query.")
    return dict(usable[:MOST_NEEDS])


def clean_query(text: str) -> str | None:
    """These are the only words of the model's that are stored or searched for, so they must be few and plain."""
    query = " ".join(re.sub(r"[-_/,'\"]", " ", text.lower()).split())
    return query if _PLAIN_QUERY.fullmatch(query) and scrub(text) == one_line(text) else None


def _gap(query: str, note: DigestLine) -> Gap:
    days = f" on {note.days} days" if note.days > 1 else ""
    where = {"priority": "A priority", "issue": "An open issue", "trouble": f"{note.skill or 'The log'} noted{days}"}
    # A skill that only reports a trouble, as the heartbeat does, is not the one in trouble.
    names_a_source = note.skill is not None and query in note.text.lower()
    return Gap(
        query,
        "advisor",
        f'{where[note.kind]}: "{one_line(note.text, _LONGEST_SUMMARY)}"',
        note.evidence,
        "The advisor took this line for a need.",
        note.skill if names_a_source else None,
        symptom="source" if names_a_source else "wish",
        quotes=(note.text,),
        days=note.days,
        may_install=False,
    )
