"""Changes skills and the files that record them: all together or not at all, even if the process is killed.

Before the first write, a journal takes what each path held. Deleting it is the last write of a command, so a
command that finds one takes the killed one's change back, and starts from where that one started.
"""

import hashlib
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

import msgspec

from skillgap.errors import InputError
from skillgap.host.cache import key_for
from skillgap.host.deadline import exclusive
from skillgap.host.files import cache_folder
from skillgap.host.git import Git
from skillgap.layouts.outline import OnDisk
from skillgap.layouts.places import folders_above
from skillgap.model.skills import SKILL_FILE, SkillFile

_DRAFT = ".skillgap-draft"
_purpose: ContextVar[str] = ContextVar("purpose", default="")


class Node(msgspec.Struct, frozen=True):
    """What a path holds."""

    kind: Literal["nothing", "file", "link", "folder"] = "nothing"
    data: bytes = b""
    mode: int = 0

    @property
    def mark(self) -> bytes:
        return hashlib.sha256(self.kind.encode() + self.data).digest()


Writes = Mapping[str, SkillFile | bytes | Node | None]
"""By the path from the root, in the order of writing. Bytes are a record's. None deletes; a folder only if empty."""


class _Step(msgspec.Struct, frozen=True):
    path: bytes
    old: Node
    new_mark: bytes


class _Journal(msgspec.Struct, frozen=True):
    purpose: str
    steps: list[_Step]


def link_to(target: str) -> Node:
    return Node("link", os.fsencode(target))


def within(folder: str, files: Mapping[str, SkillFile | None], main_file: str = SKILL_FILE) -> Writes:
    """The writes to one skill. Deletions come first, since a file may give way to a folder of its name.

    The main file is the first to go and the last to come, so that no agent loads half a skill.
    """
    names = sorted(files, key=lambda name: (files[name] is not None, (name == SKILL_FILE) == bool(files[name]), name))
    paths = {f"{folder}/{main_file if name == SKILL_FILE else name}": files[name] for name in names}
    gone, new = ({path: file for path, file in paths.items() if bool(file) == stays} for stays in (False, True))
    emptied = {above for path in gone for above in folders_above(path) if len(above) >= len(folder)}
    emptied -= {above for path in new for above in folders_above(path)}
    return {**gone, **{f"{each}/": None for each in sorted(emptied, reverse=True)}, **new}


@contextmanager
def sole_writer(root: Path, purpose: str) -> Iterator[None]:
    """Hold this from the first look at the skills until all is done. `purpose` is the same if a command is repeated."""
    with exclusive(cache_folder("locks") / key_for(str(root.resolve())), str(root)):
        file = _journal_file(root)
        with suppress(FileNotFoundError, msgspec.DecodeError):
            journal = msgspec.msgpack.decode(file.read_bytes(), type=_Journal)
            # A change that was whole may have been committed since, and only lacks what follows the writing.
            if journal.purpose == purpose or not _is_whole(root, journal.steps):
                _take_back(root, journal.steps)
            file.unlink()
        _purpose.set(purpose)
        yield
        file.unlink(missing_ok=True)


def write_files(root: Path, writes: Writes) -> list[str]:
    """Returns the paths. A file keeps its mode, but for whether it runs. No skill's file is written through a link."""
    if plan := list(_planned(root, writes)):
        _carry_out(root, plan)
    git, scripts = Git(root), [path for path, f in writes.items() if isinstance(f, SkillFile) and f.executable]
    if scripts and git.ask("config", "--type=bool", "core.fileMode") == "false":
        # Then git takes a mode from its index. No content is staged.
        listing = ("--pathspec-from-file=-", "--pathspec-file-nul")
        git.attempt("add", "--force", "--intent-to-add", "--chmod=+x", *listing, stdin=os.fsencode("\0".join(scripts)))
    return [path for path in writes if not path.endswith("/")]


def _carry_out(root: Path, plan: list[tuple[str, Node, Node]]) -> None:
    steps, file = [_Step(os.fsencode(path), old, new.mark) for path, old, new in plan], _journal_file(root)
    _put(file, Node("file", msgspec.msgpack.encode(_Journal(_purpose.get(), steps)), 0o600))
    try:
        for path, _, new in plan:
            _put(root / path, new)
    except BaseException:
        _take_back(root, steps)
        file.unlink()
        raise


