"""The commits that led to a source's present one. Opening them costs one request, and no file's content."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from skillgap.sources.git_tree import GitTree
from skillgap.sources.tree import Tree, day_of

MAX_COMMITS = 300
"""No more than this many of the commits that changed a path are looked at, newest first."""

_NEW_BLOB = re.compile(r"^(\w{40})\n+:\d+ 100\d+ \w+ (\w+) ", re.MULTILINE)


@dataclass(frozen=True)
class Commit:
    id: str
    day: date | None
    """As the commit gives it, so it proves nothing."""
    author: str
    subject: str


class History:
    """That of a plain folder is empty. In a list of paths, `""` is the whole source."""

    def __init__(self, tree: Tree) -> None:
        self._tip = tree.with_history() if isinstance(tree, GitTree) else None

    def commits(self, paths: Iterable[str], after: str | None = None, until: str | None = None) -> list[Commit]:
        """Those that changed anything at or below `paths`. The two ends are commits that the history `holds`."""
        options = ("--no-merges", "--format=%H%x1f%ct%x1f%an%x1f%s", "-z", *([f"^{after}"] if after else []))
        log = self._log(paths, *options, until=until)
        rows = (row.split("\x1f", 3) for row in log.split("\0") if row)
        return [Commit(commit, day_of(time), author, subject) for commit, time, author, subject in rows]

    def trees(self, paths: Iterable[str]) -> Iterator[GitTree]:
        """The source after each change to `paths`."""
        if self._tip:
            yield from map(self._tip.at, self._log(paths, "--full-history", "--simplify-merges", "--format=%H").split())

    def blobs(self, path: str) -> list[tuple[str, str]]:
        """Each commit that changed one file, with git's id of the content that it left."""
        options = ("--format=%H", "--raw", "--no-abbrev", "--no-renames", "--diff-merges=first-parent")
        return _NEW_BLOB.findall(self._log([path], *options))

    def deleted_files(self) -> set[str]:
        """Also the old path of each file that was moved."""
        return set(self._log([""], "--format=", "--name-only", "-z", "--no-renames", "--diff-filter=D").split("\0"))

    def holds(self, commit: str) -> bool:
        """False for a commit that only a fork has, or that a forced push dropped."""
        return self._tip is not None and commit in self._tip.git.run("rev-list", self._tip.commit).split()

    def leads_to(self, earlier: str, later: str) -> bool:
        return self._tip is not None and self.holds(later) and self._tip.git.is_ancestor(earlier, later)

    def _log(self, paths: Iterable[str], *options: str, until: str | None = None) -> str:
        if self._tip is None:
            return ""
        limits = sorted({path or "." for path in paths})
        log = ("log", f"--max-count={MAX_COMMITS}", "--no-use-mailmap", *options, until or self._tip.commit)
        return self._tip.git.output(*log, "--", *limits).decode(errors="replace")
