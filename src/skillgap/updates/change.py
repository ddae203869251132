"""An update as a change that `upkeep` proposes: of one skill, or of several from one source."""

from collections.abc import Mapping
from datetime import date

from skillgap.changes.adding.addition import timestamp
from skillgap.changes.locked import Locked, View, read_locked, view_of_commit, view_of_files
from skillgap.changes.reviewing.rules import Rules
from skillgap.changes.updating.advance import Advance, check_updatable, prepare_advance, write_advances
from skillgap.changes.updating.pull_text import section_of, update_text
from skillgap.changes.updating.review import review_update
from skillgap.changes.upstream import Upstream
from skillgap.changes.write import write_files
from skillgap.errors import InputError
from skillgap.host.git import Git
from skillgap.layouts.layout import Layout
from skillgap.model.changes import Record, Review
from skillgap.text import defang


class Update:
    """The `Change` that moves skills to the versions that its record offers."""

    def __init__(
        self, record: Record, rules: Rules, today: date, upstreams: Mapping[str, Upstream] | None = None
    ) -> None:
        """`upstreams` are by skill. Without them, the source is read again."""
        if not record.offers:
            raise InputError(f"the record of {record.branch} names no version")
        self.record, self._rules, self._today = record, rules, today
        self._upstreams = dict(upstreams or {})
        self._advances: list[Advance] = []

    @property
    def title(self) -> str:
        """Many projects accept only a conventional commit, and a squash merge makes this its subject."""
        first, *others = self.record.offers
        what = f"{len(others) + 1} skills from {defang(self.record.source, 60)}" if others else f"the skill {first}"
        return f"chore: update {what}"

    @property
    def trailers(self) -> str:
        commits = dict.fromkeys(offer.commit or "folder" for offer in self.record.offers.values())
        return "".join(f"Skillgap-Source: {defang(self.record.source)} {commit}\n" for commit in commits)

    def apply(self, worktree: Git) -> list[str]:
        """Through the same code as `update`."""
        layout = self._rules.layout.in_copy(worktree.folder)
        self._advances = self._prepare(layout)
        committed = view_of_commit(layout, worktree, worktree.run("rev-parse", "HEAD"))
        for advance in self._advances:
            _undo_conversions(advance.locked, committed)
        folders = [folder for advance in self._advances for folder in advance.locked.folders]
        written = write_advances(layout, self._advances, timestamp(self._today))
        return [*(path for path in written if not path.startswith(tuple(f"{each}/" for each in folders))), *folders]

    def _prepare(self, layout: Layout) -> list[Advance]:
        skills, advances = {locked.name: locked for locked in read_locked(view_of_files(layout))}, []
        for name, offer in self.record.offers.items():
            if (locked := skills.get(name)) is None:
                raise InputError("its lock is not committed. If git ignores that file, add it with `git add -f`")
            check_updatable(locked)
            upstream = self._upstreams.setdefault(name, Upstream([locked], self._rules.mirrors, ask_github=True))
            new = upstream.at(locked, offer.commit)
            if new.id != offer.version:
                raise InputError("its source no longer has the version that was chosen")
            advances.append(prepare_advance(locked, upstream, new, timestamp(self._today)))
            if conflicts := advances[-1].conflicts:
                raise InputError("your edits conflict with it", *map(str, conflicts))
        return advances

    def review(self, git: Git, base: str, head: str) -> Review:
        return review_update(git, base, head, self._rules)

    def describe(self, review: Review, files_url: str | None) -> str:
        """A dry run has applied nothing, and describes the repository's files."""
        advances = self._advances or self._prepare(self._rules.layout)
        sections = [
            section_of(advance, self._upstreams[name].history, offer)
            for advance, (name, offer) in zip(advances, self.record.offers.items(), strict=True)
        ]
        return update_text(sections, review, self._rules)


def _undo_conversions(locked: Locked, committed: View) -> None:
    """A skill's folder is committed byte for byte, so what the checkout converted would show as a change."""
    converted = {
        f"{folder}/{file.path}": file.data
        for folder in locked.folders
        for file in set(committed.files_in(folder)) - set(locked.view.files_in(folder))
    }
    write_files(locked.view.layout.root, converted)
