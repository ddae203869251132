"""Reading and writing files without surprises."""

import atexit
import os
import posixpath
import stat
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from skillgap.errors import InputError

MEGABYTE = 1024 * 1024
MAX_LINK_HOPS = 8


def read_bytes(path: Path, limit: int, label: str | None = None) -> bytes | None:
    """The file's bytes, or None if it is absent. Errors name it as `label`."""
    label = label or str(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{label}: not a regular file")
        if status.st_size > limit:
            raise InputError(f"{label}: larger than the limit of {limit / MEGABYTE:g} MB")
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"{label}: {error.strerror}") from error


def write_atomically(path: Path, data: bytes) -> None:
    """Readers see the old content or the new, never a part. An existing file keeps its mode."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            if path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"could not write {path}: {error.strerror}") from error


def create_file(path: Path, data: bytes) -> None:
    """Write a new file. Whatever is there already stays, even if it appeared a moment ago."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("xb")
    except OSError as error:
        raise InputError(f"could not create {path}: {error.strerror}") from error
    try:
        with file:
            file.write(data)
    except OSError as error:
        path.unlink()
        raise InputError(f"could not write {path}: {error.strerror}") from error


def locate(root: Path, relative: str) -> Path:
    """The path as given, or else an existing one that differs only in letter case."""
    path = root
    for part in relative.split("/"):
        exact = path / part
        if not exact.exists() and path.is_dir():
            exact = next((child for child in sorted(path.iterdir()) if child.name.lower() == part.lower()), exact)
        path = exact
    return path


def follow_links(path: str, link_at: Callable[[str], str | None]) -> str | None:
    """A relative path with its links followed, present or not. None if it leads out of the root or in a circle.

    `link_at` gives a link's target, and None for anything else.
    """
    reached, ahead, hops = "", path.split("/")[::-1], 0
    while ahead:
        part = ahead.pop()
        if part == "..":
            if not reached:
                return None
            reached = posixpath.dirname(reached)
        elif part not in ("", "."):
            step = posixpath.join(reached, part)
            if (target := link_at(step)) is None:
                reached = step
            elif (hops := hops + 1) > MAX_LINK_HOPS or not target or target.startswith("/"):
                return None
            else:
                ahead += target.split("/")[::-1]
    return reached


def cache_dir() -> Path:
    if chosen := os.environ.get("SKILLGAP_CACHE_DIR"):
        return Path(chosen).absolute()
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "skillgap"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "skillgap"


def cache_folder(name: str) -> Path:
    """A writable folder of the cache. If the cache is unusable, a run is only slower."""
    folder = cache_dir() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return temporary_folder(name)
    return folder if os.access(folder, os.W_OK) else temporary_folder(name)


@cache
def temporary_folder(name: str) -> Path:
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix=f"skillgap-{name}-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
