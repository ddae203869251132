"""Checks that a branch updates skills of one source and does nothing else. It runs nothing from the commits."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from msgspec import structs

from skillgap.changes.locked import Locked, read_locked, view_of_commit
from skillgap.changes.reviewing import (
    Comparison,
    Rules,
    attempt,
    differing_files,
    no_high_finding,
    trusted_catalog,
    with_lfs_content,
)
from skillgap.changes.updating.advance import Advance, check_updatable, prepare_advance
from skillgap.changes.upstream import Upstream, with_upstream
from skillgap.errors import InputError
from skillgap.host.git import Git
from skillgap.model.changes import Review
from skillgap.sources.git_tree import GitTree
from skillgap.sources.tree import Kind
from skillgap.text import some


def is_update(git: Git, base: str, head: str, rules: Rules) -> bool:
    """It changes a locked skill, and locks no new one. Any other branch is held to the rules of an install."""
    with suppress(InputError):
        change = _Update(git, base, head, rules)
        return bool(change.changed) and change.after.keys() <= change.before.keys()
    return False


def review_update(git: Git, base: str, head: str, rules: Rules) -> Review:
    """Each of the first checks is the ground of the next. An outage of the source is a ServiceError and no verdict."""
    change = _Update(git, base, head, rules)
    checks = []
    for name, check in (
        ("Locked skills of one source" if change.is_group else "One locked skill", change.locked_skills),
        ("Trusted source", change.trusted_source),
        ("A later commit of the recorded branch", change.later_commit),
    ):
        checks.append(attempt(name, check))
        if not checks[-1].passed:
            return Review(tuple(checks))
    findings = [finding for advance in change.advances for finding in advance.findings]
    rest = {
        "Same as the source, with your edits": change.same_as_the_merge,
        "Only its record moves": change.only_its_record,
        "No other files": change.nothing_else,
        "Security scan": lambda: no_high_finding(findings),
    }
    checks += [attempt(name, check) for name, check in rest.items()]
    return Review(tuple(checks), findings=tuple(findings))


class _Update(Comparison):
    """Makes the update again from the base and the source, and compares. The branch chooses only the commit."""

    def _locked_at(self, commit: str) -> dict[str, Locked]:
        return {locked.name: locked for locked in read_locked(view_of_commit(self.rules.layout, self.git, commit))}

    @cached_property
    def before(self) -> dict[str, Locked]:
        return self._locked_at(self.start)

    @cached_property
    def after(self) -> dict[str, Locked]:
        return self._locked_at(self.head)

    @cached_property
    def changed(self) -> list[Locked]:
        def has_changed(locked: Locked) -> bool:
            now, folders = self.after.get(locked.name), tuple(f"{folder}/" for folder in locked.folders)
            return not now or replace(now, view=locked.view) != locked or any(p.startswith(folders) for p in self.paths)

        return list(filter(has_changed, self.before.values()))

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
        claimed, upstream = self.after[locked.name], self._upstreams[locked.name]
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
            if locked.name not in self.after or self.after[locked.name].folders != locked.folders:
                raise InputError(f"it removes or moves {locked.name}, or its record")
        if self.is_group and len(sources := {each.name.lower() for each in self._upstreams.values()}) > 1:
            raise InputError(f"it changes skills of {len(sources)} sources: {some(sorted(sources))}")
        return some([folder for locked in self.changed for folder in locked.folders or [locked.name]])

    def trusted_source(self) -> str:
        for locked in self.changed:
            name = self._upstreams[locked.name].name
            trusted_catalog(self.git, structs.replace(locked.entry, source_repo=name), self.rules)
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
        entries = GitTree(self.git, self.head).entries
        if links := [path for path in self._in_its_folders if entries.get(path) is Kind.LINK]:
            raise InputError(f"{links[0]} is a link")
        copies = [(advance.locked, copy) for advance in self.advances for copy in advance.copies if copy.folder]
        for locked, copy in copies:
            by_path = {file.path: file for file in locked.view.files_in(copy.folder)} | copy.writes
            expected = tuple(filter(None, by_path.values()))
            committed = self.after[locked.name].view.files_in(copy.folder)
            committed = with_lfs_content(self.git, self.base, copy.folder, committed, expected)
            if differing := differing_files(committed, expected):
                raise InputError(f"these files of {copy.folder} are not what the update gives: {some(differing)}")
        edited = any(copy.edited for _, copy in copies)
        return "the files are those of that commit" + (", merged with the base's edits" if edited else "")

    @property
    def _in_its_folders(self) -> list[str]:
        folders = tuple(f"{folder}/" for locked in self.changed for folder in locked.folders)
        return [path for path in self.paths if path.startswith(folders)]

    @cached_property
    def _records(self) -> dict[str, bytes]:
        records: dict[str, bytes] = {}
        for advance in self.advances:
            records.update(advance.moved.written(lambda path: records.get(path) or self.changed[0].view.read(path)))
        return records

    def only_its_record(self) -> str:
        for path, expected in self._records.items():
            if self.git.file_at(self.head, path) != expected:
                raise InputError(f"{path} must change as `update` writes it, and in nothing else")
        return f"{some(sorted({locked.kept_in for locked in self.changed}))} names that version"

    def nothing_else(self) -> str:
        return self.only_generated_beside([*self._in_its_folders, *self._records])
