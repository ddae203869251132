"""The commits that led to a source's present one, and each version that its skills have had.

Opening a history costs one request, and no file's content. Contents come in batches, never one version at a time.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from skillgap.errors import InputError
from skillgap.formats.markdown import WORD
from skillgap.formats.plaintext import decode
from skillgap.host.files import MEGABYTE
from skillgap.host.git import Git
from skillgap.model.skills import SKILL_FILE
from skillgap.sources.catalog import Catalog
from skillgap.sources.git_tree import GitTree
from skillgap.sources.skill_folder import ignore_files_above, list_skill_folder
from skillgap.sources.source import read_source
from skillgap.sources.tree import MAX_FILES, MAX_SKILL_FILE_SIZE, Tree, day_of

MAX_COMMITS = 300
"""No more than this many of the commits that changed a path are looked at, newest first."""
SAME_SKILL = 0.5
"""The likeness from which two texts count as versions of one skill."""

_MAX_LOG = 100 * MEGABYTE
_MAX_DOWNLOAD = 20_000
_SKILLS_SAMPLED = 20
_CHANGES = ("--raw", "-z", "--no-abbrev", "--no-renames", "--root", "--diff-merges=first-parent")
_ROW = re.compile(rb"commit (\w+) (\d*)\0|:(\d+) (\d+) (\w+) (\w+) ([A-Z])\0([^\0]+)\0")
_FILE = re.compile(rb"100\d+ blob (\w+)\t([^\0]+)\0")

Phrases = frozenset[int]


@dataclass(frozen=True)
class Commit:
    id: str
    day: date | None
    """As the commit gives it, so it proves nothing."""
    author: str
    subject: str


@dataclass(frozen=True)
class Revision:
    """What one commit did to one file."""

    commit: str
    time: int
    """As the commit gives it."""
    path: str
    blob: str
    """Git's id of the content that it left, or of that which it deleted."""
    status: str
    """`A` for added, `D` for deleted, and any other letter for changed."""

    @property
    def name(self) -> str:
        return folder_name(self.path)


def folder_name(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path)).lower()


def is_called(path: str, name: str) -> bool:
    """Whether a SKILL.md may be that of a skill of this name. `acme-orgs` may lie in `skills/orgs`."""
    return f"-{folder_name(path)}-" in f"-{name.lower()}-"


def phrases_of(text: str) -> Phrases:
    """Every three words in a row. Layout and punctuation do not count."""
    words = WORD.findall(text.lower())
    return frozenset(map(hash, zip(words, words[1:], words[2:], strict=False)))


