"""Changes skill folders and the files that record them, all together or not at all."""

import os
import shutil
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path

from skillgap.changes.locked.view import holds_only_litter
from skillgap.errors import InputError
from skillgap.formats.plaintext import TEXT_LIMIT
from skillgap.host.files import cache_folder, read_bytes, write_atomically
from skillgap.host.locks import exclusive, key_for
from skillgap.layouts.layout import Layout
from skillgap.model import SkillFile
from skillgap.sources.limits import MAX_FILE_SIZE

# Agents' globs pass over a name that starts with a dot.
_STAGING = ".skillgap-staging"
_ASIDE = ".skillgap-aside"
"""Holds an old folder, beside its place, until the change is whole."""


@contextmanager
def sole_writer(layout: Layout) -> Iterator[None]:
    """Hold this from reading the lock until writing it. What a killed command had moved aside comes back first."""
    with exclusive(cache_folder("locks") / key_for(str(layout.root.resolve())), str(layout.root)):
        _put_back(layout)
        yield


def write_skills(
    layout: Layout,
    skills: Mapping[str, Sequence[SkillFile] | None],
    records: Mapping[str, bytes],
    spared: Collection[str] = (),
) -> None:
    """Give each named skill exactly these files, or remove it for None. `records` are written in their order.

    The folders move in last: one without a lock entry would pass for the operator's own work.
    `spared` are folders that only share a skill's name.
    """
    root = layout.root
    staging = root / layout.skills_folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    with ExitStack() as undo:
        for folder in takewhile(lambda folder: not folder.exists(), staging.parents):
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
        undo.callback(shutil.rmtree, staging, ignore_errors=True)
        for name, files in skills.items():
            for file in files or ():
                path = staging / "new" / name / file.path
                write_atomically(path, file.data)
                path.chmod(0o755 if file.executable else 0o644)
        undo.callback(_put_back, layout)
        kept = {(root / folder).resolve() for folder in spared}
        for folder in [old for old in layout.skill_folders() if old.name in skills and old.resolve() not in kept]:
            # An agent's whole folder may be a link to another's, so this one may have moved already.
            if os.path.lexists(folder):
                _move(folder, folder.parent / _ASIDE / folder.name)
        for name, data in records.items():
            _write(root, name, data, undo)
        for name, files in skills.items():
            if files:
                _move(staging / "new" / name, root / layout.folder_of(name))
                undo.callback(_move, root / layout.folder_of(name), staging / "new" / name)
                for link, target in layout.links_to(name).items():
                    _link(root / link, target, undo)
        undo.pop_all()
    shutil.rmtree(staging, ignore_errors=True)
    for aside in _set_aside(layout):
        # Renamed first, so that a folder which is half deleted never comes back.
        shutil.rmtree(aside.with_name(_STAGING), ignore_errors=True)
        shutil.rmtree(aside.rename(aside.with_name(_STAGING)), ignore_errors=True)


def _set_aside(layout: Layout) -> Iterator[Path]:
    paths = (layout.root / folder / _ASIDE for folder in layout.agent_folders)
    return (path for path in paths if path.is_dir() and not path.is_symlink())


def _put_back(layout: Layout) -> None:
    for aside in _set_aside(layout):
        for old in list(aside.iterdir()):
            place = aside.parent / old.name
            if not os.path.lexists(place):
                _move(old, place)
            elif not (old.is_symlink() or holds_only_litter(old)):
                raise InputError(
                    f"a command that was cut short left {old}, and {place} exists too. "
                    "Take any edits that you want from the first, and delete it."
                )
        shutil.rmtree(aside)


def write_files(root: Path, files: Mapping[str, SkillFile | bytes | None]) -> None:
    """Write each file in turn, or delete it for None. All else in their folders stays as it is, links included."""
    with ExitStack() as undo:
        for name, content in files.items():
            _write(root, name, content, undo)
        undo.pop_all()


def _write(root: Path, name: str, content: SkillFile | bytes | None, undo: ExitStack) -> None:
    path = root / name
    previous = read_bytes(path, max(TEXT_LIMIT, MAX_FILE_SIZE), name)
    mode = None if previous is None else path.stat().st_mode
    if isinstance(content, SkillFile):
        _put(root, path, content.data, 0o755 if content.executable else 0o644)
    else:
        _put(root, path, content, None)
    undo.callback(_put, root, path, previous, mode)


def _put(root: Path, path: Path, data: bytes | None, mode: int | None) -> None:
    if data is not None:
        write_atomically(path, data)
        if mode is not None:
            path.chmod(stat.S_IMODE(mode))
    elif os.path.lexists(path):
        path.unlink()
        for folder in takewhile(lambda folder: folder != root and not any(folder.iterdir()), path.parents):
            folder.rmdir()


def _link(link: Path, target: str, undo: ExitStack) -> None:
    try:
        for folder in reversed(list(takewhile(lambda folder: not folder.exists(), link.parents))):
            folder.mkdir()
            undo.callback(folder.rmdir)
        link.symlink_to(target, target_is_directory=True)
    except OSError as error:
        raise InputError(f"could not make the link {link}: {error.strerror}") from error
    undo.callback(link.unlink)


def _move(folder: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(target)
    except OSError as error:
        raise InputError(f"could not move {folder} to {target}: {error.strerror}") from error
