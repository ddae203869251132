"""`skillgap remove`"""

import click

from skillgap.changes.locked import left_behind
from skillgap.changes.remove import refuse_to_lose_edits, remove_skills
from skillgap.cli.checkout import Checkout, checkout_options
from skillgap.cli.options import output_options
from skillgap.cli.output import emit_json, say
from skillgap.text import one_line


@click.command("remove")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--discard-edits", "--force", "force", is_flag=True, help="Remove a skill even if you have edited it.")
@checkout_options
@output_options
def command(names: tuple[str, ...], force: bool, checkout: Checkout, as_json: bool) -> None:
    """Take out locked skills: the folder, its copies and links, the lock entry and the schedule line."""
    with checkout.changing():
        skills = checkout.locked(names)
        if not force:
            earlier = left_behind(skills)
            refuse_to_lose_edits([earlier.get(each.name, each) for each in skills], checkout.mirrors)
        notes = remove_skills(checkout.view, skills)
        checkout.finish([], "the removal")
    for name, sentences in notes.items():
        if as_json:
            emit_json({"name": name, "state": "removed", "notes": sentences})
        else:
            say("\n  ".join([f"remove: {name}", *map(one_line, sentences)]))
    if not as_json:
        say(f"Done: {len(skills)} removed")
