"""The dashboard's text. It comes from the ledger alone and gives dates, not ages, so a quiet day changes nothing."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from skillgap.formats.ledger import KnownGap, Ledger, Proposal
from skillgap.layouts.layout import Layout
from skillgap.model import BRANCH_PREFIX, Gap, skill_on
from skillgap.overview.outcomes import is_of_no_use
from skillgap.report.wording import render

LONGEST_TEXT = 60_000
"""GitHub takes 65,536 characters."""

_ROWS_A_SECTION = (50, 15, 3)
_PLAIN_URL = re.compile(r"https?://[\w.:/-]+", re.ASCII)
_HELD = ("waiting", "queued", "conflict", "blocked", "gone", "unknown")


def with_open_gaps(ledger: Ledger, gaps: Sequence[Gap], today: date) -> Ledger:
    """`gaps` are all that there are today. One that comes back is as new."""
    rows = {query: replace(known, closed=True) for query, known in ledger.gaps.items()}
    for gap in gaps:
        known = ledger.gaps.get(gap.query) or KnownGap(gap.source, today, today, gap.skill, issues=gap.issues)
        rows[gap.query] = replace(known, closed=False, first_seen=today if known.closed else known.first_seen)
    return replace(ledger, gaps=rows)


def dashboard_text(ledger: Ledger, layout: Layout, today: date) -> str:
    waiting = _waiting(ledger)
    installs = {skill_on(branch): p.query for branch, p in ledger.proposals.items() if branch.startswith(BRANCH_PREFIX)}
    proposed = {proposal.query: skill_on(branch) for branch, proposal in waiting.items()}
    installed = {installs.get(name): name for name in ledger.outcomes}

    needs, unmet = [], []
    for query, gap in sorted(ledger.gaps.items(), key=lambda item: (item[1].first_seen, item[0])):
        if gap.closed or gap.source == "var":
            continue
        if gap.answer or gap.covered_by or not gap.searched or query in proposed or query in installed:
            needs.append((query, gap, proposed.get(query), installed.get(query)))
        else:
            unmet.append((query, gap, _request(query, gap) if layout.upstream else None))

    sections = {
        "needs": needs,
        "unmet": unmet,
        "waiting": [(branch, proposal, _link(proposal)) for branch, proposal in waiting.items()],
        "updates": [(name, row) for name, row in sorted(ledger.updates.items()) if row.state in _HELD or row.alarm],
        "outcomes": [
            (name, installs.get(name), row, is_of_no_use(row, today)) for name, row in sorted(ledger.outcomes.items())
        ],
        "suggestions": [row for _, row in sorted(ledger.suggestions.items())],
    }
    texts = (render("dashboard", rows=rows, **sections) for rows in _ROWS_A_SECTION)
    return next(text for text in texts if len(text) <= LONGEST_TEXT)


def _waiting(ledger: Ledger) -> dict[str, Proposal]:
    """Oldest first. A skill with an outcome is merged, even if the ledger has yet to learn it."""
    merged = {BRANCH_PREFIX + name for name in ledger.outcomes}
    by_age = sorted(ledger.proposals.items(), key=lambda item: (item[1].day, item[0]))
    return {branch: proposal for branch, proposal in by_age if proposal.state == "open" and branch not in merged}


def _link(proposal: Proposal) -> str | None:
    return proposal.url if _PLAIN_URL.fullmatch(proposal.url or "") else None


def _request(query: str, gap: KnownGap) -> str:
    """A command that has Aeon write the skill. Only plain words go in, so it is safe to paste."""
    wish = f"A skill for {query}" + (f", which the skill {gap.skill} needs" if gap.skill else "")
    words = " ".join(re.sub(r"[^\w .,+-]", " ", wish).split())[:200]
    return f"gh workflow run aeon.yml -f skill=create-skill -f var='{words}'"
