"""`skillgap restore`"""

from datetime import date
from pathlib import Path

import click

from skillgap.changes.adding.addition import timestamp
from skillgap.changes.restore import Restoration, missing_links, prepare_restorations, restore_skills
from skillgap.cli.aftercare import changing, chosen, finish
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, progress, say
from skillgap.errors import InputError
from skillgap.formats.settings import read_settings
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.tracking.census import take_census


@click.command("restore")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--force", is_flag=True, help="Restore despite HIGH findings. This is logged.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    names: tuple[str, ...], force: bool, catalogs: tuple[Catalog, ...], repo: Path, today: date, as_json: bool
) -> None:
    """Bring back locked skills whose folders or links are missing, at their locked versions."""
    settings = read_settings(repo)
    with changing(repo, settings) as view:
        skills = chosen(view, settings, names)
        attempts = prepare_restorations(skills, catalogs or catalogs_in(settings, repo))
        faults = [f"{each.locked.name}: {each.fault}" for each in attempts if each.fault]
        blocked = [line for each in attempts if not force for line in _why_blocked(each)]
        ready = [each for each in attempts if not each.fault and (force or not each.blocking)]
        if blocked or (faults and names):
            others = " ".join(each.locked.name for each in ready)
            way_out = [f"To bring back the others: skillgap restore {others}"] if others else []
            raise InputError("nothing was restored", *faults, *blocked, *way_out)
        links = missing_links(skills)
        if written := restore_skills(view, ready, links, timestamp(today)):
            finish(repo, settings, written, "the restore")
    for each in ready:
        commit, source = (each.version.tree.commit, each.version.source) if each.version else (None, None)
        if as_json:
            emit_json({"name": each.locked.name, "state": "restored", "source": source, "commit": commit})
        else:
            say(f"restore: {each.locked.name}" + (f" (at {commit[:7]})" if commit else ""))
    for link in links:
        (progress if as_json else say)(f"link: {link}")
    if not as_json:
        say(f"Done: {len(ready)} restored" if attempts else "No locked skill is missing.")
    if not names and not faults:
        census = take_census(view.layout)
        for line in (*census.troubles(), *census.remarks()):
            (progress if as_json else say)(line)
    if faults:
        raise InputError(f"{len(faults)} skill(s) could not be restored", *faults)


def _why_blocked(restoration: Restoration) -> list[str]:
    findings = [f"  {finding}" for finding in restoration.blocking]
    return [f"{restoration.locked.name}: it fails today's scan", *findings] if findings else []
