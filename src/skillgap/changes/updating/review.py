"""Checks that a branch updates skills of one source and does nothing else."""

from contextlib import suppress
from functools import cached_property

from skillgap.changes.locked import Locked, read_locked
from skillgap.changes.locked.locked import new_locks
from skillgap.changes.reviewing import Checks, Comparison, Rules, differing_files, no_high_finding
from skillgap.changes.updating.advance import Advance, check_updatable, prepare_advance
from skillgap.changes.upstream import Upstream, with_upstream
from skillgap.errors import InputError
from skillgap.host.git import Git
from skillgap.model.changes import Review
from skillgap.sources.tree import Kind
from skillgap.text import some


def is_update(git: Git, base: str, head: str, rules: Rules) -> bool:
    """It changes a locked skill, and locks no new one. Any other branch is held to the rules of an install."""
    with suppress(InputError):
        change = _Update(git, base, head, rules)
        return bool(change.changed) and change.claimed.keys() <= change.installed.keys()
    return False


def review_update(git: Git, base: str, head: str, rules: Rules) -> Review:
    return _Update(git, base, head, rules).review()


class _Update(Comparison):
    """Makes the update again from the base and the source, and compares. The branch chooses only the commit."""

    def grounds(self) -> Checks:
        yield "Locked skills of one source" if self.is_group else "One locked skill", self.locked_skills
        yield "Trusted source", self.trusted_source
        yield "A later commit of the recorded branch", self.later_commit

    def checks(self) -> Checks:
        yield "Same as the source, with your edits", self.same_as_the_merge
        yield "Only its record moves", self.only_its_record
        yield "No other files", lambda: self.only_generated_beside([*self._paths_of(*self.changed), *self._locks])
        yield "Security scan", lambda: no_high_finding([f for each in self.advances for f in each.findings])

    @cached_property
    def installed(self) -> dict[str, Locked]:
        return {locked.name: locked for locked in read_locked(self.before)}

    @cached_property
    def claimed(self) -> dict[str, Locked]:
        return {locked.name: locked for locked in read_locked(self.after)}

    @cached_property
    def changed(self) -> list[Locked]:
        return [each for each in self.installed.values() if self.claimed.get(each.name) != each or self._paths_of(each)]

    def _paths_of(self, *skills: Locked) -> list[str]:
        """Those that change in their folders."""
        folders = tuple(f"{folder}/" for locked in skills for folder in locked.folders)
        return [path for path in self.paths if path.startswith(folders)]

    @property
    def is_group(self) -> bool:
        return self.rules.settings.group_updates and len(self.changed) > 1

    @cached_property
    def _upstreams(self) -> dict[str, Upstream]:
        """The base names the source, so the branch cannot have anything else fetched."""
        return dict(with_upstream(self.changed, self.rules.mirrors, lambda each, up: (each.name, up), ask_github=True))

    @cached_property
    def advances(self) -> list[Advance]:
        return list(map(self._advance, self.changed))

    def _advance(self, locked: Locked) -> Advance:
        claimed, upstream = self.claimed[locked.name], self._upstreams[locked.name]
        commit = claimed.commit
        if commit is None:
            if (found := upstream.search(claimed)) is None:
                raise InputError(f"the version that {claimed.kept_in} names is not in the history of {upstream.name}")
            commit = found.tree.commit
        if commit != upstream.source.tree.commit and not upstream.history.holds(commit or ""):
            raise InputError(f"the pinned commit is not on the branch that {locked.name} follows in {upstream.name}")
        return prepare_advance(locked, upstream, upstream.at(locked, commit), claimed.entry.imported_at or "")

    def locked_skills(self) -> str:
        if len(self.changed) != 1 and not self.is_group:
            raise InputError(f"it changes {len(self.changed)} locked skills: {some([s.name for s in self.changed])}")
        for locked in self.changed:
            check_updatable(locked)
            if locked.name not in self.claimed or self.claimed[locked.name].folders != locked.folders:
                raise InputError(f"it removes or moves {locked.name}, or its record")
        if self.is_group and len(sources := {each.name.lower() for each in self._upstreams.values()}) > 1:
            raise InputError(f"it changes skills of {len(sources)} sources: {some(sorted(sources))}")
        return some([folder for locked in self.changed for folder in locked.folders or [locked.name]])

    def trusted_source(self) -> str:
        for locked in self.changed:
            name = self._upstreams[locked.name].name
            self.trusted_catalog(name, locked.entry.skill_name, self.rules.trust)
        return f"{name} is on the base's list"

    def later_commit(self) -> str:
        return some(list(dict.fromkeys(map(self._later_commit, self.advances))))

    def _later_commit(self, advance: Advance) -> str:
        upstream = self._upstreams[advance.locked.name]
        old, new = advance.old and advance.old.tree.commit, advance.new.tree.commit
        if old and new and new not in (old, upstream.source.tree.commit) and upstream.history.leads_to(new, old):
            raise InputError(f"{new[:12]} is older than the commit that is installed")
        return f"{new[:12]} is on {advance.new.branch or 'the default branch'}" if new else "the source is a folder"

    def same_as_the_merge(self) -> str:
        if conflicts := [str(conflict) for advance in self.advances for conflict in advance.conflicts]:
            raise InputError(f"the base's edits conflict with that version: {some(conflicts)}")
        if links := [path for path in self._paths_of(*self.changed) if self.after.tree.entries.get(path) is Kind.LINK]:
            raise InputError(f"{links[0]} is a link")
        copies = [copy for advance in self.advances for copy in advance.copies if copy.folder]
        for copy in copies:
            by_path = {file.path: file for file in self.before.files_in(copy.folder)} | copy.writes
            expected = tuple(filter(None, by_path.values()))
            committed = self.with_lfs_content(copy.folder, self.after.files_in(copy.folder), expected)
            if differing := differing_files(committed, expected):
                raise InputError(f"these files of {copy.folder} are not what the update gives: {some(differing)}")
        edited = any(copy.edited for copy in copies)
        return "the files are those of that commit" + (", merged with the base's edits" if edited else "")

    @cached_property
    def _locks(self) -> dict[str, bytes]:
        return new_locks([advance.moved for advance in self.advances])

    def only_its_record(self) -> str:
        for path, expected in self._locks.items():
            if self.after.read(path) != expected:
                raise InputError(f"{path} must change as `update` writes it, and in nothing else")
        return f"{some(sorted({locked.kept_in for locked in self.changed}))} names that version"
