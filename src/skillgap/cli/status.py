"""`skillgap status`"""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import click

from skillgap.census import take_census
from skillgap.cli.options import output_options, repo_option, today_option
from skillgap.cli.output import emit_json, heading, say, table, warn
from skillgap.dashboard import dashboard_of, with_open_gaps
from skillgap.errors import InputError
from skillgap.formats.ledger import Ledger
from skillgap.formats.settings import Settings
from skillgap.gaps.report import find_gaps
from skillgap.layouts import layout_of
from skillgap.model.changes import BRANCH_PREFIXES, adds_a_skill, skill_on
from skillgap.outcomes import SkillOutcome, installs_in, is_of_no_use, note_outcomes
from skillgap.proposals.job import Request, open_job
from skillgap.proposals.state import State
from skillgap.sources.catalog import catalogs_in
from skillgap.text import one_line

_OUTCOMES = {
    "closed": "gap closed",
    "shows": "gap still shows",
    "off": "not switched on",
    "fails": "fails",
    "unknown": "outcome unknown",
}
_CONFLICTS = {True: "the next run rebuilds it", False: "a person has commits on it, so it is theirs to resolve"}


@click.command("status")
@click.option("--no-push", is_flag=True, help="Read the checkout's ledger and branches, and not the remote's.")
@repo_option
@today_option
@output_options
def command(no_push: bool, repo: Path, today: date, as_json: bool) -> None:
    """Show an outage, skills that are missing, edited or untracked, what is pending or declined, and the dashboard."""
    with open_job(Request(repo, today, dry_run=True, push=not no_push)) as job:
        job.survey(BRANCH_PREFIXES.keys())
        found = find_gaps(job.workspace.root, today, job.settings)
        job.ledger = with_open_gaps(job.ledger, found.gaps, today) if found.is_whole else job.ledger
        outcomes, dashboard = note_outcomes(job), dashboard_of(job, found)()
    state, ledger = job.state, job.ledger
    outage, (counts, about_skills) = found.agent_down, _skills(repo, job.settings)
    if state.facts.failure:
        warn(f"pull requests could not be read, so this is what the ledger says: {state.facts.failure}")
    warn(*found.unreadable, *found.not_asked)
    helped = [_outcome(name, outcome, ledger, today) for name, outcome in outcomes.items()]
    pending = [_proposal(state, branch, "open", query) for branch, query in sorted(state.pending.items())]
    declined = [
        _proposal(state, branch, "declined", proposal.query)
        for branch, proposal in sorted(ledger.proposals.items())
        if proposal.state == "declined"
    ]
    declined += [
        _proposal(state, row.group, "declined", "") | {"name": name}
        for name, row in sorted(ledger.updates.items())
        if row.state == "declined" and row.group and row.group not in (each["branch"] for each in declined)
    ]
    resting = [{"query": query, "until": until} for query, until in sorted(ledger.resting.items())]
    owed = [{"query": message.query, "since": message.day} for message in ledger.owed.values()]
    if as_json:
        lists = {"pending": pending, "declined": declined, "resting": resting, "owed": owed, "outcomes": helped}
        emit_json({"agent_down": outage and outage.as_json(), "skills": counts, **lists, "dashboard": dashboard})
        return
    if outage:
        heading(f"{outage.text}\n")
    if about_skills:
        say("\n".join(about_skills) + "\n")
    rows = [
        *((_label("pending", p), p["name"], p["query"], _place(p)) for p in pending),
        *((_label("declined", p), p["name"], p["query"], p["pr_url"] or "") for p in declined),
        *(("resting", "", gap["query"], f"until {gap['until']}") for gap in resting),
        *(("message owed", "", message["query"], f"since {message['since']}") for message in owed),
        *((_OUTCOMES[row["state"]], row["name"], row["query"], _evidence(row)) for row in helped),
    ]
    if rows:
        table(("State", "Skill", "Gap", "Detail"), rows)
    else:
        say("Nothing is pending, declined, resting or owed.")
    heading("\nDashboard\n")
    say(dashboard.rstrip())


def _skills(repo: Path, settings: Settings) -> tuple[dict[str, list[str]] | None, list[str]]:
    """Of the checkout, which alone has the skills that git ignores."""
    try:
        census = take_census(layout_of(repo, settings), catalogs_in(settings, repo))
    except InputError as error:
        return None, [f"The skills could not be checked: {error}"]
    return census.as_json(), [*census.troubles(), *census.remarks()]


def _outcome(name: str, outcome: SkillOutcome, ledger: Ledger, today: date) -> dict[str, Any]:
    known = ledger.outcomes[name]
    return {
        "name": name,
        "state": outcome.state,
        "query": installs_in(ledger)[name].query,
        "since": known.since,
        "reason": outcome.reason,
        "detail": outcome.detail,
        "evidence": outcome.evidence and asdict(outcome.evidence),
        "next_step": f"skillgap remove {name}" if is_of_no_use(known, today) else None,
    }


def _evidence(outcome: dict[str, Any]) -> list[str]:
    place = outcome["evidence"] and "{file}:{line}".format(**outcome["evidence"])
    return list(filter(None, (f"since {outcome['since']}", one_line(outcome["detail"], 300), place)))


def _proposal(state: State, branch: str, outcome: str, query: str) -> dict[str, str | None]:
    known, conflicting = state.ledger.proposals.get(branch), state.conflicting.get(branch)
    return {
        "name": skill_on(branch),
        "state": outcome,
        "query": query,
        "branch": branch,
        "pr_url": known.url if known else None,
        "conflict": _CONFLICTS[conflicting.untouched] if conflicting else None,
    }


def _label(state: str, proposal: dict[str, str | None]) -> str:
    return state if adds_a_skill(str(proposal["branch"])) else f"{state} update"


def _place(proposal: dict[str, str | None]) -> list[str | None]:
    conflict = [f"It has a conflict: {proposal['conflict']}."] if proposal["conflict"] else []
    return [proposal["pr_url"] or proposal["branch"], *conflict]
