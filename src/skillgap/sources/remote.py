"""One commit of a remote repository, in a cache that holds its trees and only the files that were read."""

import re
import shutil
import tempfile
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeVar

from skillgap.errors import DeadlineError, ServiceError
from skillgap.host.cache import UNUSED_DAYS, private_folder
from skillgap.host.files import cache_folder
from skillgap.host.git import Config, Git
from skillgap.host.locks import exclusive, key_for
from skillgap.sources.git_tree import GitTree, NoSuchRefError, refs_named
from skillgap.sources.limits import MAX_GIT_OBJECT, REMOTE_LIMITS
from skillgap.sources.tree import Kind

Result = TypeVar("Result")

MAX_PACKS = 40
_FETCHED = "refs/skillgap/fetched"
_INIT = ("init", "--quiet", "--bare", "--template=")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head")
# Unlike `cat-file`, this does not fetch what is missing, one object at a time.
_LIST_PRESENT = ("rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin")
# With no loose objects, the number of packs measures how far a cache has grown.
_ALWAYS_PACK = ("fetch.unpackLimit", "1")
# Git would otherwise unpack a file of up to 512 MB in memory, on each core.
_LITTLE_MEMORY = (("core.bigFileThreshold", "16m"), ("core.deltaBaseCacheLimit", "32m"), ("pack.threads", "1"))
# A repository on this machine would otherwise ignore the filter, and send every file that it has.
_SERVE_IN_PART = (
    "remote.origin.uploadpack",
    "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack",
)
_NO_SUCH_REF = re.compile(rb"couldn't find remote ref|not our ref|invalid refspec")


class RemoteTree(GitTree):
    limits = REMOTE_LIMITS

    def __init__(
        self,
        url: str,
        branch: str | None,
        ref: str | None,
        *,
        whole_history: bool = False,
        public: bool = False,
        anonymously_into: Path | None = None,
    ) -> None:
        """Only a repository that is known to be `public` stays in a runner's cache."""
        # A history has its own cache, since each fetch that is one commit deep would cut it off again.
        kind, name = "histories" if whole_history else "catalogs", f"{key_for(url)}.git"
        home = anonymously_into or (cache_folder if public else private_folder)(kind)
        self._folder, self._public = home / name, public
        if home not in (anonymously_into, cache_folder(kind)):
            # It may have been public when an earlier run saved it.
            _remove(cache_folder(kind) / name)
        self._url, self._depth = url, () if whole_history else ("--depth=1",)
        # The URL may hold a credential, so it is never written into the cache.
        config: Config = (("remote.origin.url", url), _ALWAYS_PACK, *_LITTLE_MEMORY)
        if url.startswith("file:"):
            config += (_SERVE_IN_PART,)
        self.git = Git(
            self._folder,
            is_git_dir=True,
            config=config,
            largest_object=MAX_GIT_OBJECT,
            anonymous=bool(anonymously_into),
        )
        self._wanted = (ref,) if ref else refs_named(branch)
        self._at_hand: set[str] = set()
        self._default_branch: str | None = None
        super().__init__(self.git, self._with_repair(self._fetch_commit), branch)

    def _with_repair(self, work: Callable[[], Result], restore: Callable[[], object] = lambda: None) -> Result:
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

    def _fetch_commit(self) -> str:
        if len(list(self._folder.glob("objects/pack/*.pack"))) > MAX_PACKS:
            _remove(self._folder)
        if not self._folder.exists():
            _remove_unused(self._folder.parent)
            self.git.run(*_INIT)
        self._folder.touch()
        if not _fetch_first(self.git, self._wanted, "--filter=blob:none", *self._depth):
            raise NoSuchRefError(f"it has no {self._wanted[0].replace('refs/heads/', 'branch or tag ')}")
        commit = self.git.run("rev-parse", "--verify", f"{_FETCHED}^{{commit}}")
        self._wanted = (commit,)
        self._at_hand.clear()
        return commit

    def with_history(self) -> GitTree:
        if not self._depth:
            return self
        return RemoteTree(self._url, self.asked_branch, self.commit, whole_history=True, public=self._public)

    def _list_entries(self) -> dict[str, Kind]:
        return self._with_repair(super()._list_entries, self._fetch_commit)

    def updated(self) -> date | None:
        return self._with_repair(super().updated, self._fetch_commit)

    def _cat_file(self, mode: str, objects: list[str]) -> bytes:
        cat_file = super()._cat_file

        def download_and_read() -> bytes:
            self._download(objects)
            return cat_file(mode, objects)

        return self._with_repair(download_and_read, self._fetch_commit)

    def download(self, ids: Collection[str]) -> None:
        self._with_repair(lambda: self._download(ids), self._fetch_commit)

    def _download(self, objects: Collection[str]) -> None:
        if unknown := set(objects) - self._at_hand:
            self._at_hand.update(self.git.run(*_LIST_PRESENT, stdin="\n".join(unknown).encode()).split())
        if absent := unknown - self._at_hand:
            # Negotiation would say that we have the commit, and the server might then leave its files out.
            git = replace(self.git, config=(*self.git.config, ("fetch.negotiationAlgorithm", "noop")))
            git.run(*_FETCH, "--filter=blob:none", "--stdin", "origin", stdin="\n".join(sorted(absent)).encode())
            self._at_hand |= absent

    def default_branch(self) -> str:
        """Never asked in a search, since the answer lists every ref of the repository."""
        if self._default_branch is None:
            listing = self.git.run("ls-remote", "--symref", "origin", "HEAD").split()
            self._default_branch = listing[1].removeprefix("refs/heads/") if listing[:1] == ["ref:"] else ""
        return self._default_branch

    def tags(self) -> list[str]:
        listing = self.git.run("ls-remote", "--tags", "--refs", "origin").split()
        return [ref.removeprefix("refs/tags/") for ref in listing[1::2]]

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


def _remove_unused(folder: Path) -> None:
    for entry in folder.glob("*"):
        with suppress(OSError):
            if entry.suffix != ".lock" and time.time() - entry.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
                _remove(entry)
                _remove(entry.with_suffix(".lock"))
