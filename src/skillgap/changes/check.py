"""What is new in each skill that a branch touches: what it can do, and what is wrong with it or its record."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from skillgap.changes.audit import differences, edits_in
from skillgap.changes.diff import Diff, is_main_file
from skillgap.changes.locked import CommitView, Locked, View, read_locked
from skillgap.changes.locked.view import AtCommit
from skillgap.changes.reviewing import settings_at
from skillgap.errors import InputError
from skillgap.formats.lock import LOCK_FILE, content_digest
from skillgap.formats.schedule import SCHEDULE_FILE
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.host.git import Git
from skillgap.judge.abilities import Ability, new_abilities
from skillgap.layouts import layout_of
from skillgap.layouts.places import Place
from skillgap.layouts.plain import BARE_FOLDER, SHARED_FOLDER
from skillgap.model.skills import SKILL_FILE, Files
from skillgap.report.check import BranchReport, Remark, SkillChange
from skillgap.scan.scanner import scan_files
from skillgap.skill.facts import read_facts
from skillgap.skill.loading import load_problems
from skillgap.sources.bundle import TOO_LARGE, read_bundle, read_files
from skillgap.sources.skill_folder import list_skill_folder
from skillgap.sources.tree import MAX_FILE_SIZE
from skillgap.text import some

_FINDINGS_COMPARED = 1000


class _Side:
    """The repository at one commit."""

    def __init__(self, git: Git, commit: str, settings: Settings) -> None:
        self.view = CommitView(layout_of(git.folder, settings, AtCommit(git, commit)), git, commit)
        self.tree = self.view.tree
        named = sorted(filter(is_main_file, self.tree.entries), reverse=True)
        self.main_files = {posixpath.dirname(path): path for path in named}


class _Version:
    """A skill at one commit, without the skills within it. Its remarks name files within its folder."""

    def __init__(self, side: _Side, folder: str) -> None:
        self.folder, self._side, self._main_file = folder, side, side.main_files.get(folder)
        self.files: Files = ()
        self._unread: list[Remark] = []
        try:
            self.files = self._read(self._main_file) if self._main_file else ()
        except InputError as error:
            self._unread = [Remark("scan", "unreadable", f"it cannot be scanned: {error}", SKILL_FILE, fails=True)]

    def _read(self, main_file: str) -> Files:
        tree, listed = self._side.tree, list_skill_folder(self._side.tree, main_file, keep_git_files=True)
        main_files = (name for name in listed.paths if is_main_file(posixpath.join(self.folder, name)) and "/" in name)
        inner = tuple(
            f"{posixpath.dirname(name)}/" for name in main_files if posixpath.join(self.folder, name) in tree.entries
        )
        self._unread = [
            Remark("unread", "file", f"{name} was not read: {why}", name) for name, why in listed.left_out.items()
        ]
        paths = {name: path for name, path in listed.paths.items() if not name.startswith(inner)}
        if any(size > MAX_FILE_SIZE for size in tree.sizes(set(paths.values())).values()):
            for unused in (each for each in read_bundle(tree, main_file).left_out if each.reason == TOO_LARGE):
                paths.pop(unused.path, None)
                self._unread.append(Remark("unread", "file", f"{unused.path} was not read: {TOO_LARGE}", unused.path))
        return read_files(tree, main_file, paths)

    def remarks(self) -> Iterator[Remark]:
        yield from self._unread
        if not self.files:
            return
        for found in scan_files(self.files, most=_FINDINGS_COMPARED):
            if found.severity != "LOW":
                text = f"{found.severity} {found.rule}: {found.excerpt}"
                yield Remark("scan", found.rule, text, found.file, found.line, found.severity == "HIGH", found.advice)
        if (place := self._side.view.places.at(self.folder)) and not place.is_sample:
            yield from self._of_loading(place)

    def _of_loading(self, place: Place) -> Iterator[Remark]:
        # Where no agent of the project looks, as in a plugin, only what troubles even the most forgiving one counts.
        troubles_any = {each.cause for each in load_problems(self.files, [f"{BARE_FOLDER}/{place.name}"])}
        # Outside any folder of skills it may be a template, or a page about skills.
        is_in_use = bool(place.routes) or BARE_FOLDER in self.folder.split("/")
        # No agent can choose a skill without a description, so such a one is held to the rules of them all.
        document = read_facts(self.files).document
        for_all = [] if document and document.text("description") else [f"{SHARED_FOLDER}/{place.name}"]
        for each in load_problems(self.files, [*(place.routes or [self.folder]), *for_all]):
            if place.routes or each.cause in troubles_any:
                name, result = ("skipped", "will not load") if each.skipped else ("stumbles", "may stumble")
                yield Remark("load", name, f"{result}: {each.cause}", each.file, each.line, each.skipped and is_in_use)
        if place.main_file != SKILL_FILE:
            text = f"will not load: agents look for {SKILL_FILE}, in these capitals"
            yield Remark("load", "skipped", text, SKILL_FILE, fails=bool(place.routes))
        for agent, link in self._side.view.places.out_of_sight(place).items():
            yield Remark("load", "unseen", f"{agent} will not see it without a link at {link}", SKILL_FILE)

    def telling_of(self, ability: Ability) -> Remark:
        """An ability without a place is a file of the skill, or a line that its frontmatter lacks."""
        file = ability.file or next((file.path for file in self.files if file.path == ability.name), SKILL_FILE)
        return Remark(ability.kind, ability.name, ability.name, file, ability.line or 1)

    def in_repository(self, remark: Remark) -> Remark:
        is_main = remark.file == SKILL_FILE and self._main_file
        return replace(remark, file=is_main or posixpath.join(self.folder, remark.file))


def check_branch(diff: Diff) -> BranchReport:
    settings, general = _settings(diff)
    before, after = (_Side(diff.git, commit, settings) for commit in (diff.start, diff.head))
    of_locks: dict[str, list[Remark]] = defaultdict(list)
    old = None
    with suppress(InputError):
        old = {_key(locked): locked for locked in read_locked(before.view)}
    try:
        for folder, remark in _lock_remarks(diff, old or {}, after.view):
            of_locks[folder].append(remark)
    except InputError as error:
        file = next(iter(diff.locks), LOCK_FILE)
        general.append(Remark("lock", "unreadable", f"no lock was checked: {error}", file, fails=old is not None))
    for path in diff.unread:
        text = f"{path} was not read: a submodule, or a link that leads nowhere"
        general.append(Remark("unread", "file", text, path))
    for path in set(diff.submodules) - set(diff.unread):
        for folder in (f for f in diff.skills if path.startswith(f"{f}/") and path in before.tree.entries):
            of_locks[folder].append(Remark("unread", "file", "its submodule changed, and was not read", path))
    origins = _moves(diff, before, after)
    skills = (_change(before, after, f, origins.get(f), of_locks[f]) for f in sorted({*diff.skills, *of_locks}))
    return BranchReport(tuple(skills), diff.rule_lines, tuple(general))


def _settings(diff: Diff) -> tuple[Settings, list[Remark]]:
    """The base's. Without any, only Aeon's schedule shows a fork of Aeon."""
    settings, remarks = Settings(), []
    try:
        settings = settings_at(diff.git, diff.base)
    except InputError as error:
        remarks.append(Remark("settings", "unreadable", f"the base's settings were not used: {error}", SETTINGS_FILE))
    is_aeon = diff.git.file_at(diff.base, SCHEDULE_FILE) is not None
    return structs.replace(settings, layout=settings.layout or ("aeon" if is_aeon else "plain")), remarks


def _change(before: _Side, after: _Side, folder: str, origin: str | None, of_lock: list[Remark]) -> SkillChange:
    name, was_there = posixpath.basename(folder) or after.tree.git.folder.name, folder in before.main_files
    if folder not in after.main_files:
        return SkillChange(name, folder or ".", "removed" if was_there else "changed", remarks=tuple(of_lock))
    old, new = _Version(before, folder if origin is None else origin), _Version(after, folder)
    # A skill that no agent saw, and that a link now shows to one, brings all that it can do.
    was, now = before.view.places.at(old.folder), after.view.places.at(folder)
    is_switched_on = origin is None and was and now and now.routes and not was.routes
    gained = new_abilities(() if is_switched_on else old.files, new.files) if new.files else ()
    abilities = tuple(new.in_repository(new.telling_of(ability)) for ability in gained)
    remarks = (*map(new.in_repository, _new_remarks(old, new)), *of_lock)
    return SkillChange(name, folder or ".", "changed" if was_there else "added", abilities, remarks, origin)


def _moves(diff: Diff, before: _Side, after: _Side) -> dict[str, str]:
    """By the folder of a skill that comes: that of the one that goes, which git or its name shows to be the same."""
    gone = {before.main_files[f]: f for f in diff.skills if f in before.main_files and f not in after.main_files}
    come = {after.main_files[f]: f for f in diff.skills if f in after.main_files and f not in before.main_files}
    if not gone or not come:
        return {}
    by_name = {posixpath.basename(folder): folder for folder in gone.values()}
    moves = {folder: by_name[name] for folder in come.values() if (name := posixpath.basename(folder)) in by_name}
    renames = ("diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", diff.start, diff.head)
    fields = diff.git.run(*renames).split("\0")
    pairs = zip(fields[1::3], fields[2::3], strict=False)
    return {come[new]: gone[old] for old, new in pairs if old in gone and new in come} | moves


def _new_remarks(old: _Version, new: _Version) -> Iterator[Remark]:
    """A finding is known by its text, wherever that has moved. A description that was too long may grow."""

    def identity(remark: Remark) -> tuple[object, ...]:
        text = remark.text if remark.kind == "scan" else re.sub(r"[\d,]", "", remark.text)
        return remark.kind, remark.name, remark.fails, text

    remarks = list(new.remarks())
    known = Counter(map(identity, old.remarks() if remarks else ()))
    for remark in remarks:
        known[identity(remark)] -= 1
        if known[identity(remark)] < 0:
            yield remark
        elif remark.name in ("unreadable", "scan-limit"):
            yield replace(remark, text=f"not checked in full, as on the base: {remark.text}", fails=False)


def _lock_remarks(diff: Diff, old: dict[object, Locked], after: View) -> Iterator[tuple[str, Remark]]:
    """The entries at odds with the files, each with its folder. An unreadable lock on the branch is an InputError."""
    # Some projects commit only the lock, and restore the skills from it.
    commits_skills = not old or any(locked.folders for locked in old.values())
    for locked in read_locked(after):
        was = old.get(_key(locked))
        had = was.folders if was else ()
        folder = next(iter(locked.folders or had), locked.recorded_folder or after.layout.folder_of(locked.name))
        if locked.fault and not (was and was.fault):
            yield folder, _about(locked, "unusable", locked.fault, fails=True)
        elif not locked.folders and (had if was else commits_skills and not locked.namesakes):
            text = f"{locked.kept_in} lists it, but it is not there. `skillgap remove` takes away both"
            yield folder, _about(locked, "missing", text, fails=bool(was or locked.entry.files))
        if was and was.entry.source_repo != locked.entry.source_repo:
            text = f"its source was {was.entry.source_repo}, and is now {locked.entry.source_repo}"
            yield folder, _about(locked, "source", text)
        for copy in locked.folders if locked.hashes_its_files and not locked.is_provisional else ():
            if remark := _contradiction(was, locked, copy, is_touched=copy in diff.skills):
                yield copy, remark


def _contradiction(was: Locked | None, locked: Locked, folder: str, *, is_touched: bool) -> Remark | None:
    recorded, is_new = locked.entry.files, was != locked
    if recorded and is_new and locked.entry.digest != content_digest(recorded):
        return _about(locked, "digest", "its digest is not that of the files that it lists", fails=True)
    if not (is_new or is_touched) or locked.is_unedited(folder):
        return None
    if was and not was.is_provisional and was.differs:
        return None
    if was and not is_new and folder in was.folders and _is_only_formatted(was, locked, folder):
        return None
    # Another tool's hash may cover files that it does not install, and `track` locks a skill with its edits.
    if (is_new and not recorded) or (not is_touched and (not was or was.is_provisional)):
        return _about(locked, "unproven", f"its files differ from {locked.kept_in}. `skillgap verify` says how")
    found: dict[str, str] = {}
    with suppress(InputError):
        found = locked.digests_in(folder)
    differing = list(differences(recorded, found)) if recorded else []
    text = f"its files are not those that {locked.kept_in} records" + f": {some(differing)}" * bool(differing)
    advice = "If the edit is meant, merge it: later branches are not blamed for it."
    file = next((path for path in differing if path in found), SKILL_FILE)
    return Remark("lock", "edited", text, f"{folder}/{file}", fails=True, advice=advice)


def _about(locked: Locked, name: str, text: str, *, fails: bool = False) -> Remark:
    return Remark("lock", name, text, locked.lock or f"{locked.usual_folder}/{SKILL_FILE}", fails=fails)


def _key(locked: Locked) -> object:
    return locked.kept_in, locked.home, locked.entry.skill_name


def _is_only_formatted(was: Locked, locked: Locked, folder: str) -> bool:
    with suppress(InputError):
        return not edits_in(was.installed(folder), locked.installed(folder))
    return False
