"""One commit of a git repository: on this machine, or a remote one of which only what is read is fetched."""

import copy
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from skillgap.errors import DeadlineError, InputError, ServiceError
from skillgap.host.cache import UNUSED_DAYS, key_for, private_folder
from skillgap.host.deadline import exclusive
from skillgap.host.files import MEGABYTE, cache_folder
from skillgap.host.git import Config, Git
from skillgap.host.process import TooMuchOutputError
from skillgap.sources.tree import MAX_GIT_OBJECT, REMOTE_LIMITS, Kind, Tree, check_count, day_of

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
_KINDS = {b"100644": Kind.FILE, b"100755": Kind.EXECUTABLE, b"120000": Kind.LINK}


class NoSuchRefError(InputError):
    """The repository has no such branch, tag or commit."""


class GitTree(Tree):
    commit: str

    def __init__(self, git: Git, commit: str, branch: str | None = None) -> None:
        super().__init__()
        self.git, self.commit, self.asked_branch = git, commit, branch
        self._objects: dict[str, str] = {}
        self._sizes: dict[str, int] = {}

    def with_history(self) -> "GitTree":
        """The same commit, in a repository that has the commits before it too."""
        return self

    def at(self, commit: str) -> Self:
        """Another commit that this repository has."""
        other = copy.copy(self)
        GitTree.__init__(other, self.git, commit, self.asked_branch)
        return other

    def _list_entries(self) -> dict[str, Kind]:
        limit = self.limits.tree_bytes
        try:
            # A few folders that each hold the next one many times can stand for billions of paths. With `-t` folders
            # are printed too, so the limit ends such a list even if there is no file in it.
            listing = self._output("ls-tree", "-r", "-t", "-z", "--full-tree", self.commit, limit=limit)
        except TooMuchOutputError:
            raise InputError(f"the list of its files is longer than the limit of {limit / MEGABYTE:.3g} MB") from None
        entries = {}
        for row in listing.split(b"\0")[:-1]:
            about, _, name = row.partition(b"\t")
            mode, kind, object_id = about.split()
            if kind != b"tree":
                path = os.fsdecode(name)
                entries[path], self._objects[path] = _KINDS.get(mode, Kind.SPECIAL), object_id.decode()
        check_count(len(entries), self.limits.entries, "files")
        return entries

    def object_id(self, path: str) -> str:
        """Git's id of an entry, or "" if there is none. It takes no download."""
        return self._objects[path] if path in self.entries else ""

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        unknown = [path for path in paths if path not in self._sizes]
        rows = self._cat_file("--batch-check", [self.object_id(path) for path in unknown]).splitlines()
        self._sizes.update((path, _size(row, path)) for path, row in zip(unknown, rows, strict=True))
        return {path: self._sizes[path] for path in paths}

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return _contents(self._cat_file("--batch", [self.object_id(path) for path in paths]), paths)

    def blobs(self, ids: Collection[str], largest: int) -> dict[str, bytes]:
        """Contents by git's id, from any commit that this repository has. Larger ones are left out."""
        rows = self._cat_file("--batch-check", ids).splitlines()
        small = [name for name, row in zip(ids, rows, strict=True) if _size(row, name) <= largest]
        return _contents(self._cat_file("--batch", small), small)

    def download(self, ids: Collection[str]) -> None:
        """Have these contents at hand, for one request."""

    def _cat_file(self, mode: str, ids: Collection[str]) -> bytes:
        return self._output("cat-file", mode, ids=ids) if ids else b""

    def _output(self, *args: str, ids: Collection[str] = (), limit: int | None = None) -> bytes:
        return self.git.output(*args, stdin="".join(f"{name}\n" for name in ids).encode(), limit=limit)

    def updated(self) -> date | None:
        return day_of(self._output("log", "-1", "--format=%ct", self.commit).decode())

    def branch(self) -> str:
        return self.asked_branch or self.default_branch()

    def default_branch(self) -> str:
        return self.git.ask("symbolic-ref", "--short", "--quiet", "HEAD") or ""

    def tags(self) -> list[str]:
        return self.git.run("tag", "--list").split()

    def is_on(self, branch: str) -> bool:
        return any(self.git.is_ancestor(self.commit, ref) for ref in _refs_named(branch))


class RemoteTree(GitTree):
    """In a cache that holds its trees, and only the files that were read."""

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
        anonymous = anonymously_into is not None
        self.git = Git(self._folder, is_git_dir=True, config=config, largest_object=MAX_GIT_OBJECT, anonymous=anonymous)
        self._wanted = (ref,) if ref else _refs_named(branch)
        self._at_hand: set[str] = set()
        self._default_branch: str | None = None
        super().__init__(self.git, self._with_repair(self._fetch_commit), branch)

    def _with_repair(self, work: Callable[[], Result], ids: Collection[str] = ()) -> Result:
        """`ids` are downloaded first. A damaged cache and a passing fault look alike, and a fresh start mends both."""
        with exclusive(self._folder.with_suffix(".lock"), "this catalog"):
            try:
                self._download(ids)
                return work()
            except (DeadlineError, TooMuchOutputError):
                raise
            except ServiceError:
                _remove(self._folder)
            self._fetch_commit()
            self._download(ids)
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

    def _output(self, *args: str, ids: Collection[str] = (), limit: int | None = None) -> bytes:
        return self._with_repair(partial(super()._output, *args, ids=ids, limit=limit), ids)

    def download(self, ids: Collection[str]) -> None:
        self._with_repair(lambda: None, ids)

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
            found = _fetch_first(history, _refs_named(branch), "--filter=tree:0")
            return found and self.commit in history.run("rev-list", _FETCHED).split()


def _refs_named(branch: str | None) -> tuple[str, ...]:
    """Where to look for a branch or tag. Never under refs/pull, which strangers write."""
    return (f"refs/heads/{branch}", f"refs/tags/{branch}") if branch else ("HEAD",)


def open_local(git: Git, branch: str | None, ref: str | None) -> GitTree:
    commit = next(filter(None, map(git.commit_of, [ref] if ref else _refs_named(branch))), None)
    if commit is None:
        raise NoSuchRefError(f"it has no commit {ref}" if ref else f"it has no branch or tag {branch or 'HEAD'}")
    return GitTree(git, commit, branch)


def _contents(stream: bytes, names: Collection[str]) -> dict[str, bytes]:
    position, contents = 0, {}
    for name in names:
        start = stream.index(b"\n", position) + 1
        end = start + _size(stream[position:start], name)
        contents[name], position = stream[start:end], end + 1
    return contents


def _size(row: bytes, path: str) -> int:
    fields = row.split()
    if len(fields) != 3:
        raise ServiceError(f"git does not have the content of {path}")
    return int(fields[2])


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
