"""Checks that a branch installs one skill and does nothing else. It reads commits, and runs nothing from them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from skillgap.changes.edits import Files, main_file, replay_edits, secrets_allowed
from skillgap.changes.git_setup import guards
from skillgap.changes.locked.view import is_ignore_file
from skillgap.changes.reviewing import (
    Comparison,
    Rules,
    attempt,
    committed_skill,
    differing_files,
    no_high_finding,
    read_trusted,
    trusted_catalog,
    with_lfs_content,
)
from skillgap.errors import InputError
from skillgap.formats.aeon_fields import SECRET_NAME, declared_secrets
from skillgap.formats.lfs import pointer_target
from skillgap.formats.lock import LockEntry, content_digest, file_digests, lock_file, parse_lock, with_entries
from skillgap.formats.trust import TrustList
from skillgap.host.git import Git
from skillgap.layouts.agent_folders import skills_in
from skillgap.layouts.outline import AtCommit
from skillgap.model.changes import Review, branch_of, kind_of
from skillgap.model.skills import Finding
from skillgap.scan.scanner import scan_files
from skillgap.sources.bundle import Bundle
from skillgap.sources.listing import SKILL_NAME
from skillgap.text import some


def review_branch(git: Git, base: str, head: str, rules: Rules, branches: Collection[str]) -> Review:
    """Every check, passed or failed. An outage of the source is a ServiceError and no verdict.

    `branches` are the names that `head` has in this repository, so someone with write access gave them.
    """
    change = _Change(git, base, head, rules)
    first = attempt("One new skill", change.one_new_skill)
    if not first.passed:
        return Review((first,))
    change.is_request = branch_of("request", change.name) in branches and "install" not in map(kind_of, branches)
    rest = {
        "One new lock entry": change.one_lock_entry,
        "Requested source" if change.is_request else "Trusted source": change.trusted_source,
        "Same as the pinned source": change.same_as_source,
        "Only its own secrets": change.only_its_own_secrets,
        rules.layout.registration_check: change.registered,
        "No other files": change.no_other_files,
        "Security scan": lambda: no_high_finding(change.findings),
    }
    checks = (first, *(attempt(name, check) for name, check in rest.items()))
    return Review(checks, change.files, change.findings, change.left_out)


class _Change(Comparison):
    is_request = False

    @cached_property
    def name(self) -> str:
        skills = f"{self.rules.layout.skills_folder}/"
        parts = (path.removeprefix(skills).split("/") for path in self.paths if path.startswith(skills))
        names = sorted({part[0] for part in parts if len(part) > 1})
        if len(names) != 1:
            raise InputError(f"it changes {len(names)} folders of {skills}: {', '.join(names) or 'none'}")
        return names[0]

    @property
    def _folder(self) -> str:
        return f"{self.rules.layout.skills_folder}/{self.name}"

    @cached_property
    def files(self) -> Files:
        """As a checkout has them."""
        files = committed_skill(self.git, self.head, self._folder)
        if any(pointer_target(file.data) for file in files):
            with suppress(InputError):
                return with_lfs_content(self.git, self.base, self._folder, files, self._expected)
        return files

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return scan_files(self.files)

    @property
    def left_out(self) -> tuple[str, ...]:
        upstream = self._upstream_or_error
        return tuple(map(str, upstream.left_out)) if isinstance(upstream, Bundle) else ()

    @cached_property
    def _lock(self) -> str:
        return lock_file(partial(self.git.file_at, self.start))

    @cached_property
    def _entry(self) -> LockEntry:
        before, after = (self.git.file_at(commit, self._lock) for commit in (self.start, self.head))
        old, new = parse_lock(before), parse_lock(after)
        if len(new) != len(old) + 1 or after != with_entries(before, new[-1:]):
            raise InputError(f"{self._lock} must gain one entry at its end, as `add` writes it, and nothing else")
        if new[-1].skill_name != self.name or self.name.lower() in (other.skill_name.lower() for other in old):
            raise InputError(f"the new entry of {self._lock} must be the only one for {self.name}")
        if new[-1].folder not in (None, self._folder) or new[-1].left_out:
            raise InputError(f"the new entry of {self._lock} must be for the whole skill, in {self._folder}")
        return new[-1]

    @property
    def _rules_for_source(self) -> Rules:
        """Whoever asks for a skill vouches for its source, on that one branch."""
        asked_for = TrustList(frozenset({(self._entry.source_repo or "").lower()}))
        return replace(self.rules, trust=asked_for) if self.is_request and not self._is_trusted else self.rules

    @property
    def _is_trusted(self) -> bool:
        return (self._entry.source_repo or "") in self.rules.trust

    @cached_property
    def _upstream_or_error(self) -> Bundle | InputError:
        try:
            return read_trusted(self.git, self.base, self.head, self._entry, self._rules_for_source)
        except InputError as error:
            return error

    @property
    def _upstream(self) -> Bundle:
        if isinstance(self._upstream_or_error, InputError):
            raise self._upstream_or_error
        return self._upstream_or_error

    @property
    def _expected(self) -> Files:
        return replay_edits(self._entry, self._upstream.files)

    def one_new_skill(self) -> str:
        layout, taken = self.rules.layout, []
        for outline in (AtCommit(self.git, commit) for commit in {self.start, self.base}):
            taken += outline.names_in(layout.skills_folder)
            taken += [name for folder in layout.agent_folders for name in skills_in(outline, folder)]
        holds_the_trust_list = any(path.startswith(f"{self._folder}/") for path in layout.trust_files)
        if self.name.lower() in map(str.lower, taken) or holds_the_trust_list:
            raise InputError(f"{self._folder} is not new")
        if not SKILL_NAME.fullmatch(self.name):
            raise InputError(f"{self.name!r} is not a name that a skill can have")
        return f"{self._folder}, {len(self.files)} file(s)"

    def one_lock_entry(self) -> str:
        digests = file_digests(tuple(file for file in self.files if not is_ignore_file(file.path)))
        if (self._entry.digest, self._entry.files) != (content_digest(digests), digests):
            raise InputError(f"the digest in {self._lock} does not match the files")
        if self._entry.category not in (None, self.rules.settings.category):
            raise InputError(f"the category in {self._lock} is not the one in the settings")
        if not all(map(SECRET_NAME.fullmatch, self._entry.requires or ())):
            raise InputError(f"`requires` in {self._lock} may hold only the names of secrets")
        return "its digest matches the files"

    def trusted_source(self) -> str:
        trusted_catalog(self.git, self._entry, self._rules_for_source)
        standing = "is on the base's list" if self._is_trusted else "is not trusted, but a person asked for this skill"
        return f"{self._entry.source_repo} {standing}"

    def same_as_source(self) -> str:
        entry, paths = self._entry, {file.path for file in self.files}
        # A branch of an earlier release has no guards.
        expected = (*self._expected, *(guard for guard in guards(self._upstream) if guard.path in paths))
        if differing := differing_files(self.files, expected):
            raise InputError(f"the files differ from {entry.source_path} at the pinned commit: {some(differing)}")
        edits = f", apart from the edits that {self._lock} records" if self._expected != self._upstream.files else ""
        return f"the files are those of {(entry.commit_sha or 'the folder')[:12]}{edits}"

    def only_its_own_secrets(self) -> str:
        place = self.rules.layout.place_of_requires(partial(self.git.file_at, self.base))
        if place is None:
            who = "an agent" if self.rules.layout.runs_on_a_developers_machine else "your runner"
            return f"{who} does not limit them by skill"
        granted = declared_secrets(main_file(self.files), place)
        if not granted:
            return "it is granted none"
        allowed = secrets_allowed(self.rules.layout, self._entry.source_repo or "", self.name, self._upstream.files)
        if others := [secret for secret in granted if secret not in allowed]:
            raise InputError(f"it would receive {some(others)}, which is not the key of its own service")
        return f"it is granted {some(granted)}"

    def registered(self) -> str:
        for link, target in self.rules.layout.links_to(self.name).items():
            if AtCommit(self.git, self.head).link_at(link) != target:
                raise InputError(f"{link} must be a link to {target}")
        before, after = (partial(self.git.file_at, commit) for commit in (self.start, self.head))
        return self.rules.layout.check_registration(self.name, before, after)

    def no_other_files(self) -> str:
        records = (self._lock, *self.rules.layout.registration_paths(self.name))
        in_its_folder = (path for path in self.paths if path.startswith(f"{self._folder}/"))
        return self.only_generated_beside({*records, *in_its_folder})
