"""The dashboard: the one issue that holds it, the boxes that people tick there, and its text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import cast

from msgspec.structs import replace

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.formats.ledger import KnownGap, KnownIssue, Ledger, Proposal
from skillgap.gaps.report import find_gaps
from skillgap.host.cache import fingerprint
from skillgap.host.deadline import retrying, time_limit
from skillgap.host.github import LONGEST_BODY, RefusedError, repository_facts
from skillgap.host.issues import Issue, Issues, keep_comment, own_login
from skillgap.layouts.layout import Layout
from skillgap.model.changes import adds_a_skill, branch_of, branches_adding, skill_on
from skillgap.model.gaps import Gap, GapReport, GapSource
from skillgap.outcomes import installs_in, is_of_no_use, note_outcomes
from skillgap.proposals.job import Job
from skillgap.report.wording import GRANT_ISSUES, render

SECONDS = 60
TITLE = "skillgap dashboard"
MARKER = "<!-- skillgap dashboard -->"

_FOOTER = "skillgap rewrites this text when something changes. Close the issue to have it in the job summary instead."
_ROWS_A_SECTION = (50, 15, 3)
_PLAIN_URL = re.compile(r"https?://[\w.:/-]+", re.ASCII)
_HELD = ("blocked", "conflict", "gone", "unknown", "queued", "waiting")
"""The gravest first."""
_BOX = re.compile(r"\[(?P<tick>[ xX])\] <!-- propose (?P<key>[0-9a-f]{16}) -->")


@dataclass(frozen=True)
class Wanted:
    """A skill that a person asks for."""

    source: str
    skill: str
    gap: Gap | None = None


def refresh_overview(job: Job, found: GapReport | None = None) -> str:
    """Notes the outcomes too. For the job summary, it gives the dashboard's address, or its text if no issue has it."""
    note_outcomes(job)
    if not job.settings.dashboard:
        return ""
    text, pulls = dashboard_of(job, found), job.workspace.pulls
    try:
        with time_limit(SECONDS):
            if pulls and not job.dry_run and repository_facts(pulls.repository).has_issues:
                issue = _ensure_issue(job, Issues(pulls.repository), text(with_boxes=True))
                if issue.open:
                    return f"\n**Dashboard:** <{issue.url}>\n"
    except SkillgapError as error:
        fix = f" {GRANT_ISSUES}." if isinstance(error, RefusedError) and error.status in (403, 404) else ""
        job.warnings.append(f"the dashboard's issue could not be written ({error}).{fix}")
    return f"\n## Dashboard\n\n{text(with_boxes=False)}"


def dashboard_of(job: Job, found: GapReport | None) -> Callable[..., str]:
    """Reads what the ledger does not hold. `found` is the job's own look at the gaps, if it took one."""
    root = job.workspace.pristine_root()
    found = found or find_gaps(root, job.today, job.settings)
    # Imported here, as a night without a dashboard needs none of it.
    from skillgap.census import dashboard_table

    try:
        table = dashboard_table(job.workspace.layout, job.ledger.updates)
    except InputError as error:
        table = [("They cannot be listed",), (str(error),)]
    return partial(dashboard_text, job.ledger, job.workspace.layout, job.today, found, table)


def _ensure_issue(job: Job, issues: Issues, text: str) -> Issue:
    """Only one that we opened is edited. A closed one stays untouched: reopening it would ping whoever closed it."""
    body = f"{MARKER}\n\n{text}\n---\n{_FOOTER}"
    issue = retrying(lambda: _remembered(job, issues) or _found(issues) or issues.create(TITLE, body))
    # Two jobs may each have opened one at the same moment.
    still_open = sorted(filter(_is_marked, issues.opened_by(issue.author, "open")), key=lambda each: each.number)
    issue, *twins = still_open or [issue]
    for twin in twins:
        issues.edit(twin.number, f"The dashboard is #{issue.number}.", state="closed")
    body = with_ticks(body, ticked(issue.body))
    if issue.open and issue.body.replace("\r\n", "\n").strip() != body:
        issues.edit(issue.number, body)
    job.ledger = replace(job.ledger, dashboards={issues.repository: KnownIssue(issue.number, issue.author)})
    return issue


