"""`skillgap restore`"""

from datetime import date

import click

from skillgap.census import take_census
from skillgap.changes.restore import missing_links, prepare_restorations, restore_skills
from skillgap.cli.checkout import Checkout, checkout_options
from skillgap.cli.options import output_options, today_option
from skillgap.cli.output import emit_json, progress, say
from skillgap.errors import InputError
from skillgap.formats.lock import timestamp
from skillgap.model.skills import blocking


@click.command("restore")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--force", is_flag=True, help="Restore despite HIGH findings. This is logged.")
@checkout_options
@today_option
@output_options
def command(names: tuple[str, ...], force: bool, checkout: Checkout, today: date, as_json: bool) -> None:
    """Bring back locked skills whose folders or links are missing, at their locked versions."""
    with checkout.changing():
        skills = checkout.locked(names)
        restorations, faults = prepare_restorations(skills, checkout.mirrors)
        ready, blocked = [], list[str]()
        for each in restorations:
            if (high := blocking(each.findings)) and not force:
                blocked += [f"{each.locked.name}: it fails today's scan", *(f"  {finding}" for finding in high)]
            else:
                ready.append(each)
        if blocked or (faults and names):
            others = " ".join(each.locked.name for each in ready)
            way_out = [f"To bring back the others: skillgap restore {others}"] if others else []
            raise InputError("nothing was restored", *faults, *blocked, *way_out)
        links = missing_links(skills)
        if written := restore_skills(checkout.view, ready, links, timestamp(today)):
            checkout.finish(written, "the restore")
    for each in ready:
        commit, source = each.version.tree.commit, each.version.source
        if as_json:
            emit_json({"name": each.locked.name, "state": "restored", "source": source, "commit": commit})
        else:
            say(f"restore: {each.locked.name}" + (f" (at {commit[:7]})" if commit else ""))
    for link in links:
        (progress if as_json else say)(f"link: {link}")
    if not as_json:
        say(f"Done: {len(ready)} restored" if ready or faults else "No locked skill is missing.")
    if not names and not faults:
        census = take_census(checkout.view.layout)
        for line in (*census.troubles(), *census.remarks()):
            (progress if as_json else say)(line)
    if faults:
        raise InputError(f"{len(faults)} skill(s) could not be restored", *faults)
