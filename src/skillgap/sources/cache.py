"""What was read from a catalog, kept until the catalog or the code that reads it changes."""

import hashlib
import json
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from skillgap.errors import InputError
from skillgap.host.files import MEGABYTE, cache_folder, read_bytes, write_atomically
from skillgap.host.locks import key_for

UNUSED_DAYS = 30
_LARGEST_FILE = 200 * MEGABYTE


def recall(catalog: str, fingerprint: str) -> Any:
    """What `remember` was last given for the catalog. None if that was for another fingerprint, or is damaged."""
    file = _file_of(catalog)
    with suppress(InputError, OSError):
        checksum, _, content = (read_bytes(file, _LARGEST_FILE) or b"").partition(b"\n")
        if checksum == _checksum(fingerprint, content):
            file.touch()
            return json.loads(content)
    return None


def remember(catalog: str, fingerprint: str, value: Any) -> None:
    file, content = _file_of(catalog), json.dumps(value).encode()
    remove_unused(file.parent)
    with suppress(InputError):
        write_atomically(file, _checksum(fingerprint, content) + b"\n" + content)


def _file_of(catalog: str) -> Path:
    return cache_folder("listings") / key_for(catalog)


def _checksum(fingerprint: str, content: bytes) -> bytes:
    return hashlib.sha256(_code_digest() + fingerprint.encode() + content).hexdigest().encode()


@cache
def _code_digest() -> bytes:
    """Workflows pin skillgap by commit, so its version number does not tell when the reading has changed."""
    package = Path(__file__).parents[1]
    files = sorted(
        file for pattern in ("*.py", "model/*.py", "sources/*.py", "formats/*.py") for file in package.glob(pattern)
    )
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def remove_unused(folder: Path) -> None:
    for entry in folder.glob("*"):
        with suppress(OSError):
            if entry.suffix != ".lock" and time.time() - entry.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
                remove(entry)
                remove(entry.with_suffix(".lock"))