def _journal_file(root: Path) -> Path:
    """Never in the work tree, where a commit could supply one."""
    if (root / ".git").exists() and (git_folder := Git(root).ask("rev-parse", "--absolute-git-dir")):
        return Path(git_folder, "skillgap-journal")
    return cache_folder("journals") / key_for(str(root.resolve()))


def _planned(root: Path, writes: Writes) -> Iterator[tuple[str, Node, Node]]:
    """Each path with what it holds before and after, missing folders included."""
    state: dict[str, Node] = {}

    def now(path: str) -> Node:
        return state[path] if path in state else state.setdefault(path, node_at(root / path))

    for name, content in writes.items():
        # The operator may keep a record elsewhere in the repository, behind a link.
        path = OnDisk(root).real(name) if isinstance(content, bytes) else name.rstrip("/")
        if not path or not {"", "..", *([".git"] if content is not None else [])}.isdisjoint(path.lower().split("/")):
            raise InputError(f"could not write {name}: it leads out of the repository's files")
        for folder in folders_above(path):
            if now(folder).kind in ("file", "link"):
                raise InputError(f"could not write {name}: {folder} is a {now(folder).kind}")
            if now(folder).kind == "nothing" and content is not None:
                yield folder, Node(), Node("folder")
                state[folder] = Node("folder")
        old, new = now(path), _as_node(content, now(path))
        if content is not None and old.kind not in ("nothing", new.kind):
            raise InputError(f"could not write {name}: it is a {old.kind}")
        # Where letter case makes no difference, what looks like the same file may be one that this change deletes.
        if old != new or isinstance(content, SkillFile):
            yield path, old, new
            state[path] = new


def _as_node(content: SkillFile | bytes | Node | None, old: Node) -> Node:
    mode = old.mode if old.kind == "file" else 0o644
    if isinstance(content, SkillFile):
        if content.executable != bool(mode & 0o100):
            mode = mode | (mode & 0o444) >> 2 if content.executable else mode & ~0o111
        return Node("file", content.data, mode)
    return Node("file", content, mode) if isinstance(content, bytes) else content or Node()


def _is_whole(root: Path, steps: list[_Step]) -> bool:
    last = {step.path: step for step in steps if step.old.kind != "folder"}
    return not any(
        node_at(root / os.fsdecode(path)).mark == step.old.mark != step.new_mark for path, step in last.items()
    )


def _take_back(root: Path, steps: list[_Step]) -> None:
    """A path that holds something else than the change gave it is untouched, or a person's work since."""
    for step in reversed(steps):
        path = root / os.fsdecode(step.path)
        with suppress(OSError):
            path.with_name(_DRAFT).unlink()
        if path.parent.is_dir() and node_at(path).mark == step.new_mark:
            _put(path, step.old)


def node_at(path: Path) -> Node:
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return link_to(str(path.readlink()))
        if stat.S_ISDIR(mode):
            return Node("folder", mode=stat.S_IMODE(mode))
        return Node("file", path.read_bytes() if stat.S_ISREG(mode) else b"", stat.S_IMODE(mode))
    except (FileNotFoundError, NotADirectoryError):
        return Node()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _put(path: Path, node: Node) -> None:
    """In one step. The draft has a fixed name, so that the next try takes over one that a kill left."""
    try:
        if node.kind == "file":
            draft = path.with_name(_DRAFT)
            draft.unlink(missing_ok=True)
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, node.mode)) as file:
                file.write(node.data)
            draft.chmod(node.mode)
            draft.replace(path)
        elif node.kind == "link":
            path.symlink_to(os.fsdecode(node.data), target_is_directory=True)
        elif node.kind == "folder":
            path.mkdir(node.mode or 0o777)
        elif path.is_symlink() or not path.is_dir():
            path.unlink()
        elif not any(path.iterdir()):
            path.rmdir()
    except OSError as error:
        raise InputError(f"could not write {path}: {error.strerror}") from error
