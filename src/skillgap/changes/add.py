"""Installs skills: everything is prepared and checked first, and a failure leaves nothing changed."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from skillgap.changes.category import with_category
from skillgap.errors import InputError
from skillgap.formats.lock import LOCK_FILE, LockEntry, content_digest, file_digests, parse_lock, with_entry
from skillgap.formats.plaintext import TEXT_LIMIT, appended
from skillgap.host.files import cache_folder, read_bytes, write_atomically
from skillgap.host.locks import exclusive, key_for
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import Layout
from skillgap.model import Finding, Skill, SkillFile
from skillgap.scan import scan_files
from skillgap.sources.bundle import read_bundle
from skillgap.sources.source import Source
from skillgap.text import defang

# Aeon's globs pass over a name that starts with a dot.
_STAGING = ".skillgap-staging"


@dataclass(frozen=True)
class Added:
    skill: Skill
    files: tuple[SkillFile, ...]
    findings: tuple[Finding, ...]
    entry: LockEntry

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "HIGH"]


def add_skills(
    layout: Layout, source: Source, skills: Sequence[Skill], today: date, category: str | None, *, force: bool = False
) -> list[Added]:
    """Copy each skill into the repository, record it in the lock, and register it."""
    now = datetime.combine(today, datetime.now(UTC).time()).strftime("%Y-%m-%dT%H:%M:%SZ")
    with exclusive(cache_folder("locks") / key_for(str(layout.root.resolve())), str(layout.root)):
        additions = [_prepare(source, skill, now, category) for skill in skills]
        for added in additions:
            if added.blocking and not force:
                blocked = f"{added.skill.name} is blocked by the security scan ({_rules(added.blocking)})"
                raise InputError(blocked, *map(str, added.blocking))
        _write(layout, additions, _edits(layout, additions))
    return additions


def _prepare(source: Source, skill: Skill, now: str, category: str | None) -> Added:
    files = with_category(read_bundle(source.tree, skill.path).files, category)
    digests = file_digests(files)
    entry = LockEntry(
        skill_name=skill.name,
        source_repo=skill.origin.name,
        source_path=skill.path,
        branch=source.tree.branch(),
        commit_sha=skill.origin.commit or "",
        imported_at=now,
        digest=content_digest(digests),
        files=digests,
        category=category,
    )
    return Added(skill, files, scan_files(files), entry)


def _edits(layout: Layout, additions: Sequence[Added]) -> dict[str, bytes]:
    """The new content of each file that records an install, in the order of writing."""
    edited: dict[str, bytes] = {}

    def read(name: str) -> bytes | None:
        return edited.get(name) or read_bytes(layout.root / name, TEXT_LIMIT, name)

    installed = read_installed(layout)
    locked = {entry.skill_name.lower(): entry for entry in parse_lock(read(LOCK_FILE))}
    present = {folder.name.lower() for folder in layout.skill_folders()}
    for added in additions:
        name = added.skill.name
        earlier = locked.get(name.lower())
        if name.lower() in present or (not earlier and installed.has(added.skill)):
            raise InputError(f"a skill called {name} is already in {layout.skills_folder}/, and is never replaced")
        # A lock entry with no folder is an install that was cut short; the same bytes may finish it.
        if earlier and (earlier.skill_name, earlier.digest) != (name, added.entry.digest):
            raise InputError(
                f"{LOCK_FILE} already has {name} from {earlier.source_repo}, but its folder is missing. "
                f"Add it with --ref {earlier.commit_sha or 'COMMIT'} to restore it, or remove the entry."
            )
        if not earlier:
            edited[LOCK_FILE] = with_entry(read(LOCK_FILE), added.entry)
        if not earlier or name not in layout.switched_on():
            edited |= layout.registration(name, read)
        if added.blocking:
            origin = defang(f"{added.entry.source_repo} at {added.entry.commit_sha or 'no commit'}")
            line = f"{added.entry.imported_at} FORCED install of {name} from {origin}: {_rules(added.blocking)}\n"
            edited[layout.security_log] = appended(read(layout.security_log), line)
        present.add(name.lower())
    return dict(sorted(edited.items(), key=lambda edit: edit[0] != layout.security_log))


def _write(layout: Layout, additions: Sequence[Added], edits: dict[str, bytes]) -> None:
    """The folders move in last: one without a lock entry would pass for the operator's own work."""
    root = layout.root
    staging = root / layout.skills_folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    with ExitStack() as undo:
        if not staging.parent.exists():
            undo.callback(shutil.rmtree, staging.parent, ignore_errors=True)
        undo.callback(shutil.rmtree, staging, ignore_errors=True)
        for added in additions:
            for file in added.files:
                path = staging / added.skill.name / file.path
                write_atomically(path, file.data)
                path.chmod(0o755 if file.executable else 0o644)
        for name, data in edits.items():
            previous = read_bytes(root / name, TEXT_LIMIT, name)
            write_atomically(root / name, data)
            undo.callback(_restore, root / name, previous)
        for added in additions:
            folder = (staging / added.skill.name).rename(staging.parent / added.skill.name)
            undo.callback(shutil.rmtree, folder)
        undo.pop_all()
    shutil.rmtree(staging, ignore_errors=True)


def _restore(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
    else:
        write_atomically(path, data)


def _rules(findings: Sequence[Finding]) -> str:
    return ", ".join(sorted({finding.rule for finding in findings}))
