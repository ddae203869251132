"""The dashboard's text. It comes from the ledger alone and gives dates, not ages, so a quiet day changes nothing."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from skillgap.formats.ledger import KnownGap, Ledger
from skillgap.layouts.layout import Layout
from skillgap.model import BRANCH_PREFIX, Gap, skill_on
from skillgap.overview.outcomes import is_of_no_use
from skillgap.report.wording import render

LONGEST_TEXT = 60_000
"""GitHub takes 65,536 characters."""

_ROWS = (50, 15, 3)
_PLAIN_URL = re.compile(r"https?://[\w.:/-]+", re.ASCII)
_UPDATES_TO_SHOW = ("waiting", "queued", "conflict", "blocked", "gone")


def with_open_gaps(ledger: Ledger, gaps: Sequence[Gap], today: date) -> Ledger:
    """`gaps` are all that there are today. One that comes back is as new."""
    rows = {query: replace(known, closed=True) for query, known in ledger.gaps.items()}
    for gap in gaps:
        known = ledger.gaps.get(gap.query) or KnownGap(gap.source, today, today, gap.skill)
        rows[gap.query] = replace(known, closed=False, first_seen=today if known.closed else known.first_seen)
    return replace(ledger, gaps=rows)


def dashboard_text(ledger: Ledger, layout: Layout, today: date) -> str:
    waiting = {
        branch: proposal
        for branch, proposal in sorted(ledger.proposals.items(), key=lambda item: (item[1].day, item[0]))
        if proposal.state == "open" and not (branch.startswith(BRANCH_PREFIX) and skill_on(branch) in ledger.outcomes)
    }
    proposed = {proposal.query: skill_on(branch) for branch, proposal in waiting.items()}
    by_age = sorted(ledger.gaps.items(), key=lambda item: (item[1].first_seen, item[0]))
    needs = [(query, gap) for query, gap in by_age if not gap.closed and gap.source != "var"]
    queries = {skill_on(b): p.query for b, p in ledger.proposals.items() if b.startswith(BRANCH_PREFIX)}
    answered = {queries.get(name, ""): name for name in ledger.outcomes}
    unmet = [
        (q, gap) for q, gap in needs if gap.searched and not gap.answer and q not in proposed and q not in answered
    ]
    values = {
        "needs": [need for need in needs if need not in unmet],
        "proposed": proposed,
        "answered": answered,
        "unmet": [(query, gap, _request(query, gap) if layout.upstream else None) for query, gap in unmet],
        "waiting": [(branch, p, p.url if _PLAIN_URL.fullmatch(p.url or "") else None) for branch, p in waiting.items()],
        "updates": [
            (n, row) for n, row in sorted(ledger.updates.items()) if row.state in _UPDATES_TO_SHOW or row.alarm
        ],
        "outcomes": [(n, queries.get(n), row, is_of_no_use(row, today)) for n, row in sorted(ledger.outcomes.items())],
        "suggestions": [row for _, row in sorted(ledger.suggestions.items())],
    }
    texts = (render("dashboard", rows=rows, **values) for rows in _ROWS)
    return next(text for text in texts if len(text) <= LONGEST_TEXT)


def _request(query: str, gap: KnownGap) -> str:
    """A command that has Aeon write the skill. Only plain words go in, so it is safe to paste."""
    wish = f"A skill for {query}" + (f", which the skill {gap.skill} needs" if gap.skill else "")
    words = " ".join(re.sub(r"[^\w .,+-]", " ", wish).split())[:200]
    return f"gh workflow run aeon.yml -f skill=create-skill -f var='{words}'"
