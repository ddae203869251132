"""Takes locked skills out of the repository: their folders, their links, their records and their registration."""

from collections.abc import Iterator, Sequence

from skillgap.changes.audit import local_edits
from skillgap.changes.locked import Locked, View
from skillgap.changes.locked.locked import new_locks
from skillgap.changes.locked.view import is_ignore_file, is_litter, is_repository
from skillgap.changes.upstream import Upstream, with_upstream
from skillgap.changes.write import Writes, within, write_files
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.plaintext import decode
from skillgap.formats.schedule import SCHEDULE_FILE, users_of_skills
from skillgap.layouts.places import Place
from skillgap.model.skills import SKILL_FILE
from skillgap.sources.catalog import Catalog
from skillgap.text import some


def refuse_to_lose_edits(skills: Sequence[Locked], mirrors: tuple[Catalog, ...]) -> None:
    losses = zip(skills, with_upstream(skills, mirrors, _what_would_be_lost), strict=True)
    if lines := [f"{locked.name}: {some(lost)}" for locked, lost in losses if lost]:
        raise InputError("nothing was removed, since edits could be lost", *lines, "--discard-edits removes them too.")


def _what_would_be_lost(locked: Locked, upstream: Upstream) -> tuple[str, ...]:
    """The operator's own work in the skill's folder, or why that cannot be told."""
    try:
        ignored = [f"{folder}/{name}" for folder in locked.folders for name in locked.view.contents(folder).ignored]
        return (*local_edits(locked, upstream), *(f"{path} added" for path in ignored if is_repository(path)))
    except SkillgapError as error:
        return (f"it cannot be told whether you edited it: {error}",)


def remove_skills(view: View, skills: Sequence[Locked]) -> dict[str, list[str]]:
    """Returns, by the skill's name, a sentence for each thing that stays or that now lacks the skill."""
    layout, notes = view.layout, {}
    writes: dict[str, None] = {}
    users = users_of_skills(decode(view.read(SCHEDULE_FILE) or b""))
    for locked in skills:
        locked.check_name()
        rivals = [place.folder for place in locked.places if place.is_for_agents and place.folder in locked.namesakes]
        if rivals and locked.copies and not any(locked.evidence(locked.copies[0])):
            which = f"{locked.folders[0]} or {rivals[0]}"
            raise InputError(f"nothing shows whether {which} is the locked skill. Rename the one that is yours")
        notes[locked.name] = [f"{folder} is no copy of it, and stays" for folder in locked.namesakes]
        notes[locked.name] += [f"{user} still needs it" for user in users.get(locked.name.lower(), ())]
        for place in locked.places:
            if place.folder not in locked.namesakes:
                deletions, staying = _taken_out(locked, place)
                writes |= dict.fromkeys(deletions)
                notes[locked.name] += staying
    records = layout.unregistration([locked.name for locked in skills], view.read)
    write_files(layout.root, {**writes, **records, **new_locks(skills, keep=False)})
    return notes


def _taken_out(locked: Locked, place: Place) -> tuple[Writes, list[str]]:
    """What git ignores stays, with the files that say so: it may be a key, or have taken an hour to build."""
    view, folder = locked.view, place.folder
    deletions: Writes = {path: None for link in place.links for path in (link, *_holder_of(link))}
    notes = [f"the link {link} leads nowhere now" for link in view.places.links_into(folder) if link not in deletions]
    if place.is_outside:
        return {**deletions, folder: None}, notes
    if not place.main_file:
        is_left = view.places.outline.names_in(folder)
        return deletions, [*notes, *([f"{folder} holds no skill, and stays"] if is_left else [])]
    contents = view.contents(folder)
    recorded = {name for name in locked.entry.files or () if view.is_file(f"{folder}/{name}")}
    going, kept = {*contents.files, *contents.links, *recorded}, []
    for name in contents.ignored:
        is_yours = not all(is_litter(each) or each in recorded for each in _everything_in(view, folder, name))
        if is_repository(name) or not is_yours:
            going.update(_everything_in(view, folder, name))
        else:
            kept.append(name)
    if kept:
        going = {name for name in going if not is_ignore_file(name)}
        notes.append(f"{folder} keeps what git ignores: {some(kept)}")
    files = dict.fromkeys(SKILL_FILE if name == place.main_file else name for name in going)
    return {**deletions, **within(folder, files, place.main_file)}, notes


def _holder_of(link: str) -> list[str]:
    """A folder that was made to hold a link to the main file."""
    return [link.removesuffix(SKILL_FILE)] if link.endswith(f"/{SKILL_FILE}") else []


def _everything_in(view: View, folder: str, name: str) -> Iterator[str]:
    outline, path = view.places.outline, f"{folder}/{name}"
    children = outline.names_in(path) if outline.link_at(path) is None else []
    if not children:
        yield name
    for child in children:
        yield from _everything_in(view, folder, f"{name}/{child}")
