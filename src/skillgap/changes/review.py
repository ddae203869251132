"""Checks that a branch installs one skill and does nothing else. It reads commits, and runs nothing from them."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from skillgap.changes.aftercare import is_generated
from skillgap.changes.pinned import catalog_of, upstream_files
from skillgap.errors import InputError
from skillgap.formats.lock import LOCK_FILE, LockEntry, content_digest, file_digests, lock_rows, parse_lock
from skillgap.formats.plaintext import decode
from skillgap.formats.schedule import SCHEDULE_FILE
from skillgap.formats.settings import SETTINGS_FILES, Settings, parse_settings
from skillgap.formats.trust import TrustList, parse_trust_list
from skillgap.host.git import Git
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout
from skillgap.model import SKILL_FILE, Check, Finding, Review, SkillFile
from skillgap.scan import scan_files
from skillgap.sources.bundle import read_every_file
from skillgap.sources.catalog import Catalog, catalogs_in
from skillgap.sources.git_tree import GitTree
from skillgap.sources.listing import SKILL_NAME
from skillgap.sources.source import read_source
from skillgap.sources.tree import Kind


@dataclass(frozen=True)
class Rules:
    """What the branch is held to. None of it may come from the branch."""

    layout: Layout
    settings: Settings
    trust: TrustList
    mirrors: tuple[Catalog, ...] = ()


def rules_at(git: Git, commit: str, mirrors: tuple[Catalog, ...]) -> Rules:
    texts = ((name, git.file_at(commit, name)) for name in SETTINGS_FILES)
    settings = next((parse_settings(decode(data), name) for name, data in texts if data is not None), Settings())
    layout = layout_of(git.folder, settings)
    trust = parse_trust_list(decode(git.file_at(commit, layout.trust_file) or b""), layout.trust_file)
    return Rules(layout, settings, trust, mirrors or catalogs_in(settings, git.folder))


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
        "One disabled schedule line": change.one_disabled_line,
        "No other files": change.no_other_files,
        "Security scan": change.clean_scan,
    }
    return Review((first, *(_attempt(name, check) for name, check in rest.items())), change.files, change.findings)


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
        self._skills, self._trust_file = rules.layout.skills_folder, rules.layout.trust_file
        listing = git.output("diff-tree", "-r", "-z", "--name-only", "--no-renames", start, head)
        self._paths = [os.fsdecode(path) for path in listing.split(b"\0")[:-1]]

    @cached_property
    def _name(self) -> str:
        parts = (path.split("/") for path in self._paths)
        names = sorted({part[1] for part in parts if part[0] == self._skills and len(part) > 2})
        if len(names) != 1:
            raise InputError(f"it changes {len(names)} folders of {self._skills}/: {', '.join(names) or 'none'}")
        return names[0]

    @property
    def _folder(self) -> str:
        return f"{self._skills}/{self._name}"

    @cached_property
    def files(self) -> tuple[SkillFile, ...]:
        tree = GitTree(self._git, self._head)
        if tree.entries.get(f"{self._folder}/{SKILL_FILE}") is None:
            raise InputError(f"{self._folder} has no {SKILL_FILE}")
        if links := [p for p, kind in tree.entries.items() if kind is Kind.LINK and p.startswith(f"{self._folder}/")]:
            raise InputError(f"{links[0]} is a link")
        return read_every_file(tree, f"{self._folder}/{SKILL_FILE}")

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return scan_files(self.files)

    @cached_property
    def _entry(self) -> LockEntry:
        before, after = (self._git.file_at(commit, LOCK_FILE) for commit in (self._start, self._head))
        rows = lock_rows(after)
        if not rows or rows[:-1] != lock_rows(before):
            raise InputError(f"{LOCK_FILE} must gain one entry at its end, and change no other")
        *others, entry = parse_lock(after)
        if entry.skill_name != self._name or self._name.lower() in (other.skill_name.lower() for other in others):
            raise InputError(f"the new entry of {LOCK_FILE} must be the only one for {self._name}")
        return entry

    def one_new_skill(self) -> str:
        listings = (self._git.run("ls-tree", "--name-only", c, f"{self._skills}/") for c in (self._start, self._base))
        if self._folder.lower() in "\n".join(listings).lower().split("\n") or self._trust_file.startswith(
            f"{self._folder}/"
        ):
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
        return "its digest matches the files"

    def trusted_source(self) -> str:
        if (self._entry.source_repo or "") not in self._rules.trust:
            raise InputError(f"{self._entry.source_repo} is not in the base's {self._trust_file}")
        return f"{self._entry.source_repo} is on the base's list"

    def same_as_source(self) -> str:
        entry = self._entry
        # The branch names the source, so nothing is fetched from one that the base does not trust.
        self.trusted_source()
        catalog = catalog_of(entry, self._git.folder, self._rules.mirrors)
        source = read_source(
            catalog, ref=entry.commit_sha or None, choose=lambda paths: [p for p in paths if p == entry.source_path]
        )
        if source.origin.name not in self._rules.trust:
            raise InputError(f"{entry.source_repo} is now {source.origin.name}, which is not trusted")
        if (source.origin.commit or "") != entry.commit_sha or not source.tree.is_on(entry.branch or ""):
            raise InputError(f"the pinned commit is not on the branch {entry.branch} of {entry.source_repo}")
        upstream = upstream_files(entry, source)
        if upstream is None or _fingerprint(upstream) != _fingerprint(self.files):
            raise InputError(f"the files differ from {entry.source_path} at the pinned commit")
        edit = f", apart from the category {entry.category}" if entry.category else ""
        return f"the files are those of {(entry.commit_sha or 'the folder')[:12]}{edit}"

    def one_disabled_line(self) -> str:
        before, after = (partial(self._git.file_at, commit) for commit in (self._start, self._head))
        self._rules.layout.check_registration(self._name, before, after)
        return "the skill does not run until you enable it"

    def no_other_files(self) -> str:
        others = [
            p for p in self._paths if p not in (LOCK_FILE, SCHEDULE_FILE) and not p.startswith(f"{self._folder}/")
        ]
        if strays := [path for path in others if not is_generated(path, self._rules.settings)]:
            raise InputError(f"the settings do not allow a change to {', '.join(strays[:10])}")
        return f"only {', '.join(others)}, which the settings allow" if others else "nothing else changed"

    def clean_scan(self) -> str:
        if high := [f"{f.rule} in {f.file}:{f.line}" for f in self.findings if f.severity == "HIGH"]:
            raise InputError(f"HIGH findings: {', '.join(high[:10])}")
        return "no HIGH finding"


def _fingerprint(files: tuple[SkillFile, ...]) -> tuple[dict[str, str], set[str]]:
    return file_digests(files), {file.path for file in files if file.executable}
