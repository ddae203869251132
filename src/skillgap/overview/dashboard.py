"""The dashboard's text. It gives dates, not ages, so a quiet day changes nothing."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from skillgap.formats.boxes import box
from skillgap.formats.ledger import KnownGap, Ledger, Proposal
from skillgap.host.github import LONGEST_BODY
from skillgap.layouts.layout import Layout
from skillgap.model.changes import adds_a_skill, branch_of, branches_adding, skill_on
from skillgap.model.gaps import Gap, Outage
from skillgap.overview.outcomes import installs_in, is_of_no_use
from skillgap.report.wording import render

_ROWS_A_SECTION = (50, 15, 3)
_PLAIN_URL = re.compile(r"https?://[\w.:/-]+", re.ASCII)
_HELD = ("blocked", "conflict", "gone", "unknown", "queued", "waiting")
"""The gravest first."""


def with_open_gaps(ledger: Ledger, gaps: Sequence[Gap], today: date) -> Ledger:
    """`gaps` are all that there are today. One that comes back is as new."""
    rows = {query: replace(known, closed=True) for query, known in ledger.gaps.items()}
    for gap in gaps:
        known = ledger.gaps.get(gap.query) or KnownGap(gap.source, today, today, gap.skill, issues=gap.issues)
        first_seen = today if known.closed else known.first_seen
        rows[gap.query] = replace(known, closed=False, first_seen=first_seen, access=gap.access)
    return replace(ledger, gaps=rows)


def dashboard_text(
    ledger: Ledger,
    layout: Layout,
    today: date,
    outage: Outage | None = None,
    table: Sequence[Sequence[str]] = (),
    *,
    with_boxes: bool = False,
) -> str:
    """`table` is that of the skills, with its header. A box is of use only in an issue."""
    waiting = _waiting(ledger)
    installs = {name: proposal.query for name, proposal in installs_in(ledger).items()}
    proposed = {proposal.query: skill_on(branch) for branch, proposal in waiting.items()}
    installed = {installs.get(name): name for name in ledger.outcomes}

    def box_for(source: str | None, skill: str | None) -> str:
        is_proposed = any(branch in waiting for branch in branches_adding(skill or ""))
        return f"{box(source, skill)} " if with_boxes and source and skill and not is_proposed else ""

    needs, unmet = [], []
    for query, gap in sorted(ledger.gaps.items(), key=lambda item: (not item[1].access, item[1].first_seen, item[0])):
        if gap.closed or gap.source == "var":
            continue
        best, is_seen_to = gap.answer, query in proposed or query in installed
        if best or is_seen_to or gap.access or gap.covered_by or not gap.searched:
            offer = best if best and best.kind == "install" and not is_seen_to else None
            tick = box_for(offer.source, offer.selector or offer.skill) if offer else ""
            needs.append((query, gap, proposed.get(query), installed.get(query), tick))
        else:
            unmet.append((query, gap, _request(query, gap) if layout.upstream else None))

    updates = sorted(ledger.updates.items())
    sections = {
        "alarms": [(name, row) for name, row in updates if row.alarm],
        "needs": needs,
        "unmet": unmet,
        "waiting": [(branch, proposal, _link(proposal)) for branch, proposal in waiting.items()],
        "updates": [(name, row) for state in _HELD for name, row in updates if row.state == state],
        "outcomes": [
            (name, installs.get(name), row, is_of_no_use(row, today)) for name, row in sorted(ledger.outcomes.items())
        ],
        "suggestions": [(row, box_for(row.source, row.skill)) for _, row in sorted(ledger.suggestions.items())],
    }
    is_empty = not any(sections.values()) and not any({"missing", "could not be read"} & {*row} for row in table)
    values = {"outage": outage, "declined": _declined(ledger), "table": table, "is_empty": is_empty}
    texts = (render("dashboard", rows=rows, **sections, **values) for rows in _ROWS_A_SECTION)
    return next(text for text in texts if len(text) <= LONGEST_BODY)


def _waiting(ledger: Ledger) -> dict[str, Proposal]:
    """Oldest first. A skill with an outcome is merged, even if the ledger has yet to learn it."""
    merged = {branch for name in ledger.outcomes for branch in branches_adding(name)}
    by_age = sorted(ledger.proposals.items(), key=lambda item: (item[1].day, item[0]))
    return {branch: proposal for branch, proposal in by_age if proposal.state == "open" and branch not in merged}


def _declined(ledger: Ledger) -> list[tuple[str, bool, str | None]]:
    """Each skill, whether it is an update that was declined, and where."""
    rows = []
    for name, row in sorted(ledger.updates.items()):
        if row.state == "declined":
            proposal, decision = (
                ledger.proposals.get(row.group or branch_of("update", name)),
                ledger.decisions.get(name),
            )
            rows.append((name, True, _link(proposal) if proposal and decision and proposal.pr == decision.pr else None))
    installs = ((b, p) for b, p in sorted(ledger.proposals.items()) if adds_a_skill(b) and p.state == "declined")
    return rows + [(skill_on(b), False, _link(p)) for b, p in installs if skill_on(b) not in ledger.outcomes]


def _link(proposal: Proposal) -> str | None:
    return proposal.url if _PLAIN_URL.fullmatch(proposal.url or "") else None


def _request(query: str, gap: KnownGap) -> str:
    """A command that has Aeon write the skill. Only plain words go in, so it is safe to paste."""
    wish = f"A skill for {query}" + (f", which the skill {gap.skill} needs" if gap.skill else "")
    words = " ".join(re.sub(r"[^\w .,+-]", " ", wish).split())[:200]
    return f"gh workflow run aeon.yml -f skill=create-skill -f var='{words}'"
