"""The edits that an imported SKILL.md may get. The lock records them, so that they can be made again."""

from dataclasses import dataclass, replace

from skillgap.formats.aeon_fields import FieldPlace, declared_secrets, with_fields
from skillgap.formats.lock import LockEntry
from skillgap.formats.settings import Settings
from skillgap.judge.needs.grants import secrets_to_grant
from skillgap.layouts.layout import Layout, reader_of
from skillgap.model.skills import SKILL_FILE, Skill, SkillFile

Files = tuple[SkillFile, ...]


@dataclass(frozen=True)
class Edits:
    category: str | None = None
    requires: tuple[str, ...] | None = None
    """All the secrets that the skill receives. None where the repository does not go by `requires`."""
    place: FieldPlace = "top"


def choose_edits(layout: Layout, settings: Settings, skill: Skill, upstream: Files) -> Edits:
    """For a skill that is new to the repository."""
    place = layout.place_of_requires(reader_of(layout.root))
    if place is None:
        return Edits(settings.category)
    return Edits(settings.category, secrets_allowed(layout, skill.origin.name, skill.name, upstream), place)


def secrets_allowed(layout: Layout, source: str, name: str, upstream: Files) -> tuple[str, ...]:
    """A stranger's skill gets the key of its own service at most, whatever it declares.

    The project that the repository is a fork of wrote the runner too, so its skills get what they declare.
    """
    if source.lower() == layout.upstream:
        return declared_secrets(main_file(upstream), "metadata")
    return secrets_to_grant(upstream, name)


def main_file(files: Files) -> bytes:
    return next(file.data for file in files if file.path == SKILL_FILE)


def edits_of(entry: LockEntry) -> Edits:
    return Edits(entry.category, entry.requires, "metadata" if entry.under_metadata else "top")


def with_edits(files: Files, edits: Edits) -> Files:
    return tuple(
        replace(file, data=with_fields(file.data, edits.place, edits.category, edits.requires))
        if file.path == SKILL_FILE
        else file
        for file in files
    )


def replay_edits(entry: LockEntry, upstream: Files) -> Files:
    """Any version of a locked skill as it would be installed. A newer one receives no more secrets than before."""
    wanted = tuple(file for file in upstream if file.path == SKILL_FILE or file.path not in (entry.left_out or ()))
    return with_edits(wanted, edits_of(entry))
