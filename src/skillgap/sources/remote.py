"""One commit of a remote repository, in a cache that holds its trees and only the files that were read."""

import re
import shutil
import tempfile
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from skillgap.errors import DeadlineError, InputError, ServiceError
from skillgap.host.files import cache_folder
from skillgap.host.git import Git
from skillgap.host.locks import exclusive, key_for
from skillgap.sources.git_tree import GitTree, refs_named

Result = TypeVar("Result")

MAX_PACKS = 40
UNUSED_DAYS = 30
_FETCHED = "refs/skillgap/fetched"
_INIT = ("init", "--quiet", "--bare", "--template=")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head")
# With no loose objects, the number of packs measures how far a cache has grown.
_ALWAYS_PACK = ("fetch.unpackLimit", "1")
_NO_SUCH_REF = re.compile(rb"couldn't find remote ref|not our ref|invalid refspec")


class RemoteTree(GitTree):
    def __init__(self, url: str, branch: str | None, ref: str | None) -> None:
        self._folder = cache_folder("catalogs") / f"{key_for(url)}.git"
        # The URL may hold a credential, so it is never written into the cache.
        self.git = Git(self._folder, is_git_dir=True, config=(("remote.origin.url", url), _ALWAYS_PACK))
        self._wanted = (ref,) if ref else refs_named(branch)
        self._branch = branch
        self._missing: set[str] = set()
        self._with_repair(self._fetch_commit)

    def _with_repair(self, work: Callable[[], Result], restore: Callable[[], None] = lambda: None) -> Result:
        """A damaged cache and a passing fault look alike from here, and one fresh start mends both."""
        with exclusive(self._folder.with_suffix(".lock"), "this catalog"):
            try:
                return work()
            except DeadlineError:
                raise
            except ServiceError:
                _remove(self._folder)
            restore()
            return work()

    def _fetch_commit(self) -> None:
        if len(list(self._folder.glob("objects/pack/*.pack"))) > MAX_PACKS:
            _remove(self._folder)
        if not self._folder.exists():
            _remove_unused(self._folder.parent)
            self.git.run(*_INIT)
        self._folder.touch()
        if not _fetch_first(self.git, self._wanted, "--filter=blob:none", "--depth=1"):
            raise InputError(f"it has no {self._wanted[0].replace('refs/heads/', 'branch or tag ')}")
        commit = self.git.run("rev-parse", "--verify", f"{_FETCHED}^{{commit}}")
        super().__init__(self.git, commit, self._branch)
        listing = self.git.run("rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", commit)
        self._missing = {line[1:] for line in listing.split() if line.startswith("?")}
        self._wanted = (commit,)

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        return self._downloaded(paths, super().sizes)

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return self._downloaded(paths, super().read)

    def _downloaded(self, paths: Collection[str], use: Callable[[Collection[str]], Result]) -> Result:
        def download_and_use() -> Result:
            if absent := self._missing.intersection(self._objects[path] for path in paths):
                wanted = "\n".join(sorted(absent)).encode()
                # Negotiation would say that we have the commit, and the server might then leave its files out.
                git = replace(self.git, config=(*self.git.config, ("fetch.negotiationAlgorithm", "noop")))
                git.run(*_FETCH, "--filter=blob:none", "--stdin", "origin", stdin=wanted)
                self._missing -= absent
            return use(paths)

        return self._with_repair(download_and_use, self._fetch_commit)

    def branch(self) -> str:
        """Asked only for an install, since the answer lists every ref of the repository."""
        if self._branch is None:
            listing = self.git.run("ls-remote", "--symref", "origin", "HEAD").split()
            self._branch = listing[1].removeprefix("refs/heads/") if listing[:1] == ["ref:"] else ""
        return self._branch

    def is_on(self, branch: str) -> bool:
        with tempfile.TemporaryDirectory(prefix="skillgap-") as scratch:
            history = replace(self.git, folder=Path(scratch))
            history.run(*_INIT)
            found = _fetch_first(history, refs_named(branch), "--filter=tree:0")
            return found and self.commit in history.run("rev-list", _FETCHED).split()


def _fetch_first(git: Git, refs: tuple[str, ...], *options: str) -> bool:
    """Fetch the first of `refs` that the remote has. False if it has none."""
    for ref in refs:
        outcome = git.attempt(*_FETCH, *options, "origin", f"+{ref}:{_FETCHED}")
        if not outcome.code:
            return True
        if not _NO_SUCH_REF.search(outcome.stderr):
            raise ServiceError(f"git fetch failed: {outcome.complaint}")
    return False


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def _remove_unused(cache: Path) -> None:
    for entry in cache.glob("*.git"):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
                _remove(entry)
                _remove(entry.with_suffix(".lock"))
