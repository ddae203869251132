"""What is slow to derive, kept between runs in one SQLite file. Any trouble with it is only a miss."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from skillgap.host.environment import on_github_runner
from skillgap.host.files import cache_folder, temporary_folder

UNUSED_DAYS = 30
_WAIT_SECONDS = 2
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, used INTEGER, checksum BLOB, value BLOB);
CREATE INDEX IF NOT EXISTS by_use ON kept (used);
"""
_READERS = (
    *("*.py", "model/*.py", "formats/*.py", "sources/*.py", "skill/*.py"),
    *("judge/gates.py", "judge/*/*.py", "vocabulary/*.py", "vocabulary/*.txt"),
)


def key_for(text: str) -> str:
    """A short name for any text, such as a path or a URL."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def fingerprint(value: object) -> str:
    """Stands for a value of texts, numbers and their lists. Ledgers hold these, so it must never change."""
    return key_for(ascii(value))[:16]


def private_folder(name: str) -> Path:
    """For what may not be public. Any pull request can restore a runner's cache, so there it lasts for one run."""
    return temporary_folder(name) if on_github_runner() else cache_folder(name)


def recall(keys: Collection[str], version: str) -> dict[str, bytes]:
    """The values that were remembered for this version of their inputs, and are intact."""
    found, today = {}, _today()
    with _transaction() as database:
        not_used_today = []
        for key in keys:
            match database.execute("SELECT value, checksum, used FROM kept WHERE key = ?", (key,)).fetchone():
                case (bytes(value), checksum, used) if checksum == _checksum(key, version, value):
                    found[key] = value
                    not_used_today += [(today, key)] if used != today else []
        database.executemany("UPDATE kept SET used = ? WHERE key = ?", not_used_today)
    return found


def remember(values: Mapping[str, bytes], version: str) -> None:
    rows = [(key, _today(), _checksum(key, version, value), value) for key, value in values.items()]
    with _transaction() as database:
        database.execute("DELETE FROM kept WHERE used < ?", (_today() - UNUSED_DAYS,))
        database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?)", rows)


def kept(name: str, inputs: str, derive: Callable[[], Any]) -> Any:
    """The JSON value that `derive` gives, which is called only if `inputs` or our own code has changed."""
    key, version = ascii(name), code_version() + inputs
    if known := recall([key], version):
        return json.loads(known[key])
    value = derive()
    remember({key: json.dumps(value).encode()}, version)
    return value


@cache
def code_version() -> str:
    """Workflows pin skillgap by commit, so its version number does not tell when the reading of a skill has changed."""
    package = Path(__file__).parents[1]
    files = sorted(file for pattern in _READERS for file in package.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def is_damage(error: sqlite3.Error) -> bool:
    """As opposed to a file that is busy, or a disk that is full."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    file = private_folder("derived") / "derived.sqlite"
    try:
        database = sqlite3.connect(file, timeout=_WAIT_SECONDS)
    except sqlite3.Error:
        database = sqlite3.connect(":memory:")
    try:
        with closing(database), database:
            with suppress(sqlite3.Error):
                database.executescript(_SCHEMA)
            yield database
    except sqlite3.Error as error:
        if is_damage(error):
            with suppress(OSError):
                file.unlink()


def _checksum(key: str, version: str, value: bytes) -> bytes:
    return hashlib.sha256(f"{key}\0{version}\0".encode() + value).digest()


def _today() -> int:
    return int(time.time() // (24 * 60 * 60))
