"""Installs skills: everything is prepared and checked first, and a failure leaves nothing changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

from skillgap.changes.adding.addition import Addition, prepare_addition, rules_of, timestamp
from skillgap.changes.edits import Edits, Files, choose_edits, edits_of
from skillgap.changes.forced import logged_as_forced
from skillgap.changes.git_setup import write_for_git
from skillgap.changes.locked import View, view_of_files
from skillgap.changes.locked.view import is_ignore_file, is_litter
from skillgap.changes.restore import into
from skillgap.changes.write import Node, link_to
from skillgap.errors import InputError
from skillgap.formats.lock import LOCK_FILE, lock_file, read_lock, with_entries
from skillgap.formats.settings import Settings
from skillgap.judge.needs.setup import is_scheduled_job
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import Layout
from skillgap.layouts.places import package_of
from skillgap.model.skills import Skill, SkillFile
from skillgap.sources.history import prefetch
from skillgap.sources.source import Source

_DETAILS_A_SKILL = 3


@dataclass(frozen=True)
class Blocked:
    """A skill that the scan stops, or whose files cannot be taken."""

    skill: Skill
    reason: str
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.skill.name} {self.reason}"


def prepare_skills(
    layout: Layout,
    settings: Settings,
    source: Source,
    skills: Sequence[Skill],
    today: date,
    *,
    force: bool = False,
    grants: Sequence[str] = (),
) -> tuple[list[Addition], list[Blocked]]:
    """Each skill is in one of the two lists. `grants` are secrets that a person gives beyond what we would."""
    locked = {entry.skill_name: entry for entry in read_lock(layout.root)}

    def edits_for(skill: Skill, upstream: Files) -> Edits:
        if skill.name in locked:
            return edits_of(locked[skill.name])
        edits = choose_edits(layout, settings, skill, upstream)
        if edits.requires is None:
            return edits
        return replace(edits, requires=tuple(dict.fromkeys((*edits.requires, *grants))))

    additions, blocked = [], []
    prefetch((source.tree, skill.path) for skill in skills)
    installed, together = read_installed(layout), {name.lower() for s in skills for name in (s.name, s.title)}
    for skill in skills:
        try:
            addition = prepare_addition(layout, source, skill, partial(edits_for, skill), timestamp(today))
        except InputError as error:
            blocked.append(Blocked(skill, f"cannot be installed: {error}", error.details))
            continue
        absent = (
            o for o in addition.left_out if not (o.skill and (o.skill in installed or o.skill.lower() in together))
        )
        addition = replace(addition, left_out=tuple(absent))
        if (findings := addition.blocking) and not force:
            reason = f"is blocked by the security scan ({rules_of(findings)})"
            blocked.append(Blocked(skill, reason, tuple(map(str, findings))))
        else:
            additions.append(addition)
    return additions, blocked


def refusal(blocked: Sequence[Blocked], others: int) -> InputError:
    """Names every blocked skill at once. `others` is the number of those that could be installed."""
    way_out = [f"Nothing was installed. With --skip-blocked, the other {others} would be."] if others else []
    if len(blocked) == 1:
        return InputError(str(blocked[0]), *blocked[0].details, *way_out)
    lines = [line for each in blocked for line in (str(each), *(f"  {d}" for d in each.details[:_DETAILS_A_SKILL]))]
    return InputError(f"{len(blocked)} skills are blocked", *lines, *way_out)


def add_skills(layout: Layout, additions: Sequence[Addition]) -> list[str]:
    """Copy each skill into the repository, record it in the lock, and register it. Returns the files written."""
    view = view_of_files(layout)
    writes: dict[str, SkillFile | bytes | Node | None] = {**_records(view, additions)}
    for addition in additions:
        name = addition.skill.name
        if not (folder := view.places.outline.real(layout.folder_of(name))):
            raise InputError(f"{layout.folder_of(name)} lies behind a link that leads out of the repository")
        theirs = view.contents(folder).files if (layout.root / folder).is_dir() else ()
        if not all(is_ignore_file(each) or is_litter(each) or each in (addition.entry.files or ()) for each in theirs):
            raise InputError(f"{folder} holds files of yours, and is never replaced")
        writes |= into(view, folder, addition.files + addition.guards)
        writes |= {link: link_to(target) for link, target in layout.links_to(name).items()}
    return write_for_git(layout.root, writes)


def _records(view: View, additions: Sequence[Addition]) -> dict[str, bytes]:
    """The new content of each file that records an install."""
    layout, lock = view.layout, lock_file(view.read)
    when = next((addition.entry.imported_at or "" for addition in additions), "")
    records = logged_as_forced(layout, "install", when, ((each.entry, each.blocking) for each in additions))
    locked = _locked_and_missing(view, additions)
    if entries := [addition.entry for addition in additions if addition.skill.name not in locked]:
        records[lock] = with_entries(view.read(lock), entries)
    registered = locked.intersection(layout.switched_on()) if locked else set()
    is_job = {each.skill.name: is_scheduled_job(each.files) for each in additions if each.skill.name not in registered}
    return records | (layout.registration(is_job, view.read) if is_job else {})


def _locked_and_missing(view: View, additions: Sequence[Addition]) -> set[str]:
    """The names that have a lock entry and no folder. A name that is taken in any other way is an InputError."""
    layout = view.layout
    installed = read_installed(layout)
    locked = {e.skill_name.lower(): e for e in read_lock(layout.root) if not package_of(e.folder or "")}
    present = {folder.name.lower(): folder.parent.relative_to(layout.root) for folder in layout.skill_folders()}
    for addition in additions:
        name = addition.skill.name
        earlier = locked.get(name.lower())
        if name.lower() in present or (not earlier and installed.has(addition.skill)):
            folder = present.get(name.lower(), layout.skills_folder)
            raise InputError(f"a skill called {name} is already in {folder}/, and is never replaced")
        if earlier and (earlier.skill_name, earlier.digest) != (name, addition.entry.digest):
            raise InputError(
                f"{LOCK_FILE} already has {name} from {earlier.source_repo}, but its folder is missing. "
                f"Add it with --ref {earlier.commit_sha or 'COMMIT'} to restore it, or remove the entry."
            )
        present[name.lower()] = Path(layout.skills_folder)
    return {addition.skill.name for addition in additions if addition.skill.name.lower() in locked}
