"""The edits that an imported SKILL.md may get. The lock records them, so that they can be made again."""

from dataclasses import replace

from skillgap.formats.aeon_fields import FieldPlace, with_fields
from skillgap.formats.lock import LockEntry
from skillgap.model.skills import SKILL_FILE, SkillFile

Files = tuple[SkillFile, ...]


def main_file(files: Files) -> bytes:
    return next(file.data for file in files if file.path == SKILL_FILE)


def replay_edits(entry: LockEntry, upstream: Files) -> Files:
    """Any version of a locked skill as it would be installed. A newer one receives no more secrets than before."""
    place: FieldPlace = "metadata" if entry.under_metadata else "top"
    edited = with_fields(main_file(upstream), place, entry.category, entry.requires)
    wanted = (file for file in upstream if file.path == SKILL_FILE or file.path not in (entry.left_out or ()))
    return tuple(replace(file, data=edited) if file.path == SKILL_FILE else file for file in wanted)
