"""Moves locked skills to newer versions: in the checkout, or as a change that `upkeep` proposes."""

from collections.abc import Sequence
from datetime import date

from skillgap.changes.adding.addition import timestamp
from skillgap.changes.forced import logged_as_forced
from skillgap.changes.git_setup import keep_executable
from skillgap.changes.locked import Locked, View, read_locked, view_of_commit, view_of_files
from skillgap.changes.reviewing.rules import Rules
from skillgap.changes.updating.advance import Advance, check_updatable, prepare_advance
from skillgap.changes.updating.pull_text import update_text
from skillgap.changes.updating.review import review_update
from skillgap.changes.upstream import Upstream
from skillgap.changes.write import write_files
from skillgap.errors import InputError
from skillgap.host.git import Git
from skillgap.layouts.layout import Layout, reader_of
from skillgap.model import SKILL_FILE, Record, Review, SkillFile
from skillgap.text import defang


def write_advances(layout: Layout, advances: Sequence[Advance], when: str) -> list[str]:
    """All of them or none. Returns the paths that were written.

    The records come last. After a kill, the same update finds the files that it wrote as edits, which merge.
    """
    records = logged_as_forced(layout, "update", when, ((each.moved.entry, each.blocking) for each in advances))
    for advance in advances:
        records |= advance.moved.written(reader_of(layout.root, records))
    files = {
        f"{copy.folder}/{path}": file
        for advance in advances
        for copy in advance.copies
        for path, file in sorted(copy.writes.items(), key=_order_of_writing)
    }
    write_files(layout.root, {**files, **records})
    keep_executable(layout.root, [path for path, file in files.items() if file and file.executable])
    return [*files, *records]


def _order_of_writing(write: tuple[str, SkillFile | None]) -> tuple[bool, bool]:
    """A file may give way to a folder of its name, and SKILL.md may hold the record."""
    path, file = write
    return file is not None, path == SKILL_FILE


def _undo_conversions(locked: Locked, committed: View) -> None:
    """A skill's folder is committed byte for byte, so what the checkout converted would show as a change."""
    converted = {
        f"{folder}/{file.path}": file.data
        for folder in locked.folders
        for file in set(committed.files_in(folder)) - set(locked.view.files_in(folder))
    }
    write_files(locked.view.layout.root, converted)


class Update:
    """The `Change` that moves one skill to the version that its record offers."""

    def __init__(self, record: Record, rules: Rules, today: date, upstream: Upstream | None = None) -> None:
        """Without `upstream`, the source is read again."""
        if record.offer is None:
            raise InputError(f"the record of {record.branch} names no version")
        self.record, self._offer, self._rules, self._today = record, record.offer, rules, today
        self._upstream = upstream
        self._advance: Advance | None = None

    @property
    def title(self) -> str:
        return f"Update the skill {self.record.name}"

    @property
    def trailers(self) -> str:
        return f"Skillgap-Source: {defang(self.record.source)} {self._offer.commit or 'folder'}\n"

    def apply(self, worktree: Git) -> list[str]:
        """Through the same code as `update`."""
        layout = self._rules.layout.in_copy(worktree.folder)
        advance, _ = self._prepare(layout)
        _undo_conversions(advance.locked, view_of_commit(layout, worktree, worktree.run("rev-parse", "HEAD")))
        folders = advance.locked.folders
        written = write_advances(layout, [advance], timestamp(self._today))
        return [*(path for path in written if not path.startswith(tuple(f"{each}/" for each in folders))), *folders]

    def _prepare(self, layout: Layout) -> tuple[Advance, Upstream]:
        locked = next((each for each in read_locked(view_of_files(layout)) if each.name == self.record.name), None)
        if locked is None:
            raise InputError("its lock is not committed. If git ignores that file, add it with `git add -f`")
        check_updatable(locked)
        upstream = self._upstream = self._upstream or Upstream([locked], self._rules.mirrors, ask_github=True)
        new = upstream.at(locked, self._offer.commit)
        if new.id != self._offer.version:
            raise InputError("its source no longer has the version that was chosen")
        advance = self._advance = prepare_advance(locked, upstream, new, timestamp(self._today))
        if advance.conflicts:
            raise InputError("your edits conflict with it", *map(str, advance.conflicts))
        return advance, upstream

    def review(self, git: Git, base: str, head: str) -> Review:
        return review_update(git, base, head, self._rules)

    def describe(self, review: Review, files_url: str | None) -> str:
        """A dry run has applied nothing, and describes the repository's files."""
        is_applied = self._advance and self._upstream and (self._advance, self._upstream)
        advance, upstream = is_applied or self._prepare(self._rules.layout)
        return update_text(advance, upstream.history, self._offer, review, self._rules)
