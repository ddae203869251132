"""The boxes that were ticked on the dashboard. GitHub lets only its author and those with write access edit it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, cast

from skillgap.errors import InputError, SkillgapError
from skillgap.formats.boxes import box_key, ticked, with_ticks
from skillgap.formats.ledger import Ledger
from skillgap.host.issues import Issue, Issues, keep_comment
from skillgap.model.gaps import Gap, GapSource
from skillgap.proposals.pull_request import ensure_labels
from skillgap.proposals.state import State
from skillgap.proposals.workspace import Workspace
from skillgap.sources.catalog import Catalog
from skillgap.text import markdown_code, markdown_text

if TYPE_CHECKING:
    from skillgap.asking.request import Desk, Requested


@dataclass(frozen=True)
class Wanted:
    source: str
    skill: str
    gap: Gap | None = None


@dataclass(frozen=True)
class Served:
    ledger: Ledger
    granted: tuple["Requested", ...] = ()
    failures: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def serve_requests(
    workspace: Workspace, stored: Ledger, state: State, catalogs: tuple[Catalog, ...], checkout: Path, today: date
) -> Served:
    """Finishes what a killed `propose` began, and proposes what is ticked. One failure stops no other.

    `stored` is the ledger that the dashboard was drawn from.
    """
    ledger, granted, failures = state.ledger, [], []
    unfinished = [record for record in state.unfinished.values() if record.kind == "request"]
    try:
        dashboard = _dashboard(workspace, ledger)
    except SkillgapError as error:
        dashboard, failures = None, [f"the dashboard's tick boxes could not be read: {error}"]
    keys = ticked(dashboard.body) if dashboard else set()
    wanted = {key: each for each in _on_offer(stored) if (key := box_key(each.source, each.skill)) in keys}
    if not (unfinished or wanted):
        return Served(ledger, failures=tuple(failures))
    # Imported here, as most nights do without it.
    from skillgap.asking.request import Desk
    from skillgap.proposing import rules_in

    desk = Desk(workspace, rules_in(workspace, catalogs, checkout), today)
    for record in unfinished:
        try:
            granted.append(desk.finish(State(ledger, state.facts), record))
            ledger = granted[-1].ledger
        except SkillgapError as error:
            failures.append(f"the branch {record.branch} has no pull request: {error}")
    for key, each in wanted.items():
        try:
            granted.append(_grant(desk, ledger, each, checkout))
            ledger = granted[-1].ledger
            _untick(workspace, ledger, key)
        except SkillgapError as error:
            failures.append(f"{each.skill} from {each.source} is ticked: {error}")
    ledger, notes = ensure_labels(workspace.pulls, ledger)
    return Served(ledger, tuple(granted), tuple(failures), tuple(notes))


def _on_offer(ledger: Ledger) -> Iterator[Wanted]:
    yield from (Wanted(row.source, row.skill) for row in ledger.suggestions.values() if row.source and row.skill)
    for query, known in ledger.gaps.items():
        answer = known.answer
        if answer and answer.kind == "install" and answer.source and answer.skill and not known.closed:
            summary = "Someone with write access ticked its best answer on the dashboard."
            gap = Gap(query, cast(GapSource, known.source), summary, skill=known.skill, issues=known.issues)
            yield Wanted(answer.source, answer.selector or answer.skill, gap)


def _grant(desk: "Desk", ledger: Ledger, wanted: Wanted, checkout: Path) -> "Requested":
    """A refusal is told where it was asked, and takes the tick away. After an outage the tick stays."""
    try:
        return desk.propose(ledger, *desk.read(wanted.source, wanted.skill, checkout), wanted.gap)
    except InputError as error:
        key, pulls = box_key(wanted.source, wanted.skill), desk.workspace.pulls
        if (dashboard := _untick(desk.workspace, ledger, key)) and pulls:
            which = f"{markdown_code(wanted.skill, 80)} from {markdown_code(wanted.source, 200)}"
            text = f"{which} was not proposed: {markdown_text(str(error), 400)}"
            keep_comment(pulls.repository, dashboard.number, f"refusal {key}", text)
        raise


def _dashboard(workspace: Workspace, ledger: Ledger) -> Issue | None:
    """Only the issue that we opened counts: anyone can copy its text."""
    if not ledger.dashboards or not workspace.settings.dashboard or not (pulls := workspace.pulls):
        return None
    known = ledger.dashboards.get(pulls.repository)
    issue = known and Issues(pulls.repository).get(known.number)
    return issue if known and issue and issue.open and issue.author == known.author else None


def _untick(workspace: Workspace, ledger: Ledger, key: str) -> Issue | None:
    """The issue is read again, since someone may have ticked another box meanwhile."""
    if (dashboard := _dashboard(workspace, ledger)) and workspace.pulls:
        body = with_ticks(dashboard.body, ticked(dashboard.body) - {key})
        Issues(workspace.pulls.repository).edit(dashboard.number, body)
    return dashboard
