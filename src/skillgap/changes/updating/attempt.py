"""Whether a locked skill has a newer version, and may take it. `update` and `upkeep` both go by this."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from skillgap.changes.adding.addition import rules_of
from skillgap.changes.forced import blocking
from skillgap.changes.git_setup import guards
from skillgap.changes.locked import Locked, Version
from skillgap.changes.updating.advance import Advance, check_updatable, prepare_advance
from skillgap.changes.updating.merge import Side
from skillgap.changes.upstream import GoneError, Upstream
from skillgap.errors import ServiceError, explain
from skillgap.formats.settings import Settings

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Attempt:
    name: str
    state: Literal[
        "current", "pinned", "updated", "adopted", "conflict", "blocked", "untrusted", "gone", "skipped", "unknown"
    ]
    reason: str = ""
    details: tuple[str, ...] = ()
    advance: Advance | None = None
    """Only of one that is `updated` or `adopted`."""
    new: Version | None = None
    is_passing: bool = False
    """A service failed, so the next try may tell more."""


def attempt_update(
    locked: Locked,
    upstream: Upstream,
    settings: Settings,
    when: str,
    *,
    force: bool = False,
    prefer: Side | None = None,
    is_trusted: Callable[[str], bool] | None = None,
) -> Attempt:
    """Without `is_trusted` a person is asking: any source will do, and a current skill's record is put in order too."""
    if pin := locked.why_pinned(settings):
        return Attempt(locked.name, "pinned", pin)
    if locked.fault:
        return Attempt(locked.name, "unknown", locked.fault)
    if locked.unfollowable or (locked.namesakes and not locked.folders):
        return Attempt(locked.name, "skipped", locked.unfollowable or locked.absence)
    try:
        check_updatable(locked)
        new = upstream.newest(locked)
        if locked.is_at(new) and (is_trusted or _is_in_order(locked, new)):
            return Attempt(locked.name, "current", new=new)
        if is_trusted and not is_trusted(new.source):
            return Attempt(locked.name, "untrusted", new=new)
        return _verdict(prepare_advance(locked, upstream, new, when, prefer), upstream, force)
    # Whatever one stranger's repository provokes, the other skills are still seen to.
    except Exception as error:
        _log.debug("could not compare %s", locked.name, exc_info=error)
        is_gone, is_passing = isinstance(error, GoneError), isinstance(error, ServiceError)
        return Attempt(locked.name, "gone" if is_gone else "unknown", explain(error), is_passing=is_passing)


def _is_in_order(locked: Locked, new: Version) -> bool:
    lacks_guard = new.bundle.ignore_files and any(guards(new.bundle, locked.installed(f)) for f in locked.folders)
    return not locked.is_provisional and locked.entry.source_path in (None, new.path) and not lacks_guard


def _verdict(advance: Advance, upstream: Upstream, force: bool) -> Attempt:
    locked = advance.locked
    attempt = partial(Attempt, locked.name, new=advance.new)
    if conflicts := advance.conflicts:
        lines = (line for each in conflicts for line in (str(each), *(f"  {x}" for x in each.lines.splitlines())))
        return attempt("conflict", "your edits conflict with the new version", tuple(lines))
    if (high := blocking(advance.findings)) and not force:
        return attempt("blocked", f"the new version fails the scan ({rules_of(high)})", tuple(map(str, high)))
    note = "Its repository is archived, so expect no later version." if upstream.source.origin.archived else ""
    is_adopted = locked.is_provisional and locked.is_at(advance.new)
    return attempt("adopted" if is_adopted else "updated", note, advance=advance)