def _remembered(job: Job, issues: Issues) -> Issue | None:
    """Only the issue that we opened counts: anyone can copy its text."""
    known = job.ledger.dashboards.get(issues.repository)
    issue = issues.get(known.number) if known else None
    return issue if issue and known and issue.author == known.author and MARKER in issue.body.splitlines() else None


def _found(issues: Issues) -> Issue | None:
    """One that a killed run opened. Anyone can copy the marker, but not the author."""
    ours = filter(_is_marked, issues.opened_by(own_login()))
    return min(ours, key=lambda issue: (not issue.open, issue.number), default=None)


def _is_marked(issue: Issue) -> bool:
    return issue.body.lstrip().startswith(MARKER)


def ticked_skills(job: Job, on_failure: Callable[[str], None]) -> tuple[Wanted, ...]:
    """GitHub lets only the issue's author and those with write access tick a box."""
    pulls = job.workspace.pulls
    try:
        issue = _remembered(job, Issues(pulls.repository)) if pulls and job.settings.dashboard else None
    except ServiceError as error:
        on_failure(f"the dashboard's tick boxes could not be read: {error}")
        return ()
    keys = ticked(issue.body) if issue and issue.open else set()
    # The dashboard was drawn from the ledger as it is stored.
    offers = {box_key(each.source, each.skill): each for each in _on_offer(job.stored)}
    return tuple(each for key, each in offers.items() if key in keys)


def _on_offer(ledger: Ledger) -> Iterator[Wanted]:
    yield from (Wanted(row.source, row.skill) for row in ledger.suggestions.values() if row.source and row.skill)
    for query, known in ledger.gaps.items():
        answer = known.answer
        if answer and answer.kind == "install" and answer.source and answer.skill and not known.closed:
            summary = "Someone with write access ticked its best answer on the dashboard."
            gap = Gap(query, cast(GapSource, known.source), summary, skill=known.skill, issues=known.issues)
            yield Wanted(answer.source, answer.selector or answer.skill, gap)


def untick(job: Job, wanted: Wanted, refusal: str = "") -> None:
    """`refusal` becomes a comment. The issue is read again, since someone may have ticked another box meanwhile."""
    assert job.workspace.pulls
    issues, key = Issues(job.workspace.pulls.repository), box_key(wanted.source, wanted.skill)
    if (issue := _remembered(job, issues)) and issue.open:
        issues.edit(issue.number, with_ticks(issue.body, ticked(issue.body) - {key}))
        if refusal:
            keep_comment(issues.repository, issue.number, f"refusal {key}", refusal)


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
    found: GapReport,
    table: Sequence[Sequence[str]] = (),
    *,
    with_boxes: bool = False,
) -> str:
    """It gives dates, not ages, so a quiet day changes nothing.

    `table` is that of the skills, with its header. A box is of use only in an issue.
    """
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
    values = {"found": found, "declined": _declined(ledger), "table": table, "is_empty": is_empty}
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
            proposal = ledger.proposals.get(row.group or branch_of("update", name))
            decision = ledger.decisions.get(name)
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


def box_key(source: str, skill: str) -> str:
    """A tick box holds only this: what it asks for is looked up in the ledger."""
    return fingerprint((source.lower(), skill))


def box(source: str, skill: str) -> str:
    """The start of a list item, after its dash."""
    return f"[ ] <!-- propose {box_key(source, skill)} -->"


def ticked(body: str) -> set[str]:
    return {match["key"] for match in _BOX.finditer(body) if match["tick"] != " "}


def with_ticks(body: str, keys: set[str]) -> str:
    """Exactly the boxes of these keys are ticked."""
    return _BOX.sub(lambda match: f"[{'x' if match['key'] in keys else ' '}]{match[0][3:]}", body)
