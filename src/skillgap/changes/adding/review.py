"""Checks that a branch installs one skill and does nothing else."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property, partial

from skillgap.changes.adding.add import secrets_allowed
from skillgap.changes.git_setup import guards
from skillgap.changes.locked.locked import replay_edits
from skillgap.changes.locked.view import AtCommit, is_ignore_file
from skillgap.changes.reviewing import Checks, Comparison, Rules, differing_files, no_high_finding
from skillgap.errors import InputError
from skillgap.formats.aeon_fields import SECRET_NAME, declared_secrets
from skillgap.formats.lock import LockEntry, content_digest, file_digests, lock_file, parse_lock, with_entries
from skillgap.host.git import Git
from skillgap.layouts.layout import TrustList
from skillgap.layouts.plain import skills_in
from skillgap.model.changes import Review, branch_of, kind_of
from skillgap.model.skills import SKILL_FILE, Files, Finding, main_file
from skillgap.scan.scanner import scan_files
from skillgap.sources.bundle import Bundle, pointer_target, read_bundle, read_every_file
from skillgap.sources.listing import SKILL_NAME
from skillgap.sources.skill_folder import STEERS_GIT, steers_git
from skillgap.sources.source import read_source
from skillgap.sources.tree import Kind
from skillgap.text import some


def review_branch(git: Git, base: str, head: str, rules: Rules, branches: Collection[str]) -> Review:
    """`branches` are the names that `head` has in this repository, so someone with write access gave them."""
    change = _Install(git, base, head, rules)
    change.branches = branches
    if (review := change.review()).failed:
        return review
    return Review(review.checks, change.files, change.findings, tuple(map(str, change.upstream.left_out)))


class _Install(Comparison):
    branches: Collection[str] = ()

    def grounds(self) -> Checks:
        yield "One new skill", self.one_new_skill

    def checks(self) -> Checks:
        yield "One new lock entry", self.one_lock_entry
        yield "Requested source" if self._is_request else "Trusted source", self.trusted_source
        yield "Same as the pinned source", self.same_as_source
        yield "Only its own secrets", self.only_its_own_secrets
        yield self.layout.registration_check, self.registered
        yield "No other files", self.no_other_files
        yield "Security scan", lambda: no_high_finding(self.findings)

    @property
    def _is_request(self) -> bool:
        return branch_of("request", self.name) in self.branches and "install" not in map(kind_of, self.branches)

    @cached_property
    def name(self) -> str:
        skills = f"{self.layout.skills_folder}/"
        parts = (path.removeprefix(skills).split("/") for path in self.paths if path.startswith(skills))
        names = sorted({part[0] for part in parts if len(part) > 1})
        if len(names) != 1:
            raise InputError(f"it changes {len(names)} folders of {skills}: {', '.join(names) or 'none'}")
        return names[0]

    @property
    def _folder(self) -> str:
        return self.layout.folder_of(self.name)

    @cached_property
    def files(self) -> Files:
        """As a checkout has them. Anything that an install never writes is an InputError."""
        tree, main = self.after.tree, f"{self._folder}/{SKILL_FILE}"
        if main not in tree.entries:
            raise InputError(f"{self._folder} has no {SKILL_FILE}")
        for path in tree.under(self._folder):
            if tree.entries[path] is Kind.LINK:
                raise InputError(f"{path} is a link")
            if steers_git(path) and not is_ignore_file(path):
                raise InputError(f"{path} may not come with a skill: {STEERS_GIT}")
        files = read_every_file(tree, main)
        if any(pointer_target(file.data) for file in files):
            with suppress(InputError):
                return self.with_lfs_content(self._folder, files, self._expected)
        return files

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return scan_files(self.files)

    @cached_property
    def _lock(self) -> str:
        return lock_file(self.before.read)

    @cached_property
    def _entry(self) -> LockEntry:
        before, after = self.before.read(self._lock), self.after.read(self._lock)
        old, new = parse_lock(before), parse_lock(after)
        if len(new) != len(old) + 1 or after != with_entries(before, new[-1:]):
            raise InputError(f"{self._lock} must gain one entry at its end, as `add` writes it, and nothing else")
        if new[-1].skill_name != self.name or self.name.lower() in (other.skill_name.lower() for other in old):
            raise InputError(f"the new entry of {self._lock} must be the only one for {self.name}")
        if new[-1].folder not in (None, self._folder) or new[-1].left_out:
            raise InputError(f"the new entry of {self._lock} must be for the whole skill, in {self._folder}")
        return new[-1]

    @property
    def _source(self) -> str:
        return self._entry.source_repo or ""

    @property
    def _trust(self) -> TrustList:
        """Whoever asks for a skill vouches for its source, on that one branch."""
        is_vouched_for = self._is_request and self._source not in self.rules.trust
        return TrustList(frozenset({self._source.lower()})) if is_vouched_for else self.rules.trust

    @cached_property
    def upstream(self) -> Bundle:
        """The skill at its pinned commit. The branch names the source, so only a trusted one is fetched."""
        entry, catalog = self._entry, self.trusted_catalog(self._source, self.name, self._trust)
        source = read_source(
            catalog, ref=entry.commit_sha or None, choose=lambda paths: [p for p in paths if p == entry.source_path]
        )
        if catalog.on_github and source.origin.name not in self._trust:
            raise InputError(f"{self._source} is now {source.origin.name}, which is not trusted")
        commit = source.origin.commit or ""
        if commit != entry.commit_sha or not source.tree.is_on(entry.branch or ""):
            raise InputError(f"the pinned commit is not on the branch {entry.branch} of {self._source}")
        # Whoever trusts their own account trusts this repository, and with it every branch that was pushed to it.
        if commit and commit in self.git.run("rev-list", self.head, f"^{self.base}").split():
            raise InputError("the pinned commit is one of the branch's own")
        if (skill := source.at(entry.source_path)) is None:
            raise InputError(f"{self._source} has no skill {entry.source_path} at the pinned commit")
        return read_bundle(source.tree, skill.path)

    @property
    def _expected(self) -> Files:
        return replay_edits(self._entry, self.upstream.files)

    def one_new_skill(self) -> str:
        layout, taken, outlines = self.layout, [], [self.before.places.outline]
        if self.base != self.start:
            outlines.append(AtCommit(self.git, self.base))
        for outline in outlines:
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
        self.trusted_catalog(self._source, self.name, self._trust)
        if self._source in self.rules.trust:
            return f"{self._source} is on the base's list"
        return f"{self._source} is not trusted, but a person asked for this skill"

    def same_as_source(self) -> str:
        entry, paths = self._entry, {file.path for file in self.files}
        # A branch of an earlier release has no guards.
        expected = (*self._expected, *(guard for guard in guards(self.upstream) if guard.path in paths))
        if differing := differing_files(self.files, expected):
            raise InputError(f"the files differ from {entry.source_path} at the pinned commit: {some(differing)}")
        edits = f", apart from the edits that {self._lock} records" if self._expected != self.upstream.files else ""
        return f"the files are those of {(entry.commit_sha or 'the folder')[:12]}{edits}"

    def only_its_own_secrets(self) -> str:
        place = self.layout.place_of_requires(partial(self.git.file_at, self.base))
        if place is None:
            who = "an agent" if self.layout.runs_on_a_developers_machine else "your runner"
            return f"{who} does not limit them by skill"
        granted = declared_secrets(main_file(self.files), place)
        if not granted:
            return "it is granted none"
        allowed = secrets_allowed(self.layout, self._source, self.name, self.upstream.files)
        if others := [secret for secret in granted if secret not in allowed]:
            raise InputError(f"it would receive {some(others)}, which is not the key of its own service")
        return f"it is granted {some(granted)}"

    def registered(self) -> str:
        for link, target in self.layout.links_to(self.name).items():
            if self.after.places.outline.link_at(link) != target:
                raise InputError(f"{link} must be a link to {target}")
        return self.layout.check_registration(self.name, self.before.read, self.after.read)

    def no_other_files(self) -> str:
        records = (self._lock, *self.layout.links_to(self.name), *self.layout.registration_files)
        in_its_folder = (path for path in self.paths if path.startswith(f"{self._folder}/"))
        return self.only_generated_beside({*records, *in_its_folder})
