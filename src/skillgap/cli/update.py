"""`skillgap update`"""

from datetime import date
from functools import partial
from typing import Any, get_args

import click

from skillgap.changes.locked import left_behind
from skillgap.changes.updating.advance import Attempt, attempt_update, write_advances
from skillgap.changes.updating.gains import gains_of
from skillgap.changes.updating.merge import Side, diff_of
from skillgap.changes.upstream import with_upstream
from skillgap.cli.checkout import Checkout, checkout_options
from skillgap.cli.options import output_options, today_option
from skillgap.cli.output import emit_json, progress, say, warn
from skillgap.errors import InputError
from skillgap.formats.lock import timestamp
from skillgap.layouts.installed import Installed, read_installed
from skillgap.text import one_line


@click.command("update")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--dry-run", is_flag=True, help="Print the diff, and change nothing.")
@click.option("--force", is_flag=True, help="Update despite HIGH findings. This is logged.")
@click.option(
    "--prefer",
    type=click.Choice(get_args(Side)),
    help="Where your edits and the new version clash, take this side. Edits that do not clash are kept.",
)
@checkout_options
@today_option
@output_options
def command(
    names: tuple[str, ...],
    dry_run: bool,
    force: bool,
    prefer: Side | None,
    checkout: Checkout,
    today: date,
    as_json: bool,
) -> None:
    """Move locked skills to their newest version, keeping your edits. With no NAME, all of them."""
    if prefer and not names:
        raise click.UsageError("--prefer needs the names of skills.")
    when = timestamp(today)
    with checkout.changing():
        locked = checkout.locked(names)
        earlier = left_behind(locked)
        skills = [earlier.get(each.name, each) for each in locked]
        attempt = partial(attempt_update, settings=checkout.settings, when=when, force=force, prefer=prefer)
        attempts = with_upstream(skills, checkout.mirrors, attempt, ask_github=True)
        # A skill that cannot be updated does not hold up all the others, unless it was asked for.
        stops = ("conflict", "blocked", *(("gone", "skipped", "unknown") if names else ()))
        stopped = [attempt for attempt in attempts if attempt.state in stops]
        ready = [attempt.advance for attempt in attempts if attempt.advance]
        # Worked out first, since it reads the sources, and a command that fails has changed nothing.
        shown = [attempt for attempt in attempts if dry_run or not stopped or attempt.state in stops]
        rows = [_row(attempt, dry_run) for attempt in shown]
        broken = [link for advance in ready for link in advance.broken_links]
        if ready and not dry_run and not stopped:
            checkout.finish(write_advances(checkout.view.layout, ready, when), "the update")

    for each, row in zip(shown, rows, strict=True):
        if as_json:
            emit_json(row)
        elif each.state not in (*stops, "unknown"):
            say(_as_text(each, row, prefer))
    if stopped:
        raise _refusal(stopped, others=[advance.locked.name for advance in ready])
    installed = read_installed(checkout.view.layout) if ready else Installed()
    for advance in ready:
        known = advance.old.bundle.left_out if advance.old else ()
        news = (each for each in advance.new.bundle.left_out if each.essential or each not in known)
        lacks = (each for each in news if not (each.skill and each.skill in installed))
        for warning in (*advance.load_problems, *advance.findings, *lacks):
            warn(f"{advance.locked.name}: {warning}")
    for link in broken:
        warn(f"the link {link} leads to a file that the new version lacks")
    if not attempts:
        progress("No skill is locked.")
    elif not as_json:
        say(f"Dry run: {len(ready)} would be updated" if dry_run else f"Done: {len(ready)} updated")
    if unknown := [f"{each.name}: {each.reason}" for each in attempts if each.state == "unknown"]:
        raise InputError(f"{len(unknown)} skill(s) could not be compared with their source", *unknown)


def _row(attempt: Attempt, dry_run: bool) -> dict[str, Any]:
    row = {"name": attempt.name, "state": attempt.state, "reason": attempt.reason, "details": attempt.details}
    if not (advance := attempt.advance):
        return {**row, "commit": None, "gains": [], "diff": None}
    diffs = (diff_of(copy.folder or advance.locked.usual_folder, copy.before, copy.after) for copy in advance.copies)
    diff = "\n".join(diffs) if dry_run else None
    return {**row, "commit": advance.new.tree.commit, "gains": gains_of(advance).sentences, "diff": diff}


def _as_text(attempt: Attempt, row: dict[str, Any], prefer: Side | None) -> str:
    if not (advance := attempt.advance):
        return one_line(f"{attempt.state}: {attempt.name}" + (f" ({attempt.reason})" if attempt.reason else ""))
    old, new = ((version.tree.commit or "")[:7] if version else "" for version in (advance.old, advance.new))
    span = f" ({old} to {new})" if old and old != new else f" (at {new})" if new else ""
    unless = " where they did not clash" if prefer == "source" else ""
    notes = [
        *filter(None, [attempt.reason]),
        *row["gains"],
        *([f"Your edits are kept{unless}, in {', '.join(advance.edited)}."] if advance.edited else []),
        *(f"{folder} is no copy of it, and stays as it is." for folder in advance.locked.namesakes),
    ]
    verb = "adopt" if attempt.state == "adopted" else "update"
    lines = [f"{verb}: {attempt.name}{span}", *(f"  {one_line(note)}" for note in notes)]
    return "\n".join([*lines, *([row["diff"]] if row["diff"] else [])])


def _refusal(stopped: list[Attempt], others: list[str]) -> InputError:
    lines = [line for each in stopped for line in (f"{each.name}: {each.reason}", *(f"  {d}" for d in each.details))]
    if any(each.state == "conflict" for each in stopped):
        lines.append("To settle a conflict: skillgap update NAME --prefer source, or --prefer mine")
    if others:
        lines.append(f"To take the others: skillgap update {' '.join(others)}")
    return InputError("nothing was updated", *lines)
