"""Installs skills: everything is prepared and checked first, and a failure leaves nothing changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

from skillgap.changes.forced import logged_as_forced
from skillgap.changes.git_setup import guards
from skillgap.changes.locked import Locked, Version, View, view_of_files
from skillgap.changes.locked.view import is_ignore_file, is_litter
from skillgap.changes.restore import into
from skillgap.changes.write import Node, link_to, write_files
from skillgap.errors import InputError
from skillgap.formats.aeon_fields import declared_secrets
from skillgap.formats.lock import LOCK_FILE, LockEntry, lock_file, read_lock, timestamp, with_entries
from skillgap.formats.settings import Settings
from skillgap.judge.needs.grants import needed_secrets, secrets_to_grant
from skillgap.judge.needs.setup import is_scheduled_job
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import Layout
from skillgap.layouts.places import package_of
from skillgap.model.skills import Files, Finding, Skill, SkillFile, blocking, main_file, rules_of
from skillgap.scan.scanner import scan_files
from skillgap.skill.loading import load_problems
from skillgap.sources.bundle import Omission
from skillgap.sources.catalog import Catalog, name_to_record
from skillgap.sources.history import prefetch
from skillgap.sources.source import Source

_DETAILS_A_SKILL = 3


@dataclass(frozen=True)
class Addition:
    """A source's skill as it would be installed."""

    skill: Skill
    entry: LockEntry
    files: Files
    """With our edits."""
    guards: Files
    """The .gitignore files that it gets. No digest covers them."""
    findings: tuple[Finding, ...]
    left_out: list[Omission]
    warnings: list[str]
    is_job: bool

    @property
    def lacks(self) -> list[Omission]:
        """What it cannot work without."""
        return [omission for omission in self.left_out if omission.essential]


def prepare_skills(
    layout: Layout,
    settings: Settings,
    source: Source,
    skills: Sequence[Skill],
    today: date,
    *,
    force: bool = False,
    grants: Sequence[str] = (),
) -> tuple[list[Addition], list[InputError]]:
    """Each skill is ready, or else blocked. `grants` are secrets that a person gives beyond what we would."""
    view, locked = view_of_files(layout), _entries_of_the_root(layout)
    place, branch = layout.place_of_requires(view.read), source.tree.branch()
    installed = cache(lambda: read_installed(layout))
    together = {name.lower() for skill in skills for name in (skill.name, skill.title)}

    def with_our_edits(skill: Skill, upstream: Files) -> LockEntry:
        allowed = secrets_allowed(layout, skill.origin.name, skill.name, upstream) if place else ()
        return LockEntry(
            skill.name,
            category=settings.category,
            requires=tuple(dict.fromkeys((*allowed, *grants))) if place else None,
            under_metadata=place == "metadata" or None,
            folder=layout.folder_of(skill.name) if layout.shared_with_other_installers else None,
            default_branch=source.tree.asked_branch is None,
        )

    def is_at_hand(sibling: str | None) -> bool:
        return sibling is not None and (sibling.lower() in together or sibling in installed())

    def prepared(skill: Skill) -> Addition:
        source_name = name_to_record(Catalog(skill.origin.name, Path(skill.origin.name)), layout.root)
        version = Version(source.tree, skill.path, source_name, branch)
        bundle = version.bundle
        edits = locked.get(skill.name.lower()) or with_our_edits(skill, bundle.files)
        record = Locked(view, edits).moved_to(version, timestamp(today))
        files, ignore_files = record.as_installed(version), guards(bundle)
        findings = scan_files(files + ignore_files)
        left_out = [omission for omission in bundle.left_out if not is_at_hand(omission.skill)]
        problems = load_problems(files, [layout.folder_of(skill.name), *layout.links_to(skill.name)])
        warnings = [*map(str, (*problems, *findings, *left_out)), *_withheld(bundle.files, edits.requires)]
        # Only a schedule asks. Here the skill's text has just been read, and is still in the readers' caches.
        is_job = layout.arrives_disabled and is_scheduled_job(bundle.files)
        return Addition(skill, record.entry, files, ignore_files, findings, left_out, warnings, is_job)

    additions, blocked = [], []
    prefetch((source.tree, skill.path) for skill in skills)
    for skill in skills:
        try:
            addition = prepared(skill)
        except InputError as error:
            blocked.append(InputError(f"{skill.name} cannot be installed: {error}", *error.details))
            continue
        if (high := blocking(addition.findings)) and not force:
            reason = f"{skill.name} is blocked by the security scan ({rules_of(high)})"
            blocked.append(InputError(reason, *map(str, high)))
        else:
            additions.append(addition)
    return additions, blocked


