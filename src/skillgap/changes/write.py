"""Changes skill folders and the files that record them, all together or not at all."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.plaintext import TEXT_LIMIT
from skillgap.host.files import cache_folder, read_bytes, write_atomically
from skillgap.host.locks import exclusive, key_for
from skillgap.layouts.layout import Layout
from skillgap.model import SkillFile

# Agents' globs pass over a name that starts with a dot.
_STAGING = ".skillgap-staging"


def sole_writer(layout: Layout) -> AbstractContextManager[None]:
    """Hold this from reading the lock until writing it."""
    return exclusive(cache_folder("locks") / key_for(str(layout.root.resolve())), str(layout.root))


def write_skills(
    layout: Layout, skills: Mapping[str, Sequence[SkillFile] | None], records: Mapping[str, bytes]
) -> None:
    """Give each named skill exactly these files, or remove it for None. `records` are written in their order.

    The folders move in last: one without a lock entry would pass for the operator's own work.
    """
    root = layout.root
    staging = root / layout.skills_folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    with ExitStack() as undo:
        if not staging.parent.exists():
            undo.callback(shutil.rmtree, staging.parent, ignore_errors=True)
        undo.callback(shutil.rmtree, staging, ignore_errors=True)
        for name, files in skills.items():
            for file in files or ():
                path = staging / "new" / name / file.path
                write_atomically(path, file.data)
                path.chmod(0o755 if file.executable else 0o644)
        for name in skills:
            folder = root / layout.folder_of(name)
            if folder.exists() or folder.is_symlink():
                _move(folder, staging / "old" / name, undo)
        for name, data in records.items():
            previous = read_bytes(root / name, TEXT_LIMIT, name)
            write_atomically(root / name, data)
            undo.callback(_restore, root / name, previous)
        for name, files in skills.items():
            if files:
                _move(staging / "new" / name, root / layout.folder_of(name), undo)
        undo.pop_all()
    shutil.rmtree(staging, ignore_errors=True)


def _move(folder: Path, target: Path, undo: ExitStack) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(target)
    except OSError as error:
        raise InputError(f"could not move {folder} to {target}: {error.strerror}") from error
    undo.callback(target.rename, folder)


def _restore(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
    else:
        write_atomically(path, data)
