"""Checks that a branch installs one skill and does nothing else. It reads commits, and runs nothing from them."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial

from skillgap.changes.aftercare import is_generated
from skillgap.changes.committed import committed_skill, differing_files, with_lfs_content
from skillgap.changes.edits import Files, main_file, replay_edits, secrets_allowed
from skillgap.changes.rules import Rules, read_trusted, trusted_catalog
from skillgap.errors import InputError
from skillgap.formats.aeon_fields import SECRET_NAME, declared_secrets
from skillgap.formats.lfs import pointer_target
from skillgap.formats.lock import LOCK_FILE, LockEntry, content_digest, file_digests, parse_lock, with_entries
from skillgap.host.git import Git
from skillgap.model import Check, Finding, Review
from skillgap.scan import scan_files
from skillgap.sources.bundle import Bundle
from skillgap.sources.listing import SKILL_NAME

_ITEMS_SHOWN = 10


def review_branch(git: Git, base: str, head: str, rules: Rules) -> Review:
    """Every check, passed or failed. An outage of the source is a ServiceError and no verdict."""
    change = _Change(git, base, head, rules)
    first = _attempt("One new skill", change.one_new_skill)
    if not first.passed:
        return Review((first,))
    rest = {
        "One new lock entry": change.one_lock_entry,
        "Trusted source": change.trusted_source,
        "Same as the pinned source": change.same_as_source,
        "Only its own secrets": change.only_its_own_secrets,
        rules.layout.registration_check: change.registered,
        "No other files": change.no_other_files,
        "Security scan": change.clean_scan,
    }
    checks = (first, *(_attempt(name, check) for name, check in rest.items()))
    return Review(checks, change.files, change.findings, change.left_out)


def _attempt(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, True, check())
    except InputError as error:
        return Check(name, False, str(error))


class _Change:
    """Each check returns what it saw, or raises an InputError with what is wrong."""

    def __init__(self, git: Git, base: str, head: str, rules: Rules) -> None:
        start = git.ask("merge-base", base, head)
        if start is None:
            raise InputError("the base and the branch share no history here. Fetch more of it (fetch-depth: 0).")
        self._git, self._base, self._start, self._head, self._rules = git, base, start, head, rules
        self._layout = rules.layout
        listing = git.output("diff-tree", "-r", "-z", "--name-only", "--no-renames", start, head)
        self._paths = [os.fsdecode(path) for path in listing.split(b"\0")[:-1]]

    @cached_property
    def _name(self) -> str:
        skills = f"{self._layout.skills_folder}/"
        parts = (path.removeprefix(skills).split("/") for path in self._paths if path.startswith(skills))
        names = sorted({part[0] for part in parts if len(part) > 1})
        if len(names) != 1:
            raise InputError(f"it changes {len(names)} folders of {skills}: {', '.join(names) or 'none'}")
        return names[0]

    @property
    def _folder(self) -> str:
        return f"{self._layout.skills_folder}/{self._name}"

    @cached_property
    def files(self) -> Files:
        """As a checkout has them."""
        files = committed_skill(self._git, self._head, self._folder)
        if any(pointer_target(file.data) for file in files):
            with suppress(InputError):
                return with_lfs_content(self._git, self._base, self._folder, files, self._expected)
        return files

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return scan_files(self.files)

    @property
    def left_out(self) -> tuple[str, ...]:
        upstream = self._upstream_or_error
        return tuple(map(str, upstream.left_out)) if isinstance(upstream, Bundle) else ()

    @cached_property
    def _entry(self) -> LockEntry:
        before, after = (self._git.file_at(commit, LOCK_FILE) for commit in (self._start, self._head))
        old, new = parse_lock(before), parse_lock(after)
        if len(new) != len(old) + 1 or after != with_entries(before, new[-1:]):
            raise InputError(f"{LOCK_FILE} must gain one entry at its end, as `add` writes it, and nothing else")
        if new[-1].skill_name != self._name or self._name.lower() in (other.skill_name.lower() for other in old):
            raise InputError(f"the new entry of {LOCK_FILE} must be the only one for {self._name}")
        return new[-1]

    @cached_property
    def _upstream_or_error(self) -> Bundle | InputError:
        try:
            return read_trusted(self._git, self._base, self._head, self._entry, self._rules)
        except InputError as error:
            return error

    @property
    def _upstream(self) -> Files:
        if isinstance(self._upstream_or_error, InputError):
            raise self._upstream_or_error
        return self._upstream_or_error.files

    @property
    def _expected(self) -> Files:
        return replay_edits(self._entry, self._upstream)

    def one_new_skill(self) -> str:
        skills = f"{self._layout.skills_folder}/"
        listings = (self._git.run("ls-tree", "--name-only", commit, skills) for commit in (self._start, self._base))
        is_taken = self._folder.lower() in "\n".join(listings).lower().split("\n")
        if is_taken or self._layout.trust_file.startswith(f"{self._folder}/"):
            raise InputError(f"{self._folder} is not new")
        if not SKILL_NAME.fullmatch(self._name):
            raise InputError(f"{self._name!r} is not a name that a skill can have")
        return f"{self._folder}, {len(self.files)} file(s)"

    def one_lock_entry(self) -> str:
        digests = file_digests(self.files)
        if (self._entry.digest, self._entry.files) != (content_digest(digests), digests):
            raise InputError(f"the digest in {LOCK_FILE} does not match the files")
        if self._entry.category not in (None, self._rules.settings.category):
            raise InputError(f"the category in {LOCK_FILE} is not the one in the settings")
        if not all(map(SECRET_NAME.fullmatch, self._entry.requires or ())):
            raise InputError(f"`requires` in {LOCK_FILE} may hold only the names of secrets")
        return "its digest matches the files"

    def trusted_source(self) -> str:
        trusted_catalog(self._git, self._entry, self._rules)
        return f"{self._entry.source_repo} is on the base's list"

    def same_as_source(self) -> str:
        entry = self._entry
        if differing := differing_files(self.files, self._expected):
            raise InputError(f"the files differ from {entry.source_path} at the pinned commit: {_some(differing)}")
        edits = f", apart from the edits that {LOCK_FILE} records" if self._expected != self._upstream else ""
        return f"the files are those of {(entry.commit_sha or 'the folder')[:12]}{edits}"

    def only_its_own_secrets(self) -> str:
        place = self._layout.place_of_requires(partial(self._git.file_at, self._base))
        if place is None:
            return "your runner does not limit them by skill"
        granted = declared_secrets(main_file(self.files), place)
        if not granted:
            return "it is granted none"
        allowed = secrets_allowed(self._layout, self._entry.source_repo or "", self._name, self._upstream)
        if others := [secret for secret in granted if secret not in allowed]:
            raise InputError(f"it would receive {_some(others)}, which is not the key of its own service")
        return f"it is granted {_some(granted)}"

    def registered(self) -> str:
        before, after = (partial(self._git.file_at, commit) for commit in (self._start, self._head))
        return self._layout.check_registration(self._name, before, after)

    def no_other_files(self) -> str:
        records = (LOCK_FILE, *self._layout.registration_paths(self._name))
        others = [path for path in self._paths if path not in records and not path.startswith(f"{self._folder}/")]
        if strays := [path for path in others if not is_generated(path, self._rules.settings)]:
            raise InputError(f"the settings do not allow a change to {_some(strays)}")
        return f"only {_some(others)}, which the settings allow" if others else "nothing else changed"

    def clean_scan(self) -> str:
        if high := [f"{f.rule} in {f.file}:{f.line}" for f in self.findings if f.severity == "HIGH"]:
            raise InputError(f"HIGH findings: {_some(high)}")
        return "no HIGH finding"


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:_ITEMS_SHOWN]) + (" and more" if len(items) > _ITEMS_SHOWN else "")