def prepare_skill(layout: Layout, settings: Settings, source: Source, skill: Skill, today: date) -> Addition:
    """An InputError if it is blocked."""
    additions, blocked = prepare_skills(layout, settings, source, [skill], today)
    if blocked:
        raise refusal(blocked, others=0)
    return additions[0]


def secrets_allowed(layout: Layout, source: str, name: str, upstream: Files) -> tuple[str, ...]:
    """A stranger's skill gets the key of its own service at most, whatever it declares.

    The project that the repository is a fork of wrote the runner too, so its skills get what they declare.
    """
    if source.lower() == layout.upstream:
        return declared_secrets(main_file(upstream), "metadata")
    return secrets_to_grant(upstream, name)


def _withheld(upstream: Files, granted: tuple[str, ...] | None) -> list[str]:
    """A warning for each secret that the skill declares or needs, and does not receive."""
    if granted is None:
        return []
    asked_for = dict.fromkeys((*declared_secrets(main_file(upstream), "metadata"), *needed_secrets(upstream)))
    return [f"it asks for {name}, which is not granted: see `add --grant`" for name in asked_for if name not in granted]


def refusal(blocked: Sequence[InputError], others: int) -> InputError:
    """Names every blocked skill at once. `others` is the number of those that could be installed."""
    way_out = [f"Nothing was installed. With --skip-blocked, the other {others} would be."] if others else []
    if len(blocked) == 1:
        return InputError(str(blocked[0]), *blocked[0].details, *way_out)
    lines = [line for each in blocked for line in (str(each), *(f"  {d}" for d in each.details[:_DETAILS_A_SKILL]))]
    return InputError(f"{len(blocked)} skills are blocked", *lines, *way_out)


def add_skills(layout: Layout, additions: Sequence[Addition]) -> list[str]:
    """Copy each skill into the repository, record it in the lock, and register it. Returns the files written."""
    view, locked = view_of_files(layout), _entries_of_the_root(layout)
    _refuse_taken_names(layout, additions, locked)
    writes: dict[str, SkillFile | bytes | Node | None] = {**_records(view, additions, locked)}
    for addition in additions:
        name = addition.skill.name
        if not (folder := view.places.outline.real(layout.folder_of(name))):
            raise InputError(f"{layout.folder_of(name)} lies behind a link that leads out of the repository")
        theirs = view.contents(folder).files if (layout.root / folder).is_dir() else ()
        if not all(is_ignore_file(each) or is_litter(each) or each in (addition.entry.files or ()) for each in theirs):
            raise InputError(f"{folder} holds files of yours, and is never replaced")
        writes |= into(view, folder, addition.files + addition.guards)
        writes |= {link: link_to(target) for link, target in layout.links_to(name).items()}
    return write_files(layout.root, writes)


def _records(view: View, additions: Sequence[Addition], locked: dict[str, LockEntry]) -> dict[str, bytes]:
    """The new content of each file that records an install. A skill that was only missing keeps what it has."""
    layout, lock = view.layout, lock_file(view.read)
    when = additions[0].entry.imported_at or ""
    records = logged_as_forced(layout, "install", when, ((each.entry, each.findings) for each in additions))
    missing = {each.skill.name for each in additions if each.skill.name.lower() in locked}
    if entries := [each.entry for each in additions if each.skill.name not in missing]:
        records[lock] = with_entries(view.read(lock), entries)
    registered = missing.intersection(layout.switched_on()) if missing else set()
    is_job = {each.skill.name: each.is_job for each in additions if each.skill.name not in registered}
    return records | layout.registration(is_job, view.read)


def _entries_of_the_root(layout: Layout) -> dict[str, LockEntry]:
    """By the name in lower case."""
    return {entry.skill_name.lower(): entry for entry in read_lock(layout.root) if not package_of(entry.folder or "")}


def _refuse_taken_names(layout: Layout, additions: Sequence[Addition], locked: dict[str, LockEntry]) -> None:
    """A name that has a lock entry and no folder is free for the very same files."""
    installed = read_installed(layout)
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
