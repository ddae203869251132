"""An update as a change that `upkeep` proposes: of one skill, or of several from one source."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

from skillgap.changes.locked import CommitView, Locked, View, read_locked, view_of_files
from skillgap.changes.reviewing import Rules
from skillgap.changes.updating.advance import Advance, check_updatable, prepare_advance, write_advances
from skillgap.changes.updating.gains import gains_of
from skillgap.changes.updating.merge import diff_of
from skillgap.changes.updating.review import review_update
from skillgap.changes.upstream import Upstream
from skillgap.changes.write import write_files
from skillgap.errors import InputError
from skillgap.formats.lock import timestamp
from skillgap.host.git import Git
from skillgap.host.github import LONGEST_BODY, catalog_url
from skillgap.layouts.layout import Layout
from skillgap.model.changes import Offer, Record, Review
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.report.wording import render
from skillgap.sources.bundle import main_document
from skillgap.sources.history import History
from skillgap.text import defang

# It would be read as a pull request of the operator's own repository.
_PULL_NUMBER = re.compile(r" \(#\d+\)$")
_ROWS_A_LIST = (20, 5, 1)


@dataclass
class Update:
    """The `Change` that moves skills to the versions that its record offers."""

    record: Record
    rules: Rules
    today: date
    upstreams: Mapping[str, Upstream]
    """By skill."""
    _advances: Sequence[Advance] = ()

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
        layout = self.rules.layout.in_copy(worktree.folder)
        self._advances = self._prepare(layout)
        committed = CommitView(layout, worktree, worktree.run("rev-parse", "HEAD"))
        for advance in self._advances:
            _undo_conversions(advance.locked, committed)
        folders = [folder for advance in self._advances for folder in advance.locked.folders]
        written = write_advances(layout, self._advances, timestamp(self.today))
        return [*(path for path in written if not path.startswith(tuple(f"{each}/" for each in folders))), *folders]

    def _prepare(self, layout: Layout) -> list[Advance]:
        skills, advances = {locked.name: locked for locked in read_locked(view_of_files(layout))}, []
        for name, offer in self.record.offers.items():
            if (locked := skills.get(name)) is None:
                raise InputError("its lock is not committed. If git ignores that file, add it with `git add -f`")
            check_updatable(locked)
            upstream = self.upstreams[name]
            new = upstream.at(locked, offer.commit)
            if new.id != offer.version:
                raise InputError("its source no longer has the version that was chosen")
            advances.append(prepare_advance(locked, upstream, new, timestamp(self.today)))
            if conflicts := advances[-1].conflicts:
                raise InputError("your edits conflict with it", *map(str, conflicts))
        return advances

    def review(self, git: Git, base: str, head: str) -> Review:
        return review_update(git, base, head, self.rules)

    def describe(self, review: Review, files_url: str | None) -> str:
        """A dry run has applied nothing, and describes the repository's files."""
        advances = self._advances or self._prepare(self.rules.layout)
        sections = [
            _section_of(advance, self.upstreams[name].history, offer)
            for advance, (name, offer) in zip(advances, self.record.offers.items(), strict=True)
        ]
        layout, settings = self.rules.layout, self.rules.settings
        schedule = layout.switched_on()
        switched_on = [name for name in self.record.offers if schedule.get(name, not layout.arrives_disabled)]
        page = partial(render, "update", sections=sections, switched_on=switched_on, review=review, settings=settings)
        texts = [page(rows=rows, chores=layout.chores(settings)) for rows in _ROWS_A_LIST]
        return next((text for text in texts if len(text) <= LONGEST_BODY), texts[-1][:LONGEST_BODY])


def _undo_conversions(locked: Locked, committed: View) -> None:
    """A skill's folder is committed byte for byte, so what the checkout converted would show as a change."""
    converted = {
        f"{folder}/{file.path}": file.data
        for folder in locked.folders
        for file in set(committed.files_in(folder)) - set(locked.view.files_in(folder))
    }
    write_files(locked.view.layout.root, converted)


def _section_of(advance: Advance, history: History, offer: Offer) -> dict[str, Any]:
    """What the text says of one skill."""
    locked, old, new, copy = advance.locked, advance.old, advance.new, advance.copies[0]
    since = old.tree.commit if old else locked.commit
    is_continuous = bool(since and history.holds(since))
    folders = [new.folder, *([old.folder] if old else [])]
    commits = history.commits(folders, after=since, until=new.tree.commit) if is_continuous else []
    lines = diff_of(copy.folder or locked.usual_folder, copy.before, copy.after).split("\n")
    descriptions = [main_document(files).text("description") for files in (copy.before, copy.after)]
    return {
        "name": locked.name,
        "gains": gains_of(advance),
        "load_problems": advance.load_problems,
        "is_ignored": not locked.folders,
        "offer": offer,
        "source": new.source,
        "source_url": catalog_url(new.source) if REPOSITORY_NAME.fullmatch(new.source) else None,
        "old_commit": since if is_continuous else None,
        "new_commit": new.tree.commit,
        "commits": [replace(each, subject=_PULL_NUMBER.sub("", each.subject)) for each in commits],
        "moved_to": new.folder if old and old.folder != new.folder else None,
        "writes": copy.writes,
        "added": sum(line.startswith("+") and not line.startswith(("+++ b/", "+++ /dev/")) for line in lines),
        "removed": sum(line.startswith("-") and not line.startswith(("--- a/", "--- /dev/")) for line in lines),
        "not_text": [path for path, file in copy.writes.items() if file and b"\0" in file.data],
        "description": descriptions[1] if descriptions[0] != descriptions[1] else None,
        "edited": advance.edited,
        "lacks": [str(each) for each in new.bundle.lacks if not old or each not in old.bundle.lacks],
    }