def likeness(one: Phrases, other: Phrases) -> float:
    """From 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 0


class History:
    """That of a plain folder is empty. In a list of folders, `""` is the whole source."""

    def __init__(self, tree: Tree) -> None:
        self.tip = tree.with_history() if isinstance(tree, GitTree) else None
        self._commits: set[str] | None = None
        self._revisions: list[Revision] | None = None
        self._paths: dict[str, None] = {}
        self._template: Phrases | None = None
        self._phrases: dict[str, Phrases] = {}
        self.fetched: set[str] = set()

    def commits(self, paths: Iterable[str], after: str | None = None, until: str | None = None) -> list[Commit]:
        """Those that changed anything at or below `paths`. The two ends are commits that the history `holds`."""
        options = ("--no-merges", "--format=%H%x1f%ct%x1f%an%x1f%s", "-z", *([f"^{after}"] if after else []))
        log = self._log(_literally(paths), f"--max-count={MAX_COMMITS}", *options, until=until)
        rows = (row.split("\x1f", 3) for row in log.decode(errors="replace").split("\0") if row)
        return [Commit(commit, day_of(time), author, subject) for commit, time, author, subject in rows]

    def holds(self, commit: str) -> bool:
        """False for a commit that only a fork has, or that a forced push dropped."""
        if self._commits is None:
            self._commits = set(self.tip.git.run("rev-list", self.tip.commit).split() if self.tip else ())
        return commit in self._commits

    def leads_to(self, earlier: str, later: str) -> bool:
        return self.tip is not None and self.holds(later) and self.tip.git.is_ancestor(earlier, later)

    def trees(self, folders: Collection[str]) -> Iterator[GitTree]:
        """The source after each change to `folders`, newest first."""
        if self.tip and folders:
            self.fetch(folders)
            options = ("--full-history", "--simplify-merges", "--format=%H", f"--max-count={MAX_COMMITS}")
            yield from map(self.tip.at, self._log(_literally(folders), *options).decode().split())

    def folders(self, path: str) -> Iterator[tuple[Revision, dict[str, str]]]:
        """Each version of the skill at `path`, newest first, with the id of each of its files. No content is read."""
        folder, main_file = posixpath.split(path)
        changes = self._changes(_literally([folder]), "--full-history", f"--max-count={MAX_COMMITS}")
        for change in {change.commit: change for change in changes}.values():
            command = ("ls-tree", "-r", "-z", change.commit, "--", folder or ".")
            listing = self.tip.git.output(*command) if self.tip else b""
            rows = ((blob.decode(), name.decode(errors="replace")) for blob, name in _FILE.findall(listing))
            files = {name.removeprefix(f"{folder}/"): blob for blob, name in rows}
            if main_file in files and len(files) <= MAX_FILES:
                files[SKILL_FILE] = files.pop(main_file)
                yield change, files

    def fetch(self, folders: Collection[str]) -> None:
        """Download every version of the files in `folders`, in one request."""
        if self.tip and (new := set(folders) - self.fetched):
            changes = self._changes(_literally(new), "--full-history", f"--max-count={MAX_COMMITS * len(new)}")
            self.tip.download(list(dict.fromkeys(change.blob for change in changes))[:_MAX_DOWNLOAD])
            self.fetched |= new

    @property
    def revisions(self) -> list[Revision]:
        """Of every SKILL.md that the source has ever had, newest first."""
        if self._revisions is None:
            self._revisions = self._changes([":(glob,icase)**/SKILL.md"], "--full-history")
        return self._revisions

    @property
    def paths(self) -> Collection[str]:
        """Every place at which it has ever had a skill."""
        self._paths = self._paths or dict.fromkeys(revision.path for revision in self.revisions)
        return self._paths

    @property
    def newest(self) -> list[Revision]:
        """The last revision of each skill that is still there."""
        by_path = {revision.path: revision for revision in reversed(self.revisions)}
        return [revision for revision in by_path.values() if revision.status != "D"]

    def life(self, paths: Iterable[str]) -> list[Revision]:
        """The revisions of the skills at `paths`, also at the places that they were moved from."""
        places = self._connected(paths, "A")
        return [revision for revision in self.revisions if revision.path in places and revision.status != "D"]

    def later_places(self, paths: Iterable[str]) -> list[str]:
        """`paths`, and then each place that those skills were moved to, under whatever name."""
        return list(self._connected(paths, "D"))

    def _connected(self, paths: Iterable[str], status: str) -> dict[str, None]:
        found = new = dict.fromkeys(paths)
        while new:
            ends = [revision for revision in self.revisions if revision.path in new and revision.status == status]
            new = dict.fromkeys(path for path in map(self._other_end, ends) if path and path not in found)
            found = found | new
        return found

    def _other_end(self, end: Revision) -> str | None:
        """A move is one commit that deletes a skill and adds its like. Git's own search would fetch at each commit."""
        opposite = "D" if end.status == "A" else "A"
        others = [each for each in self.revisions if each.commit == end.commit and each.status == opposite]
        if same := [each for each in others if each.blob == end.blob]:
            return max(same, key=lambda each: each.name == end.name).path
        others = [each for each in others if each.name == end.name] or others[:MAX_COMMITS]
        own = self.phrases([end.blob, *(each.blob for each in others)])[end.blob] if others else frozenset()
        nearest = self.nearest(own, others)
        return nearest[0].path if nearest and nearest[1] >= SAME_SKILL else None

    def like(self, phrases: Phrases, revisions: Collection[Revision], least: float) -> list[Revision]:
        theirs = self.phrases(revision.blob for revision in revisions)
        return [revision for revision in revisions if likeness(phrases, theirs[revision.blob]) >= least]

    def nearest(self, phrases: Phrases, revisions: Collection[Revision]) -> tuple[Revision, float] | None:
        """The first of the revisions that are most like a text, and how like it they are."""
        if not revisions:
            return None
        theirs = self.phrases(revision.blob for revision in revisions)
        best = max(revisions, key=lambda revision: likeness(phrases, theirs[revision.blob]))
        # Two skills that were made from one template are not alike for that.
        shared = self._template or frozenset()
        return best, 1 if phrases == theirs[best.blob] else likeness(phrases - shared, theirs[best.blob] - shared)

    def phrases(self, blobs: Iterable[str]) -> dict[str, Phrases]:
        """Of each content, by its id. One that is too large for a SKILL.md has none."""
        blobs = set(blobs)
        sample = self._sample() if self._template is None and blobs else []
        if self.tip and (new := {*blobs, *sample} - self._phrases.keys()):
            contents = self.tip.blobs(new, MAX_SKILL_FILE_SIZE)
            self._phrases |= {blob: phrases_of(decode(contents.get(blob, b""))) for blob in new}
        if sample:
            counts = Counter(phrase for blob in sample for phrase in self._phrases[blob])
            self._template = frozenset(phrase for phrase, count in counts.items() if count > max(2, len(sample) / 4))
        return {blob: self._phrases[blob] for blob in blobs}

    def _sample(self) -> list[str]:
        """Some of today's skills, each under another name."""
        return sorted({each.name: each.blob for each in self.newest}.values())[:_SKILLS_SAMPLED]

    def _changes(self, pathspecs: list[str], *options: str) -> list[Revision]:
        changes, commit, time = [], "", 0
        for row in _ROW.finditer(self._log(pathspecs, "--format=commit %H %at", *_CHANGES, *options)):
            if row[1]:
                commit, time = row[1].decode(), int(row[2] or 0)
                continue
            mode, blob = row.group(3, 5) if row[7] == b"D" else row.group(4, 6)
            if mode.startswith(b"100"):
                changes.append(Revision(commit, time, row[8].decode(errors="replace"), blob.decode(), row[7].decode()))
        return changes

    def _log(self, pathspecs: list[str], *options: str, until: str | None = None) -> bytes:
        if self.tip is None:
            return b""
        log = ("log", "--no-use-mailmap", "--no-follow", *options, until or self.tip.commit, "--", *pathspecs)
        return self.tip.git.output(*log, env={"GIT_LITERAL_PATHSPECS": "0"}, limit=_MAX_LOG)


def history_of(catalog: Catalog, tree: Tree | None = None) -> History:
    """Of its default branch, unless a `tree` is open already. An error if it has none."""
    history = History(tree or read_source(catalog, ask_github=False, choose=lambda _: []).tree)
    if not history.tip:
        raise InputError(f"{catalog.name} is a plain folder, which has no history to search")
    return history


def prefetch(skills: Iterable[tuple[Tree, str]]) -> None:
    """Download the files of many skills, each at its own commit, in one request for each repository."""
    wanted: dict[Git, tuple[GitTree, set[str]]] = {}
    for tree, path in skills:
        if isinstance(tree, GitTree) and path in tree.entries:
            with suppress(InputError):
                folder = list_skill_folder(tree, path)
                guards = (*folder.ignore_files.values(), *ignore_files_above(tree, path))
                ids = map(tree.object_id, (*folder.paths.values(), *guards))
                wanted.setdefault(tree.git, (tree, set()))[1].update(ids)
    for tree, all_ids in wanted.values():
        tree.download(all_ids)


def _literally(paths: Iterable[str]) -> list[str]:
    return sorted({f":(literal){path}" if path else "." for path in paths})
