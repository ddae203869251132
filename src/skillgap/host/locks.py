"""Keeps two skillgap processes from working on the same thing at once."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skillgap.errors import DeadlineError
from skillgap.host.deadline import time_left

LONGEST_WAIT = 120


def key_for(text: str) -> str:
    """A file name that stands for a path or a URL."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


@contextmanager
def exclusive(lock_file: Path, what: str) -> Iterator[None]:
    """The system frees the lock of a process that dies, so none goes stale."""
    # Imported here, since a search of folders needs only `key_for`.
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock_file).acquire(timeout=time_left(LONGEST_WAIT))
    except Timeout:
        raise DeadlineError(f"another skillgap process is still working on {what}. Try again later.") from None
    with held:
        yield
