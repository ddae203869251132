"""What `update` would do to each locked skill, and whether it may go ahead."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from skillgap.changes.adding.addition import rules_of
from skillgap.changes.locked import Locked
from skillgap.changes.updating.advance import Advance, check_updatable, prepare_advance
from skillgap.changes.upstream import GoneError, Upstream, with_upstream
from skillgap.errors import SkillgapError
from skillgap.formats.settings import Settings
from skillgap.sources.catalog import Catalog


@dataclass(frozen=True)
class Attempt:
    name: str
    state: Literal["current", "pinned", "updated", "adopted", "conflict", "blocked", "gone", "skipped", "unknown"]
    reason: str = ""
    details: tuple[str, ...] = ()
    advance: Advance | None = None
    """Set if it can be written."""


def attempt_updates(
    skills: Sequence[Locked], settings: Settings, mirrors: tuple[Catalog, ...], when: str, *, force: bool
) -> list[Attempt]:
    def attempt(locked: Locked, upstream: Upstream) -> Attempt:
        if pin := locked.why_pinned(settings):
            return Attempt(locked.name, "pinned", pin)
        if locked.unfollowable:
            return Attempt(locked.name, "skipped", locked.unfollowable)
        if locked.namesakes and not locked.folders:
            return Attempt(locked.name, "skipped", locked.absence)
        try:
            return _attempt(locked, upstream, when, force)
        except SkillgapError as error:
            return Attempt(locked.name, "gone" if isinstance(error, GoneError) else "unknown", str(error))

    return with_upstream(skills, mirrors, attempt, ask_github=True)


def _attempt(locked: Locked, upstream: Upstream, when: str, force: bool) -> Attempt:
    check_updatable(locked)
    new = upstream.newest(locked)
    is_current = locked.is_at(new)
    if is_current and not locked.is_provisional and locked.entry.source_path in (None, new.path):
        return Attempt(locked.name, "current")
    advance = prepare_advance(locked, upstream, new, when)
    if conflicts := advance.conflicts:
        lines = (line for each in conflicts for line in (str(each), *(f"  {x}" for x in each.lines.splitlines())))
        return Attempt(locked.name, "conflict", "your edits conflict with the new version", tuple(lines))
    if advance.blocking and not force:
        reason = f"the new version fails the scan ({rules_of(advance.blocking)})"
        return Attempt(locked.name, "blocked", reason, tuple(map(str, advance.blocking)))
    note = "Its repository is archived, so expect no later version." if upstream.source.origin.archived else ""
    return Attempt(locked.name, "adopted" if is_current and locked.is_provisional else "updated", note, advance=advance)
